find_package(GTest REQUIRED)

tessera_unit_tests(support)
tessera_unit_tests(ir)
tessera_unit_tests(codegen)
tessera_unit_tests(pipeline tessera_cpu)
tessera_unit_tests(cpu)
tessera_unit_tests(glsl tessera_codegen)
tessera_unit_tests(arbprog)

# Tests through the public API. libGL exports the functions of extensions too.
find_package(OpenGL REQUIRED COMPONENTS EGL GLX)
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_executable(api_tests ${sources})
target_include_directories(api_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(api_tests PRIVATE TESSERA_COMMAND="$<TARGET_FILE:tessera_command>")
target_link_libraries(api_tests PRIVATE GL OpenGL::EGL GTest::gtest)
add_dependencies(api_tests driver)
add_test(NAME api COMMAND api_tests)

# Every scene of the gallery against its picture in the docs. The target gallery_pictures writes them.
add_test(NAME gallery COMMAND tessera_command run -- $<TARGET_FILE:gallery> --renderer Tessera
    --check-pictures ${PROJECT_SOURCE_DIR}/docs/gallery)
