// Windows, pixmaps and pbuffers: making them, asking about them and showing them (EGL 1.5, sections 3.5, 3.6 and 3.10).
#include <algorithm>

#include "winsys/egl/commands.h"

namespace tessera::egl {
namespace {

using winsys::Attributes;

EGLint oneOf(const winsys::Attribute& attribute, std::initializer_list<EGLint> choices) {
    require(std::ranges::count(choices, attribute.value) != 0, EGL_BAD_ATTRIBUTE, "attribute {:#x} cannot be {:#x}",
            attribute.name, attribute.value);
    return static_cast<EGLint>(attribute.value);
}

EGLint extent(const winsys::Attribute& attribute) {
    require(attribute.value >= 0, EGL_BAD_PARAMETER, "the size {} is negative", attribute.value);
    return static_cast<EGLint>(attribute.value);
}

bool readPbufferSetting(SurfaceSettings& settings, const winsys::Attribute& attribute) {
    switch (attribute.name) {
    case EGL_WIDTH: settings.width = extent(attribute); break;
    case EGL_HEIGHT: settings.height = extent(attribute); break;
    case EGL_LARGEST_PBUFFER: settings.largestPbuffer = attribute.value != 0; break;
    case EGL_MIPMAP_TEXTURE: settings.mipmapTexture = attribute.value != 0; break;
    case EGL_TEXTURE_TARGET: settings.textureTarget = oneOf(attribute, {EGL_NO_TEXTURE, EGL_TEXTURE_2D}); break;
    case EGL_TEXTURE_FORMAT:
        settings.textureFormat = oneOf(attribute, {EGL_NO_TEXTURE, EGL_TEXTURE_RGB, EGL_TEXTURE_RGBA});
        break;
    default: return false;
    }
    return true;
}

SurfaceSettings readSettings(EGLint type, const Attributes& attributes) {
    SurfaceSettings settings;
    if (type == EGL_PIXMAP_BIT) settings.renderBuffer = EGL_SINGLE_BUFFER;
    for (const winsys::Attribute& attribute : attributes) {
        if (attribute.name == EGL_GL_COLORSPACE) {
            settings.colorSpace = oneOf(attribute, {EGL_GL_COLORSPACE_LINEAR, EGL_GL_COLORSPACE_SRGB});
        } else if (attribute.name == EGL_VG_COLORSPACE || attribute.name == EGL_VG_ALPHA_FORMAT) {
            const bool isDefault =
                attribute.value == EGL_VG_COLORSPACE_sRGB || attribute.value == EGL_VG_ALPHA_FORMAT_NONPRE;
            require(isDefault, EGL_BAD_MATCH, "no config supports OpenVG");
        } else if (attribute.name == EGL_RENDER_BUFFER && type == EGL_WINDOW_BIT) {
            settings.renderBuffer = oneOf(attribute, {EGL_BACK_BUFFER, EGL_SINGLE_BUFFER});
        } else {
            require(type == EGL_PBUFFER_BIT && readPbufferSetting(settings, attribute), EGL_BAD_ATTRIBUTE,
                    "this kind of surface has no attribute {:#x}", attribute.name);
        }
    }
    return settings;
}

winsys::Config buffersFor(const Config& config, const SurfaceSettings& settings) {
    winsys::Config buffers = config;
    buffers.doubleBuffered = settings.renderBuffer == EGL_BACK_BUFFER;
    if (settings.colorSpace == EGL_GL_COLORSPACE_SRGB) {
        require(config.colorBits(0) == 8, EGL_BAD_MATCH, "sRGB needs a config with 8 bits in each channel");
        buffers.color.encoding = pipeline::Encoding::Srgb;
    }
    return buffers;
}

EGLSurface publish(Display& display, const std::shared_ptr<Surface>& surface, EGLint type, const Config& config,
                   const SurfaceSettings& settings) {
    surface->type = type;
    surface->config = config;
    surface->settings = settings;
    return display.surfaces.add(surface);
}

EGLSurface createNativeSurface(Display& display, EGLConfig configHandle, EGLint type, uintptr_t native,
                               const Attributes& attributes) {
    // A display without windows says so whatever the config.
    const Config& config = display.hasWindows() ? display.config(configHandle) : display.configs.front();
    for (const auto& [handle, other] : display.surfaces.all()) {
        require(other->type != type || other->nativeHandle != native || other->isLost(), EGL_BAD_ALLOC,
                "{:#x} already has a surface", native);
    }
    std::unique_ptr<winsys::Target> target = display.windowSystem->createTarget(type, native, config);
    const SurfaceSettings settings = readSettings(type, attributes);
    const auto surface = std::make_shared<Surface>(buffersFor(config, settings), std::move(target), *display.device);
    surface->nativeHandle = native;
    if (type == EGL_PIXMAP_BIT) surface->takeTargetPixels();
    return publish(display, surface, type, config, settings);
}

EGLSurface createPlatformSurface(EGLDisplay handle, EGLConfig config, EGLint type, const void* native,
                                 const Attributes& attributes) {
    Display& display = Display::findInitialized(handle);
    // EGL_KHR_platform_wayland gives this error, where other platforms without pixmaps blame the pixmap.
    require(type != EGL_PIXMAP_BIT || display.platform != EGL_PLATFORM_WAYLAND_KHR, EGL_BAD_PARAMETER,
            "Wayland has no pixmaps");
    return createNativeSurface(display, config, type, display.windowSystem->handleOf(native), attributes);
}

void requireDrawnTo(const Surface& surface) {
    require(&surface == winsys::currentBinding().draw.get(), EGL_BAD_SURFACE,
            "this thread does not draw to the surface");
}

std::shared_ptr<Surface> findTexturePbuffer(EGLDisplay handle, EGLSurface surfaceHandle, EGLint buffer) {
    auto surface = Display::findInitialized(handle).surface(surfaceHandle);
    require(surface->type == EGL_PBUFFER_BIT, EGL_BAD_SURFACE, "the surface is not a pbuffer");
    require(buffer == EGL_BACK_BUFFER, EGL_BAD_PARAMETER, "buffer {:#x} is not EGL_BACK_BUFFER", buffer);
    require(surface->settings.textureFormat != EGL_NO_TEXTURE, EGL_BAD_MATCH, "the pbuffer has no texture format");
    return surface;
}

// Empty for an attribute of pbuffers alone, which leaves the caller's value as it is.
std::optional<EGLint> attributeOf(Surface& surface, EGLint name) {
    const SurfaceSettings& settings = surface.settings;
    const auto ofPbuffer = [&](EGLint value) {
        return surface.type == EGL_PBUFFER_BIT ? std::optional(value) : std::nullopt;
    };
    switch (name) {
    case EGL_WIDTH:
    case EGL_HEIGHT: surface.synchronize(); return name == EGL_WIDTH ? surface.size().width : surface.size().height;
    case EGL_BUFFER_AGE_EXT: requireDrawnTo(surface); return surface.bufferAge();
    case EGL_CONFIG_ID: return surface.config.id;
    case EGL_GL_COLORSPACE: return settings.colorSpace;
    case EGL_RENDER_BUFFER: return settings.renderBuffer;
    case EGL_SWAP_BEHAVIOR: return settings.swapBehavior;
    case EGL_LARGEST_PBUFFER: return ofPbuffer(settings.largestPbuffer);
    case EGL_MIPMAP_LEVEL: return ofPbuffer(settings.mipmapLevel);
    case EGL_MIPMAP_TEXTURE: return ofPbuffer(settings.mipmapTexture);
    case EGL_TEXTURE_FORMAT: return ofPbuffer(settings.textureFormat);
    case EGL_TEXTURE_TARGET: return ofPbuffer(settings.textureTarget);
    case EGL_HORIZONTAL_RESOLUTION:
    case EGL_VERTICAL_RESOLUTION:
    case EGL_PIXEL_ASPECT_RATIO: return EGL_UNKNOWN;
    case EGL_MULTISAMPLE_RESOLVE: return EGL_MULTISAMPLE_RESOLVE_DEFAULT;
    case EGL_VG_ALPHA_FORMAT: return EGL_VG_ALPHA_FORMAT_NONPRE;
    case EGL_VG_COLORSPACE: return EGL_VG_COLORSPACE_sRGB;
    default: fail(EGL_BAD_ATTRIBUTE, "surfaces have no attribute {:#x}", name);
    }
}

}  // namespace

EGLSurface CreateWindowSurface(EGLDisplay handle, EGLConfig config, EGLNativeWindowType window,
                               const EGLint* attributes) {
    return createNativeSurface(Display::findInitialized(handle), config, EGL_WINDOW_BIT, window,
                               Attributes(attributes, EGL_NONE));
}

EGLSurface CreatePixmapSurface(EGLDisplay handle, EGLConfig config, EGLNativePixmapType pixmap,
                               const EGLint* attributes) {
    return createNativeSurface(Display::findInitialized(handle), config, EGL_PIXMAP_BIT, pixmap,
                               Attributes(attributes, EGL_NONE));
}

template <class Word>
EGLSurface CreatePlatformWindowSurface(EGLDisplay handle, EGLConfig config, void* window, const Word* attributes) {
    return createPlatformSurface(handle, config, EGL_WINDOW_BIT, window, Attributes(attributes, EGL_NONE));
}

template <class Word>
EGLSurface CreatePlatformPixmapSurface(EGLDisplay handle, EGLConfig config, void* pixmap, const Word* attributes) {
    return createPlatformSurface(handle, config, EGL_PIXMAP_BIT, pixmap, Attributes(attributes, EGL_NONE));
}

template EGLSurface CreatePlatformWindowSurface(EGLDisplay, EGLConfig, void*, const EGLint*);
template EGLSurface CreatePlatformWindowSurface(EGLDisplay, EGLConfig, void*, const EGLAttrib*);
template EGLSurface CreatePlatformPixmapSurface(EGLDisplay, EGLConfig, void*, const EGLint*);
template EGLSurface CreatePlatformPixmapSurface(EGLDisplay, EGLConfig, void*, const EGLAttrib*);

EGLSurface CreatePbufferSurface(EGLDisplay handle, EGLConfig configHandle, const EGLint* attributes) {
    Display& display = Display::findInitialized(handle);
    const Config& config = display.config(configHandle);
    SurfaceSettings settings = readSettings(EGL_PBUFFER_BIT, Attributes(attributes, EGL_NONE));
    require((settings.textureFormat == EGL_NO_TEXTURE) == (settings.textureTarget == EGL_NO_TEXTURE), EGL_BAD_MATCH,
            "a texture format and a texture target go together");
    winsys::Size size = {static_cast<uint32_t>(settings.width), static_cast<uint32_t>(settings.height)};
    if (settings.largestPbuffer) size = winsys::largestPbufferWithin(size);
    return publish(display, std::make_shared<Surface>(buffersFor(config, settings), size, *display.device),
                   EGL_PBUFFER_BIT, config, settings);
}

EGLSurface CreatePbufferFromClientBuffer(EGLDisplay handle, EGLenum, EGLClientBuffer, EGLConfig config, const EGLint*) {
    Display::findInitialized(handle).config(config);
    fail(EGL_BAD_PARAMETER, "only OpenVG has client buffers");
}

EGLBoolean DestroySurface(EGLDisplay handle, EGLSurface surfaceHandle) {
    Display& display = Display::findInitialized(handle);
    const auto surface = display.surface(surfaceHandle);
    display.surfaces.remove(surface.get());
    surface->detach();
    return EGL_TRUE;
}

EGLBoolean QuerySurface(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint* value) {
    const std::optional<EGLint> result = attributeOf(*Display::findInitialized(handle).surface(surface), name);
    require(value, EGL_BAD_PARAMETER, "value is null");
    if (result) *value = *result;
    return EGL_TRUE;
}

EGLBoolean SurfaceAttrib(EGLDisplay handle, EGLSurface surfaceHandle, EGLint name, EGLint value) {
    const auto surface = Display::findInitialized(handle).surface(surfaceHandle);
    switch (name) {
    case EGL_MIPMAP_LEVEL: surface->settings.mipmapLevel = value; break;
    case EGL_MULTISAMPLE_RESOLVE:
        require(value != EGL_MULTISAMPLE_RESOLVE_BOX, EGL_BAD_MATCH,
                "the config lacks EGL_MULTISAMPLE_RESOLVE_BOX_BIT");
        require(value == EGL_MULTISAMPLE_RESOLVE_DEFAULT, EGL_BAD_PARAMETER, "{:#x} is no resolve filter", value);
        break;
    case EGL_SWAP_BEHAVIOR:
        require(value == EGL_BUFFER_PRESERVED || value == EGL_BUFFER_DESTROYED, EGL_BAD_PARAMETER,
                "{:#x} is no swap behaviour", value);
        surface->settings.swapBehavior = value;
        break;
    default: fail(EGL_BAD_ATTRIBUTE, "attribute {:#x} cannot be set", name);
    }
    return EGL_TRUE;
}

EGLBoolean BindTexImage(EGLDisplay handle, EGLSurface surfaceHandle, EGLint buffer) {
    constexpr uint32_t kRgb8 = 0x8051, kRgba8 = 0x8058, kSrgb8 = 0x8C41, kSrgb8Alpha8 = 0x8C43, kRgb565 = 0x8D62;
    constexpr uint32_t kInternalFormats[2][2] = {{kRgb8, kRgba8}, {kSrgb8, kSrgb8Alpha8}};

    const auto surface = findTexturePbuffer(handle, surfaceHandle, buffer);
    require(!surface->boundAsTexture, EGL_BAD_ACCESS, "the pbuffer is already bound to a texture");
    if (const Context* context = winsys::currentContext<Context>()) {
        require(&context->device() == Display::find(handle).device, EGL_BAD_MATCH, "the context is on another device");
        const bool isSrgb = surface->settings.colorSpace == EGL_GL_COLORSPACE_SRGB;
        const bool hasAlpha = surface->config.colorBits(3) != 0;
        const uint32_t format = surface->config.color == winsys::kRgb565 ? kRgb565 : kInternalFormats[isSrgb][hasAlpha];
        gl::bindTextureImage(context->gl(), {surface->picture(), format});
        surface->boundAsTexture = true;
    }
    return EGL_TRUE;
}

EGLBoolean ReleaseTexImage(EGLDisplay handle, EGLSurface surface, EGLint buffer) {
    findTexturePbuffer(handle, surface, buffer)->boundAsTexture = false;
    return EGL_TRUE;
}

EGLBoolean SwapBuffers(EGLDisplay handle, EGLSurface surface) {
    return SwapBuffersWithDamage(handle, surface, nullptr, 0);
}

EGLBoolean SwapBuffersWithDamage(EGLDisplay handle, EGLSurface surfaceHandle, const EGLint* rectangles, EGLint count) {
    const auto surface = Display::findInitialized(handle).surface(surfaceHandle);
    requireDrawnTo(*surface);
    require(count >= 0, EGL_BAD_PARAMETER, "n_rects is {}", count);
    require(count == 0 || rectangles, EGL_BAD_PARAMETER, "rects is null");
    std::vector<pipeline::Box> damage(count);
    for (pipeline::Box& box : damage) {
        box = {.x = rectangles[0], .y = rectangles[1], .width = rectangles[2], .height = rectangles[3]};
        rectangles += 4;
    }
    gl::flushForSwap(*gl::currentContext());
    if (surface->type == EGL_WINDOW_BIT) surface->swap(damage);
    require(!surface->isLost(), EGL_BAD_NATIVE_WINDOW, "the window or its compositor has gone");
    return EGL_TRUE;
}

EGLBoolean SwapInterval(EGLDisplay handle, EGLint interval) {
    Display::findInitialized(handle);
    require(winsys::currentContext<Context>(), EGL_BAD_CONTEXT, "no context is current");
    const std::shared_ptr<winsys::Surface>& surface = winsys::currentBinding().draw;
    require(surface != nullptr, EGL_BAD_SURFACE, "the current context has no surface");
    if (winsys::Target* target = surface->target()) target->setSwapInterval(interval);
    return EGL_TRUE;
}

EGLBoolean CopyBuffers(EGLDisplay handle, EGLSurface surfaceHandle, EGLNativePixmapType pixmap) {
    const Display& display = Display::findInitialized(handle);
    const auto surface = display.surface(surfaceHandle);
    const auto target = display.windowSystem->createTarget(EGL_PIXMAP_BIT, pixmap, surface->config);
    surface->copyTo(*target);
    target->synchronize();
    return EGL_TRUE;
}

}  // namespace tessera::egl
