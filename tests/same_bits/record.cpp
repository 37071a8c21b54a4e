// A library to preload into the gallery, which writes its GL calls to standard error in the form that replay.cpp reads.
// It knows the sizes of only those arrays that the gallery passes, and stops at any other.
#include <dlfcn.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "gl/enums.h"

namespace {

struct Argument {
    template <class T>
    Argument(T value) : isPointer(std::is_pointer_v<T>) {
        if constexpr (std::is_pointer_v<T>) {
            number = reinterpret_cast<intptr_t>(value);
        } else if constexpr (std::is_integral_v<T>) {
            number = static_cast<int64_t>(value);
        }
        if constexpr (std::is_floating_point_v<T>) {
            std::to_chars(text, std::end(text) - 1, value);
        } else {
            std::to_chars(text, std::end(text) - 1, number);
        }
    }

    const char* bytes() const { return reinterpret_cast<const char*>(number); }

    bool isPointer;
    int64_t number = 0;
    char text[32] = {};
};

size_t arraySize(std::string_view command, const std::vector<Argument>& arguments) {
    const auto at = [&](size_t index) { return static_cast<size_t>(arguments[index].number); };
    if (command.ends_with("Location")) return std::strlen(arguments.back().bytes());
    if (command == "glBufferData") return at(1);
    if (command == "glTexImage2D") return (at(3) * (at(6) == GL_BGR ? 3 : 4) + 3) / 4 * 4 * at(4);
    if (command == "glBitmap") return (at(0) + 7) / 8 * at(1);
    if (command == "glMap1f") return 4 * at(3) * at(4);
    if (command == "glMap2f") return 4 * at(7) * at(8);
    if (command == "glClipPlane") return 32;
    if (command == "glDrawBuffers" || (command.starts_with("glGen") && command.ends_with("s"))) return 4 * at(0);
    if (command.starts_with("glUniformMatrix")) return 4 * at(1) * (command[15] - '0') * (command[15] - '0');
    if (command.starts_with("glUniform")) return 4 * at(1) * (command[9] - '0');
    if (command.ends_with("Matrixf")) return 64;
    if (command.ends_with("3fv") || (command == "glLightfv" && at(1) == GL_SPOT_DIRECTION)) return 12;
    if (command.ends_with("fv")) return 16;
    std::fprintf(stderr, "cannot record %s\n", command.data());
    std::exit(EXIT_FAILURE);
}

std::string array(std::string_view bytes) {
    std::string word = "#";
    for (const unsigned char byte : bytes) word += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    return word;
}

std::string describe(std::string_view command, const std::vector<Argument>& arguments, size_t index) {
    const Argument& argument = arguments[index];
    // The gallery asks for a location before each use, and keeps its vertices in buffers.
    if (command.starts_with("glUniform") && index == 0) return "last";
    const bool isOffset = command.ends_with("Pointer") || command.starts_with("glDrawElements");
    if (!argument.isPointer || argument.number == 0 || isOffset) return argument.text;
    if (command == "glReadPixels") return "@" + std::to_string(4 * arguments[2].number * arguments[3].number);
    if (command == "glGetQueryObjectuiv") return "@4";
    if (command == "glShaderSource") return array(*reinterpret_cast<const char* const*>(argument.number));
    return array({argument.bytes(), arraySize(command, arguments)});
}

void record(std::string_view command, const std::vector<Argument>& arguments) {
    if (command.starts_with("glGet") && command != "glGetUniformLocation" && command != "glGetQueryObjectuiv") return;
    std::string line(command);
    for (size_t i = 0; i < arguments.size(); ++i) line += " " + describe(command, arguments, i);
    std::fprintf(stderr, "%s\n", line.c_str());
}

}  // namespace

#define TESSERA_UNPACK(...) __VA_ARGS__
#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments)                     \
    extern "C" [[gnu::visibility("default")]] Result name parameters {               \
        record(#name, {TESSERA_UNPACK arguments});                                   \
        return reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name)) arguments; \
    }
#include "gl/entry_points.def"
