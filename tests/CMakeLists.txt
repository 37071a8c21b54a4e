if(CMAKE_CROSSCOMPILING)
    block()
        set(BUILD_GMOCK OFF)
        set(INSTALL_GTEST OFF)
        set(CMAKE_CXX_FLAGS_RELEASE -w)
        set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
        add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
    endblock()
else()
    find_package(GTest REQUIRED)
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_compile_options($<$<CONFIG:Release>:-O1>)  # their time goes to the driver

# tessera_python_test(NAME MODULE ARGUMENT...)
function(tessera_python_test name)
    add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT TESSERA_BUILD=${PROJECT_BINARY_DIR})
endfunction()

tessera_unit_tests(support)
tessera_unit_tests(ir)
tessera_unit_tests(codegen)
tessera_unit_tests(pipeline tessera_cpu)
tessera_unit_tests(cpu)
tessera_unit_tests(glsl tessera_codegen)
tessera_unit_tests(arb)

add_subdirectory(same_bits)
if(CMAKE_CROSSCOMPILING)
    return()
endif()

# Tests through the public API. libGL exports the functions of extensions too.
find_package(OpenGL REQUIRED COMPONENTS EGL GLX)
find_package(X11 REQUIRED)

add_library(api_harness OBJECT api/harness.cpp api/main.cpp)
target_include_directories(api_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(api_harness PRIVATE TESSERA_COMMAND="$<TARGET_FILE:tessera_command>")
target_link_libraries(api_harness PUBLIC GL OpenGL::EGL GTest::gtest)

# tessera_driver_tests(NAME LIBRARY...): every other source under tests/NAME, as one program that loads the driver.
function(tessera_driver_tests name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/api/(harness|main).cpp$")
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE ${ARGN})
    target_compile_options(${name}_tests PRIVATE -O0)  # their time goes to the driver
    add_dependencies(${name}_tests driver)
endfunction()

tessera_driver_tests(api api_harness)
target_include_directories(api_tests PRIVATE ${PROJECT_BINARY_DIR}/generated)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_compile_definitions(api_tests PRIVATE TESSERA_SANITIZED)
endif()
add_test(NAME api COMMAND api_tests)

tessera_driver_tests(osmesa front_OSMesa GTest::gtest_main)
target_include_directories(osmesa_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_test(NAME osmesa COMMAND osmesa_tests)

# Each of these takes another path to the driver or to the screen.
tessera_driver_tests(winsys api_harness X11::X11)
tessera_python_test(winsys scripts.xvfb $<TARGET_FILE:winsys_tests>)
tessera_python_test(winsys_without_shared_memory scripts.xvfb --without MIT-SHM $<TARGET_FILE:winsys_tests>)
tessera_python_test(winsys_at_16_bits scripts.xvfb --depth 16 $<TARGET_FILE:winsys_tests>)
tessera_python_test(winsys_without_libglvnd scripts.xvfb
    $<TARGET_FILE:tessera_command> run --standalone -- $<TARGET_FILE:winsys_tests>)

add_subdirectory(wayland)
add_subdirectory(spirv)

foreach(name layering libraries command hosts outputs check glmark2 gallery workbench projects assets view inspect findings
        manual)
    tessera_python_test(${name} unittest tests.system.test_${name})
endforeach()

tessera_python_test(piglit_sample tests.conformance --sample 3)
set_tests_properties(piglit_sample PROPERTIES RUN_SERIAL ON)

add_subdirectory(cuda)
add_subdirectory(fuzz)
