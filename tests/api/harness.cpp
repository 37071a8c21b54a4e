#include "api/harness.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <stdexcept>
#include <utility>

namespace tessera::test {
namespace {

void requireEgl(bool succeeded, const std::string& call) {
    if (!succeeded) throw std::runtime_error(call + " failed with EGL error " + std::to_string(eglGetError()));
}

EGLConfig chooseConfig(EGLDisplay display, int samples) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RED_SIZE,
                             8,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_DEPTH_SIZE,
                             24,
                             EGL_STENCIL_SIZE,
                             8,
                             EGL_SAMPLES,
                             samples,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,
                             EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    requireEgl(eglChooseConfig(display, wanted, &config, 1, &count) && count == 1, "eglChooseConfig");
    return config;
}

std::vector<EGLint> contextAttributes(Api api, const ContextOptions& options) {
    if (api == Api::Es1) return {EGL_NONE};
    std::vector<EGLint> attributes = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_DEBUG, options.debug};
    if (options.notifiesOfReset)
        attributes.insert(attributes.end(),
                          {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET});
    if (api != Api::Es) {
        const EGLint profile =
            api == Api::Core ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT;
        attributes.insert(attributes.end(), {EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK, profile});
    }
    attributes.push_back(EGL_NONE);
    return attributes;
}

std::string infoLog(GLuint object, PFNGLGETSHADERIVPROC getParameter, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint length = 0;
    getParameter(object, GL_INFO_LOG_LENGTH, &length);
    std::string log(length, '\0');
    getLog(object, length, &length, log.data());
    log.resize(length);
    return log;
}

// Keeps a hash of all that a test reads in its report, so that devices can be compared. Threads read in no fixed order.
void recordPixels(const void* data, size_t bytes) {
    static const testing::TestInfo* test = nullptr;
    static size_t hash = 0;
    if (gettid() != getpid()) return;
    const testing::TestInfo* const current = testing::UnitTest::GetInstance()->current_test_info();
    if (std::exchange(test, current) != current) hash = 0;
    hash = hash * 31 + std::hash<std::string_view>()({static_cast<const char*>(data), bytes});
    testing::Test::RecordProperty("pixels", std::to_string(hash));
}

int distance(Color a, Color b) {
    return std::max(
        {std::abs(a.red - b.red), std::abs(a.green - b.green), std::abs(a.blue - b.blue), std::abs(a.alpha - b.alpha)});
}

}  // namespace

Context::Context(Api api, const ContextOptions& options)
    : display_(eglGetPlatformDisplay(options.device ? EGL_PLATFORM_DEVICE_EXT : EGL_PLATFORM_SURFACELESS_MESA,
                                     options.device, nullptr)) {
    requireEgl(eglInitialize(display_, nullptr, nullptr), "eglInitialize");
    requireEgl(eglBindAPI(api >= Api::Es ? EGL_OPENGL_ES_API : EGL_OPENGL_API), "eglBindAPI");
    EGLConfig config = chooseConfig(display_, options.samples);
    context_ = eglCreateContext(display_, config, options.share ? options.share->context_ : EGL_NO_CONTEXT,
                                contextAttributes(api, options).data());
    requireEgl(context_ != EGL_NO_CONTEXT, "eglCreateContext");
    if (options.width != 0) {
        const EGLint size[] = {EGL_WIDTH, options.width, EGL_HEIGHT, options.height, EGL_NONE};
        surface_ = eglCreatePbufferSurface(display_, config, size);
        requireEgl(surface_ != EGL_NO_SURFACE, "eglCreatePbufferSurface");
    }
    makeCurrent();
    requireTessera(glGetString(GL_RENDERER));
}

Context::~Context() {
    if (eglGetCurrentContext() == context_) eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (surface_) eglDestroySurface(display_, surface_);
    eglDestroyContext(display_, context_);
}

void Context::makeCurrent() const {
    requireEgl(eglMakeCurrent(display_, surface_, surface_, context_), "eglMakeCurrent");
}

void Context::release() const {
    requireEgl(eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT), "eglMakeCurrent");
}

void requireTessera(const GLubyte* renderer) {
    const std::string name = renderer ? reinterpret_cast<const char*>(renderer) : "absent";
    if (!name.starts_with("Tessera")) throw std::runtime_error("the renderer is " + name);
}

