// What shaders and the pipeline agree on: stages, the numbers of inputs and outputs, and the kinds of resources.
#pragma once

#include <cstdint>

namespace tessera::pipeline {

enum class Stage : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute };
constexpr unsigned kStageCount = 6;

constexpr unsigned indexOf(Stage stage) { return static_cast<unsigned>(stage); }

constexpr unsigned kMaxAttributes = 32;
constexpr unsigned kMaxGenericVaryings = 32;
constexpr unsigned kMaxColorTargets = 8;
constexpr unsigned kMaxClipDistances = 8;  // cull distances among them
constexpr unsigned kMaxTextureCoordinates = 8;
constexpr unsigned kMaxViewports = 16, kMaxVertexStreams = 4, kMaxGeometryInvocations = 32;
constexpr unsigned kMaxPatchVertices = 32, kMaxTessLevel = 64;
constexpr unsigned kMaxGroupInvocations = 1024, kMaxSharedBytes = 32768, kMaxGroupCount = 65535;

// Textures and blocks are numbered across all the stages of a draw. An image is a texture of one level, and a storage
// buffer or a buffer of atomic counters is a block.
constexpr unsigned kMaxTextures = 200;
constexpr unsigned kMaxProgramBlocks = 200;
// After a program's own blocks come one with the CallConstants, those of the tessellator, and a count of fragments.
constexpr unsigned kCallBlock = kMaxProgramBlocks, kFirstTessellatorBlock = kCallBlock + 1;
constexpr unsigned kStatisticsBlock = kFirstTessellatorBlock + 3;
constexpr unsigned kMaxConstantBlocks = kStatisticsBlock + 1;

// What a shader can ask about the call that runs it. Whoever draws supplies them, if a shader uses kCallBlock.
struct CallConstants {
    uint32_t baseVertex = 0, baseInstance = 0, drawId = 0;
    uint32_t groupCounts[3] = {};
};

// Inputs and outputs are numbered by component: four times the slot, plus the channel. A vertex shader's input slots
// are the attributes. One that nobody wrote reads as zero, but the w of a colour or texture coordinate as one.
namespace varying {
constexpr unsigned kPosition = 0;
constexpr unsigned kPointSize = 4;
constexpr unsigned kLayer = 5;        // an integer
constexpr unsigned kPrimitiveId = 6;  // an integer. A fragment shader that reads it gets the draw's count by default
constexpr unsigned kEdgeFlag = 7;     // a float; zero hides the edge. Copied from DrawState's attribute if not written
constexpr unsigned kClipDistance = 8;
constexpr unsigned kClipVertex = 16;
constexpr unsigned kColor = 20;  // primary, then secondary. Fragments read these, and get the back's when two-sided
constexpr unsigned kBackColor = 28;
constexpr unsigned kFog = 36;
constexpr unsigned kTextureCoordinate = 40;
constexpr unsigned kGeneric = kTextureCoordinate + 4 * kMaxTextureCoordinates;
constexpr unsigned kViewportIndex = kGeneric + 4 * kMaxGenericVaryings;  // an integer
constexpr unsigned kCount = kViewportIndex + 4;
}  // namespace varying

// What a patch has besides its vertices, by component.
namespace patch {
constexpr unsigned kOuterLevel = 0, kInnerLevel = 4;
constexpr unsigned kGeneric = 8;
constexpr unsigned kCount = kGeneric + 4 * kMaxGenericVaryings;
}  // namespace patch

namespace fragment_output {
constexpr unsigned kColor = 0;  // one slot for each target
constexpr unsigned kSecondSource = 4 * kMaxColorTargets;
constexpr unsigned kDepth = kSecondSource + 4;
constexpr unsigned kSampleMask = kDepth + 1;
constexpr unsigned kStencil = kSampleMask + 1;  // an integer, whose low bits replace the reference of both faces
constexpr unsigned kCount = kStencil + 1;
}  // namespace fragment_output

enum class SystemValue : uint8_t {
    VertexId,       // includes the base vertex
    InstanceId,     // excludes the base instance
    PrimitiveIdIn,  // in a geometry or tessellation shader
    FragCoordX,
    FragCoordY,
    FragCoordZ,
    FragCoordW,
    FrontFacing,  // 1 or 0
    PointCoordX,
    PointCoordY,
    SampleId,  // this and the position make the shader run for each sample
    SamplePositionX,
    SamplePositionY,
    SampleMaskIn,
    SampleCount,
    HelperInvocation,  // 1 or 0
    InvocationId,      // of a geometry or tessellation control shader
    PatchVerticesIn,
    TessCoordU,
    TessCoordV,
    TessCoordW,
    LocalIdX,
    LocalIdY,
    LocalIdZ,
    LocalIndex,
    GroupIdX,
    GroupIdY,
    GroupIdZ,
};

enum class Interpolation : uint8_t { Smooth, Flat, NoPerspective, ShadeModel };

struct VaryingMode {
    Interpolation interpolation = Interpolation::Smooth;
    bool centroid = false;
    bool sample = false;  // which makes the shader run for each sample
};

enum class Topology : uint8_t {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
    LinesAdjacency,
    LineStripAdjacency,
    TrianglesAdjacency,
    TriangleStripAdjacency,
    Patches,
};

enum class TessDomain : uint8_t { Triangles, Quads, Isolines };
enum class TessSpacing : uint8_t { Equal, FractionalEven, FractionalOdd };

struct TessMode {
    TessDomain domain = TessDomain::Triangles;
    TessSpacing spacing = TessSpacing::Equal;
    bool clockwise = false, points = false;

    constexpr Topology topology() const {
        return points ? Topology::Points : domain == TessDomain::Isolines ? Topology::Lines : Topology::Triangles;
    }
};

enum class TextureKind : uint8_t {
    None,  // samples as (0, 0, 0, 1), with an integer one if the format is an integer's; has size 0
    Line,
    Plane,
    Volume,
    Cube,
    Rectangle,
    LineArray,
    PlaneArray,
    Multisample,
    MultisampleArray,
    Buffer,
    CubeArray,
};

constexpr unsigned kMaxCaptureBuffers = 4;

// Where transform feedback writes one word of each vertex.
struct CapturedComponent {
    uint16_t component = 0;  // of the last stage before rasterisation
    uint8_t buffer = 0;
    uint32_t offset = 0;  // bytes into a vertex
    uint8_t stream = 0;   // the same for all components of a buffer
};

}  // namespace tessera::pipeline
