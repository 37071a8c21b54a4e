# A program finds the emulator through LD_LIBRARY_PATH.
file(GLOB sources CONFIGURE_DEPENDS emulator/*.cpp)
add_library(cuda_emulator SHARED ${sources})
target_include_directories(cuda_emulator PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(cuda_emulator PRIVATE -O2)
set(emulator ${PROJECT_BINARY_DIR}/lib/emulator)
set_target_properties(cuda_emulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${emulator})

# What GoogleTest and unittest print when they have skipped everything.
set(nothing_ran "PASSED  . 0 tests" "^s+\n")

# tessera_gpu_test(NAME COMMAND...): once on a GPU, which is skipped without one, and once on the emulator.
function(tessera_gpu_test name)
    add_test(NAME ${name}_on_gpu COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME ${name}_emulated COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}_on_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "${nothing_ran}" RESOURCE_LOCK gpu
        ENVIRONMENT TESSERA_BUILD=${PROJECT_BINARY_DIR})
    set_tests_properties(${name}_emulated PROPERTIES FAIL_REGULAR_EXPRESSION "${nothing_ran}" RESOURCE_LOCK emulator
        ENVIRONMENT "TESSERA_BUILD=${PROJECT_BINARY_DIR};LD_LIBRARY_PATH=${emulator}")
endfunction()

find_program(TESSERA_PTXAS ptxas PATHS /usr/local/cuda/bin)
add_executable(ptx_tests ptx_test.cpp neighbours_test.cpp ../codegen/random_program.cpp)
target_compile_definitions(ptx_tests PRIVATE TESSERA_PTXAS="${TESSERA_PTXAS}")
target_include_directories(ptx_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ptx_tests PRIVATE tessera_cuda GTest::gtest_main ${CMAKE_DL_LIBS})
tessera_gpu_test(ptx ptx_tests --gtest_filter=Ptx.*)
add_test(NAME cuda_neighbours COMMAND ptx_tests --gtest_filter=Neighbours.*)
add_test(NAME ptx_assembles COMMAND ptx_tests --gtest_filter=Ptxas.*)
set_tests_properties(ptx_assembles PROPERTIES SKIP_REGULAR_EXPRESSION "${nothing_ran}")

add_executable(cuda_scene_tests scenes_test.cpp)
target_include_directories(cuda_scene_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cuda_scene_tests PRIVATE tessera_cuda tessera_cpu GTest::gtest_main ${CMAKE_DL_LIBS})
tessera_gpu_test(cuda_scenes cuda_scene_tests)
add_test(NAME cuda_scenes_spilled COMMAND cuda_scene_tests)
set_tests_properties(cuda_scenes_spilled PROPERTIES ENVIRONMENT "TESSERA_DEBUG=spill;LD_LIBRARY_PATH=${emulator}")

foreach(name device server)
    add_executable(cuda_${name}_tests ${name}_test.cpp)
    target_link_libraries(cuda_${name}_tests PRIVATE api_harness tessera_cuda ${CMAKE_DL_LIBS})
    add_dependencies(cuda_${name}_tests driver)
    tessera_gpu_test(cuda_${name} cuda_${name}_tests)
endforeach()
target_sources(cuda_device_tests PRIVATE memory_test.cpp)

tessera_gpu_test(cuda_pictures Python3::Interpreter -B -m unittest tests.cuda.test_pictures)
tessera_python_test(cuda_selection_emulated unittest tests.cuda.test_selection)

add_test(NAME cuda_api_emulated COMMAND tessera_command run --device cuda -- $<TARGET_FILE:api_tests>
    --gtest_filter=Stream*:SmallViewOfLargeMap*:*Endless*:WorkGroups*:ImageUnits*:Viewports*)
add_test(NAME cuda_soak_emulated COMMAND Python3::Interpreter -B -m tests.farm_soak --processes 4 --seconds 3 --size 8
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
# Tests that run at once would share a server, and one of them takes all of its memory.
set_tests_properties(cuda_api_emulated cuda_soak_emulated PROPERTIES RESOURCE_LOCK emulator
    ENVIRONMENT "TESSERA_BUILD=${PROJECT_BINARY_DIR};LD_LIBRARY_PATH=${emulator}")
