// Everything that a draw depends on. Structures named "Mode" hold bytes alone: kernels are specialised on them.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "pipeline/formats/compression.h"
#include "pipeline/resources/buffer.h"
#include "pipeline/resources/image.h"
#include "shader/module.h"

namespace tessera::pipeline {

// In the order of GL's enumerants, as are LogicOp and Topology.
enum class Compare : uint8_t { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };

// ---- Vertex input

enum class AttributeType : uint8_t {
    Constant,  // no array: the value is VertexAttribute::constant
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Half,
    Float,
    Double,
    Fixed,
    Int1010102,
    Uint1010102,
    Float111110,
};

// An element of AttributeType::Float111110 is such a texel.
constexpr Format kPackedFloats = {Channels::Rgb, Packing::Bits111110, Encoding::Float};

enum class AttributeConversion : uint8_t {
    Cast,
    Normalize,        // signed: max(c / (2^(b-1) - 1), -1)
    NormalizeLegacy,  // signed: (2c + 1) / (2^b - 1)
    KeepInteger,
};

struct AttributeMode {
    AttributeType type = AttributeType::Constant;
    uint8_t components = 4;
    AttributeConversion conversion = AttributeConversion::Cast;
    bool bgra = false;
};

// An element that does not lie wholly inside the buffer reads as zeros.
struct VertexAttribute {
    AttributeMode mode;
    Buffer* buffer = nullptr;
    int64_t offset = 0;  // of element 0; negative when a copy of a client's array starts at a later element
    uint32_t stride = 0, divisor = 0;
    ColorBits constant = {};
};

// ---- Textures

constexpr bool isCube(TextureKind kind) { return kind == TextureKind::Cube || kind == TextureKind::CubeArray; }
constexpr bool isMultisample(TextureKind kind) {
    return kind == TextureKind::Multisample || kind == TextureKind::MultisampleArray;
}

enum class Filter : uint8_t { Nearest, Linear };
enum class MipFilter : uint8_t { None, Nearest, Linear };
// Clamp is GL_CLAMP: the coordinate is clamped to [0, 1], and linear filtering then mixes in the border.
enum class Wrap : uint8_t { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, Clamp, MirrorClampToEdge };
enum class Swizzle : uint8_t { Red, Green, Blue, Alpha, Zero, One };

struct SamplerMode {
    TextureKind kind = TextureKind::None;
    // The images' own, or another of the same size. Depth, compared or not, reads as (d, 0, 0, 1). With
    // Encoding::Uint, a format that has stencil reads as (s, 0, 0, 1).
    Format format;
    Filter magnify = Filter::Nearest, minify = Filter::Nearest;
    MipFilter mip = MipFilter::None;
    std::array<Wrap, 3> wrap = {};
    std::array<Swizzle, 4> swizzle = {Swizzle::Red, Swizzle::Green, Swizzle::Blue, Swizzle::Alpha};
    bool compares = false;  // only where the request has a reference
    Compare compare = Compare::LessEqual;
    bool seamless = false;
    uint8_t maxAnisotropy = 1;
    // A bit for each axis along which the images have a texel more at either end, in place of the border colour.
    uint8_t borderAxes = 0;
    Compression compression = Compression::None;  // if the chain holds blocks, which decode to `format`
    bool fetchesSrgb = false;                     // the format has sRGB decoding off, which a fetch ignores

    bool hasBorder(unsigned axis) const { return (borderAxes >> axis & 1) != 0; }
};

struct TextureBinding {
    SamplerMode mode;
    MipChain* chain = nullptr;
    BufferRange texels;  // for TextureKind::Buffer, tightly packed
    float minLod = -1000, maxLod = 1000, lodBias = 0;
    ColorBits border = {};  // as the client gave it: the sampler applies the format's channels and range
};

// ---- Constants

// Either host memory, which a draw copies when Changes says that it is new, or a range of a buffer.
// What a shader accesses as a buffer is always a range, whose offset is a multiple of four.
struct ConstantBlock {
    std::span<const std::byte> host;
    BufferRange range;
};

// ---- Rasterisation

enum class FillMode : uint8_t { Fill, Line, Point };

struct Viewport {
    float x = 0, y = 0, width = 0, height = 0, near = 0, far = 1;
};

// Where the primitives with one viewport index go.
struct View {
    Viewport viewport;
    Rect scissor = {0, 0, kMaxImageSize, kMaxImageSize};
};

struct RasterState {
    Viewport viewport;  // these two are the first View
    Rect scissor = {0, 0, kMaxImageSize, kMaxImageSize};
    bool discard = false;
    bool depthZeroToOne = false, flipY = false;  // clip control; flipY leaves facing as it was
    bool depthClamp = false;
    // Points and lines are cut off at the viewport's sides as pixels, once they are wide, and not before as geometry.
    bool clipsPixelsToViewport = false;
    // Enabled clip distances. If the shader writes none, they are the planes times its clip vertex, or else position.
    uint8_t clipMask = 0;
    std::array<std::array<float, 4>, kMaxClipDistances> clipPlanes = {};

