// The kernels of the geometry phase. They compute with a vertex in each lane, and store one vertex after another.
#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/jobs.h"
#include "devices/cpu/kernels/transpose.h"
#include "devices/cpu/kernels/triangle_vector.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

using ir::Int;
using ir::Pointer;

enum class VertexResults : uint8_t { GeometryInputs, Varyings, VaryingsAndPositions };

ir::Function vertexLoop(const char* name, const KernelInputs& inputs, VertexResults results,
                        FunctionRef<Components(Pointer job, Int number, ir::Bool exists)> compute) {
    ir::Builder builder(name);
    const Pointer bindings = ir::parameter(0), job = ir::parameter(1);
    const VertexLayout& layout =
        results == VertexResults::GeometryInputs ? inputs.linkage.geometryInput : inputs.linkage.layout;
    const Int count = load(job, given(offsetof(VertexJob, count)));
    forRange(0, count, inputs.lanes, [&](Int first) {
        const auto array = [&](size_t member, uint32_t stride) {
            return loadPointer(job, given(member)) + first * stride;
        };
        const auto storeVertices = [&](size_t member, std::span<const Int> words) {
            storeByLane(array(member, static_cast<uint32_t>(4 * words.size())), words, 4 * words.size(), inputs.lanes);
        };
        const Int number = loadLanes(array(offsetof(VertexJob, numbers), 4), given(0));
        Components components = compute(job, number, ir::laneIndex() + first < count);

        if (results == VertexResults::VaryingsAndPositions) {
            const ProjectedVertex projected = projectVertex(inputs.variant.modes.vertex, bindings, components);
            storeLanes(array(offsetof(VertexJob, outcodes), 4), projected.outcode);
            const std::vector<Int>& header = projected.header;
            storeVertices(offsetof(VertexJob, headers), header);
            storeVertices(offsetof(VertexJob, windowVertices),
                          std::array{windowX(projected), header[1], header[2], header[3]});
        } else if (results == VertexResults::Varyings) {
            projectVertex(inputs.variant.modes.vertex, bindings, components);
        }
        storeVertices(offsetof(VertexJob, vertices), packVertex(layout, components));
    });
    return builder.finish();
}

ir::Function vertexShaderLoop(const char* name, const KernelInputs& inputs, VertexResults results) {
    return vertexLoop(name, inputs, results, [&](Pointer job, Int number, ir::Bool exists) {
        const VertexIndices indices = {number, load(job, given(offsetof(VertexJob, instance))),
                                       load(job, given(offsetof(VertexJob, baseInstance))), exists};
        return shadeVertex(*shaderOf(inputs.shaders, Stage::Vertex), inputs.variant, ir::parameter(0), indices);
    });
}

class GeometryHost final : public ShaderHost {
public:
    GeometryHost(const Shader& shader, const KernelInputs& inputs, Pointer job)
        : ShaderHost(shader, inputs.variant, ir::parameter(0)),
          linkage_(inputs.linkage),
          capacity_(shader.source().layout.maxOutputVertices),
          job_(job) {}

    Int emittedCount() const { return count_.get(); }

private:
    Int input(ir::InputSlot slot) override {
        if (!linkage_.geometryInput.has(slot.component)) return unwrittenVarying(slot.component);
        const size_t corner =
            offsetof(GeometryJob, inputOffsets) + slot.vertex % kMostCorners * sizeof(PerLane<uint32_t>);
        return load(loadPointer(job_, given(offsetof(GeometryJob, inputs))), loadLanes(job_, given(corner)),
                    given(linkage_.geometryInput.offsetOf(slot.component)));
    }

    Int system(SystemValue /*primitive*/) override {
        return loadLanes(job_, given(offsetof(GeometryJob, primitiveIds)));
    }

    ir::Bool mayWrite() override {
        const Int count = load(job_, given(offsetof(GeometryJob, count)));
        return ir::laneIndex() < count;
    }

    void command(ir::Op op) override {
        if (op == ir::Op::EndPrimitive) return beginsStrip_.set(1);
        when(count_.get() < capacity_, [&] {
            const VertexLayout& layout = linkage_.geometryOutput;
            const Pointer emitted = loadPointer(job_, given(offsetof(GeometryJob, emitted)));
            const Int vertex = (ir::laneIndex() * capacity_ + count_.get()) * layout.stride();
            Components values = outputs();
            values[kBeginsStrip] = beginsStrip_.get();
            for (unsigned component = 0; component < varying::kCount; ++component)
                if (values[component].present())
                    store(emitted, vertex, values[component], {layout.offsetOf(component)});
            count_.set(count_.get() + 1);
            beginsStrip_.set(0);
        });
    }

    const Linkage& linkage_;
    uint32_t capacity_;
    Pointer job_;
    ir::Variable<Int> count_, beginsStrip_{1};
};

}  // namespace

ir::Function generateVertexKernel(const KernelInputs& inputs) {
    const bool projects = shaderOf(inputs.shaders, Stage::Geometry) == nullptr;
    return vertexShaderLoop("vertex", inputs,
                            projects ? VertexResults::VaryingsAndPositions : VertexResults::GeometryInputs);
}

ir::Function generateVaryingKernel(const KernelInputs& inputs) {
    return vertexShaderLoop("varyings", inputs, VertexResults::Varyings);
}

ir::Function generateGeometryKernel(const KernelInputs& inputs) {
    ir::Builder builder("geometry");
    const Pointer job = ir::parameter(1);
    GeometryHost host(*shaderOf(inputs.shaders, Stage::Geometry), inputs, job);
    host.run();
    storeLanes(job, host.emittedCount(), {}, {offsetof(GeometryJob, emittedCounts)});
    return builder.finish();
}

ir::Function generateProjectionKernel(const KernelInputs& inputs) {
    const VertexLayout& layout = inputs.linkage.geometryOutput;
    const ComponentSet& written = shaderOf(inputs.shaders, Stage::Geometry)->usage().outputs;
    return vertexLoop(
        "projection", inputs, VertexResults::VaryingsAndPositions, [&](Pointer job, Int number, ir::Bool) {
            const Pointer emitted = loadPointer(job, given(offsetof(VertexJob, emitted)));
            Components components;
            for (unsigned component = 0; component < varying::kCount; ++component)
                if (written[component])
                    components[component] = load(emitted, number * layout.stride(), given(layout.offsetOf(component)));
            return components;
        });
}

}  // namespace tessera::cpu
