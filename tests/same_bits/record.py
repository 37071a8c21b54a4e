"""Records the gallery into gallery.xz: `cmake --build build -t gallery record && python3 -m tests.same_bits.record`."""

import lzma
import re
import struct
import subprocess
import tempfile
from pathlib import Path

from scripts.driver import BUILD, ROOT, driver_environment

GALLERY = Path(__file__).with_name("gallery.xz")
# Odd, so that tiles and quads are cut by both edges.
WIDTH, HEIGHT = 131, 97
GL_ARRAY_BUFFER = 0x8892


def shorten(line):
    """Cuts the noise that would make the file large, and the one loop that would make the interpreter slow."""
    words = line.split()
    if words[:2] == ["glBufferData", str(GL_ARRAY_BUFFER)] and words[3] != "0":
        floats = struct.iter_unpack("<f", bytes.fromhex(words[3][1:]))
        words[3] = "#" + b"".join(struct.pack("<f", round(128 * value) / 128) for value, in floats).hex()
    elif words[0] == "glTexImage2D" and words[-1] != "0":
        words[-1] = "#" + bytes(byte // 16 * 17 for byte in bytes.fromhex(words[-1][1:])).hex()
    elif words[0] == "glShaderSource":
        words[3] = words[3].replace(b"rays = 96".hex(), b"rays = 2".hex())
    return " ".join(words) + "\n"


def record(source):
    name = source.stem.replace("_", "-")
    entry = source.read_text().partition("exhibit<")[2]
    api = {"Gl": "compatibility", "Core": "core", "Es": "es"}[re.search(r"Api::(\D+)", entry)[1]]
    samples = 0 if ", 0})" in entry else 4
    environment = driver_environment(BUILD / "bin/tessera")
    environment["LD_PRELOAD"] += f":{BUILD}/lib/librecord.so"
    with tempfile.NamedTemporaryFile() as picture:
        command = [BUILD / "bin/gallery", name, "--renderer=Tessera", f"--size={WIDTH}x{HEIGHT}", "-o", picture.name]
        calls = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    return f"scene gallery-{name} {api} {WIDTH} {HEIGHT} {samples}\n" + "".join(map(shorten, calls.splitlines()))


if __name__ == "__main__":
    stream = "".join(map(record, sorted((ROOT / "examples/scenes").iterdir())))
    GALLERY.write_bytes(lzma.compress(stream.encode(), preset=9 | lzma.PRESET_EXTREME))
