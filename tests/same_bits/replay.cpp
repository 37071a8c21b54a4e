// Plays a stream of GL calls from standard input, and prints the renderer and a hash of what each scene reads back.
// With a folder as its argument, it also writes those bytes to FOLDER/SCENE.
//
// `scene NAME compatibility|core|es WIDTH HEIGHT SAMPLES` starts a new context. Any other line is a command and its
// arguments: a number; `#` and the hexadecimal bytes of an array; `@` and the size of an array that is read back; or
// `last` for the latest result of a command. `store TARGET OFFSET #BYTES` writes to the mapping of a bound buffer.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <charconv>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

#include "gl/enums.h"
#include "winsys/exports.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace {

#define EGL(function) reinterpret_cast<decltype(&function)>(tesseraFindFunction(#function))

void require(bool condition, const char* failure) {
    if (!condition) throw std::runtime_error(failure);
}

template <class Number, class... Base>
Number parse(std::string_view word, Base... base) {
    Number number = 0;
    require(std::from_chars(word.begin(), word.end(), number, base...).ptr == word.end(), "a bad number");
    return number;
}

// The words of one line, and the memory that its pointers need.
class Line {
public:
    explicit Line(const std::string& text) : words_(text) {}

    std::string word() {
        std::string next;
        require(static_cast<bool>(words_ >> next), "too few arguments");
        return next;
    }

    template <class T>
    T argument() {
        if constexpr (std::is_floating_point_v<T>) {
            return parse<T>(word());
        } else if constexpr (std::is_same_v<T, const GLchar* const*>) {
            text_ = argument<const GLchar*>();
            return &text_;
        } else if constexpr (std::is_pointer_v<T>) {
            return reinterpret_cast<T>(integer());
        } else {
            return static_cast<T>(integer());
        }
    }

    const std::string& array() {
        require(integer() != 0 && !arrays_.empty(), "no array");
        return arrays_.back();
    }

    std::string readBack;
    static inline int64_t lastResult = 0;

private:
    int64_t integer() {
        const std::string next = word();
        if (next == "last") return lastResult;
        if (next[0] == '@') {
            readBack.resize(parse<size_t>(next.substr(1)));
            return reinterpret_cast<intptr_t>(readBack.data());
        }
        if (next[0] != '#') return parse<int64_t>(next);
        const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'a' + 10; };
        char* const first = arrays_.emplace_back(next.size() / 2, '\0').data();
        char* byte = first;
        for (const char* pair = next.c_str() + 1; pair[0] && pair[1]; pair += 2)
            *byte++ = static_cast<char>(16 * digit(pair[0]) + digit(pair[1]));
        return reinterpret_cast<intptr_t>(first);
    }

    std::istringstream words_;
    std::deque<std::string> arrays_;
    const GLchar* text_ = nullptr;
};

template <class Function>
struct Caller;

template <class Result, class... Parameters>
struct Caller<Result(Parameters...)> {
    static void call(void* address, [[maybe_unused]] Line& line) { Caller{address, line.argument<Parameters>()...}; }

    // A constructor, because braces evaluate their arguments in order.
    explicit Caller(void* address, Parameters... arguments) {
        const auto function = reinterpret_cast<Result (*)(Parameters...)>(address);
        if constexpr (std::is_integral_v<Result>) {
            Line::lastResult = function(arguments...);
        } else if constexpr (std::is_same_v<Result, GLsync>) {
            Line::lastResult = reinterpret_cast<intptr_t>(function(arguments...));
        } else {
            function(arguments...);
        }
    }
};

void store(Line& line) {
    const auto getPointer =
        reinterpret_cast<void (*)(GLenum, GLenum, void**)>(tesseraFindFunction("glGetBufferPointerv"));
    void* mapping = nullptr;
    getPointer(line.argument<GLenum>(), GL_BUFFER_MAP_POINTER, &mapping);
    require(mapping != nullptr, "the buffer is not mapped");
    const auto offset = line.argument<size_t>();
    const std::string& bytes = line.array();
    std::memcpy(static_cast<char*>(mapping) + offset, bytes.data(), bytes.size());
}

