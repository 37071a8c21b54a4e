# What is installed beside the driver, and the packages that CPack makes of it all.
if(SKBUILD)
    return()
endif()

install(FILES tessera.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME tessera)
install(FILES ../CHANGELOG.md ../LICENSE ../README.md DESTINATION share/doc/tessera)
install(DIRECTORY ../docs DESTINATION share/doc/tessera)

set(CPACK_PACKAGE_NAME tessera)
set(CPACK_PACKAGE_CONTACT "The Tessera authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenGL driver for machines without graphics hardware")
set(CPACK_PACKAGE_DESCRIPTION "Programs use it when they are started with `tessera run`.
The system's own driver stays the default.")
set(CPACK_PACKAGE_FILE_NAME tessera-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)

# The driver needs only the C library that it was built with. Depending on libglvnd would bring in Mesa and LLVM.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc})")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libx11-xcb1, libxcb-shm0, libwayland-client0")
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)
