#include "devices/cuda/generators.h"

#include <bit>

#include "codegen/ptx/ptx.h"
#include "devices/cuda/kernel_text.h"
#include "devices/cuda/kernels/jobs.h"
#include "devices/cuda/runtime/neighbours.h"
#include "pipeline/stages/depth_lookups.h"
#include "pipeline/stages/fragment_stage.h"
#include "pipeline/stages/interpolation.h"
#include "pipeline/stages/vertex_stage.h"
#include "support/settings.h"

namespace tessera::cuda {
namespace {

namespace ptx = codegen::ptx;
using namespace pipeline;
using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Pointer;

// A member of the call's structure.
Int argument(size_t offset) { return ptx::input(offset / 4); }

// Fills every mark that has the function's name.
void paste(KernelSource& kernel, const ir::Function& function, unsigned pointers, unsigned outputs) {
    const std::string mark = "PASTE(" + function.name + ")";
    const std::string block = ptx::emit(function, {.pointers = std::vector<ptx::PointerParameter>(pointers),
                                                   .outputs = outputs,
                                                   .inlined = true,
                                                   .arrayWords = &kernel.arrayWords});
    for (size_t at = kernel.ptx.find(mark); at != std::string::npos; at = kernel.ptx.find(mark, at + block.size()))
        kernel.ptx.replace(at, mark.size(), block);
}

ir::Function build(const char* name, FunctionRef<void()> body) {
    ir::Builder builder(name);
    body();
    return builder.finish();
}

// A word among 16 bytes that are read or written together.
constexpr ir::At grouped(size_t offset, ir::Memory memory = ir::Memory::Stable) { return {offset, memory, 4, 16}; }

// ---- Vertices

Pointer vertexMemory() { return ir::parameter(1); }

void storeWords(Int offset, const std::vector<Int>& words) {
    for (size_t i = 0; i < words.size(); ++i)
        store(vertexMemory(), offset, words[i], grouped(4 * i, ir::Memory::Mutable));
}

// As the call's vertex number `index`.
template <class Call>
void storeProjected(const Program& program, Components components, Int index, Bool where) {
    const VertexLayout& layout = program.linkage().layout;
    const ProjectedVertex projected = projectVertex(program.modes().vertex, ir::parameter(0), components);
    when(where, [&] {
        storeWords(argument(offsetof(Call, data)) + index * layout.stride(), packVertex(layout, components));
        storeWords(argument(offsetof(Call, header)) + index * uint32_t{sizeof(VertexHeader)}, projected.header);
        store(vertexMemory(), argument(offsetof(Call, outcode)) + index * 4, projected.outcode, {});
    });
}

class GeometryHost final : public ShaderHost {
public:
    GeometryHost(const Shader& shader, const Program& program)
        : ShaderHost(shader, program.variant(), ir::parameter(0)),
          program_(program),
          emits_(shader.source().layout.maxOutputVertices != 0) {}

    Int emittedCount() const { return count_.get(); }

private:
    Int input(ir::InputSlot slot) override {
        const VertexLayout& layout = program_.linkage().geometryInput;
        if (!layout.has(slot.component)) return unwrittenVarying(slot.component);
        return load(vertexMemory(),
                    argument(offsetof(GeometryCall, inputs) + slot.vertex % kMostCorners * sizeof(uint32_t)),
                    grouped(layout.offsetOf(slot.component)));
    }

    Int system(SystemValue value) override {
        return value == SystemValue::PrimitiveIdIn ? argument(offsetof(GeometryCall, primitiveId)) : Int(0);
    }

    Bool mayWrite() override { return argument(offsetof(GeometryCall, room)) != 0; }

    void command(ir::Op op) override {
        if (op == ir::Op::EndPrimitive || !emits_) return stripLength_.set(0);
        when(count_.get() < argument(offsetof(GeometryCall, room)), [&] {
            const Int index = count_.get(), length = stripLength_.get() + 1;
            storeProjected<GeometryCall>(program_, outputs(), index, Bool(true));
            store(vertexMemory(), argument(offsetof(GeometryCall, stripLength)) + index * 4, length, {});
            count_.set(index + 1);
            stripLength_.set(length);
        });
    }

    const Program& program_;
    bool emits_;
    ir::Variable<Int> count_, stripLength_;
};

// ---- Pixels

// What a PixelCall points to.
class CalledPixels final : public PixelAccess, public PrimitiveAccess {
public:
    explicit CalledPixels(const Program& program) : tests_(program.modes().tests) {}

    Pointer bindings = ir::parameter(0);
    Int x = argument(offsetof(PixelCall, x)), y = argument(offsetof(PixelCall, y));

    Int firstSample() const override { return tests_.groups > 1 ? argument(offsetof(PixelCall, firstSample)) : Int(0); }

    Coverage covered() const {
        const SampleGroup group(tests_, *this);
        Coverage coverage;
        for (unsigned sample = 0; sample < tests_.samples; ++sample) {
            const Bool isCovered = (argument(offsetof(PixelCall, samples)) & 1u << sample) != 0;
            coverage[sample] = isCovered & group.isEnabled(sample);
        }
        return coverage;
    }

