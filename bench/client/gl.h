// A headless context whose every function is found at run time, so that loading the driver can be timed.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <initializer_list>
#include <string>

namespace bench {

enum class Platform { Surfaceless, FirstDevice };
enum class Profile { Core, Compatibility, Core43 };

// Loads libEGL, and makes a 3.3 or 4.3 context current on a square pbuffer with a depth buffer. Throws on failure.
void startGl(int size, Platform platform = Platform::Surfaceless, Profile profile = Profile::Core);
void* findFunction(const char* name);

// Each use looks its function up once.
#define GL(name)                                                                                    \
    [] {                                                                                            \
        static const auto function = reinterpret_cast<decltype(&name)>(bench::findFunction(#name)); \
        return function;                                                                            \
    }()

// A vertex array in which attribute 0 has the corners of a triangle strip over the whole viewport.
void bindSquare();
GLuint useProgram(const std::string& vertexText, const std::string& fragmentText);

struct Stage {
    GLenum type;
    std::string text;
};
// For GLSL 4.30. Throws the info log if the program does not link.
GLuint useStages(std::initializer_list<Stage> stages);

// Waits for the picture, and throws if nothing was drawn at this pixel.
void requireDrawnAt(int x, int y);

}  // namespace bench
