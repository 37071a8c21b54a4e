// Starts a scene, and gives it a window's input.
#include "examples/support/host.h"

#include <GLFW/glfw3.h>

#include <cmath>
#include <cstdio>

namespace gallery {
namespace {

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
        camera.orbit(right, up);
    }
}

}  // namespace

std::unique_ptr<Scene> startScene(const Exhibit& exhibit, const Setup& setup) {
    requireRenderer(setup.requiredRenderer);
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

void showInWindow(const Exhibit& exhibit, const Setup& setup) {
    GLFWwindow* window = openWindow({exhibit.api, setup.size, exhibit.samples}, exhibit.name);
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
