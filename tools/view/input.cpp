#include "tools/view/input.h"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <utility>

namespace tessera::workbench {
namespace {

constexpr std::pair<int, const char*> kNamedKeys[] = {{GLFW_KEY_BACKSPACE, "backspace"},
                                                      {GLFW_KEY_TAB, "tab"},
                                                      {GLFW_KEY_ENTER, "enter"},
                                                      {GLFW_KEY_LEFT_SHIFT, "shift"},
                                                      {GLFW_KEY_RIGHT_SHIFT, "shift"},
                                                      {GLFW_KEY_LEFT_CONTROL, "control"},
                                                      {GLFW_KEY_LEFT_ALT, "alt"},
                                                      {GLFW_KEY_ESCAPE, "escape"},
                                                      {GLFW_KEY_SPACE, "space"},
                                                      {GLFW_KEY_LEFT, "left"},
                                                      {GLFW_KEY_UP, "up"},
                                                      {GLFW_KEY_RIGHT, "right"},
                                                      {GLFW_KEY_DOWN, "down"}};

// By what the key types in the user's layout.
std::optional<int> codeOf(int key, int scancode) {
    for (const auto& [known, name] : kNamedKeys) {
        if (key == known) return keyNamed(name);
    }
    const char* name = glfwGetKeyName(key, scancode);
    return name ? keyNamed(name) : std::nullopt;
}

vec2 toPixels(ImVec2 point, ivec2 size) {
    const ImVec2 scale = ImGui::GetIO().DisplayFramebufferScale;
    return {point.x * scale.x, static_cast<float>(size.y) - point.y * scale.y};
}

}  // namespace

Keys::Keys(GLFWwindow* window) {
    glfwSetWindowUserPointer(window, this);
    glfwSetKeyCallback(window, [](GLFWwindow* source, int key, int scancode, int action, int modifiers) {
        const std::optional<int> code = codeOf(key, scancode);
        if (!code || action == GLFW_REPEAT) return;
        static_cast<Keys*>(glfwGetWindowUserPointer(source))
            ->events_.push_back({*code, action == GLFW_PRESS, (modifiers & GLFW_MOD_CONTROL) != 0});
    });
}

std::string Keys::take(Keyboard& keyboard, bool needsControl) {
    std::string letters;
    std::vector<Event> later;
    keyboard.pressed.reset();
    for (const Event& event : std::exchange(events_, {})) {
        // A key that has gone down stays so for a frame.
        if (!later.empty() || (!event.isPress && keyboard.pressed[event.key])) {
            later.push_back(event);
        } else if (!event.isPress) {
            keyboard.held.reset(event.key);
        } else if (ImGui::GetIO().WantTextInput) {
            continue;
        } else if (needsControl && !event.hasControl) {
            keyboard.press(event.key);
        } else {
            letters += static_cast<char>(std::tolower(event.key));
        }
    }
    events_ = std::move(later);
    return letters;
}

std::optional<ivec2> pixelUnderPointer(ivec2 size) {
    const ImGuiIO& io = ImGui::GetIO();
    if (io.WantCaptureMouse || !ImGui::IsMousePosValid()) return std::nullopt;
    const ivec2 pixel = glm::floor(toPixels({io.MousePos.x + 0.5f, io.MousePos.y + 0.5f}, size));
    return pixel == glm::clamp(pixel, ivec2(0), size - 1) ? std::optional(pixel) : std::nullopt;
}

bool followMouse(Moment& moment) {
    const ImGuiIO& io = ImGui::GetIO();
    if (io.WantCaptureMouse || !ImGui::IsMousePosValid()) return false;
    Camera& camera = moment.camera;
    camera.distance = glm::clamp(camera.distance * std::pow(0.9f, io.MouseWheel), 0.05f, 1000.0f);
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Left))
        camera.orbit(-0.008f * io.MouseDelta.x, 0.008f * io.MouseDelta.y);

    vec4& mouse = moment.mouse;
    if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        const vec2 start = toPixels(io.MouseClickedPos[0], moment.size);
        mouse = {toPixels(io.MousePos, moment.size), start.x,
                 ImGui::IsMouseClicked(ImGuiMouseButton_Left) ? start.y : -start.y};
    } else {
        mouse.z = -std::abs(mouse.z);
    }
    const ImVec2 moved = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    return ImGui::IsMouseReleased(ImGuiMouseButton_Left) && moved.x == 0 && moved.y == 0;
}

vec4 today() {
    using Clock = std::chrono::system_clock;
    const Clock::time_point now = Clock::now();
    const std::time_t whole = Clock::to_time_t(now);
    std::tm local = {};
    localtime_r(&whole, &local);
    const std::chrono::duration<float> part = now - Clock::from_time_t(whole);
    return {local.tm_year + 1900, local.tm_mon, local.tm_mday,
            static_cast<float>(3600 * local.tm_hour + 60 * local.tm_min + local.tm_sec) + part.count()};
}

}  // namespace tessera::workbench
