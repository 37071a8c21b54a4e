#include "pipeline/stages/vertex_stage.h"

#include <algorithm>

#include "ir/math.h"
#include "pipeline/stages/draw_record.h"

namespace tessera::pipeline {
namespace {

using ir::Bool;
using ir::Float;
using ir::Float4;
using ir::Int;

class VertexHost final : public ShaderHost {
public:
    VertexHost(const Shader& shader, const Variant& variant, ir::Pointer bindings, const VertexIndices& indices)
        : ShaderHost(shader, variant, bindings), indices_(indices) {
        ir::Pointer record = loadPointer(bindings, bound(offsetof(Bindings, attributes)));
        for (const AttributeKey& key : variant.attributes) {
            Int element = indices.vertex;
            if (key.instanced) {
                const Int divisor = load(record, bound(offsetof(AttributeRecord, divisor)));
                element = indices.baseInstance + divideUnsigned(indices.instance, divisor);
            }
            attributes_[key.slot] = fetchAttribute(key.mode, record, element, key.isHuge);
            if (key.isEdgeFlag) edgeFlag_ = attributes_[key.slot][0];
            record = record + uint32_t{sizeof(AttributeRecord)};
        }
    }

    Int edgeFlag() const { return edgeFlag_; }

private:
    Int input(ir::InputSlot slot) override { return attributes_[slot.component / 4][slot.component % 4]; }
    Int system(SystemValue value) override {
        return value == SystemValue::VertexId ? indices_.vertex : indices_.instance;
    }

    VertexIndices indices_;
    std::array<ir::Word4, kMaxAttributes> attributes_;
    Int edgeFlag_ = ir::bitsOf(1.0f);
};

Int valueOf(const Components& components, unsigned component) {
    return components[component].present() ? components[component] : unwrittenVarying(component);
}

Float4 vectorAt(const Components& components, unsigned first) {
    Float4 vector;
    for (unsigned i = 0; i < 4; ++i) vector[i] = floatFromBits(valueOf(components, first + i));
    return vector;
}

bool writesAny(const Components& components, unsigned first, unsigned count) {
    return std::any_of(&components[first], &components[first + count], [](Int value) { return value.present(); });
}

void addClipDistances(uint8_t clipMask, ir::Pointer bindings, Components& components) {
    if (writesAny(components, varying::kClipDistance, kMaxClipDistances)) return;
    const bool hasClipVertex = writesAny(components, varying::kClipVertex, 4);
    const Float4 vertex = vectorAt(components, hasClipVertex ? varying::kClipVertex : varying::kPosition);
    for (unsigned index = 0; index < kMaxClipDistances; ++index) {
        if ((clipMask >> index & 1) == 0) continue;
        Float4 plane;
        for (unsigned i = 0; i < 4; ++i)
            plane[i] = rasterConstant(bindings, offsetof(RasterConstants, clipPlanes), 4 * index + i);
        components[varying::kClipDistance + index] = bitsOf(ir::dot(plane, vertex));
    }
}

// Every test asks whether the vertex is inside, so that a NaN is outside.
Int outcodeOf(const VertexMode& mode, ir::Pointer bindings, const Components& components, Float inverseW) {
    const Float4 position = vectorAt(components, varying::kPosition);
    const Float w = position[3];
    Int code = 0;
    const auto require = [&](Bool inside, uint32_t bit) { code = select(inside, code, code | bit); };

    Bool projects = inverseW > 0.0f;
    for (unsigned axis = 0; axis < 2; ++axis) {
        require(position[axis] >= -w, 1u << 2 * axis);
        require(position[axis] <= w, 2u << 2 * axis);
        const Float normalized = position[axis] * inverseW;
        projects = projects & (normalized >= rasterConstant(bindings, offsetof(RasterConstants, guardLow), axis)) &
                   (normalized <= rasterConstant(bindings, offsetof(RasterConstants, guardHigh), axis));
    }
    require(projects, outcode::kGuardBand);
    if (!mode.depthClamp) {
        require(position[2] >= (mode.depthZeroToOne ? Float(0.0f) : -w), outcode::kNear);
        require(position[2] <= w, outcode::kFar);
    }
    for (unsigned index = 0; index < kMaxClipDistances; ++index) {
        if ((mode.clipMask >> index & 1) == 0) continue;
        const Float distance = floatFromBits(valueOf(components, varying::kClipDistance + index));
        require(distance >= 0.0f, 1u << (outcode::kClipDistanceShift + index));
    }
    return code;
}

}  // namespace

Components shadeVertex(const Shader& shader, const Variant& variant, ir::Pointer bindings,
                       const VertexIndices& indices) {
    VertexHost host(shader, variant, bindings, indices);
    Components components = host.run();
    if (!components[varying::kEdgeFlag].present()) components[varying::kEdgeFlag] = host.edgeFlag();
    return components;
}

ProjectedVertex projectVertex(const VertexMode& mode, ir::Pointer bindings, Components& components) {
    addClipDistances(mode.clipMask, bindings, components);
    for (unsigned color = varying::kColor; mode.clampColor && color < varying::kFog; ++color)
        if (components[color].present()) components[color] = bitsOf(saturate(floatFromBits(components[color])));

    const Float4 position = vectorAt(components, varying::kPosition);
    const Float inverseW = 1.0f / position[3];
    const auto toWindow = [&](unsigned axis) {
        return fma(position[axis] * inverseW, rasterConstant(bindings, offsetof(RasterConstants, scale), axis),
                   rasterConstant(bindings, offsetof(RasterConstants, offset), axis));
    };
    return {{roundToInt(toWindow(0)), roundToInt(toWindow(1)), bitsOf(toWindow(2)), bitsOf(inverseW),
             bitsOf(position[0]), bitsOf(position[1]), bitsOf(position[2]), bitsOf(position[3])},
            outcodeOf(mode, bindings, components, inverseW)};
}

std::vector<Int> packVertex(const VertexLayout& layout, const Components& components) {
    std::vector<Int> words;
    for (unsigned component = 0; component < varying::kCount; ++component)
        if (layout.has(component)) words.push_back(valueOf(components, component));
    words.resize(layout.stride() / 4, Int(0));
    return words;
}

}  // namespace tessera::pipeline
