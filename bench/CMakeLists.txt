# It shares no C++ runtime with a driver, so that either Mesa can load its own.
add_executable(bench_client client/gl.cpp client/main.cpp)
target_link_libraries(bench_client PRIVATE ${CMAKE_DL_LIBS})
target_link_options(bench_client PRIVATE -static-libstdc++ -static-libgcc)

add_executable(bench_heavy client/gl.cpp client/heavy.cpp)
target_link_libraries(bench_heavy PRIVATE ${CMAKE_DL_LIBS})

add_custom_target(benchmarks)
add_dependencies(benchmarks driver bench_client bench_heavy gallery)
