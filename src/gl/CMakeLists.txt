find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_file(TESSERA_GL_XML gl.xml PATH_SUFFIXES share/khronos-api REQUIRED DOC "Khronos's OpenGL registry")

set(generated absent_entry_points.def api.h commands.h entry_points.def enum_groups.def enums.h glx_functions.def
    entry_points.cpp fallbacks.cpp families.cpp listed_calls.cpp tables.cpp)
list(TRANSFORM generated PREPEND ${PROJECT_BINARY_DIR}/generated/gl/)
file(GLOB generator CONFIGURE_DEPENDS generator/*.py)
add_custom_command(
    OUTPUT ${generated}
    COMMAND Python3::Interpreter -B -m generator ${TESSERA_GL_XML} extensions.txt ${PROJECT_BINARY_DIR}/generated/gl
    DEPENDS ${generator} ${TESSERA_GL_XML} extensions.txt unregistered.txt
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Generating the GL entry points")
add_custom_target(tessera_gl_generated DEPENDS ${generated})

# Objects, not an archive: a linker does not search an archive for a function that has a weak fallback.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER generated INCLUDE REGEX "\\.cpp$")
add_library(tessera_gl OBJECT ${sources} ${generated})
add_dependencies(tessera_gl tessera_gl_generated)
set_target_properties(tessera_gl PROPERTIES OPTIMIZE_DEPENDENCIES ON)
target_link_libraries(tessera_gl PUBLIC tessera_pipeline tessera_glsl tessera_spirv tessera_arb)
set_property(SOURCE state/strings.cpp PROPERTY COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
set_property(SOURCE pixel/internal_format.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # its table opens four enums
