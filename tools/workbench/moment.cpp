#include "tools/workbench/moment.h"

#include <cctype>
#include <cmath>

namespace tessera::workbench {

void Keyboard::press(int key) {
    held.set(key);
    pressed.set(key);
    toggled.flip(key);
}

std::optional<int> keyNamed(const std::string& name) {
    static const std::map<std::string, int> kCodes = {{"backspace", 8}, {"tab", 9},  {"enter", 13},  {"shift", 16},
                                                      {"control", 17},  {"alt", 18}, {"escape", 27}, {"space", 32},
                                                      {"left", 37},     {"up", 38},  {"right", 39},  {"down", 40}};
    const std::string plain = tool::simplified(name);
    if (plain.size() == 1) return std::toupper(plain[0]);
    const auto found = kCodes.find(plain);
    return found != kCodes.end() ? std::optional(found->second) : std::nullopt;
}

Moment::Moment(const Options& options) : size(options.size), time(options.time) {
    const float narrowing = std::min(1.0f, static_cast<float>(size.x) / static_cast<float>(size.y));
    camera.distance = 1.08f / std::sin(std::atan(narrowing * std::tan(Camera::kFieldOfView / 2)));
    if (!options.camera) return;
    const vec3 eye = *options.camera;
    camera = {.distance = glm::length(eye), .yaw = std::atan2(eye.x, eye.z), .pitch = 0};
    camera.orbit(0, std::atan2(eye.y, std::hypot(eye.x, eye.z)));
}

}  // namespace tessera::workbench
