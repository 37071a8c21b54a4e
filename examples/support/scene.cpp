// The list of scenes, and what happens before each of their frames.
#include "examples/support/scene.h"

#include <algorithm>
#include <tuple>

namespace gallery {
namespace {

std::vector<Exhibit>& registry() {
    static std::vector<Exhibit> entries;
    return entries;
}

}  // namespace

Frame Scene::frameAt(ivec2 size, float time) const {
    return {size, time, camera.eye(), camera.view(), Camera::projection(size, 0.5f, 100)};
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
