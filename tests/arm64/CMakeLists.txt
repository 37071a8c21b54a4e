# The compiler's tests, cross-built for AArch64 and run under qemu-user. A project of its own, as it needs no GL libraries:
#     cmake -S tests/arm64 -B build/arm64 -G Ninja && cmake --build build/arm64 --target check
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
project(TesseraArm64Tests LANGUAGES CXX)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(googletest /usr/src/googletest/googletest)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/ir/*.cpp ${root}/src/codegen/*.cpp ${root}/tests/codegen/*.cpp)
add_executable(codegen_tests ${sources} ${root}/src/support/settings.cpp ${root}/src/support/text.cpp
    ${googletest}/src/gtest-all.cc ${googletest}/src/gtest_main.cc)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O1;-Wall;-Wextra;-Wno-missing-field-initializers;-Werror")
target_compile_options(codegen_tests PRIVATE -std=c++20 -ffp-contract=off)
target_include_directories(codegen_tests PRIVATE ${root}/src ${root}/tests)
target_include_directories(codegen_tests SYSTEM PRIVATE ${googletest} ${googletest}/include)
target_link_options(codegen_tests PRIVATE -static)
add_custom_target(check COMMAND qemu-aarch64 $<TARGET_FILE:codegen_tests> --gtest_brief=1)
