# What the gallery and the workbench have in common: contexts, images, shapes and a camera, on the plain GL API.
find_package(glfw3 REQUIRED)
find_package(glm REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kit STATIC ${sources})
target_include_directories(kit PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(kit PUBLIC GLFW_INCLUDE_NONE)
target_link_libraries(kit PUBLIC glfw glm::glm OpenGL::OpenGL PRIVATE OpenGL::EGL PkgConfig::stb)
