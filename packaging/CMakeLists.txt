# What is installed beside the driver, and the packages that CPack makes of it all.

# A portable package brings the libraries that `render` needs, other than the C library, and their licences.
set(TESSERA_BUNDLE "" CACHE PATH "A conda environment whose libraries are installed too")
if(TESSERA_BUNDLE)
    install(CODE "
        set(program $<TARGET_FILE:tessera_render>)
        set(environment \"${TESSERA_BUNDLE}\")
        set(folder \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${TESSERA_LIBRARY_FOLDER}/bundled\")
        set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
        set(CMAKE_STRIP \"${CMAKE_STRIP}\")")
    install(SCRIPT bundle.cmake)
endif()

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

# build-deb adds its dependencies.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, libglfw3, libx11-xcb1, libxcb-shm0, libwayland-client0")
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)
