// From a vertex's number to its window coordinates, as IR. `bindings` is always the draw's Bindings.
#pragma once

#include "pipeline/stages/position_shader.h"
#include "pipeline/stages/records.h"
#include "pipeline/stages/shader_host.h"

namespace tessera::pipeline {

struct VertexIndices {
    ir::Int vertex, instance, baseInstance;
    ir::Bool exists = ir::Bool(true);  // and does not just pad a vector
};

// Fetches the attributes and runs the vertex shader.
Components shadeVertex(const Shader& shader, const Variant& variant, ir::Pointer bindings,
                       const VertexIndices& indices);

// The same in two steps, for the position alone. The second takes no notice of `indices.vertex`.
std::vector<ir::Int> fetchColumns(const PositionShader& position, const Variant& variant, ir::Pointer bindings,
                                  ir::Int vertex);
Components shadePosition(const Shader& shader, const PositionShader& position, const Variant& variant,
                         ir::Pointer bindings, const VertexIndices& indices, std::span<const ir::Int> columns);

// What decides whether a vertex's triangles can be seen, before any rounding to whole numbers.
struct VertexPlace {
    ir::Float x, y, w;               // the first two in sub-pixels
    std::vector<ir::Float> margins;  // one for each clipping plane: negative only beyond it
};

VertexPlace placeVertex(const VertexMode& mode, ir::Pointer bindings, Components components);

struct ProjectedVertex {
    std::vector<ir::Int> header;  // the words of a VertexHeader
    ir::Int outcode;
};

// What follows the last shader before rasterisation. It adds clip distances to the components, and clamps colours.
ProjectedVertex projectVertex(const VertexMode& mode, ir::Pointer bindings, Components& components);

// A vertex's words in the order of the layout. Padding is zero.
std::vector<ir::Int> packVertex(const VertexLayout& layout, const Components& components);

}  // namespace tessera::pipeline
