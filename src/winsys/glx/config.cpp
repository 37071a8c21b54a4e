// A screen's configs, spread over its visuals, and their attributes.
#include <algorithm>
#include <cstdlib>
#include <forward_list>
#include <map>
#include <new>

#include "winsys/glx/commands.h"

namespace tessera::glx {
namespace {

// Every combination. The most useful come first, for the root visual and for servers with few visuals.
std::vector<winsys::Config> allCombinations(bool withAlphaOnly) {
    std::vector<winsys::Config> combinations;
    for (const pipeline::Encoding encoding : {pipeline::Encoding::Unorm, pipeline::Encoding::Srgb}) {
        for (winsys::Config config : winsys::basicConfigs()) {
            if (withAlphaOnly && config.colorBits(3) == 0) continue;
            config.color.encoding = encoding;
            for (const bool doubleBuffered : {true, false}) {
                config.doubleBuffered = doubleBuffered;
                // An accumulation buffer costs nothing until it is used. Some programs still look for a config without.
                for (const uint8_t bits : {winsys::kAccumulationBits, uint8_t{0}}) {
                    config.accumulationBits = bits;
                    if (bits == 0 || (config.samples == 1 && !config.isSrgb())) combinations.push_back(config);
                }
            }
        }
    }
    std::stable_partition(combinations.begin(), combinations.end(),
                          [](const winsys::Config& config) { return !config.isSlow(); });
    return combinations;
}

// Each visual gets a config, going round the combinations. Those left over, on a server with few visuals, share the
// root visual: its own config has every buffer, for programs that go on to make their context from the visual.
std::vector<Config> spreadOver(const std::vector<x11::Visual>& visuals) {
    std::vector<Config> configs;
    const auto add = [&](const winsys::Config& buffers, const x11::Visual& visual) {
        configs.push_back({buffers, static_cast<int>(configs.size() + 1), visual});
    };
    const std::vector<winsys::Config> combinations[] = {allCombinations(false), allCombinations(true)};
    std::map<uint8_t, size_t> usedByDepth;
    for (const x11::Visual& visual : visuals) {
        const std::vector<winsys::Config>& choices = combinations[visual.hasAlpha()];
        add(choices[usedByDepth[visual.depth]++ % choices.size()], visual);
    }
    if (visuals.empty()) return configs;
    const std::vector<winsys::Config>& choices = combinations[visuals[0].hasAlpha()];
    for (size_t i = usedByDepth[visuals[0].depth]; i < choices.size(); ++i) add(choices[i], visuals[0]);
    return configs;
}

struct ConfigSet {
    std::vector<x11::Visual> visuals;
    std::vector<Config> configs;
};

std::forward_list<ConfigSet>& configSets() { return winsys::lasting<std::forward_list<ConfigSet>>(); }

int getAttribute(const Config& config, int name, int* value) {
    const std::optional<int> result = config.attribute(name);
    if (!result) return GLX_BAD_ATTRIBUTE;
    *value = *result;
    return Success;
}

}  // namespace

const std::vector<Config>& configsFor(const std::vector<x11::Visual>& visuals) {
    const std::lock_guard lock(winsys::globalMutex());
    const auto found = std::ranges::find(configSets(), visuals, &ConfigSet::visuals);
    if (found != configSets().end()) return found->configs;
    configSets().push_front({visuals, spreadOver(visuals)});
    return configSets().front().configs;
}

const Config* Config::find(GLXFBConfig handle) {
    const std::lock_guard lock(winsys::globalMutex());
    for (const ConfigSet& set : configSets()) {
        const uintptr_t offset = reinterpret_cast<uintptr_t>(handle) - reinterpret_cast<uintptr_t>(set.configs.data());
        const size_t index = offset / sizeof(Config);
        if (index < set.configs.size() && offset % sizeof(Config) == 0) return &set.configs[index];
    }
    return nullptr;
}

const Config& Config::from(GLXFBConfig handle) {
    const Config* config = find(handle);
    require(config, kBadConfig, "{} is not a config", static_cast<void*>(handle));
    return *config;
}

const Config& Config::from(Display* display, XVisualInfo* visual) {
    const Config* config = find(GetFBConfigFromVisual(display, visual));
    require(config, BadValue, "the visual offers no OpenGL");
    return *config;
}

const Config* Config::ofVisual(Display* display, int screen, VisualID visual) {
    const std::vector<Config>& configs = configsOf(display, screen);
    const auto found = std::ranges::find(configs, visual, [](const Config& config) { return config.visual.id; });
    return found == configs.end() ? nullptr : &*found;
}

std::optional<int> Config::attribute(int name) const {
    switch (name) {
    case GLX_FBCONFIG_ID: return id;
    case GLX_VISUAL_ID: return visual.id;
    case GLX_SCREEN: return visual.screen;
    case GLX_RED_SIZE: return colorBits(0);
    case GLX_GREEN_SIZE: return colorBits(1);
    case GLX_BLUE_SIZE: return colorBits(2);
    case GLX_ALPHA_SIZE: return colorBits(3);
    case GLX_BUFFER_SIZE: return bufferBits();
    case GLX_DEPTH_SIZE: return depthBits();
    case GLX_STENCIL_SIZE: return stencilBits();
    case GLX_SAMPLE_BUFFERS: return sampleBuffers();
    case GLX_SAMPLES: return sampleCount();
    case GLX_DOUBLEBUFFER: return doubleBuffered;
    case GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB: return isSrgb();
    case GLX_ACCUM_RED_SIZE:
    case GLX_ACCUM_GREEN_SIZE:
    case GLX_ACCUM_BLUE_SIZE:
    case GLX_ACCUM_ALPHA_SIZE: return accumulationBits;
    case GLX_RENDER_TYPE: return GLX_RGBA_BIT;
    case GLX_DRAWABLE_TYPE: return GLX_WINDOW_BIT | GLX_PIXMAP_BIT | GLX_PBUFFER_BIT;
    case GLX_X_VISUAL_TYPE: return GLX_TRUE_COLOR;
    case GLX_MAX_PBUFFER_WIDTH:
    case GLX_MAX_PBUFFER_HEIGHT: return winsys::kMaxPbufferSize;
    case GLX_MAX_PBUFFER_PIXELS: return winsys::kMaxPbufferSize * winsys::kMaxPbufferSize;
    case GLX_USE_GL:
    case GLX_RGBA:
    case GLX_X_RENDERABLE: return True;
    case GLX_CONFIG_CAVEAT: return isSlow() ? GLX_SLOW_CONFIG : GLX_NONE;
    case GLX_TRANSPARENT_TYPE: return GLX_NONE;
    case GLX_AUX_BUFFERS:
    case GLX_LEVEL:
    case GLX_STEREO:
    case GLX_TRANSPARENT_INDEX_VALUE:
    case GLX_TRANSPARENT_RED_VALUE:
    case GLX_TRANSPARENT_GREEN_VALUE:
    case GLX_TRANSPARENT_BLUE_VALUE:
    case GLX_TRANSPARENT_ALPHA_VALUE: return 0;
    default: return std::nullopt;
    }
}

GLXFBConfig* handlesForXFree(const std::vector<const Config*>& configs, int* count) {
    if (count) *count = 0;
    if (configs.empty()) return nullptr;
    auto* handles = static_cast<GLXFBConfig*>(std::calloc(configs.size(), sizeof(GLXFBConfig)));
    if (!handles) throw std::bad_alloc();
    std::ranges::transform(configs, handles, &Config::handle);
    if (count) *count = static_cast<int>(configs.size());
    return handles;
}

int GetFBConfigAttrib(Display*, GLXFBConfig handle, int name, int* value) {
    const Config* config = Config::find(handle);
    return config ? getAttribute(*config, name, value) : GLXBadFBConfig;
}

int GetConfig(Display* display, XVisualInfo* visual, int name, int* value) {
    if (!visual) return GLX_BAD_VISUAL;
    if (const Config* config = Config::ofVisual(display, visual->screen, visual->visualid))
        return getAttribute(*config, name, value);
    if (name != GLX_USE_GL) return GLX_BAD_VISUAL;
    *value = False;
    return Success;
}

GLXFBConfig* GetFBConfigs(Display* display, int screen, int* count) {
    std::vector<const Config*> configs;
    for (const Config& config : configsOf(display, screen)) configs.push_back(&config);
    return handlesForXFree(configs, count);
}

XVisualInfo* GetVisualFromFBConfig(Display* display, GLXFBConfig handle) {
    const Config* config = Config::find(handle);
    if (!config) return nullptr;
    XVisualInfo wanted = {.visualid = config->visual.id, .screen = config->visual.screen};
    int count = 0;
    return x11::xlib().XGetVisualInfo(display, VisualIDMask | VisualScreenMask, &wanted, &count);
}

GLXFBConfig GetFBConfigFromVisual(Display* display, XVisualInfo* visual) {
    const Config* config = visual ? Config::ofVisual(display, visual->screen, visual->visualid) : nullptr;
    return config ? config->handle() : nullptr;
}

}  // namespace tessera::glx
