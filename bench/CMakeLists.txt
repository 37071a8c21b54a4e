# These share no C++ runtime with a driver, so that either Mesa can load its own.
add_executable(bench_client client/gl.cpp client/main.cpp)
add_executable(bench_cliffs client/gl.cpp client/cliffs.cpp)
add_executable(bench_gl43 client/gl.cpp client/gl43.cpp)
foreach(target bench_client bench_cliffs bench_gl43)
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
endforeach()

foreach(name heavy growth soak)
    add_executable(bench_${name} client/gl.cpp client/${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

add_custom_target(benchmarks)
add_dependencies(benchmarks driver bench_client bench_cliffs bench_gl43 bench_heavy bench_growth bench_soak gallery)
