"""The libraries are small, need little, export only their API, and run nothing when they are loaded."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripts.driver import BUILD

FOLDER = BUILD / "lib/tessera"
CORE = FOLDER / "libtessera.so.0"
FRONTS = [FOLDER / name for name in ("libEGL_tessera.so.0", "libGLX_tessera.so.0", "libOSMesa.so.8")]
STANDALONE = sorted(FOLDER.glob("standalone/*.so.*"))
IS_RELEASE = "CMAKE_BUILD_TYPE:STRING=Release" in (BUILD / "CMakeCache.txt").read_text()
# The loader, and what older versions of glibc keep apart, are parts of libc.
C_LIBRARY = re.compile(r"(libc|libm|libdl|libpthread|ld-linux.*)\.so\.\d")


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def needed_beyond_libc(library: Path) -> list[str]:
    names = re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", library))
    return [name for name in names if not C_LIBRARY.fullmatch(name)]


def exports(library: Path) -> set[str]:
    return set(output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split())


class Libraries(unittest.TestCase):
    def test_the_stripped_core_is_under_ten_megabytes(self) -> None:
        with tempfile.NamedTemporaryFile() as stripped:
            output_of("strip", "-o", stripped.name, CORE)
            self.assertLess(Path(stripped.name).stat().st_size, 10_000_000)

    def test_the_core_needs_only_the_c_library(self) -> None:
        self.assertEqual(needed_beyond_libc(CORE), [])

    def test_nothing_of_libm_but_its_exact_functions(self) -> None:
        """The last bits of the others depend on the library's version and on the processor."""
        exact = r"(sqrt|fma|fmod|floor|ceil|trunc|l*rint|l*round|nearbyint|ldexp|frexp|scalbn|fmin|fmax|nextafter)f?"
        imports = output_of("nm", "--dynamic", "--undefined-only", "--without-symbol-versions", "-j", CORE).split()
        libm = Path(re.findall(r"libm\.so\S* => (\S+)", output_of("ldd", CORE))[0])
        used = {name.partition("@")[0] for name in exports(libm)}.intersection(imports)
        self.assertIn("fmod", used)
        self.assertEqual([name for name in used if not re.fullmatch(f"{exact}|fe[gs]etround", name)], [])

    def test_the_fronts_need_only_the_core(self) -> None:
        self.assertEqual(len(STANDALONE), 6)
        for front in FRONTS + STANDALONE:
            self.assertEqual(needed_beyond_libc(front), [CORE.name])

    def test_only_the_api_is_exported(self) -> None:
        egl, glx, osmesa = map(exports, FRONTS)
        entries = ("EglMain", "GlxMain", "FindFunction", "Refuse", "ServerMain", "DescribeServers")
        self.assertEqual(exports(CORE), {f"tessera{name}" for name in entries})
        self.assertEqual(exports(FOLDER / "libtessera_preload.so"), set())
        self.assertEqual(egl, {"__egl_Main"})
        self.assertEqual(glx, {"__glx_Main"})
        self.assertEqual([name for name in osmesa if not re.match("(gl|OSMesa)[A-Z]", name)], [])
        self.assertLessEqual({"OSMesaMakeCurrent", "glBegin", "glActiveTextureARB", "glDrawArraysInstanced"}, osmesa)

    def test_the_stand_alone_libraries_export_all_that_libglvnd_does(self) -> None:
        for ours in STANDALONE:
            theirs = Path(re.findall(rf"{ours.name} .*=> (\S+)", output_of("/sbin/ldconfig", "-p"))[0])
            functions = {name for name in exports(theirs) if re.match("e?gl[A-Z]", name)}
            self.assertEqual(functions - exports(ours), set(), ours.name)

    @unittest.skipUnless(IS_RELEASE, "with assertions on, Xbyak includes <iostream>")
    def test_our_code_has_no_static_constructors(self) -> None:
        """Those of the C++ runtime are named after its .cc files."""
        self.assertEqual(re.findall(r"_GLOBAL__sub_I_(?!\w+\.cc$)(.*)", output_of("nm", CORE), re.MULTILINE), [])

    def test_no_segment_is_writable_and_executable(self) -> None:
        for library in (CORE, *FRONTS):
            self.assertNotIn("RWE", output_of("readelf", "--program-headers", "--wide", library))