    static void answer(const Coverage& passed) {
        Int samples = 0;
        for (unsigned sample = 0; sample < kGroupSamples && passed[sample].present(); ++sample)
            samples = samples | select(passed[sample], Int(1u << sample), Int(0));
        ptx::output(0, samples);
    }

    Int load(const TargetWord& word) const override {
        return ir::load(baseOf(word), offsetOf(word), {0, ir::Memory::Mutable, word.bytes});
    }

    void store(const TargetWord& word, Int value, Bool where) const override {
        const Pointer base = baseOf(word);
        const Int offset = offsetOf(word);
        when(where, [&] { ir::store(base, offset, value, {0, ir::Memory::Mutable, word.bytes}); });
    }

    Int primitiveWord(size_t offset) const override {
        const size_t atDepth = extraOf(kDepth);
        switch (offset) {
        case offsetof(PrimitiveRecord, x): return shiftRightSigned(shapeWord(atDepth) << 16, 16);
        case offsetof(PrimitiveRecord, y): return shiftRightSigned(shapeWord(atDepth), 16);
        case offsetof(PrimitiveRecord, id): return shapeWord(extraOf(kSecondWeight));
        case offsetof(PrimitiveRecord, flags): return flags();
        default: break;
        }
        const bool smoothing = offset >= sizeof(PrimitiveRecord);
        const size_t word = (offset - (smoothing ? sizeof(PrimitiveRecord) : offsetof(PrimitiveRecord, planes))) / 4;
        return shapeWord((smoothing ? offsetof(ShapeBlock, smoothing) : offsetof(ShapeBlock, planes)) +
                         word % 4 * kColumnBytes + word / 4 * sizeof(float));
    }

    Int vertexWord(unsigned corner, size_t offset) const override {
        return ir::load(ir::parameter(3), shapeWord(offsetof(ShapeBlock, vertices) + corner * sizeof(uint32_t)),
                        grouped(offset));
    }

    Float vertexDifference(unsigned corner, size_t offset) const override {
        return floatFromBits(vertexWord(corner, offset)) - floatFromBits(vertexWord(0, offset));
    }

private:
    static constexpr size_t kColumnBytes = sizeof(ShapeBlock::Column<ShapePlane>);

    Int flags() const {
        const size_t facts = offsetof(ShapeBlock, heads) + offsetof(ShapeHead, facts);
        const Int own = shapeWord(facts) & ShapeHead::kFlags;
        return tests_.clampsByView ? own | shapeWord(facts + 4) >> ShapeHead::kViewShift << primitive_flag::kViewShift
                                   : own;
    }

    static size_t extraOf(PlaneIndex plane) {
        return offsetof(ShapeBlock, planes) + plane * kColumnBytes + offsetof(ShapePlane, extra);
    }

    static Int shapeWord(size_t offset) {
        return ir::load(ir::parameter(2), argument(offsetof(PixelCall, shapeId)), grouped(offset));
    }

    static Int strideOf(const TargetWord& word, size_t member) {
        return ir::load(ir::parameter(1), grouped(word.attachment * sizeof(Target) + member, ir::Memory::Anytime));
    }

    Pointer baseOf(const TargetWord& word) const {
        const Pointer base =
            loadPointer(ir::parameter(1), bound(word.attachment * sizeof(Target) + offsetof(Target, base)));
        return offsetByQuadwords(base,
                                 argument(offsetof(PixelCall, layer)) * strideOf(word, offsetof(Target, layerStride)) +
                                     strideOf(word, offsetof(Target, planeStride)) * word.plane +
                                     strideOf(word, offsetof(Target, sampleStride)) * (firstSample() + word.sample));
    }

    Int offsetOf(const TargetWord& word) const {
        return (y >> 1) * strideOf(word, offsetof(Target, pairStride)) + (x + x + (y & 1)) * word.bytes;
    }

