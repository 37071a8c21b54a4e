#include "gl.h"

#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace bench {
namespace {

void require(bool condition, const char* failure) {
    if (!condition) throw std::runtime_error(failure);
}

void attachShader(GLuint program, GLenum stage, const std::string& text, const char* version = "#version 330 core\n") {
    const GLuint shader = GL(glCreateShader)(stage);
    const char* pieces[] = {version, text.c_str()};
    GL(glShaderSource)(shader, 2, pieces, nullptr);
    GL(glCompileShader)(shader);
    GL(glAttachShader)(program, shader);
}

}  // namespace

void* findFunction(const char* name) {
    static void* const library = dlopen("libEGL.so.1", RTLD_LAZY);
    require(library, "there is no libEGL.so.1");
    static const auto find = reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(library, "eglGetProcAddress"));
    return reinterpret_cast<void*>(find(name));
}

void startGl(int size, Platform platform, Profile profile) {
    EGLDeviceEXT device = nullptr;
    if (EGLint found = 0; platform == Platform::FirstDevice)
        require(GL(eglQueryDevicesEXT)(1, &device, &found) && found == 1, "there is no EGL device");
    EGLDisplay display =
        GL(eglGetPlatformDisplay)(device ? EGL_PLATFORM_DEVICE_EXT : EGL_PLATFORM_SURFACELESS_MESA, device, nullptr);
    require(GL(eglInitialize)(display, nullptr, nullptr) && GL(eglBindAPI)(EGL_OPENGL_API), "EGL does not start");
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_BUFFER_SIZE, 32, EGL_DEPTH_SIZE, 24,
        EGL_NONE};
    std::array<EGLConfig, 256> configs = {};
    EGLint count = 0;
    GL(eglChooseConfig)(display, wanted, configs.data(), configs.size(), &count);
    // Some drivers put deeper colours first.
    const auto config = std::find_if(configs.begin(), configs.begin() + count, [&](EGLConfig candidate) {
        EGLint bits = 0;
        return GL(eglGetConfigAttrib)(display, candidate, EGL_ALPHA_SIZE, &bits) && bits == 8;
    });
    require(config != configs.begin() + count, "there is no RGBA8 config");
    const EGLint mask = profile == Profile::Compatibility ? EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT
                                                          : EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    const EGLint major = profile == Profile::Core43 ? 4 : 3;
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION,
                              major,
                              EGL_CONTEXT_MINOR_VERSION,
                              3,
                              EGL_CONTEXT_OPENGL_PROFILE_MASK,
                              mask,
                              EGL_NONE};
    const EGLint extent[] = {EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE};
    EGLSurface surface = GL(eglCreatePbufferSurface)(display, *config, extent);
    EGLContext context = GL(eglCreateContext)(display, *config, EGL_NO_CONTEXT, version);
    require(GL(eglMakeCurrent)(display, surface, surface, context), "there is no context of that version");
}

void bindSquare() {
    constexpr float kCorners[] = {-1, -1, 1, -1, -1, 1, 1, 1};
    GLuint array = 0, buffer = 0;
    GL(glGenVertexArrays)(1, &array);
    GL(glBindVertexArray)(array);
    GL(glGenBuffers)(1, &buffer);
    GL(glBindBuffer)(GL_ARRAY_BUFFER, buffer);
    GL(glBufferData)(GL_ARRAY_BUFFER, sizeof kCorners, kCorners, GL_STATIC_DRAW);
    GL(glVertexAttribPointer)(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    GL(glEnableVertexAttribArray)(0);
}

GLuint useProgram(const std::string& vertexText, const std::string& fragmentText) {
    const GLuint program = GL(glCreateProgram)();
    attachShader(program, GL_VERTEX_SHADER, vertexText);
    attachShader(program, GL_FRAGMENT_SHADER, fragmentText);
    GL(glLinkProgram)(program);
    GL(glUseProgram)(program);
    return program;
}

GLuint useStages(std::initializer_list<Stage> stages) {
    const GLuint program = GL(glCreateProgram)();
    for (const Stage& stage : stages) attachShader(program, stage.type, stage.text, "#version 430 core\n");
    GL(glLinkProgram)(program);
    GLint isLinked = GL_FALSE;
    std::array<char, 1024> log = {};
    GL(glGetProgramiv)(program, GL_LINK_STATUS, &isLinked);
    GL(glGetProgramInfoLog)(program, log.size(), nullptr, log.data());
    require(isLinked, log.data());
    GL(glUseProgram)(program);
    return program;
}

void requireDrawnAt(int x, int y) {
    GLubyte pixel[4] = {};
    GL(glReadPixels)(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    require(GL(glGetError)() == GL_NO_ERROR, "there was a GL error");
    require(pixel[3] == 255, "nothing was drawn");
}

}  // namespace bench
