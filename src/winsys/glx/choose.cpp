// Choosing and sorting configs and visuals (GLX 1.4, sections 3.3.3 and 3.4.1).
#include <algorithm>
#include <array>

#include "winsys/glx/commands.h"

namespace tessera::glx {
namespace {

using winsys::kDontCare;
using winsys::Match;

constexpr winsys::Criterion kCriteria[] = {
    {GLX_ACCUM_ALPHA_SIZE, Match::AtLeast, 0},
    {GLX_ACCUM_BLUE_SIZE, Match::AtLeast, 0},
    {GLX_ACCUM_GREEN_SIZE, Match::AtLeast, 0},
    {GLX_ACCUM_RED_SIZE, Match::AtLeast, 0},
    {GLX_ALPHA_SIZE, Match::AtLeast, 0},
    {GLX_AUX_BUFFERS, Match::AtLeast, 0},
    {GLX_BLUE_SIZE, Match::AtLeast, 0},
    {GLX_BUFFER_SIZE, Match::AtLeast, 0},
    {GLX_CONFIG_CAVEAT, Match::Exact, kDontCare},
    {GLX_DEPTH_SIZE, Match::AtLeast, 0},
    {GLX_DOUBLEBUFFER, Match::Exact, kDontCare},
    {GLX_DRAWABLE_TYPE, Match::Mask, GLX_WINDOW_BIT},
    {GLX_FBCONFIG_ID, Match::Exact, kDontCare},
    {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, Match::Exact, kDontCare},
    {GLX_GREEN_SIZE, Match::AtLeast, 0},
    {GLX_LEVEL, Match::Exact, 0},
    {GLX_RED_SIZE, Match::AtLeast, 0},
    {GLX_RENDER_TYPE, Match::Mask, GLX_RGBA_BIT},
    {GLX_SAMPLE_BUFFERS, Match::AtLeast, 0},
    {GLX_SAMPLES, Match::AtLeast, 0},
    {GLX_STENCIL_SIZE, Match::AtLeast, 0},
    {GLX_STEREO, Match::Exact, False},
    {GLX_TRANSPARENT_TYPE, Match::Exact, GLX_NONE},
    {GLX_X_RENDERABLE, Match::Exact, kDontCare},
    {GLX_X_VISUAL_TYPE, Match::Exact, kDontCare},
};

constexpr int kColorChannels[] = {GLX_RED_SIZE, GLX_GREEN_SIZE, GLX_BLUE_SIZE, GLX_ALPHA_SIZE};
constexpr int kAccumulationChannels[] = {GLX_ACCUM_RED_SIZE, GLX_ACCUM_GREEN_SIZE, GLX_ACCUM_BLUE_SIZE,
                                         GLX_ACCUM_ALPHA_SIZE};

// The larger buffer is better if the program asked for one, and otherwise the smaller.
std::array<int, 10> sortKey(const Config& config, const winsys::ConfigRequest& request) {
    const auto valueOf = [&](int name) { return *config.attribute(name); };
    const int wantedAccumulation = request.bitsInWantedChannels(kAccumulationChannels, valueOf);
    return {config.isSlow(),      -request.bitsInWantedChannels(kColorChannels, valueOf),
            config.bufferBits(),  config.doubleBuffered,
            config.sampleCount(), request.wanted(GLX_DEPTH_SIZE) > 0 ? -config.depthBits() : config.depthBits(),
            config.stencilBits(), wantedAccumulation > 0 ? -wantedAccumulation : config.accumulationBits,
            config.isSrgb(),      config.id};
}

std::vector<const Config*> choose(Display* display, int screen, const winsys::ConfigRequest& request) {
    std::vector<const Config*> found;
    for (const Config& config : configsOf(display, screen)) {
        if (request.accepts([&](int name) { return *config.attribute(name); })) found.push_back(&config);
    }
    std::ranges::sort(found, {}, [&](const Config* config) { return sortKey(*config, request); });
    return found;
}

// In this older kind of list, the booleans have no value and are false when left out.
winsys::ConfigRequest readVisualRequest(const int* list) {
    winsys::ConfigRequest request(kCriteria);
    request.set(GLX_RENDER_TYPE, GLX_COLOR_INDEX_BIT);
    request.set(GLX_DOUBLEBUFFER, False);
    while (list && *list != None) {
        switch (const int name = *list++) {
        case GLX_USE_GL: break;
        case GLX_RGBA: request.set(GLX_RENDER_TYPE, GLX_RGBA_BIT); break;
        case GLX_DOUBLEBUFFER:
        case GLX_STEREO: request.set(name, True); break;
        default: request.set(name, *list++);
        }
    }
    return request;
}

}  // namespace

// Unknown attributes are ignored, as other drivers do: programs pass those of extensions without asking for them.
GLXFBConfig* ChooseFBConfig(Display* display, int screen, const int* attributes, int* count) {
    winsys::ConfigRequest request(kCriteria);
    for (const auto [name, value] : winsys::Attributes(attributes, None)) request.set(name, static_cast<int>(value));
    if (request.wanted(GLX_FBCONFIG_ID) != kDontCare) request.ignoreAllBut(GLX_FBCONFIG_ID);
    return handlesForXFree(choose(display, screen, request), count);
}

XVisualInfo* ChooseVisual(Display* display, int screen, int* attributes) {
    std::vector<const Config*> found = choose(display, screen, readVisualRequest(attributes));
    std::erase_if(found,
                  [&](const Config* config) { return Config::ofVisual(display, screen, config->visual.id) != config; });
    if (found.empty()) return nullptr;
    // A compositor would blend a window whose visual has alpha with the desktop.
    const auto opaque = std::ranges::find_if(found, [](const Config* config) { return !config->visual.hasAlpha(); });
    return GetVisualFromFBConfig(display, (opaque == found.end() ? found[0] : *opaque)->handle());
}

}  // namespace tessera::glx
