add_custom_target(fuzzers)

# tessera_fuzzer(NAME RUNS LAYER...): NAME.cpp as a libFuzzer target, or else as a test over RUNS seeded inputs.
function(tessera_fuzzer name runs)
    add_executable(${name}_fuzzer ${name}.cpp)
    add_dependencies(fuzzers ${name}_fuzzer)
    list(TRANSFORM ARGN PREPEND tessera_)
    target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
    if(TESSERA_FUZZ)
        target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${name}_fuzzer PRIVATE seeded_main.cpp)
        add_test(NAME fuzz_${name} COMMAND ${name}_fuzzer ${runs})
    endif()
endfunction()

tessera_fuzzer(gl_calls 300 gl cpu)
target_sources(gl_calls_fuzzer PRIVATE failing_allocator.cpp gl_arguments.cpp gl_scene.cpp)

tessera_fuzzer(assembly_text 2000 arb)
tessera_fuzzer(glsl_text 2000 glsl codegen)
tessera_fuzzer(glsl_programs 200 glsl codegen)
tessera_fuzzer(spirv_module 2000 spirv)
target_link_libraries(spirv_module_fuzzer PRIVATE spirv_samples)
target_include_directories(glsl_text_fuzzer PRIVATE ..)
target_include_directories(glsl_programs_fuzzer PRIVATE ..)

# With the emulator loaded already, it opens no real driver.
tessera_fuzzer(server_messages 300 cuda)
add_dependencies(server_messages_fuzzer cuda_emulator)
target_link_libraries(server_messages_fuzzer PRIVATE -Wl,--no-as-needed cuda_emulator ${CMAKE_DL_LIBS})
