find_package(CLI11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)

add_compile_options($<$<CONFIG:Release>:-O1>)  # their time goes to the driver

# The workbench reads projects and reports their errors as `tessera check` does, and has the options of `run`.
set(shared findings inspection output supervisor)
list(TRANSFORM shared REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/tessera/\\0.cpp)
file(GLOB sources CONFIGURE_DEPENDS project/*.cpp)
add_library(command_parts STATIC ${shared} ${sources})
target_include_directories(command_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(command_parts PUBLIC TESSERA_VERSION="${PROJECT_VERSION}")
target_link_libraries(command_parts PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS tessera/*.cpp)
list(REMOVE_ITEM sources ${shared})
add_executable(tessera_command ${sources})
set_property(SOURCE tessera/info.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # Xlib's macros would reach CLI11
set_target_properties(tessera_command PROPERTIES OUTPUT_NAME tessera)
set(TESSERA_WINDOW_LIBRARY libglfw.so.3 CACHE STRING "What `tessera view` needs, and a package does not bring")
set(TESSERA_WINDOW_ADVICE "install libglfw3 on Debian and Ubuntu, or glfw on Fedora" CACHE STRING "How to get that")
target_compile_definitions(tessera_command PRIVATE TESSERA_LIBRARY_FOLDER="${TESSERA_LIBRARY_FOLDER}"
    TESSERA_WINDOW_LIBRARY="${TESSERA_WINDOW_LIBRARY}" TESSERA_WINDOW_ADVICE="${TESSERA_WINDOW_ADVICE}")
target_link_libraries(tessera_command PRIVATE CLI11::CLI11 command_parts ${CMAKE_DL_LIBS})
target_link_options(tessera_command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
install(TARGETS tessera_command RUNTIME DESTINATION bin)
add_dependencies(driver tessera_command)
