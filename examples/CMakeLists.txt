find_package(CLI11 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_compile_options($<$<CONFIG:Release>:-O1>)  # its time goes to the driver

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gallery ${sources})
target_compile_definitions(gallery PRIVATE GALLERY_ASSETS="${CMAKE_CURRENT_SOURCE_DIR}/assets")
target_link_libraries(gallery PRIVATE CLI11::CLI11 kit_window kit OpenGL::OpenGL OpenGL::EGL)

set(on_tessera $<TARGET_FILE:tessera_command> run -- $<TARGET_FILE:gallery> --renderer Tessera)
set(pictures ${PROJECT_SOURCE_DIR}/docs/gallery)

add_custom_target(demo
    COMMAND ${on_tessera} model --output ${PROJECT_BINARY_DIR}/model.png
    COMMAND ${on_tessera} --output ${PROJECT_BINARY_DIR}/gallery.png
    DEPENDS driver USES_TERMINAL)
add_custom_target(gallery_pictures COMMAND ${on_tessera} --write-pictures ${pictures} DEPENDS driver USES_TERMINAL)
