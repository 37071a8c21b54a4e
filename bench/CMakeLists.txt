# It shares no C++ runtime with a driver, so that either Mesa can load its own.
add_executable(bench_client client/gl.cpp client/main.cpp)
target_link_libraries(bench_client PRIVATE ${CMAKE_DL_LIBS})
target_link_options(bench_client PRIVATE -static-libstdc++ -static-libgcc)

foreach(name heavy growth)
    add_executable(bench_${name} client/gl.cpp client/${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

add_custom_target(benchmarks)
add_dependencies(benchmarks driver bench_client bench_heavy bench_growth gallery)