    const TestMode& tests_;
};

void testPixel(const Program& program, const TestMode& tests) {
    const CalledPixels pixels(program);
    const Interpolator interpolator(program.modes().fragment, program.linkage(),
                                    {ir::parameter(0), pixels, pixels, pixels.x, pixels.y, pixels.covered()});
    Coverage covered = pixels.covered();
    for (unsigned sample = 0; tests.polygonStipple && sample < tests.samples; ++sample)
        covered[sample] = covered[sample] & passesStipple(pixels.bindings, interpolator.flags(), pixels.x, pixels.y);
    CalledPixels::answer(
        testSamples(tests, pixels.bindings, pixels, interpolator.flags(), interpolator.depths(tests), covered));
}

void shadePixel(const Shaders& shaders, const Program& program) {
    if (!program.linkage().shades) return;
    const CalledPixels pixels(program);
    const Coverage covered = pixels.covered();
    const Coverage passed = shadeFragments(*shaderOf(shaders, Stage::Fragment), program.variant(), program.linkage(),
                                           {pixels.bindings, pixels, pixels, pixels.x, pixels.y, covered});
    CalledPixels::answer(program.linkage().testsLate ? passed : covered);
}

// Lanes may mark a tile at the same time, and all write the same byte.
void markTile(size_t rank, Int x, Int y, Bool isCovered) {
    const Pointer table = ir::parameter(1) + static_cast<uint32_t>(rank * sizeof(MarkTable));
    const auto field = [&](size_t member) { return load(table, bound(member)); };
    const Int columns = field(offsetof(MarkTable, columns));
    const Int tile = (minUnsigned(y, field(offsetof(MarkTable, lastY))) >> kTileHeightShift) * columns +
                     (minUnsigned(x, field(offsetof(MarkTable, lastX))) >> kTileWidthShift);
    when(isCovered & (columns != 0),
         [&] { store(loadPointer(table, bound(offsetof(MarkTable, marks))), tile, Int(1), {.size = 1}); });
}

void markLookups(const Shaders& shaders, const Program& program) {
    const Shader& shader = *shaderOf(shaders, Stage::Fragment);
    const CalledPixels pixels(program);
    const auto mark = [](size_t rank, Int x, Int y, Bool isCovered) { markTile(rank, x, y, isCovered); };
    foreseeLookups(shader, program.variant(), program.linkage(),
                   {pixels.bindings, pixels, pixels, pixels.x, pixels.y, pixels.covered()},
                   {foreseeableTextures(shader, program.variant()), mark});
}

// `shade` is named after the mark that it fills.
KernelSource pixelKernel(std::string_view loop, const Program& program, const TestMode& tests, PixelTraits traits,
                         const ir::Function& shade) {
    const std::optional<ir::Function> alone =
        debugging(DebugFlag::NoFastPaths) ? std::nullopt : withoutNeighbours(shade);
    traits.samples = tests.samples;
    traits.perSample = tests.perSample;
    traits.hasGroups = tests.groups > 1;
    traits.needsQuads = !alone;
    // A centroid depends on all of the samples that a shape covers.
    traits.spreadsSamples = traits.splits != 0 && tests.samples > 1 && !program.linkage().seesCoverage;
    const auto words = std::bit_cast<std::array<uint32_t, sizeof traits / 4>>(traits);
    const ir::Function describe = build("pixelTraits", [&] {
        for (unsigned i = 0; i < words.size(); ++i) ptx::output(i, Int(words[i]));
    });
    KernelSource kernel = {std::string(loop)};
    paste(kernel, describe, 0, words.size());
    paste(kernel, build("testPixel", [&] { testPixel(program, tests); }), 3, 1);
    paste(kernel, build(traits.defersShading != 0 ? "shadeNow" : "shadeLater", [] {}), 0, 1);
    paste(kernel, alone ? *alone : shade, 4, 1);
    return kernel;
}

}  // namespace

KernelSource generateVertexKernel(const Shaders& shaders, const Program& program) {
    const ir::Function function = build("shadeVertex", [&] {
        const Bool isBusy = argument(offsetof(VertexCall, room)) != 0;
        const VertexIndices indices = {argument(offsetof(VertexCall, number)), argument(offsetof(VertexCall, instance)),
                                       argument(offsetof(VertexCall, baseInstance)), isBusy};
        const Components components =
            shadeVertex(*shaderOf(shaders, Stage::Vertex), program.variant(), ir::parameter(0), indices);
        if (shaderOf(shaders, Stage::Geometry) == nullptr)
            return storeProjected<VertexCall>(program, components, 0, isBusy);
        when(isBusy, [&] {
            storeWords(argument(offsetof(VertexCall, data)), packVertex(program.linkage().geometryInput, components));
        });
    });
    KernelSource kernel = {std::string(kernel_text::kVertex)};
    paste(kernel, function, 2, 1);
    return kernel;
}

KernelSource generateGeometryKernel(const Shaders& shaders, const Program& program) {
    const ir::Function function = build("shadePrimitive", [&] {
        GeometryHost host(*shaderOf(shaders, Stage::Geometry), program);
        host.run();
        ptx::output(0, host.emittedCount());
    });
    KernelSource kernel = {std::string(kernel_text::kGeometry)};
    paste(kernel, function, 2, 1);
    return kernel;
}

KernelSource generatePixelKernel(const Shaders& shaders, const Program& program, Tiling tiling) {
    const Linkage& linkage = program.linkage();
    const bool defers = !debugging(DebugFlag::NoFastPaths) && linkage.opaque && !linkage.seesCoverage;
    const PixelTraits traits = {.shades = linkage.shades,
                                .defersShading = defers,
                                .countsSamples = program.modes().tests.countsSamples,
                                .splits = tiling == Tiling::Split};
    return pixelKernel(tiling == Tiling::Listed ? kernel_text::kListed : kernel_text::kPixels, program,
                       linkage.earlyTests, traits,
                       build(defers ? "shadeLater" : "shadeNow", [&] { shadePixel(shaders, program); }));
}

KernelSource generateMarkKernel(const Shaders& shaders, const Program& program) {
    return pixelKernel(kernel_text::kPixels, program, program.linkage().harmlessTests(),
                       {.shades = 1, .marks = 1, .splits = 1},
                       build("shadeNow", [&] { markLookups(shaders, program); }));
}

}  // namespace tessera::cuda
