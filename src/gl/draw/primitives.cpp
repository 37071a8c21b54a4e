// Which primitives a draw may have: each stage, and transform feedback, must take what the one before it makes.
#include "gl/draw/capture.h"
#include "gl/draw/draw.h"
#include "gl/draw/update.h"

namespace tessera::gl {
namespace {

using pipeline::Stage;
using pipeline::Topology;

// The list that a strip, loop or fan is equivalent to. Polygons count as quads.
Topology basicTopology(Topology topology) {
    using enum Topology;
    switch (topology) {
    case LineLoop:
    case LineStrip: return Lines;
    case TriangleFan:
    case TriangleStrip: return Triangles;
    case Polygon:
    case QuadStrip: return Quads;
    case LineStripAdjacency: return LinesAdjacency;
    case TriangleStripAdjacency: return TrianglesAdjacency;
    default: return topology;
    }
}

GLenum capturedMode(Topology topology) {
    switch (basicTopology(topology)) {
    case Topology::Points: return GL_POINTS;
    case Topology::Lines:
    case Topology::LinesAdjacency: return GL_LINES;
    default: return GL_TRIANGLES;
    }
}

Topology tessellatedTopology(const pipeline::DrawState& state, Topology topology) {
    const pipeline::Shader* evaluation = state.shaders[indexOf(Stage::TessEvaluation)];
    return evaluation ? evaluation->source().layout.tessellation.topology() : topology;
}

void checkPatches(const Context& context, Topology topology) {
    const auto& shaders = context.drawState.shaders;
    const bool controls = shaders[indexOf(Stage::TessControl)], evaluates = shaders[indexOf(Stage::TessEvaluation)];
    require(evaluates || !controls, GL_INVALID_OPERATION, "a tessellation control shader needs an evaluation shader");
    require(controls || !evaluates || !context.isEs(), GL_INVALID_OPERATION,
            "a tessellation evaluation shader needs a control shader");
    require(evaluates || topology != Topology::Patches, GL_INVALID_OPERATION,
            "GL_PATCHES needs a tessellation evaluation shader");
    require(!evaluates || topology == Topology::Patches, GL_INVALID_OPERATION, "tessellation takes only GL_PATCHES");
}

}  // namespace

Topology topologyOf(const Context& context, GLenum mode) {
    const bool isLegacy = mode >= GL_QUADS && mode <= GL_POLYGON;
    requireEnum(mode <= GL_PATCHES && (!isLegacy || context.isCompatibility()), mode, "primitive mode");
    return static_cast<Topology>(mode);
}

const pipeline::Shader* lastVertexStage(const pipeline::DrawState& state) {
    for (const Stage stage : {Stage::Geometry, Stage::TessEvaluation}) {
        if (const pipeline::Shader* shader = state.shaders[indexOf(stage)]) return shader;
    }
    return state.shaders[indexOf(Stage::Vertex)];
}

Topology rasterizedTopology(const pipeline::DrawState& state, Topology topology) {
    const pipeline::Shader* geometry = state.shaders[indexOf(Stage::Geometry)];
    return geometry ? geometry->source().layout.outputTopology : tessellatedTopology(state, topology);
}

void checkPrimitives(const Context& context, Topology topology) {
    const pipeline::DrawState& state = context.drawState;
    checkPatches(context, topology);
    const pipeline::Shader* geometry = state.shaders[indexOf(Stage::Geometry)];
    require(!geometry || geometry->source().layout.inputTopology == basicTopology(tessellatedTopology(state, topology)),
            GL_INVALID_OPERATION, "the geometry shader takes another kind of primitive");
    require(!isCapturing(context) || context.capture->bound->mode == capturedMode(rasterizedTopology(state, topology)),
            GL_INVALID_OPERATION, "transform feedback is capturing another kind of primitive");
}

}  // namespace tessera::gl