    bool frontIsClockwise = false, cullFront = false, cullBack = false;
    std::array<FillMode, 2> fill = {};       // front, back
    int8_t edgeFlagAttribute = -1;           // read as a float when a fill mode is not Fill
    std::array<bool, 3> offsetEnabled = {};  // by FillMode
    float offsetFactor = 0, offsetUnits = 0, offsetClamp = 0;
    bool polygonSmooth = false, polygonStippled = false;
    std::array<uint32_t, 32> polygonStipple = {};  // bit x % 32 of word y % 32

    bool firstVertexProvokes = false;  // quads follow it too
    bool flatShading = false;          // for Interpolation::ShadeModel
    bool twoSidedColor = false, clampVertexColor = false;

    float lineWidth = 1;
    bool lineSmooth = false, lineStippled = false;
    uint16_t lineStipple = 0xffff, lineStippleFactor = 1;

    float pointSize = 1, minPointSize = 0, maxPointSize = 1024;  // the limits apply to a shader's size too
    bool shaderPointSize = false, pointSmooth = false;
    bool pointSprite = false;  // exact size and centre; without it they snap to the pixel grid
    bool pointOriginLowerLeft = false;
    uint8_t pointCoordReplaces = 0;  // a bit for each texture coordinate

    bool multisample = true;     // off: a multisampled target is covered, and gets its depth, at pixel centres
    float minSampleShading = 0;  // the part of a pixel's samples that are shaded apart
};

// Without a control shader, all patches have these levels.
struct PatchState {
    uint32_t vertices = 3;
    std::array<float, 4> outerLevels = {1, 1, 1, 1};
    std::array<float, 2> innerLevels = {1, 1};
};

// ---- Per-fragment operations

enum class StencilOp : uint8_t { Keep, Zero, Replace, Increment, Decrement, Invert, IncrementWrap, DecrementWrap };

struct StencilMode {
    Compare compare = Compare::Always;
    StencilOp fail = StencilOp::Keep, depthFail = StencilOp::Keep, pass = StencilOp::Keep;
};

struct StencilFace {
    StencilMode mode;
    uint8_t reference = 0, readMask = 0xff, writeMask = 0xff;
};

enum class BlendFactor : uint8_t {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    TargetColor,
    OneMinusTargetColor,
    TargetAlpha,
    OneMinusTargetAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SourceAlphaSaturate,
    SecondColor,
    OneMinusSecondColor,
    SecondAlpha,
    OneMinusSecondAlpha,
};

enum class BlendOp : uint8_t {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
    // The advanced ones, which take no factors and are the same for colour and alpha.
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
};

enum class LogicOp : uint8_t {
    Clear,
    And,
    AndReverse,
    Copy,
    AndInverted,
    Noop,
    Xor,
    Or,
    Nor,
    Equiv,
    Invert,
    OrReverse,
    CopyInverted,
    OrInverted,
    Nand,
    Set,
};

struct BlendEquation {
    BlendOp op = BlendOp::Add;
    BlendFactor source = BlendFactor::One, target = BlendFactor::Zero;
    bool operator==(const BlendEquation&) const = default;
};

struct ColorMode {
    bool blends = false;  // ignored for integer targets
    BlendEquation color, alpha;
    LogicOp logic = LogicOp::Copy;  // ignored for float and sRGB targets
    uint8_t writeMask = 0xf;        // red in bit 0
};

// Tests without their attachment pass.
struct OutputState {
    bool clampColor = false;  // targets that are normalised clamp in any case
    Compare alphaTest = Compare::Always;
    float alphaReference = 0;
    // These three act on multisampled targets while RasterState::multisample is on.
    bool alphaToCoverage = false, alphaToOne = false;
    uint16_t sampleMask = 0xffff;
    bool stencilTest = false;
    std::array<StencilFace, 2> stencil;  // front, back
    Compare depthTest = Compare::Always;
    bool depthWrite = false;
    std::array<ColorMode, kMaxColorTargets> colors;
    std::array<float, 4> blendColor = {};
};

// ---- Targets

struct Attachment {
    Image* image = nullptr;
    uint32_t layer = 0;  // the first, if layered
    Format format;       // the image's own, or with sRGB encoding off
    bool operator==(const Attachment&) const = default;
};

// The size is at most that of the smallest attachment. Depth and stencil may be one image.
struct Framebuffer {
    std::array<Attachment, kMaxColorTargets> colors;  // by fragment output
    Attachment depth, stencil;
    uint32_t width = 0, height = 0, layers = 1, samples = 1;
    bool operator==(const Framebuffer&) const = default;
};

// ---- Capture and counting

// Transform feedback. Primitives are written whole, as points, lines or triangles, while all buffers have room.
struct CaptureState {
    std::span<const CapturedComponent> components;
    std::array<BufferRange, kMaxCaptureBuffers> buffers;
    std::array<uint32_t, kMaxCaptureBuffers> strides = {};  // 0 for a buffer that is not used
    Counter* vertices = nullptr;  // written so far, and so where the next goes. Null turns capture off
};

struct Statistics;

struct QueryState {
    Counter *samplesPassed = nullptr, *primitivesGenerated = nullptr, *primitivesCaptured = nullptr;
    Statistics* statistics = nullptr;  // the queue sees to these, and no device does
};

struct StreamCounters {
    Counter *vertices = nullptr, *primitivesGenerated = nullptr, *primitivesCaptured = nullptr;
};

// ---- Draws

// The client keeps one of these up to date. Only entries that the shaders use are read, and only during the call.
struct DrawState {
    Framebuffer framebuffer;
    std::array<Shader*, kStageCount> shaders = {};  // a draw needs the vertex shader, and a dispatch has only its own
    std::array<VertexAttribute, kMaxAttributes> attributes;
    std::array<TextureBinding, kMaxTextures> textures;
    std::array<ConstantBlock, kMaxConstantBlocks> constants;
    RasterState raster;
    OutputState output;
    CaptureState capture;
    QueryState queries;

