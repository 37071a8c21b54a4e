file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tessera_winsys OBJECT ${sources})
target_include_directories(tessera_winsys PRIVATE ${PROJECT_SOURCE_DIR}/src)
string(REPLACE "." "," version_numbers ${PROJECT_VERSION})
target_compile_definitions(tessera_winsys PRIVATE
    TESSERA_VERSION="${PROJECT_VERSION}" TESSERA_VERSION_NUMBERS=${version_numbers} EGL_NO_X11 GL_GLEXT_PROTOTYPES)
