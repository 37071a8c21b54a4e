find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
find_package(glm REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gallery ${sources})
target_include_directories(gallery PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(gallery PRIVATE GALLERY_ASSETS="${CMAKE_CURRENT_SOURCE_DIR}/assets")
target_link_libraries(gallery PRIVATE CLI11::CLI11 glfw glm::glm OpenGL::OpenGL OpenGL::EGL PkgConfig::stb)

set(on_tessera $<TARGET_FILE:tessera_command> run -- $<TARGET_FILE:gallery> --renderer Tessera)
set(pictures ${PROJECT_SOURCE_DIR}/docs/gallery)

add_custom_target(demo
    COMMAND ${on_tessera} model --output ${PROJECT_BINARY_DIR}/model.png
    COMMAND ${on_tessera} --output ${PROJECT_BINARY_DIR}/gallery.png
    DEPENDS driver USES_TERMINAL)
add_custom_target(gallery_pictures COMMAND ${on_tessera} --write-pictures ${pictures} DEPENDS driver USES_TERMINAL)
