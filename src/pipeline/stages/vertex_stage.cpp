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

// All that a vertex shader is told about its vertex.
struct VertexInputs {
    VertexInputs(const Variant& variant, ir::Pointer bindings, const VertexIndices& numbers)
        : keys(variant.attributes), indices(numbers) {
        ir::Pointer record = loadPointer(bindings, bound(offsetof(Bindings, attributes)));
        for (const AttributeKey& key : keys) {
            Int element = indices.vertex;
            if (key.instanced) {
                const Int divisor = load(record, bound(offsetof(AttributeRecord, divisor)));
                element = indices.baseInstance + divideUnsigned(indices.instance, divisor);
            }
            attributes[key.slot] = fetchAttribute(key.mode, record, element, key.isHuge);
            if (key.isEdgeFlag) edgeFlag = attributes[key.slot][0];
            record = record + uint32_t{sizeof(AttributeRecord)};
        }
    }

    Int& operator[](PositionShader::Column column) {
        if (column.attribute == PositionShader::Column::kVertexId) return indices.vertex;
        return attributes[keys[column.attribute].slot][column.channel];
    }

    const std::vector<AttributeKey>& keys;
    VertexIndices indices;
    std::array<ir::Word4, kMaxAttributes> attributes;
    Int edgeFlag = ir::bitsOf(1.0f);
};

class VertexHost final : public ShaderHost {
public:
    VertexHost(const Shader& shader, const Variant& variant, ir::Pointer bindings, const VertexInputs& inputs)
        : ShaderHost(shader, variant, bindings), inputs_(inputs) {}

private:
    Int input(ir::InputSlot slot) override { return inputs_.attributes[slot.component / 4][slot.component % 4]; }
    Int system(SystemValue value) override {
        return value == SystemValue::VertexId ? inputs_.indices.vertex : inputs_.indices.instance;
    }
    Bool mayWrite() override { return inputs_.indices.exists; }

    const VertexInputs& inputs_;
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

// A vertex is inside where `lower <= upper`, so a NaN is outside.
struct ClipTest {
    Float lower, upper;
    uint32_t outcode;
};

std::vector<ClipTest> clipTestsOf(const VertexMode& mode, const Components& components) {
    const auto [x, y, z, w] = vectorAt(components, varying::kPosition);
    std::vector<ClipTest> tests = {{-w, x, 1}, {x, w, 2}, {-w, y, 4}, {y, w, 8}};
    if (!mode.depthClamp) {
        tests.push_back({mode.depthZeroToOne ? Float(0.0f) : -w, z, outcode::kNear});
        tests.push_back({z, w, outcode::kFar});
    }
    for (unsigned index = 0; index < kMaxClipDistances; ++index) {
        const Float distance = floatFromBits(valueOf(components, varying::kClipDistance + index));
        if ((mode.clipMask >> index & 1) != 0)
            tests.push_back({0.0f, distance, 1u << (outcode::kClipDistanceShift + index)});
        if ((mode.cullMask >> index & 1) != 0)
            tests.push_back({0.0f, distance, 1u << (outcode::kCullDistanceShift + index)});
    }
    return tests;
}

Int outcodeOf(const VertexMode& mode, ir::Pointer bindings, const Components& components, Float inverseW) {
    Bool projects = inverseW > 0.0f;
    for (unsigned axis = 0; axis < 2; ++axis) {
        const Float normalized = vectorAt(components, varying::kPosition)[axis] * inverseW;
        projects = projects & (normalized >= rasterConstant(bindings, offsetof(RasterConstants, guardLow), axis)) &
                   (normalized <= rasterConstant(bindings, offsetof(RasterConstants, guardHigh), axis));
    }
    Int code = select(projects, Int(0), Int(outcode::kGuardBand));
    for (const ClipTest& test : clipTestsOf(mode, components))
        code = select(test.lower <= test.upper, code, code | test.outcode);
    return code;
}

// In sub-pixels, or as a depth.
Float windowCoordinate(ir::Pointer bindings, const Float4& position, unsigned axis) {
    return fma(position[axis] * (1.0f / position[3]), rasterConstant(bindings, offsetof(RasterConstants, scale), axis),
               rasterConstant(bindings, offsetof(RasterConstants, offset), axis));
}

}  // namespace

Components shadeVertex(const Shader& shader, const Variant& variant, ir::Pointer bindings,
                       const VertexIndices& indices) {
    const VertexInputs inputs(variant, bindings, indices);
    Components components = VertexHost(shader, variant, bindings, inputs).run();
    if (!components[varying::kEdgeFlag].present()) components[varying::kEdgeFlag] = inputs.edgeFlag;
    return components;
}

std::vector<Int> fetchColumns(const PositionShader& position, const Variant& variant, ir::Pointer bindings,
                              Int vertex) {
    VertexInputs inputs(variant, bindings, {vertex, 0, 0});
    std::vector<Int> words;
    for (const PositionShader::Column column : position.columns) words.push_back(inputs[column]);
    return words;
}

Components shadePosition(const Shader& shader, const PositionShader& position, const Variant& variant,
                         ir::Pointer bindings, const VertexIndices& indices, std::span<const Int> columns) {
    VertexInputs inputs(variant, bindings, indices);
    for (size_t i = 0; i < columns.size(); ++i) inputs[position.columns[i]] = columns[i];
    return VertexHost(shader, variant, bindings, inputs).run(position.code);
}

VertexPlace placeVertex(const VertexMode& mode, ir::Pointer bindings, Components components) {
    addClipDistances(mode.clipMask, bindings, components);
    const Float4 position = vectorAt(components, varying::kPosition);
    VertexPlace place = {windowCoordinate(bindings, position, 0), windowCoordinate(bindings, position, 1), position[3]};
    for (const ClipTest& test : clipTestsOf(mode, components)) place.margins.push_back(test.upper - test.lower);
    return place;
}

ProjectedVertex projectVertex(const VertexMode& mode, ir::Pointer bindings, Components& components) {
    addClipDistances(mode.clipMask, bindings, components);
    for (unsigned color = varying::kColor; mode.clampColor && color < varying::kFog; ++color)
        if (components[color].present()) components[color] = bitsOf(saturate(floatFromBits(components[color])));

    const Float4 position = vectorAt(components, varying::kPosition);
    // Only a whole primitive knows which of several viewports it has. Such vertices are left for the clipper to
    // project.
    const Float inverseW = mode.choosesView ? Float(0.0f) : 1.0f / position[3];
    const auto toWindow = [&](unsigned axis) { return windowCoordinate(bindings, position, axis); };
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
