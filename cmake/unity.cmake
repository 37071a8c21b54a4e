# With CMAKE_UNITY_BUILD, a target's sources in one folder are compiled as one unit. Most of a single file's time goes
# to the headers, so this is three times as fast. Going by folder means that a new file never regroups the others.
if(NOT CMAKE_UNITY_BUILD)
    return()
endif()

# GCC takes an included source for a header, where a type from an anonymous namespace would be a mistake.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

function(tessera_group_by_folder directory)
    get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
        get_target_property(sources ${target} SOURCES)
        list(FILTER sources INCLUDE REGEX "\\.cpp$")
        foreach(source IN LISTS sources)
            cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
            cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
            if(NOT is_generated)
                cmake_path(GET source PARENT_PATH folder)
                cmake_path(GET folder FILENAME group)
                set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
            endif()
        endforeach()
    endforeach()

    get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
    foreach(child IN LISTS children)
        tessera_group_by_folder(${child})
    endforeach()
endfunction()

cmake_language(DEFER CALL tessera_group_by_folder ${PROJECT_SOURCE_DIR})