void call(const std::string& command, Line& line) {
    if (command == "store") return store(line);
    static constexpr std::pair<const char*, void (*)(void*, Line&)> kCallers[] = {
#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments) {#name, Caller<Result parameters>::call},
#include "gl/entry_points.def"
    };
    static const std::unordered_map<std::string_view, void (*)(void*, Line&)> kByName(std::begin(kCallers),
                                                                                      std::end(kCallers));
    require(kByName.contains(command), "no such command");
    kByName.at(command)(tesseraFindFunction(command.c_str()), line);
}

class Scene {
public:
    explicit Scene(Line& line) : name_(line.word()) {
        const std::string api = line.word();
        const EGLint size[] = {EGL_WIDTH, line.argument<EGLint>(), EGL_HEIGHT, line.argument<EGLint>(), EGL_NONE};
        const EGLint wanted[] = {EGL_SURFACE_TYPE,
                                 EGL_PBUFFER_BIT,
                                 EGL_RENDERABLE_TYPE,
                                 EGL_OPENGL_BIT,  //
                                 EGL_ALPHA_SIZE,
                                 8,
                                 EGL_DEPTH_SIZE,
                                 24,  //
                                 EGL_SAMPLES,
                                 line.argument<EGLint>(),
                                 EGL_STENCIL_SIZE,
                                 8,
                                 EGL_NONE};
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, api == "core" ? 3 : 2,  //
                                  EGL_CONTEXT_MINOR_VERSION, api == "core" ? 3 : 0, EGL_NONE};
        EGLConfig config = nullptr;
        EGLint count = 0;
        require(EGL(eglInitialize)(display_, nullptr, nullptr), "no display");
        require(EGL(eglChooseConfig)(display_, wanted, &config, 1, &count) && count == 1, "no config");
        EGL(eglBindAPI)(api == "es" ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
        surface_ = EGL(eglCreatePbufferSurface)(display_, config, size);
        context_ = EGL(eglCreateContext)(display_, config, EGL_NO_CONTEXT, version);
        require(surface_ && context_ && EGL(eglMakeCurrent)(display_, surface_, surface_, context_), "no context");
    }

    ~Scene() {
        EGL(eglMakeCurrent)(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        EGL(eglDestroyContext)(display_, context_);
        EGL(eglDestroySurface)(display_, surface_);
    }

    void play(const std::string& command, Line& line) {
        call(command, line);
        if (command == "glBegin" || command == "glEnd") isInPrimitive_ = command == "glBegin";
        require(isInPrimitive_ || getError_() == GL_NO_ERROR, "a GL error");
        readBack_ += line.readBack;
    }

    void report(const char* folder) const {
        require(!readBack_.empty(), "the scene reads nothing back");
        std::printf("%s %016llx\n", name_.c_str(),
                    static_cast<unsigned long long>(XXH64(readBack_.data(), readBack_.size(), 0)));
        if (folder) require(!!(std::ofstream(folder + ("/" + name_)) << readBack_), "cannot write to the folder");
    }

private:
    std::string name_, readBack_;
    bool isInPrimitive_ = false;
    GLenum (*getError_)() = reinterpret_cast<GLenum (*)()>(tesseraFindFunction("glGetError"));
    EGLDisplay display_ = EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    EGLSurface surface_ = EGL_NO_SURFACE;
    EGLContext context_ = EGL_NO_CONTEXT;
};

}  // namespace

int main(int, char** argv) {
    std::ios::sync_with_stdio(false);
    std::optional<Scene> scene;
    std::string heading, text;
    try {
        while (std::getline(std::cin, text)) {
            Line line(text);
            const std::string command = line.word();
            if (command != "scene") {
                scene.value().play(command, line);
                continue;
            }
            if (scene) scene->report(argv[1]);
            scene.emplace(line);
            if (std::exchange(heading, text).empty()) {
                const auto getString = reinterpret_cast<const GLubyte* (*)(GLenum)>(tesseraFindFunction("glGetString"));
                std::puts(reinterpret_cast<const char*>(getString(GL_RENDERER)));
            }
        }
        scene.value().report(argv[1]);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "replay: %s, at \"%.100s\" in %s\n", error.what(), text.c_str(), heading.c_str());
        return 1;
    }
}
