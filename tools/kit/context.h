// A GL context from any driver, with a window or without. Failures throw.
#pragma once

#include <cstdint>
#include <string>

#include "tools/kit/gl.h"

struct GLFWwindow;

namespace kit {

enum class Api : uint8_t { Gl21, Es20, Core33, Core43 };

constexpr bool isCore(Api api) { return api >= Api::Core33; }

constexpr ivec2 versionOf(Api api) {
    constexpr ivec2 kVersions[] = {{2, 1}, {2, 0}, {3, 3}, {4, 3}};
    return kVersions[static_cast<size_t>(api)];
}

struct ContextRequest {
    Api api = Api::Gl21;
    ivec2 size = {1, 1};
    int samples = 0;
};

// An EGL context on a pbuffer, which is current while this lives.
class HeadlessContext {
public:
    explicit HeadlessContext(const ContextRequest& request);
    ~HeadlessContext();
    HeadlessContext(const HeadlessContext&) = delete;
    HeadlessContext& operator=(const HeadlessContext&) = delete;

private:
    void *display_, *surface_, *context_;
};

// Its context is made current.
GLFWwindow* openWindow(const ContextRequest& request, const std::string& title);

std::string rendererName();
// libglvnd falls back to another driver in silence.
void requireRenderer(const std::string& part);
void requireNoGlError();

}  // namespace kit
