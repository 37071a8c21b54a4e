// Contexts from GLFW. This is a library of its own, so that a program without a window needs no window system.
#include <GLFW/glfw3.h>

#include <cstdio>
#include <stdexcept>

#include "tools/kit/context.h"

namespace kit {

GLFWwindow* openWindow(const ContextRequest& request, const std::string& title) {
    glfwSetErrorCallback([](int, const char* message) { std::fprintf(stderr, "GLFW: %s\n", message); });
    if (!glfwInit()) throw std::runtime_error("there is no display for a window");
    glfwWindowHint(GLFW_CLIENT_API, request.api == Api::Es20 ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, versionOf(request.api).x);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, versionOf(request.api).y);
    glfwWindowHint(GLFW_OPENGL_PROFILE, isCore(request.api) ? GLFW_OPENGL_CORE_PROFILE : GLFW_OPENGL_ANY_PROFILE);
    glfwWindowHint(GLFW_SAMPLES, request.samples);
    GLFWwindow* window = glfwCreateWindow(request.size.x, request.size.y, title.c_str(), nullptr, nullptr);
    if (!window) throw std::runtime_error("cannot open a window");
    glfwMakeContextCurrent(window);
    return window;
}

}  // namespace kit
