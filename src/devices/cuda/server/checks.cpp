// Structures are taken apart by structured bindings, so that a new member cannot go unchecked without an error here.
#include "devices/cuda/server/checks.h"

#include <cmath>

#include "pipeline/sampling/filter.h"
#include "pipeline/sampling/sampler.h"

namespace tessera::cuda::server {
namespace {

using namespace pipeline;

constexpr uint32_t kMostLayers = 2048 + 2;  // with a border
constexpr uint32_t kMostCapturedComponents = 1024;

bool isValid(Format format) {
    using enum Packing;
    using enum Encoding;
    const auto [channels, packing, encoding] = format;
    if (channels == Channels::None || channels > Channels::DepthStencil || encoding > Srgb) return false;
    if (format.hasDepth())
        return packing == Bits32 ? encoding == Float : (packing == Bits16 || packing == Bits24) && encoding == Unorm;
    if (channels == Channels::Stencil) return packing == Bits8 && encoding == Uint;
    switch (packing) {
    case Bits8: return encoding != Float;
    case Bits16: return encoding != Srgb;
    case Bits32: return encoding == Float || format.isInteger();
    case Bits565: return channels == Channels::Rgb && encoding == Unorm;
    case Bits4444:
    case Bits5551: return channels == Channels::Rgba && encoding == Unorm;
    case Bits1010102:
        return (channels == Channels::Rgba || channels == Channels::Rgb) && (encoding == Unorm || encoding == Uint);
    case Bits111110:
    case Bits999Exponent5: return channels == Channels::Rgb && encoding == Float;
    default: return false;
    }
}

// Whether texels of the first lie inside those of the second.
bool isViewOf(Format view, Format stored) {
    const TexelLayout seen = layoutOf(view), actual = layoutOf(stored);
    return seen.elementBytes() == actual.elementBytes() && seen.bytes <= actual.bytes;
}

bool isWithin(int64_t first, int64_t count, uint32_t size) { return first >= 0 && count > 0 && first + count <= size; }

bool isWithin(const Bounds& area, uint32_t firstLayer, uint32_t layers, const ImageShape& shape) {
    return isWithin(area.left, int64_t{area.right} - area.left + 1, shape.width) &&
           isWithin(area.bottom, int64_t{area.top} - area.bottom + 1, shape.height) &&
           isWithin(firstLayer, layers, shape.layers);
}

bool isSampleCount(uint32_t samples) { return std::has_single_bit(samples) && samples <= kMaxSamples; }
bool isBetween(float value, float low, float high) { return value >= low && value <= high; }

void check(const Attachment& attachment, const Framebuffer& framebuffer) {
    const auto& [image, layer, format] = attachment;
    if (image == nullptr) return expect(format == Format() || isValid(format), "an attachment's format is unknown");
    const ImageShape& shape = image->shape();
    expect(isValid(format) && isViewOf(format, shape.format), "an attachment's format does not suit its image");
    expect(framebuffer.width <= shape.width && framebuffer.height <= shape.height &&
               framebuffer.samples == shape.samples && isWithin(layer, framebuffer.layers, shape.layers),
           "an attachment is smaller than its framebuffer");
}

bool isValid(const BlendEquation& equation) {
    const auto& [op, source, target] = equation;
    return op <= BlendOp::Luminosity && std::max(source, target) <= BlendFactor::OneMinusSecondAlpha;
}

void check(const SamplerMode& mode) {
    const auto& [kind, format, magnify, minify, mip, wrap, swizzle, compares, compare, seamless, maxAnisotropy,
                 borderAxes, compression, fetchesSrgb] = mode;
    expect(kind <= TextureKind::CubeArray && std::max(magnify, minify) <= Filter::Linear && mip <= MipFilter::Linear &&
               std::ranges::max(wrap) <= Wrap::MirrorClampToEdge && std::ranges::max(swizzle) <= Swizzle::One &&
               areBools(compares, seamless, fetchesSrgb) && compare <= Compare::Always &&
               compression <= Compression::EacSignedRg,
           "a sampler's mode is unknown");
    if (kind == TextureKind::None) return;
    const bool readsStencil = format.channels == Channels::DepthStencil && format.encoding == Encoding::Uint;
    expect(readsStencil ? format.packing == Packing::Bits24 || format.packing == Packing::Bits32 : isValid(format),
           "a sampler's format is unknown");
    expect(borderAxes >> (kind == TextureKind::Buffer ? 0 : sampling::dimensionsOf(kind)) == 0,
           "a texture has a border along an axis that it lacks");
    expect(compression == Compression::None ||
               (canBeSampled(compression) && kind != TextureKind::Buffer && borderAxes == 0 &&
                layoutOf(format).bytes == layoutOf(decodedFormat(compression)).bytes),
           "a sampler cannot read those blocks");
}

void checkLevel(const SamplerMode& mode, const Image& image, const ImageMemory& seen) {
    const ImageShape& shape = image.shape();
    const bool hasBlocks = mode.compression != Compression::None;
    expect(isViewOf(hasBlocks ? blockFormat(mode.compression) : mode.format, shape.format),
           "a sampler's format does not suit its image");
    const uint32_t side = hasBlocks ? pipeline::kBlockSize : 1;
    expect(isWithin(0, seen.width, std::min(shape.width * side, kMaxImageSize + 2)) &&
               isWithin(0, seen.height, std::min(shape.height * side, kMaxImageSize + 2)),
           "a level is larger than its image");
    expect(!isCube(mode.kind) || (seen.layers % 6 == 0 && seen.width == seen.height), "a cube map is no cube");
    const std::array sizes = {seen.width, seen.height, seen.layers};
    for (unsigned axis = 0; axis < sizes.size(); ++axis)
        expect(!mode.hasBorder(axis) || sizes[axis] > 2, "a level is all border");
}

}  // namespace

void check(const ImageShape& shape) {
    const auto& [format, width, height, layers, samples] = shape;
    expect(isValid(format), "an image's format is unknown");
    expect(isWithin(0, width, kMaxImageSize + 2) && isWithin(0, height, kMaxImageSize + 2) &&
               isWithin(0, layers, kMostLayers) && isSampleCount(samples),
           "no image has that size");
}

void check(const Box& box, const Image& image) {
    const ImageShape& shape = image.shape();
    expect(isWithin(box.x, box.width, shape.width) && isWithin(box.y, box.height, shape.height) &&
               isWithin(box.layer, box.layers, shape.layers),
           "a box leaves its image");
}

void check(TexelForm form, Format format, bool isRead) {
    const bool hasFourBytes = layoutOf(format).bytes == 4;
    expect(form == TexelForm::Stored || (form == TexelForm::BlueFirst && hasFourBytes) ||
               (isRead && form == TexelForm::WithoutAlpha && hasFourBytes) ||
               (isRead && form == TexelForm::DepthAsFloat && format.hasDepth()),
           "those texels have no such form");
}

void check(const PlaneClear& clear) {
    const ImageShape& shape = clear.image->shape();
    expect(clear.plane < layoutOf(shape.format).planes() && isWithin(clear.area, clear.firstLayer, clear.layers, shape),
           "a clear leaves its image");
}

void check(const Resolve& resolve) {
    const ImageShape &from = resolve.source->shape(), &to = resolve.destination->shape();
    expect(from.samples > 1 && to.samples == 1 && layoutOf(from.format).elementBytes() == 4 &&
               layoutOf(to.format).elementBytes() == 4,
           "those images cannot be resolved");
    expect(
        isWithin(resolve.area, resolve.sourceLayer, 1, from) && isWithin(resolve.area, resolve.destinationLayer, 1, to),
        "a resolve leaves its images");
}

void check(const Framebuffer& framebuffer) {
    const auto& [colors, depth, stencil, width, height, layers, samples] = framebuffer;
    expect(std::max(width, height) <= kMaxImageSize + 2 && isWithin(0, layers, kMostLayers) && isSampleCount(samples),
           "no framebuffer has that size");
    for (const Attachment& color : colors) {
        check(color, framebuffer);
        expect(color.image == nullptr || (!color.format.hasDepth() && !color.format.hasStencil()), "a colour is none");
    }
    check(depth, framebuffer);
    check(stencil, framebuffer);
    expect((depth.image == nullptr || depth.format.hasDepth()) &&
               (stencil.image == nullptr || stencil.format.hasStencil()),
           "an attachment lacks its depth or stencil");
}

void check(const Viewport& viewport) {
    constexpr float kFarthest = 4 * kMaxImageSize;
    for (const float each : {viewport.x, viewport.y, viewport.width, viewport.height})
        expect(isBetween(each, -kFarthest, kFarthest), "a viewport is too large");
}

void check(const RasterState& raster) {
    constexpr float kWidestLine = 256, kWidestPoint = 1024;
    const auto& [viewport, scissor, discard, depthZeroToOne, flipY, depthClamp, clipsPixelsToViewport, clipMask,
                 clipPlanes, frontIsClockwise, cullFront, cullBack, fill, edgeFlagAttribute, offsetEnabled,
                 offsetFactor, offsetUnits, offsetClamp, polygonSmooth, polygonStippled, polygonStipple,
                 firstVertexProvokes, flatShading, twoSidedColor, clampVertexColor, lineWidth, lineSmooth, lineStippled,
                 lineStipple, lineStippleFactor, pointSize, minPointSize, maxPointSize, shaderPointSize, pointSmooth,
                 pointSprite, pointOriginLowerLeft, pointCoordReplaces, multisample, minSampleShading] = raster;
    expect(areBools(discard, depthZeroToOne, flipY, depthClamp, clipsPixelsToViewport, frontIsClockwise, cullFront,
                    cullBack, offsetEnabled[0], offsetEnabled[1], offsetEnabled[2], polygonSmooth, polygonStippled,
                    firstVertexProvokes, flatShading, twoSidedColor, clampVertexColor, lineSmooth, lineStippled,
                    shaderPointSize, pointSmooth, pointSprite, pointOriginLowerLeft, multisample) &&
               std::ranges::max(fill) <= FillMode::Point && edgeFlagAttribute < int{kMaxAttributes},
           "a mode of rasterisation is unknown");
    check(viewport);
    for (const float each : {pointSize, minPointSize, maxPointSize})
        expect(isBetween(each, 0, kWidestPoint), "a point is too large");
    expect(isBetween(lineWidth, 0, kWidestLine) && isWithin(0, lineStippleFactor, 256), "a line is too wide or coarse");
}

void check(const OutputState& output) {
    const auto& [clampColor, alphaTest, alphaReference, alphaToCoverage, alphaToOne, sampleMask, stencilTest, stencil,
                 depthTest, depthWrite, colors, blendColor] = output;
    expect(areBools(clampColor, alphaToCoverage, alphaToOne, stencilTest, depthWrite) &&
               std::max(alphaTest, depthTest) <= Compare::Always,
           "a test is unknown");
    for (const StencilFace& face : stencil) {
        const auto& [compare, fail, depthFail, pass] = face.mode;
        expect(compare <= Compare::Always && std::max({fail, depthFail, pass}) <= StencilOp::DecrementWrap,
               "a stencil operation is unknown");
    }
    for (const auto& [blends, color, alpha, logic, writeMask] : colors)
        expect(areBools(blends) && isValid(color) && isValid(alpha) && logic <= LogicOp::Set, "a blend is unknown");
}

void check(const CaptureState& capture) {
    expect(capture.components.size() <= kMostCapturedComponents, "too much is captured");
    for (unsigned i = 0; i < kMaxCaptureBuffers; ++i)
        expect(capture.strides[i] % 4 == 0 && (capture.strides[i] == 0 || capture.buffers[i].offset % 4 == 0),
               "a capture is misaligned");
    for (const auto& [component, buffer, offset, stream] : capture.components)
        expect(component < varying::kCount && buffer < kMaxCaptureBuffers && offset % 4 == 0 &&
                   offset < capture.strides[buffer],
               "a captured component lies outside its vertex");
}

void check(const AttributeMode& mode) {
    const auto& [type, components, conversion, bgra] = mode;
    expect(type <= AttributeType::Float111110 && isWithin(0, components, 4) &&
               conversion <= AttributeConversion::KeepInteger && areBools(bgra),
           "an attribute's format is unknown");
}

void check(LayerRange layers, const Image& image) {
    expect(layers == LayerRange() || isWithin(layers.first, layers.count, image.shape().layers),
           "a view leaves its image");
}

void check(const TextureBinding& binding) {
    check(binding.mode);
    expect(binding.texels.offset % 4 == 0, "a buffer texture is misaligned");
    if (binding.chain == nullptr) return;
    expect(binding.mode.kind != TextureKind::None && binding.mode.kind != TextureKind::Buffer,
           "a texture has no levels");
    const auto& levels = binding.chain->levels();
    const ImageMemory* const seen = binding.chain->memory();
    const SamplerMode asRead = samplerKey(binding).mode;
    for (size_t level = 0; level < levels.size(); ++level) {
        checkLevel(asRead, *levels[level], seen[level]);
        expect(!isCube(asRead.kind) || seen[level].layers == seen[0].layers, "a level lacks some cubes");
        expect(levels[0]->isHuge() || !levels[level]->isHuge(), "a level is larger than the first");
    }
}

void checkImages(const DrawState& state) {
    for (const Shader* shader : state.shaders) {
        for (size_t i = 0; shader != nullptr && i < shader->usage().images.size(); ++i) {
            const SamplerMode& mode = state.textures[shader->usage().images[i]].mode;
            const bool isColor = !mode.format.hasDepth() && !mode.format.hasStencil();
            expect(mode.kind == TextureKind::None || (isColor && mode.compression == Compression::None),
                   "a shader's image has no plain colours");
        }
    }
}

// Uniforms are read 16 bytes at a time, and buffers a word at a time.
void checkUniformBlocks(const DrawState& state) {
    for (const Shader* shader : state.shaders) {
        if (shader == nullptr) continue;
        for (const uint8_t block : shader->usage().constantBlocks)
            expect(state.constants[block].range.offset % 16 == 0 ||
                       std::ranges::binary_search(shader->usage().buffers, block),
                   "a block of uniforms is misaligned");
    }
}

}  // namespace tessera::cuda::server
