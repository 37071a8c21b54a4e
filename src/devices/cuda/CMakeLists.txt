tessera_layer(devices/cuda pipeline codegen)

# The kernels are C++ that Clang turns into PTX text, with no CUDA toolkit. Without Clang, the device is left out.
find_program(TESSERA_CLANG NAMES clang++ clang++-20 clang++-19 clang++-18 clang++-17 clang++-16 clang++-15 clang++-14
    NO_CMAKE_FIND_ROOT_PATH DOC "Compiles the kernels of the CUDA device")
if(TESSERA_CLANG)
    # Clang's own headers, without the wrappers that expect a toolkit.
    execute_process(COMMAND ${TESSERA_CLANG} -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(compile ${TESSERA_CLANG} -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib
        --cuda-path=${PROJECT_BINARY_DIR}/no-toolkit -Xclang -target-feature -Xclang +ptx70
        -nobuiltininc -isystem ${resources}/include -I${PROJECT_SOURCE_DIR}/src -include devices/cuda/kernels/prelude.h
        -std=c++20 -O2 -DNDEBUG -Wall -fno-exceptions -ffp-contract=off -fno-math-errno -fgpu-flush-denormals-to-zero)
else()
    message(STATUS "Without clang++, the CUDA device is not built")
endif()

set(folder ${PROJECT_BINARY_DIR}/generated/cuda)
file(MAKE_DIRECTORY ${folder})
foreach(name Support Setup Capture Transfer Vertex Geometry Pixels Listed)
    string(TOLOWER ${name} file)
    set(ptx)
    if(TESSERA_CLANG)
        set(ptx ${folder}/${file}.ptx)
        add_custom_command(OUTPUT ${ptx} DEPENDS kernels/${file}.cu DEPFILE ${ptx}.d VERBATIM
            COMMAND ${compile} -MD -MF ${ptx}.d -MT ${ptx} -S ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${file}.cu -o ${ptx})
    endif()
    add_custom_command(OUTPUT ${folder}/${file}.cpp DEPENDS ${ptx} embed.cmake VERBATIM
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DPTX=${ptx} -DOUTPUT=${folder}/${file}.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
    target_sources(tessera_cuda PRIVATE ${folder}/${file}.cpp)
endforeach()
