# `tessera render` and `tessera view`. They are a program of their own, so that `tessera` needs none of these libraries.
find_package(assimp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

add_compile_options($<$<CONFIG:Release>:-O1>)  # its time goes to the driver

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tessera_workbench ${sources})
set_target_properties(tessera_workbench PROPERTIES OUTPUT_NAME tessera-workbench)
target_link_libraries(tessera_workbench PRIVATE PkgConfig::imgui kit shader_files assimp::assimp CLI11::CLI11)
add_dependencies(tessera_workbench driver)
install(TARGETS tessera_workbench RUNTIME DESTINATION bin OPTIONAL)