testing::AssertionResult errorIs(GLenum expected) {
    const GLenum first = glGetError(), second = glGetError();
    if (first == expected && second == GL_NO_ERROR) return testing::AssertionSuccess();
    testing::Message message;
    message << std::hex << "expected GL error 0x" << expected << ", got 0x" << first << " and then 0x" << second;
    return testing::AssertionFailure(message);
}

GLuint compileShader(GLenum stage, std::string_view text) {
    const GLuint shader = glCreateShader(stage);
    const char* characters = text.data();
    const auto length = static_cast<GLint>(text.size());
    glShaderSource(shader, 1, &characters, &length);
    glCompileShader(shader);
    return shader;
}

std::string shaderLog(GLuint shader) { return infoLog(shader, glGetShaderiv, glGetShaderInfoLog); }
std::string programLog(GLuint program) { return infoLog(program, glGetProgramiv, glGetProgramInfoLog); }

GLuint linkProgram(std::initializer_list<ShaderSource> sources) {
    const GLuint program = glCreateProgram();
    GLint succeeded = GL_FALSE;
    for (const ShaderSource& source : sources) {
        const GLuint shader = compileShader(source.stage, source.text);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
        if (!succeeded) throw std::runtime_error("compiling failed:\n" + shaderLog(shader) + std::string(source.text));
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glBindAttribLocation(program, 0, "position");
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &succeeded);
    if (!succeeded) throw std::runtime_error("linking failed:\n" + programLog(program));
    return program;
}

GLuint useProgram(std::string_view vertexText, std::string_view fragmentText) {
    const GLuint program = linkProgram({{GL_VERTEX_SHADER, vertexText}, {GL_FRAGMENT_SHADER, fragmentText}});
    glUseProgram(program);
    return program;
}

void drawRectangle(float left, float bottom, float right, float top, float z) {
    const float corners[] = {left, bottom, z, right, bottom, z, left, top, z, right, top, z};
    const GLint boundArray = getInteger(GL_VERTEX_ARRAY_BINDING), boundBuffer = getInteger(GL_ARRAY_BUFFER_BINDING);
    GLuint array = 0, buffer = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glBindVertexArray(boundArray);
    glBindBuffer(GL_ARRAY_BUFFER, boundBuffer);
    glDeleteVertexArrays(1, &array);
    glDeleteBuffers(1, &buffer);
}

GLint getInteger(GLenum name) {
    GLint value = -1;
    glGetIntegerv(name, &value);
    return value;
}

bool hasExtension(std::string_view name) {
    for (GLint index = 0, count = getInteger(GL_NUM_EXTENSIONS); index < count; ++index) {
        if (name == reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, index))) return true;
    }
    return false;
}

std::ostream& operator<<(std::ostream& stream, Color color) {
    return stream << '(' << +color.red << ", " << +color.green << ", " << +color.blue << ", " << +color.alpha << ')';
}

std::vector<Color> readColors(const Area& area) {
    std::vector<Color> colors(static_cast<size_t>(area.width) * area.height);
    glReadPixels(area.x, area.y, area.width, area.height, GL_RGBA, GL_UNSIGNED_BYTE, colors.data());
    recordPixels(colors.data(), sizeof(Color) * colors.size());
    return colors;
}

Color colorAt(int x, int y) { return readColors({x, y, 1, 1}).front(); }

float depthAt(int x, int y) {
    float depth = -1;
    glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    recordPixels(&depth, sizeof depth);
    return depth;
}

testing::AssertionResult areaIs(const Area& area, Color expected, int tolerance) {
    const std::vector<Color> colors = readColors(area);
    const auto wrong = std::ranges::find_if(colors, [&](Color color) { return distance(color, expected) > tolerance; });
    if (wrong == colors.end()) return testing::AssertionSuccess();
    const auto index = wrong - colors.begin();
    return testing::AssertionFailure() << "pixel " << area.x + index % area.width << ", " << area.y + index / area.width
                                       << " is " << *wrong << ", not " << expected;
}

testing::AssertionResult pixelIs(int x, int y, Color expected, int tolerance) {
    return areaIs({x, y, 1, 1}, expected, tolerance);
}

testing::AssertionResult allPixelsAre(Color expected, int tolerance) { return areaIs({}, expected, tolerance); }

}  // namespace tessera::test
