// What shaders and the pipeline agree on: stages, the numbers of inputs and outputs, and the kinds of resources.
#pragma once

#include <cstdint>

namespace tessera::pipeline {

enum class Stage : uint8_t { Vertex, Geometry, Fragment };
constexpr unsigned kStageCount = 3;

constexpr unsigned kMaxAttributes = 32;
constexpr unsigned kMaxGenericVaryings = 32;
constexpr unsigned kMaxColorTargets = 8;
constexpr unsigned kMaxClipDistances = 8;
constexpr unsigned kMaxTextureCoordinates = 8;
// Textures and constant blocks are numbered across all the stages of a draw.
constexpr unsigned kMaxTextures = 96;
constexpr unsigned kMaxConstantBlocks = 48;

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
constexpr unsigned kCount = kGeneric + 4 * kMaxGenericVaryings;
}  // namespace varying

namespace fragment_output {
constexpr unsigned kColor = 0;  // one slot for each target
constexpr unsigned kSecondSource = 4 * kMaxColorTargets;
constexpr unsigned kDepth = kSecondSource + 4;
constexpr unsigned kCount = kDepth + 1;
}  // namespace fragment_output

enum class SystemValue : uint8_t {
    VertexId,       // includes the base vertex
    InstanceId,     // excludes the base instance
    PrimitiveIdIn,  // in a geometry shader
    FragCoordX,
    FragCoordY,
    FragCoordZ,
    FragCoordW,
    FrontFacing,  // 1 or 0
    PointCoordX,
    PointCoordY,
};

enum class Interpolation : uint8_t { Smooth, Flat, NoPerspective, ShadeModel };

struct VaryingMode {
    Interpolation interpolation = Interpolation::Smooth;
    bool centroid = false;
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
};

constexpr unsigned kMaxCaptureBuffers = 4;

// Where transform feedback writes one word of each vertex.
struct CapturedComponent {
    uint16_t component = 0;  // of the last stage before rasterisation
    uint8_t buffer = 0;
    uint32_t offset = 0;  // bytes into a vertex
};

}  // namespace tessera::pipeline
