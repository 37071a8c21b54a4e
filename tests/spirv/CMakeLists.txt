# Each shader becomes NAME.spv, and NAME.opt.spv, which has phis and no calls.
find_program(TESSERA_GLSLANG glslangValidator REQUIRED)
find_program(TESSERA_SPIRV_OPT spirv-opt REQUIRED)
find_program(TESSERA_SPIRV_AS spirv-as REQUIRED)
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${folder})
foreach(shader ${shaders})
    cmake_path(GET shader FILENAME name)
    set(translate ${TESSERA_GLSLANG} -G --quiet)
    if(name MATCHES "spvasm$")
        set(translate ${TESSERA_SPIRV_AS} --target-env opengl4.5)
    endif()
    add_custom_command(OUTPUT ${folder}/${name}.spv ${folder}/${name}.opt.spv DEPENDS ${shader}
        COMMAND ${translate} -o ${folder}/${name}.spv ${shader}
        COMMAND ${TESSERA_SPIRV_OPT} -O -o ${folder}/${name}.opt.spv ${folder}/${name}.spv)
    list(APPEND modules ${folder}/${name}.spv)
endforeach()
add_custom_target(spirv_modules DEPENDS ${modules})

add_library(spirv_samples INTERFACE)
target_compile_definitions(spirv_samples INTERFACE
    TESSERA_MODULES="${folder}" TESSERA_SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/shaders")
target_include_directories(spirv_samples INTERFACE ..)
add_dependencies(spirv_samples spirv_modules)

add_executable(spirv_tests spirv_test.cpp)
target_link_libraries(spirv_tests PRIVATE api_harness spirv_samples)
add_dependencies(spirv_tests driver)
add_test(NAME spirv COMMAND spirv_tests)
