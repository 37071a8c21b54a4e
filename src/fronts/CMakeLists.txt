# The shared libraries. They go to a folder of their own, so that installing never displaces a machine's real driver.
set(folder ${PROJECT_BINARY_DIR}/${TESSERA_LIBRARY_FOLDER})

function(tessera_shared_library target name)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder}
        BUILD_WITH_INSTALL_RPATH ON)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections
        $<$<BOOL:${TESSERA_WERROR}>:LINKER:--no-undefined>)
    install(TARGETS ${target} LIBRARY DESTINATION ${TESSERA_LIBRARY_FOLDER})
    add_dependencies(driver ${target})
endfunction()

# Never unloaded, since worker threads and the handlers for fork and thread exit run its code.
add_library(tessera_core SHARED $<TARGET_OBJECTS:tessera_winsys>)
tessera_shared_library(tessera_core tessera)
target_link_libraries(tessera_core PRIVATE tessera_gl tessera_cpu ${CMAKE_DL_LIBS})
target_link_options(tessera_core PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/core.map)
set_target_properties(tessera_core PROPERTIES SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/core.map)

function(tessera_front source name version)
    add_library(tessera_${source}_front SHARED ${source}.cpp)
    tessera_shared_library(tessera_${source}_front ${name})
    target_link_libraries(tessera_${source}_front PRIVATE tessera_core)
    set_target_properties(tessera_${source}_front PROPERTIES SOVERSION ${version} INSTALL_RPATH $ORIGIN)
endfunction()

tessera_front(egl EGL_tessera 0)
tessera_front(glx GLX_tessera 0)
tessera_front(osmesa OSMesa 8)
add_dependencies(tessera_osmesa_front tessera_gl_generated)

add_library(tessera_preload MODULE preload.cpp)
tessera_shared_library(tessera_preload tessera_preload)
target_link_libraries(tessera_preload PRIVATE ${CMAKE_DL_LIBS})
target_link_options(tessera_preload PRIVATE LINKER:--disable-new-dtags)
set_target_properties(tessera_preload PROPERTIES INSTALL_RPATH $ORIGIN)

configure_file(egl_vendor.json ${folder}/egl_vendor.json COPYONLY)
install(FILES egl_vendor.json DESTINATION ${TESSERA_LIBRARY_FOLDER})
