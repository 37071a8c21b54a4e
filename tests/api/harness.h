// Fixtures and helpers for tests that reach the driver as any program does: through libglvnd, EGL and the GL API.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::test {

enum class Api : uint8_t { Compatibility, Core, Es, Es1 };

// The width and height of a fixture's default framebuffer.
constexpr int kSize = 64;

class Context;

struct ContextOptions {
    int width = kSize, height = kSize;  // zero for no default framebuffer
    int samples = 0;
    bool debug = false, notifiesOfReset = false;
    const Context* share = nullptr;
    void* device = nullptr;  // an EGL device, or null for the default
};

// A context on an RGBA8 pbuffer with 24 bits of depth and 8 of stencil. It starts current on the calling thread.
// Throws if it cannot be made, or if another driver answers.
class Context {
public:
    explicit Context(Api api, const ContextOptions& options = {});
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    void makeCurrent() const;
    void release() const;

    void* eglDisplay() const { return display_; }
    void* eglContext() const { return context_; }

private:
    void *display_, *surface_ = nullptr, *context_;
};

// Passes if glGetError gives this error, and then no other.
testing::AssertionResult errorIs(GLenum expected);

// A test that ends with a GL error pending fails.
template <Api kApi>
class ApiTest : public testing::Test {
protected:
    void TearDown() override {
        context.makeCurrent();
        EXPECT_TRUE(errorIs(GL_NO_ERROR));
    }

    Context context{kApi};
};

// Name a suite with `using Blending = CoreTest;`.
using CompatibilityTest = ApiTest<Api::Compatibility>;
using CoreTest = ApiTest<Api::Core>;
using EsTest = ApiTest<Api::Es>;
using Es1Test = ApiTest<Api::Es1>;

struct ShaderSource {
    GLenum stage;
    std::string_view text;
};

// The shader, whether or not it compiled.
GLuint compileShader(GLenum stage, std::string_view text);
std::string shaderLog(GLuint shader);
std::string programLog(GLuint program);
// A linked program with its attribute `position` at location 0. Throws the info log if a step fails.
GLuint linkProgram(std::initializer_list<ShaderSource> sources);
// Links a program and makes it current.
GLuint useProgram(std::string_view vertexText, std::string_view fragmentText);

// Draws two triangles from attribute 0, in any API, and leaves the bindings as they were.
void drawRectangle(float left = -1, float bottom = -1, float right = 1, float top = 1, float z = 0);

GLint getInteger(GLenum name);
bool hasExtension(std::string_view name);

struct Color {
    uint8_t red = 0, green = 0, blue = 0, alpha = 255;
    bool operator==(const Color&) const = default;
};
std::ostream& operator<<(std::ostream& stream, Color color);

constexpr Color kRed = {255, 0, 0}, kGreen = {0, 255, 0}, kBlue = {0, 0, 255};
constexpr Color kBlack = {0, 0, 0}, kWhite = {255, 255, 255}, kTransparent = {0, 0, 0, 0};

struct Area {
    int x = 0, y = 0, width = kSize, height = kSize;
};

// These read the current read framebuffer, from the bottom row up, and expect the default pack state.
std::vector<Color> readColors(const Area& area = {});
Color colorAt(int x, int y);
float depthAt(int x, int y);
// Passes if no channel is further than `tolerance` from the expected one.
testing::AssertionResult areaIs(const Area& area, Color expected, int tolerance = 0);
testing::AssertionResult pixelIs(int x, int y, Color expected, int tolerance = 0);
testing::AssertionResult allPixelsAre(Color expected, int tolerance = 0);

// Throws unless Tessera made the current context: libglvnd falls back to another driver in silence.
void requireTessera(const GLubyte* renderer);

}  // namespace tessera::test
