# It links the core alone, so that it runs wherever the driver does.
add_executable(replay replay.cpp)
target_include_directories(replay PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(replay PRIVATE tessera_core)
target_compile_options(replay PRIVATE -O0)
set_target_properties(replay PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
# Unoptimised, the interpreter would take minutes.
tessera_python_test(same_bits tests.same_bits $<$<CONFIG:Debug>:--once>)
tessera_python_test(mixed_scenes tests.same_bits --mixed 100)
tessera_python_test(frame_scenes tests.same_bits --frames $<IF:$<CONFIG:Debug>,10,100>)

add_library(record MODULE EXCLUDE_FROM_ALL record.cpp)
target_include_directories(record PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(record PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(record PRIVATE -O0)
add_dependencies(record tessera_gl_generated)
tessera_python_test(command_sequences tests.same_bits --sequences 300)
