// The list of scenes, and what happens before each of their frames.
#include "examples/support/scene.h"

#include <algorithm>
#include <glm/ext/matrix_clip_space.hpp>
#include <tuple>

namespace gallery {
namespace {

std::vector<Exhibit>& registry() {
    static std::vector<Exhibit> entries;
    return entries;
}

}  // namespace

vec3 Camera::eye() const {
    return target + vec3(rotation(yaw, kAxisY) * rotation(-pitch, kAxisX) * vec4(0, 0, distance, 1));
}

void Frame::loadMatrices() const {
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixf(&projection[0][0]);
    glMatrixMode(GL_MODELVIEW);
    glLoadMatrixf(&view[0][0]);
}

Frame Scene::frameAt(ivec2 size, float time) const {
    const float aspect = static_cast<float>(size.x) / static_cast<float>(size.y);
    return {size, time, camera.eye(), glm::lookAt(camera.eye(), camera.target, kAxisY),
            glm::perspective(glm::radians(40.0f), aspect, 0.5f, 100.0f)};
}

void Scene::render(const Frame& frame) {
    bindDefaultFramebuffer(frame.size);
    glClearColor(kBackground.r, kBackground.g, kBackground.b, kBackground.a);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    draw(frame);
}

const std::vector<Exhibit>& exhibits() { return registry(); }

bool addExhibit(Exhibit exhibit) {
    const auto follows = [&](const Exhibit& other) {
        return std::tie(other.api, other.name) > std::tie(exhibit.api, exhibit.name);
    };
    const auto place = std::find_if(registry().begin(), registry().end(), follows);
    registry().insert(place, std::move(exhibit));
    return true;
}

}  // namespace gallery
