// Contexts from EGL and from GLFW, and a window's input.
#include "examples/support/host.h"

#define EGL_NO_X11
#define GLFW_INCLUDE_NONE
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLFW/glfw3.h>

#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace gallery {
namespace {

ivec2 versionOf(Api api) { return api == Api::Core33 ? ivec2(3, 3) : ivec2(2, api == Api::Gl21 ? 1 : 0); }

void requireEgl(bool succeeded, const std::string& step) {
    if (!succeeded) throw std::runtime_error("EGL cannot " + step + " (error " + std::to_string(eglGetError()) + ")");
}

EGLDisplay openFirstDevice() {
    const auto queryDevices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    requireEgl(queryDevices && queryDevices(1, &device, &count) && count == 1, "find a device");
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    requireEgl(eglInitialize(display, nullptr, nullptr), "initialise its first device");
    return display;
}

Scene& sceneOf(GLFWwindow* window) { return *static_cast<Scene*>(glfwGetWindowUserPointer(window)); }

void listen(GLFWwindow* window, Scene& scene) {
    glfwSetWindowUserPointer(window, &scene);
    glfwSetCharCallback(window, [](GLFWwindow* source, unsigned character) {
        if (character < 128) sceneOf(source).onKey(static_cast<char>(character));
    });
    glfwSetScrollCallback(window, [](GLFWwindow* source, double, double notches) {
        sceneOf(source).camera.distance *= std::pow(0.9f, static_cast<float>(notches));
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* source, int, int action, int) {
        double x = 0;
        int width = 1;
        glfwGetCursorPos(source, &x, nullptr);
        glfwGetWindowSize(source, &width, nullptr);
        sceneOf(source).onMouse(action == GLFW_PRESS, static_cast<float>(glm::clamp(x / width, 0.0, 1.0)));
    });
}

void moveCamera(GLFWwindow* window, Camera& camera, float seconds) {
    const auto held = [&](int key) { return glfwGetKey(window, key) == GLFW_PRESS ? seconds : 0; };
    const float right = held(GLFW_KEY_RIGHT) - held(GLFW_KEY_LEFT), up = held(GLFW_KEY_UP) - held(GLFW_KEY_DOWN);
    if (held(GLFW_KEY_LEFT_SHIFT) + held(GLFW_KEY_RIGHT_SHIFT) > 0) {
        camera.target += mat3(rotation(camera.yaw, kAxisY)) * vec3(right, 0, -up) * (camera.distance / 2);
    } else {
        camera.yaw += right;
        camera.pitch = glm::clamp(camera.pitch + up, -1.5f, 1.5f);
    }
}

GLFWwindow* openWindow(const Exhibit& exhibit, ivec2 size) {
    glfwSetErrorCallback([](int, const char* message) { std::fprintf(stderr, "GLFW: %s\n", message); });
    if (!glfwInit()) throw std::runtime_error("there is no display for a window; --output needs none");
    glfwWindowHint(GLFW_CLIENT_API, exhibit.api == Api::Es20 ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, versionOf(exhibit.api).x);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, versionOf(exhibit.api).y);
    glfwWindowHint(GLFW_OPENGL_PROFILE, exhibit.api == Api::Core33 ? GLFW_OPENGL_CORE_PROFILE : GLFW_OPENGL_ANY_PROFILE);
    glfwWindowHint(GLFW_SAMPLES, exhibit.samples);
    GLFWwindow* window = glfwCreateWindow(size.x, size.y, exhibit.name.c_str(), nullptr, nullptr);
    if (!window) throw std::runtime_error("cannot open a window");
    glfwMakeContextCurrent(window);
    return window;
}

}  // namespace

std::string rendererName() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

std::unique_ptr<Scene> startScene(const Exhibit& exhibit, const Setup& setup) {
    if (rendererName().find(setup.requiredRenderer) == std::string::npos)
        throw std::runtime_error("the renderer is " + rendererName() + ", not " + setup.requiredRenderer);
    if (exhibit.api == Api::Core33) {
        GLuint vertexArray = 0;
        glGenVertexArrays(1, &vertexArray);
        glBindVertexArray(vertexArray);
    }
    std::unique_ptr<Scene> scene = exhibit.create();
    for (const char key : setup.keys) scene->onKey(key);
    for (size_t i = 0; i < setup.drag.size(); ++i) scene->onMouse(i == 0, setup.drag[i]);
    return scene;
}

void requireNoGlError() {
    if (const GLenum error = glGetError()) throw std::runtime_error("GL reported error " + std::to_string(error));
}

HeadlessContext::HeadlessContext(const Exhibit& exhibit, ivec2 size) : display_(openFirstDevice()) {
    const bool isEs = exhibit.api == Api::Es20;
    const EGLint wanted[] = {EGL_SURFACE_TYPE,    EGL_PBUFFER_BIT,                             //
                             EGL_RENDERABLE_TYPE, isEs ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,  //
                             EGL_BUFFER_SIZE,     32,                                          //
                             EGL_ALPHA_SIZE,      8,                                           //
                             EGL_DEPTH_SIZE,      24,                                          //
                             EGL_SAMPLES,         exhibit.samples,                             //
                             EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    requireEgl(eglChooseConfig(display_, wanted, &config, 1, &count) && count == 1, "find a config");

    const EGLint dimensions[] = {EGL_WIDTH, size.x, EGL_HEIGHT, size.y, EGL_NONE};
    surface_ = eglCreatePbufferSurface(display_, config, dimensions);
    requireEgl(surface_ != EGL_NO_SURFACE, "make a pbuffer of this size");

    const ivec2 version = versionOf(exhibit.api);  // the profile is core by default
    const EGLint request[] = {EGL_CONTEXT_MAJOR_VERSION, version.x, EGL_CONTEXT_MINOR_VERSION, version.y, EGL_NONE};
    eglBindAPI(isEs ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, request);
    requireEgl(context_ != EGL_NO_CONTEXT && eglMakeCurrent(display_, surface_, surface_, context_), "make a context");
}

HeadlessContext::~HeadlessContext() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
    eglDestroySurface(display_, surface_);
}

void showInWindow(const Exhibit& exhibit, const Setup& setup) {
    GLFWwindow* window = openWindow(exhibit, setup.size);
    const std::unique_ptr<Scene> scene = startScene(exhibit, setup);
    listen(window, *scene);
    std::printf("%s on %s\n%s", exhibit.name.c_str(), rendererName().c_str(),
                scene->report(scene->frameAt(setup.size, setup.time)).c_str());
    std::printf("Arrows orbit the camera, or move it with Shift; the wheel zooms; Escape quits.\n%s\n",
                exhibit.controls.c_str());

    glfwSetTime(0);
    for (float time = 0; !glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS;) {
        const auto now = static_cast<float>(glfwGetTime());
        moveCamera(window, scene->camera, now - time);
        time = now;
        ivec2 size;
        glfwGetFramebufferSize(window, &size.x, &size.y);
        scene->render(scene->frameAt(glm::max(size, 1), setup.time + time));
        requireNoGlError();
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    glfwTerminate();
}

}  // namespace gallery
