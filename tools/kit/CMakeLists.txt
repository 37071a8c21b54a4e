# What the gallery and the workbench have in common: contexts, images, shapes and a camera, on the plain GL API. Each
# program chooses the libraries that give it GL and EGL.
find_package(glm REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/window.cpp$")
add_library(kit STATIC ${sources})
set_property(SOURCE stb.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE stb.cpp PROPERTY COMPILE_OPTIONS -w)
target_include_directories(kit SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(kit PUBLIC glm::glm command_parts)

if(TESSERA_VIEW)
    find_package(glfw3 REQUIRED)
    add_library(kit_window STATIC window.cpp)
    target_compile_definitions(kit_window PUBLIC GLFW_INCLUDE_NONE)
    target_link_libraries(kit_window PUBLIC kit glfw)
endif()
