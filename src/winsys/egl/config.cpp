// A display's configs: their attributes, and how they are chosen and sorted (EGL 1.5, section 3.4).
#include <algorithm>
#include <array>

#include "winsys/egl/commands.h"

namespace tessera::egl {
namespace {

using winsys::kDontCare;
using winsys::Match;

constexpr EGLint kApis = EGL_OPENGL_BIT | EGL_OPENGL_ES_BIT | EGL_OPENGL_ES2_BIT | EGL_OPENGL_ES3_BIT;

constexpr winsys::Criterion kCriteria[] = {
    {EGL_ALPHA_MASK_SIZE, Match::AtLeast, 0},
    {EGL_ALPHA_SIZE, Match::AtLeast, 0},
    {EGL_BIND_TO_TEXTURE_RGB, Match::Exact, kDontCare},
    {EGL_BIND_TO_TEXTURE_RGBA, Match::Exact, kDontCare},
    {EGL_BLUE_SIZE, Match::AtLeast, 0},
    {EGL_BUFFER_SIZE, Match::AtLeast, 0},
    {EGL_COLOR_BUFFER_TYPE, Match::Exact, EGL_RGB_BUFFER},
    {EGL_CONFIG_CAVEAT, Match::Exact, kDontCare},
    {EGL_CONFIG_ID, Match::Exact, kDontCare},
    {EGL_CONFORMANT, Match::Mask, 0},
    {EGL_DEPTH_SIZE, Match::AtLeast, 0},
    {EGL_GREEN_SIZE, Match::AtLeast, 0},
    {EGL_LEVEL, Match::Exact, 0},
    {EGL_LUMINANCE_SIZE, Match::AtLeast, 0},
    {EGL_MATCH_NATIVE_PIXMAP, Match::Ignored, EGL_NONE},
    {EGL_MAX_PBUFFER_HEIGHT, Match::Ignored, 0},
    {EGL_MAX_PBUFFER_PIXELS, Match::Ignored, 0},
    {EGL_MAX_PBUFFER_WIDTH, Match::Ignored, 0},
    {EGL_MAX_SWAP_INTERVAL, Match::Exact, kDontCare},
    {EGL_MIN_SWAP_INTERVAL, Match::Exact, kDontCare},
    {EGL_NATIVE_RENDERABLE, Match::Exact, kDontCare},
    {EGL_NATIVE_VISUAL_ID, Match::Ignored, 0},
    {EGL_NATIVE_VISUAL_TYPE, Match::Exact, kDontCare},
    {EGL_RED_SIZE, Match::AtLeast, 0},
    {EGL_RENDERABLE_TYPE, Match::Mask, EGL_OPENGL_ES_BIT},
    {EGL_SAMPLE_BUFFERS, Match::AtLeast, 0},
    {EGL_SAMPLES, Match::AtLeast, 0},
    {EGL_STENCIL_SIZE, Match::AtLeast, 0},
    {EGL_SURFACE_TYPE, Match::Mask, EGL_WINDOW_BIT},
    {EGL_TRANSPARENT_BLUE_VALUE, Match::Ignored, 0},
    {EGL_TRANSPARENT_GREEN_VALUE, Match::Ignored, 0},
    {EGL_TRANSPARENT_RED_VALUE, Match::Ignored, 0},
    {EGL_TRANSPARENT_TYPE, Match::Exact, EGL_NONE},
};

bool isValidRequest(EGLint name, intptr_t value) {
    if (value == kDontCare) return name != EGL_LEVEL && name != EGL_MATCH_NATIVE_PIXMAP;
    switch (name) {
    case EGL_BIND_TO_TEXTURE_RGB:
    case EGL_BIND_TO_TEXTURE_RGBA:
    case EGL_NATIVE_RENDERABLE: return value == EGL_TRUE || value == EGL_FALSE;
    case EGL_COLOR_BUFFER_TYPE: return value == EGL_RGB_BUFFER || value == EGL_LUMINANCE_BUFFER;
    case EGL_CONFIG_CAVEAT: return value == EGL_NONE || value == EGL_SLOW_CONFIG || value == EGL_NON_CONFORMANT_CONFIG;
    case EGL_TRANSPARENT_TYPE: return value == EGL_NONE || value == EGL_TRANSPARENT_RGB;
    case EGL_LEVEL: return true;
    default: return value >= 0;
    }
}

winsys::ConfigRequest readConfigRequest(const Display& display, const EGLint* attributes) {
    winsys::ConfigRequest request(kCriteria);
    for (const auto [name, value] : winsys::Attributes(attributes, EGL_NONE)) {
        require(request.set(name, static_cast<int>(value)), EGL_BAD_ATTRIBUTE, "configs have no attribute {:#x}", name);
        require(isValidRequest(name, value), EGL_BAD_ATTRIBUTE, "attribute {:#x} cannot be {}", name, value);
    }
    if (!display.hasWindows() || (request.wanted(EGL_SURFACE_TYPE) & EGL_WINDOW_BIT) == 0) {
        request.set(EGL_NATIVE_VISUAL_TYPE, kDontCare);
    }
    if (request.wanted(EGL_CONFIG_ID) != kDontCare) request.ignoreAllBut(EGL_CONFIG_ID);
    return request;
}

// The depth that a config's visual must have, or 0 for any.
int wantedPixmapDepth(const Display& display, const winsys::ConfigRequest& request) {
    const int pixmap = request.wanted(EGL_MATCH_NATIVE_PIXMAP);
    if (pixmap == EGL_NONE || pixmap == kDontCare) return 0;
    return display.windowSystem->pixmapDepth(static_cast<uint32_t>(pixmap));
}

std::array<int, 7> sortKey(const Config& config, const winsys::ConfigRequest& request) {
    constexpr int kChannels[] = {EGL_RED_SIZE, EGL_GREEN_SIZE, EGL_BLUE_SIZE, EGL_ALPHA_SIZE};
    const int colorBits = request.bitsInWantedChannels(kChannels, [&](int name) { return *config.attribute(name); });
    return {config.isSlow(),      -colorBits, config.bufferBits(), config.sampleCount(), config.depthBits(),
            config.stencilBits(), config.id};
}

EGLBoolean deliver(const std::vector<const Config*>& found, EGLConfig* configs, EGLint capacity, EGLint* count) {
    require(count, EGL_BAD_PARAMETER, "num_config is null");
    *count = static_cast<EGLint>(found.size());
    if (configs) *count = std::clamp(capacity, 0, *count);
    for (EGLint i = 0; configs && i < *count; ++i) configs[i] = const_cast<Config*>(found[i]);
    return EGL_TRUE;
}

std::vector<const Config*> allConfigs(const Display& display) {
    std::vector<const Config*> configs;
    configs.reserve(display.configs.size());
    for (const Config& config : display.configs) configs.push_back(&config);
    return configs;
}

}  // namespace

// Configs on a visual with alpha come last: a compositor would blend their windows with the desktop.
std::vector<Config> createConfigs(const std::vector<winsys::NativeVisual>& visuals) {
    std::vector<Config> configs;
    const auto add = [&](const winsys::Config& basic, const std::optional<winsys::NativeVisual>& visual) {
        configs.push_back({basic, static_cast<EGLint>(configs.size() + 1), visual});
    };
    const std::vector<winsys::Config> basics =
        winsys::basicConfigs({pipeline::kRgba8, pipeline::kRgb8, winsys::kRgb565});
    for (const winsys::Config& basic : basics) add(basic, visuals.empty() ? std::nullopt : std::optional(visuals[0]));
    const auto translucent = std::ranges::find_if(visuals, &winsys::NativeVisual::hasAlpha);
    if (translucent == visuals.end() || translucent == visuals.begin()) return configs;
    for (const winsys::Config& basic : basics) {
        if (basic.colorBits(3) != 0) add(basic, *translucent);
    }
    return configs;
}

std::optional<EGLint> Config::attribute(EGLint name) const {
    switch (name) {
    case EGL_CONFIG_ID: return id;
    case EGL_RED_SIZE: return colorBits(0);
    case EGL_GREEN_SIZE: return colorBits(1);
    case EGL_BLUE_SIZE: return colorBits(2);
    case EGL_ALPHA_SIZE: return colorBits(3);
    case EGL_BUFFER_SIZE: return bufferBits();
    case EGL_DEPTH_SIZE: return depthBits();
    case EGL_STENCIL_SIZE: return stencilBits();
    case EGL_SAMPLE_BUFFERS: return sampleBuffers();
    case EGL_SAMPLES: return sampleCount();
    case EGL_COLOR_BUFFER_TYPE: return EGL_RGB_BUFFER;
    case EGL_BIND_TO_TEXTURE_RGB: return colorBits(3) == 0;
    case EGL_BIND_TO_TEXTURE_RGBA: return colorBits(3) != 0;
    case EGL_CONFORMANT:
    case EGL_RENDERABLE_TYPE: return kApis;
    case EGL_SURFACE_TYPE:
        return EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT | (visual ? visual->surfaceTypes : 0);
    case EGL_MAX_PBUFFER_WIDTH:
    case EGL_MAX_PBUFFER_HEIGHT: return winsys::kMaxPbufferSize;
    case EGL_MAX_PBUFFER_PIXELS: return winsys::kMaxPbufferSize * winsys::kMaxPbufferSize;
    case EGL_MAX_SWAP_INTERVAL: return 1;
    case EGL_NATIVE_RENDERABLE: return visual.has_value();
    case EGL_NATIVE_VISUAL_ID: return visual ? visual->id : 0;
    case EGL_NATIVE_VISUAL_TYPE: return visual ? visual->type : EGL_NONE;
    case EGL_CONFIG_CAVEAT: return isSlow() ? EGL_SLOW_CONFIG : EGL_NONE;
    case EGL_TRANSPARENT_TYPE: return EGL_NONE;
    case EGL_ALPHA_MASK_SIZE:
    case EGL_LEVEL:
    case EGL_LUMINANCE_SIZE:
    case EGL_MIN_SWAP_INTERVAL:
    case EGL_TRANSPARENT_RED_VALUE:
    case EGL_TRANSPARENT_GREEN_VALUE:
    case EGL_TRANSPARENT_BLUE_VALUE: return 0;
    default: return std::nullopt;
    }
}

EGLBoolean GetConfigs(EGLDisplay handle, EGLConfig* configs, EGLint capacity, EGLint* count) {
    return deliver(allConfigs(Display::findInitialized(handle)), configs, capacity, count);
}

EGLBoolean ChooseConfig(EGLDisplay handle, const EGLint* attributes, EGLConfig* configs, EGLint capacity,
                        EGLint* count) {
    const Display& display = Display::findInitialized(handle);
    const winsys::ConfigRequest request = readConfigRequest(display, attributes);
    const int pixmapDepth = wantedPixmapDepth(display, request);
    std::vector<const Config*> found = allConfigs(display);
    std::erase_if(found, [&](const Config* config) {
        if (pixmapDepth != 0 && config->visual->depth != pixmapDepth) return true;
        return !request.accepts([&](int name) { return *config->attribute(name); });
    });
    std::ranges::sort(found, {}, [&](const Config* config) { return sortKey(*config, request); });
    return deliver(found, configs, capacity, count);
}

EGLBoolean GetConfigAttrib(EGLDisplay handle, EGLConfig config, EGLint name, EGLint* value) {
    const std::optional<EGLint> result = Display::findInitialized(handle).config(config).attribute(name);
    require(result.has_value(), EGL_BAD_ATTRIBUTE, "configs have no attribute {:#x}", name);
    require(value, EGL_BAD_PARAMETER, "value is null");
    *value = *result;
    return EGL_TRUE;
}

}  // namespace tessera::egl
