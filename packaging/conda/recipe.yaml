# For rattler-build: `make conda`. The driver stays inside the Python package, where no other program finds it.
package:
  name: tessera-gl
  version: 0.1.0

source:
  - path: ../..
  # conda-forge has no package of Khronos's registry, nor of stb. Only XML files and headers are taken from these.
  - url: http://deb.debian.org/debian/pool/main/k/khronos-api/khronos-api_4.6%2bgit20220505-1_all.deb
    sha256: 8564a5c60381df8b5dd789429e1fcac88901401ec4da40acdf6d64ded227ca81
    file_name: khronos-api.deb
  - url: http://deb.debian.org/debian/pool/main/libs/libstb/libstb-dev_0.0%7egit20220908.8b5f1f3%2bds-1_amd64.deb
    sha256: 4f85f82942c61845ac96d64d722ef1b2f4897d6662cb98bc5ff78596b8fbb144
    file_name: stb.deb

build:
  skip: not linux
  python:
    version_independent: true
    entry_points:
      - tessera = tessera.__main__:main
  dynamic_linking:
    # The package has site-packages at its root, and conda installs that two folders deeper.
    rpaths: [../../lib]
  script:
    - for deb in *.deb; do cmake -E tar xf "$deb" data.tar.xz && cmake -E tar xf data.tar.xz; done
    - >-
      CMAKE_GENERATOR=Ninja CXXFLAGS="$CXXFLAGS -Wno-deprecated-declarations -idirafter $PWD/usr/include"
      python -m pip install . -v --no-deps --no-build-isolation
      -Ccmake.define.TESSERA_GL_XML="$PWD/usr/share/khronos-api/gl.xml"
      -Ccmake.define.STB_INCLUDE_DIR="$PWD/usr/include/stb"
      -Ccmake.define.TESSERA_WINDOW_LIBRARY=libimgui.so
      -Ccmake.define.TESSERA_WINDOW_ADVICE="install imgui from conda-forge, which brings GLFW"

requirements:
  build:
    - ${{ compiler("cxx") }}
    - sysroot_${{ target_platform }} 2.28.*
    - clangxx  # for the CUDA kernels
    - cmake
    - ninja
  host:
    - python 3.10.*
    - pip
    - scikit-build-core
    - assimp
    - libiconv
    - libpng
    - openexr
    - cli11
    - fmt
    - glm
    - nlohmann_json
    - spirv-headers
    - xbyak
    - xxhash
    - glfw
    - imgui
    - libglvnd-devel
    - libegl-devel
    - libgl-devel
    - libgles-devel
    - libxcb
    - xorg-libx11
    - xorg-xorgproto
    - wayland
  run:
    - python >=3.10
  run_constraints:
    - ${{ pin_compatible("imgui", upper_bound="x.x.x") }}
  # Only their headers are used, or only `tessera view` needs them. libglvnd would stand before the system's.
  ignore_run_exports:
    from_package: [fmt, glfw, glm, imgui, libegl-devel, libgl-devel, libgles-devel, libglvnd-devel, libxcb, python, wayland,
                   xorg-libx11, xxhash]

tests:
  - script:
      - python -c "import tessera; tessera.activate(); assert tessera.info().is_tessera"
      - tessera render --model knot --size 64x64 -o knot.png

about:
  summary: An OpenGL driver for machines without graphics hardware
  license: MIT
  license_file: LICENSE
