# What `tessera render` and `tessera view` share. They are programs of their own, so that `tessera` needs none of
# their libraries.
find_package(assimp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(PNG REQUIRED)

add_compile_options($<$<CONFIG:Release>:-O1>)  # their time goes to the driver

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(workbench STATIC ${sources})
set_property(SOURCE options.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # CLI11 is slow to compile
target_link_libraries(workbench PUBLIC kit CLI11::CLI11
    PRIVATE assimp::assimp nlohmann_json::nlohmann_json OpenEXR::OpenEXR PNG::PNG)

# tessera_workbench_program(NAME LIBRARY...): tools/NAME, beside the driver and linked to its own GL and EGL.
function(tessera_workbench_program name)
    file(GLOB sources CONFIGURE_DEPENDS ../${name}/*.cpp)
    add_executable(tessera_${name} ${sources})
    target_link_libraries(tessera_${name} PRIVATE workbench ${ARGN} front_OpenGL front_EGL)
    # A portable package has the other libraries in `bundled`. The older kind of search path serves theirs too.
    target_link_options(tessera_${name} PRIVATE LINKER:--as-needed,--gc-sections,--disable-new-dtags)
    set_target_properties(tessera_${name} PROPERTIES OUTPUT_NAME tessera-${name}
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TESSERA_LIBRARY_FOLDER} INSTALL_RPATH "$ORIGIN/standalone;$ORIGIN/bundled")
    install(TARGETS tessera_${name} RUNTIME DESTINATION ${TESSERA_LIBRARY_FOLDER})
    add_dependencies(commands tessera_${name})
endfunction()

tessera_workbench_program(render)
if(TESSERA_VIEW)
    find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui REQUIRED)
    find_path(IMGUI_BACKEND_DIR imgui_impl_glfw.h PATH_SUFFIXES imgui/backends REQUIRED)
    find_library(IMGUI_LIBRARY imgui REQUIRED)
    find_library(STB_LIBRARY libstb.a)  # Debian's ImGui leaves its fonts to this
    tessera_workbench_program(view kit_window kit ${IMGUI_LIBRARY} $<$<BOOL:${STB_LIBRARY}>:${STB_LIBRARY}>)
    target_include_directories(tessera_view SYSTEM PRIVATE ${IMGUI_INCLUDE_DIR} ${IMGUI_BACKEND_DIR})
endif()
