# The shared libraries. They go to folders of their own, so that installing never displaces a machine's real driver.
set(main ${TESSERA_LIBRARY_FOLDER})
set(standalone ${TESSERA_LIBRARY_FOLDER}/standalone)

include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
add_compile_options(-fno-exceptions)
add_link_options(-static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections
    $<$<BOOL:${TESSERA_WERROR}>:LINKER:--no-undefined>)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
find_package(Threads REQUIRED)

# tessera_place(TARGET FOLDER NAME [install option...]): at the same path in the build tree and in an installation.
function(tessera_place target folder name)
    file(RELATIVE_PATH to_core /${folder} /${main})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder} INSTALL_RPATH $ORIGIN/${to_core})
    install(TARGETS ${target} LIBRARY DESTINATION ${folder} ${ARGN})
    add_dependencies(driver ${target})
endfunction()

function(tessera_exports target map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${map})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${map})
endfunction()

# Never unloaded, since worker threads and the handlers for fork and thread exit run its code.
add_library(tessera_core SHARED $<TARGET_OBJECTS:tessera_winsys>)
tessera_place(tessera_core ${main} tessera NAMELINK_SKIP)
target_link_libraries(tessera_core PRIVATE tessera_gl tessera_inspect tessera_cpu tessera_cuda Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tessera_core PRIVATE LINKER:-z,nodelete,--build-id)  # a server knows its build by that
tessera_exports(tessera_core core.map)
set_target_properties(tessera_core PROPERTIES SOVERSION 0 INSTALL_RPATH "")

add_executable(tessera_server server.cpp)
target_link_libraries(tessera_server PRIVATE tessera_core)
set_target_properties(tessera_server PROPERTIES OUTPUT_NAME tessera-server
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${main} INSTALL_RPATH $ORIGIN)
install(TARGETS tessera_server RUNTIME DESTINATION ${main})
add_dependencies(driver tessera_server)

foreach(api egl gl glx osmesa)
    add_library(tessera_${api}_stubs OBJECT ${api}_stubs.cpp)
    add_dependencies(tessera_${api}_stubs tessera_gl_generated)
    set(${api} $<TARGET_OBJECTS:tessera_${api}_stubs>)
endforeach()

# tessera_front(FOLDER NAME VERSION SOURCE...)
function(tessera_front folder name version)
    add_library(front_${name} SHARED ${ARGN})
    tessera_place(front_${name} ${folder} ${name})
    tessera_exports(front_${name} front.map)
    target_link_libraries(front_${name} PRIVATE tessera_core)
    set_target_properties(front_${name} PROPERTIES SOVERSION ${version})
endfunction()

# tessera_preload(FOLDER NAME FILE...): a library that loads these files from its own folder.
function(tessera_preload folder name)
    add_library(${name} MODULE preload.cpp)
    tessera_place(${name} ${folder} ${name})
    list(JOIN ARGN "\",\"" files)
    target_compile_definitions(${name} PRIVATE TESSERA_FRONT_NAMES="${files}")
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
    set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN)
endfunction()

# PyOpenGL asks for the names without a version first.
tessera_front(${main} EGL_tessera 0 egl_vendor.cpp)
tessera_front(${main} GLX_tessera 0 glx_vendor.cpp)
tessera_front(${main} OSMesa 8 ${osmesa} ${gl})
tessera_preload(${main} tessera_preload libEGL_tessera.so.0 libGLX_tessera.so.0 libOSMesa.so libOSMesa.so.8)

# In place of libglvnd, for machines that lack it.
tessera_front(${standalone} EGL 1 ${egl})
tessera_front(${standalone} GL 1 ${gl} ${glx})
tessera_front(${standalone} GLESv1_CM 1 ${gl})
tessera_front(${standalone} GLESv2 2 ${gl})
tessera_front(${standalone} GLX 0 ${glx})
tessera_front(${standalone} OpenGL 0 ${gl})
tessera_preload(${standalone} tessera_standalone libEGL.so libEGL.so.1 libGL.so libGL.so.1 libGLESv2.so libGLESv2.so.2
    libGLESv1_CM.so libGLESv1_CM.so.1 libGLX.so libGLX.so.0 libOpenGL.so libOpenGL.so.0)

configure_file(egl_vendor.json ${PROJECT_BINARY_DIR}/${main}/egl_vendor.json COPYONLY)
install(FILES egl_vendor.json DESTINATION ${main})
