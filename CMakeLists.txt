cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags for a Release build")
project(Tessera VERSION 0.1.0 LANGUAGES CXX)

option(TESSERA_DRIVER_ONLY "Build only the libraries and the command, which need no other library" OFF)
option(TESSERA_PACKAGE "Build only what is installed: no gallery, benchmark or tests" OFF)
option(TESSERA_VIEW "Build `tessera view`, which needs GLFW and Dear ImGui" ON)
option(TESSERA_TESTS "Build the tests" ON)
option(TESSERA_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(TESSERA_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A multiply-add that the C++ compiler fuses on one processor and not on another would change pixels.
add_compile_options(-ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    add_compile_options(-fsigned-char)  # as on x86
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TESSERA_WERROR}>:-Werror>)
# GCC 12's optimiser gives these for correct uses of std::vector and std::string. The sanitizers find the real cases.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-free-nonheap-object;-Wno-restrict>")

find_program(TESSERA_CCACHE ccache)
if(TESSERA_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${TESSERA_CCACHE})
endif()

include(cmake/layers.cmake)
include(cmake/unity.cmake)

# The libraries and the command, without tests or examples. The command finds the libraries from its own path.
add_custom_target(driver)
add_custom_target(commands DEPENDS driver)  # with `render` and `view`
set(TESSERA_LIBRARY_FOLDER lib/tessera)

add_subdirectory(src)
add_subdirectory(tools)
# The workbench, the gallery and the benchmark need libraries that a cross-compiler comes without.
if(NOT TESSERA_DRIVER_ONLY AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(tools/kit)
    add_subdirectory(tools/workbench)
endif()
add_subdirectory(packaging)
if(TESSERA_DRIVER_ONLY OR TESSERA_PACKAGE)
    return()
endif()

if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(bench)
    add_subdirectory(examples)
endif()

if(TESSERA_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
