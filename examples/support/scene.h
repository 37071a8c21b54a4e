// What a scene implements, and all that it needs. GL objects are never deleted: each scene has a context of its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "examples/support/mesh.h"
#include "examples/support/patterns.h"
#include "examples/support/program.h"
#include "tools/kit/camera.h"
#include "tools/kit/context.h"
#include "tools/kit/target.h"

namespace gallery {

struct Frame {
    ivec2 size;
    float time = 0;  // seconds
    vec3 eye;
    mat4 view, projection;

    void loadMatrices() const { loadFixedMatrices(view, projection); }
};

constexpr vec4 kBackground = {0.11f, 0.13f, 0.18f, 1};

class Scene {
public:
    virtual ~Scene() = default;

    // The default framebuffer is bound and cleared, and the depth test is on.
    virtual void draw(const Frame& frame) = 0;
    virtual void onKey(char) {}
    // The position runs from 0 at the left edge to 1 at the right.
    virtual void onMouse(bool /*pressed*/, float /*position*/) {}
    // Lines for the terminal. It may draw, but not to the default framebuffer.
    virtual std::string report(const Frame&) { return {}; }

    Frame frameAt(ivec2 size, float time) const;
    void render(const Frame& frame);

    Camera camera;
};

struct Exhibit {
    std::string name;
    Api api = Api::Gl21;
    std::string description, controls;
    int samples = 4;
    std::unique_ptr<Scene> (*create)() = nullptr;
};

// Ordered by API, then by name.
const std::vector<Exhibit>& exhibits();
bool addExhibit(Exhibit exhibit);

// A scene's file ends with: const bool kExhibited = exhibit<MyScene>({"name", ...});
template <class SceneType>
bool exhibit(Exhibit entry) {
    entry.create = []() -> std::unique_ptr<Scene> { return std::make_unique<SceneType>(); };
    return addExhibit(std::move(entry));
}

}  // namespace gallery
