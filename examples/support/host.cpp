// Starts a scene, and gives it a window's input.
#include "examples/support/host.h"

#include <GLFW/glfw3.h>

#include <cmath>
#include <cstdio>

namespace gallery {
namespace {

// Input comes as events, so none is lost or misplaced however long a frame takes.
struct Listener {
    Scene& scene;
    float mousePosition = 0;
};

Listener& listenerOf(GLFWwindow* window) { return *static_cast<Listener*>(glfwGetWindowUserPointer(window)); }

void listen(GLFWwindow* window, Listener& listener) {
    glfwSetWindowUserPointer(window, &listener);
    glfwSetKeyCallback(window, [](GLFWwindow* source, int key, int, int action, int) {
        if (key == GLFW_KEY_ESCAPE && action == GLFW_RELEASE) glfwSetWindowShouldClose(source, true);
    });
    glfwSetCharCallback(window, [](GLFWwindow* source, unsigned character) {
        if (character < 128) listenerOf(source).scene.onKey(static_cast<char>(character));
    });
    glfwSetScrollCallback(window, [](GLFWwindow* source, double, double notches) {
        listenerOf(source).scene.camera.distance *= std::pow(0.9f, static_cast<float>(notches));
    });
    glfwSetCursorPosCallback(window, [](GLFWwindow* source, double x, double) {
        int width = 1;
        glfwGetWindowSize(source, &width, nullptr);
        listenerOf(source).mousePosition = static_cast<float>(glm::clamp(x / width, 0.0, 1.0));
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* source, int, int action, int) {
        listenerOf(source).scene.onMouse(action == GLFW_PRESS, listenerOf(source).mousePosition);
    });
}

void moveCamera(GLFWwindow* window, Camera& camera, float seconds) {
    const auto held = [&](int key) { return glfwGetKey(window, key) == GLFW_PRESS ? seconds : 0; };
    const float right = held(GLFW_KEY_RIGHT) - held(GLFW_KEY_LEFT), up = held(GLFW_KEY_UP) - held(GLFW_KEY_DOWN);
    if (held(GLFW_KEY_LEFT_SHIFT) + held(GLFW_KEY_RIGHT_SHIFT) > 0) {
        camera.target += mat3(rotation(camera.yaw, kAxisY)) * vec3(right, 0, -up) * (camera.distance / 2);
    } else {
        camera.orbit(right, up);
    }
}

}  // namespace

std::unique_ptr<Scene> startScene(const Exhibit& exhibit, const Setup& setup) {
    requireRenderer(setup.requiredRenderer);
    if (isCore(exhibit.api)) {
        GLuint vertexArray = 0;
        glGenVertexArrays(1, &vertexArray);
        glBindVertexArray(vertexArray);
    }
    std::unique_ptr<Scene> scene = exhibit.create();
    for (const char key : setup.keys) scene->onKey(key);
    for (size_t i = 0; i < setup.drag.size(); ++i) scene->onMouse(i == 0, setup.drag[i]);
    return scene;
}

void showInWindow(const Exhibit& exhibit, const Setup& setup) {
    GLFWwindow* window = openWindow({exhibit.api, setup.size, exhibit.samples}, exhibit.name);
    const std::unique_ptr<Scene> scene = startScene(exhibit, setup);
    Listener listener = {*scene};
    listen(window, listener);
    std::printf("%s on %s\n%s", exhibit.name.c_str(), rendererName().c_str(),
                scene->report(scene->frameAt(setup.size, setup.time)).c_str());
    std::printf("Arrows orbit the camera, or move it with Shift; the wheel zooms; Escape quits.\n%s\n",
                exhibit.controls.c_str());

    std::fflush(stdout);

    glfwSetTime(0);
    for (float time = 0; !glfwWindowShouldClose(window);) {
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
