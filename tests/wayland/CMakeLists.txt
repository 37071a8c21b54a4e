# EGL's Wayland windows, on a Weston that each test starts.
find_package(PkgConfig REQUIRED)
pkg_check_modules(wayland_client REQUIRED IMPORTED_TARGET wayland-client wayland-egl stb)
pkg_get_variable(scanner wayland-scanner wayland_scanner)
pkg_get_variable(protocols wayland-protocols pkgdatadir)

# Generated now, since the static checks read it without a build.
set(xdg_shell ${protocols}/stable/xdg-shell/xdg-shell.xml)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/xdg-shell)
if(NOT EXISTS ${generated}.inc)
    execute_process(COMMAND ${scanner} client-header ${xdg_shell} ${generated}.h COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${scanner} public-code ${xdg_shell} ${generated}.inc COMMAND_ERROR_IS_FATAL ANY)
endif()

add_executable(wayland_tests egl_wayland_test.cpp)
target_include_directories(wayland_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wayland_tests PRIVATE api_harness PkgConfig::wayland_client)
target_compile_options(wayland_tests PRIVATE -O0)
add_dependencies(wayland_tests driver)

add_test(NAME wayland COMMAND wayland_tests)
add_test(NAME wayland_without_libglvnd COMMAND tessera_command run --standalone -- $<TARGET_FILE:wayland_tests>)
