// What GLSL, assembly programs and fixed function all compile to.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>

#include "ir/function.h"
#include "pipeline/resource.h"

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

// What a front end fills in.
struct ShaderSource {
    Stage stage = Stage::Vertex;
    ir::Function code;  // already optimised; an instruction that is in it counts as used

    // Fragment shaders.
    std::array<VaryingMode, varying::kCount> inputModes;
    bool broadcastColor = false;  // colour 0 goes to every target
    bool originUpperLeft = false, integerPixelCenters = false;

    // Geometry shaders.
    Topology inputTopology = Topology::Points, outputTopology = Topology::Points;
    uint32_t maxOutputVertices = 0;
};

using ComponentSet = std::bitset<varying::kCount>;

// What the code turns out to use.
struct ShaderUsage {
    ComponentSet inputs, outputs;
    std::vector<uint8_t> textures, constantBlocks;  // ascending
    uint32_t systemValues = 0;                      // one bit each
    bool discards = false;

    bool reads(SystemValue value) const { return (systemValues >> static_cast<unsigned>(value) & 1) != 0; }
};

// Immutable, and shared freely between contexts and threads.
class Shader : public Resource {
public:
    explicit Shader(ShaderSource source);
    const ShaderSource& source() const { return source_; }
    const ShaderUsage& usage() const { return usage_; }
    // A hash of the source, so that equal shaders share their kernels.
    const std::array<uint64_t, 2>& identity() const { return identity_; }

private:
    ShaderSource source_;
    ShaderUsage usage_;
    std::array<uint64_t, 2> identity_;
};

}  // namespace tessera::pipeline
