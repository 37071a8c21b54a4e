# EGL's Wayland windows, on a Weston that each test starts.
find_package(PkgConfig REQUIRED)
pkg_check_modules(wayland_client REQUIRED IMPORTED_TARGET wayland-client wayland-egl stb)
pkg_get_variable(scanner wayland-scanner wayland_scanner)
pkg_get_variable(protocols wayland-protocols pkgdatadir)

set(xdg_shell ${protocols}/stable/xdg-shell/xdg-shell.xml)
add_custom_command(OUTPUT xdg-shell.h xdg-shell.inc DEPENDS ${xdg_shell}
    COMMAND ${scanner} client-header ${xdg_shell} xdg-shell.h
    COMMAND ${scanner} public-code ${xdg_shell} xdg-shell.inc)

add_executable(wayland_tests egl_wayland_test.cpp xdg-shell.h xdg-shell.inc)
target_include_directories(wayland_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wayland_tests PRIVATE api_harness PkgConfig::wayland_client)
target_compile_options(wayland_tests PRIVATE -O0)
add_dependencies(wayland_tests driver)

add_test(NAME wayland COMMAND wayland_tests)
add_test(NAME wayland_without_libglvnd COMMAND tessera_command run --standalone -- $<TARGET_FILE:wayland_tests>)
