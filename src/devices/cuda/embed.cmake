# Writes the file PTX, or nothing if that is not set, to OUTPUT as the constant k${NAME} of kernel_text.h.
if(PTX)
    file(READ ${PTX} text)
    string(REGEX REPLACE "[ \t]*//[^\n]*" "" text "${text}")
    string(REGEX REPLACE "[ \t]+" " " text "${text}")
endif()
file(WRITE ${OUTPUT} "#include \"devices/cuda/kernel_text.h\"

using namespace std::string_view_literals;

constinit const std::string_view tessera::cuda::kernel_text::k${NAME} = R\"ptx(${text})ptx\"sv;
")
