find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS tessera/*.cpp)
add_executable(tessera_command ${sources})
set_target_properties(tessera_command PROPERTIES OUTPUT_NAME tessera)
target_compile_definitions(tessera_command PRIVATE
    TESSERA_VERSION="${PROJECT_VERSION}" TESSERA_LIBRARY_FOLDER="${TESSERA_LIBRARY_FOLDER}")
target_link_libraries(tessera_command PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_link_options(tessera_command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
install(TARGETS tessera_command RUNTIME DESTINATION bin)
add_dependencies(driver tessera_command)