    std::array<View, kMaxViewports - 1> furtherViews;  // part of the raster state
    PatchState patches;
    // As `capture.vertices` and `queries`, for a geometry shader's streams from the second on.
    std::array<StreamCounters, kMaxVertexStreams - 1> furtherStreams;
};

// The parts of a DrawState that differ from the queue's previous draw. A queue notices by itself when that draw used
// another DrawState object, and takes new shaders to mean that everything they read is new.
struct Changes {
    enum Part : uint32_t {
        kFramebuffer = 1,
        kShaders = 2,
        kAttributes = 4,
        kTextures = 8,
        kRaster = 16,
        kOutput = 32,
        kCounting = 64,
    };
    uint32_t parts = ~0u;
    uint64_t constantBlocks = ~uint64_t{0};

    // Blocks that are 64 apart share one.
    static constexpr uint64_t bitOf(unsigned block) { return uint64_t{1} << block % 64; }
};

struct DrawCall {
    Topology topology = Topology::Triangles;
    uint32_t first = 0, count = 0;  // vertices; `first` is unused with indices
    uint32_t instances = 1, baseInstance = 0;

    Buffer* indices = nullptr;  // an index outside it reads as zero
    size_t indexOffset = 0;
    uint8_t indexBytes = 0;
    int32_t baseVertex = 0;
    bool restarts = false;
    uint32_t restartIndex = 0;

    std::array<uint32_t, 3> groups = {};  // all that a dispatch has
};

struct Clear {
    Rect area = {0, 0, kMaxImageSize, kMaxImageSize};
    std::array<uint8_t, kMaxColorTargets> colorMasks = {};  // 0 leaves the target alone
    ColorBits color = {};
    bool clearsDepth = false;
    float depth = 1;
    uint8_t stencilMask = 0, stencil = 0;
};

}  // namespace tessera::pipeline
