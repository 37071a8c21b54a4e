# tessera_layer(FOLDER [LAYER...]): every source under src/FOLDER, as a library above the given layers. A layer's name
# is the last part of its folder.
function(tessera_layer folder)
    cmake_path(GET folder FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
    add_library(tessera_${name} STATIC ${sources})
    target_include_directories(tessera_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
    list(TRANSFORM ARGN PREPEND tessera_)
    target_link_libraries(tessera_${name} PUBLIC ${ARGN})
endfunction()

# tessera_unit_tests(NAME): every source under tests/NAME, as one program that links the layer of that name.
function(tessera_unit_tests name)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cpp)
    if(sources)
        add_executable(${name}_tests ${sources})
        target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
        target_link_libraries(${name}_tests PRIVATE tessera_${name} ${ARGN} GTest::gtest_main)
        add_test(NAME ${name} COMMAND ${name}_tests)
    endif()
endfunction()
