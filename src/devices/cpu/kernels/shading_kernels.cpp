// The pixel loops. They differ only in where a vector's pixels and primitives come from, so they give equal bits.
#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/tile_access.h"
#include "pipeline/output/sample_tests.h"
#include "pipeline/stages/depth_lookups.h"
#include "pipeline/stages/draw_record.h"
#include "pipeline/stages/fragment_stage.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Float;
using ir::Int;
using ir::Pointer;

// The PrimitiveRecord of the whole vector, or one for each quad. Then a load brings four words of every quad, and a
// swizzle spreads the one that is wanted.
class ListedPrimitives final : public PrimitiveAccess {
public:
    explicit ListedPrimitives(std::vector<Pointer> records) : records_(std::move(records)) {}

    Int primitiveWord(size_t offset) const override { return spread(loadGroup(records_, offset), offset); }
    Int vertexWord(unsigned corner, size_t offset) const override {
        return spread(loadGroup(vertices(corner), offset), offset);
    }
    Float vertexDifference(unsigned corner, size_t offset) const override {
        const Float difference =
            floatFromBits(loadGroup(vertices(corner), offset)) - floatFromBits(loadGroup(vertices(0), offset));
        return floatFromBits(spread(bitsOf(difference), offset));
    }

private:
    std::vector<Pointer> vertices(unsigned corner) const {
        std::vector<Pointer> pointers;
        for (const Pointer record : records_)
            pointers.push_back(
                loadPointer(record, given(offsetof(PrimitiveRecord, vertices) + corner * sizeof(void*))));
        return pointers;
    }

    static Int loadGroup(const std::vector<Pointer>& bases, size_t offset) {
        return bases.size() == 1 ? load(bases[0], given(offset)) : loadQuads(bases, given(offset & ~size_t{15}));
    }

    Int spread(Int group, size_t offset) const {
        const auto word = static_cast<uint8_t>(offset / 4 % 4);
        return records_.size() == 1 ? group : quadSwizzle(group, {word, word, word, word});
    }

    std::vector<Pointer> records_;
};

// What a vector's entries of the list say.
struct Vector {
    std::vector<Pointer> records;
    std::vector<PixelPosition> corners;
    PixelPosition pixel;
    std::array<Int, kGroupSamples> sampleBits;  // not zero where covered

    // Blocks and quads begin alike.
    void addEntry(Pointer entries, size_t entry) {
        records.push_back(loadPointer(entries, given(entry + offsetof(CoveredQuad, record))));
        corners.push_back({load(entries, given(entry + offsetof(CoveredQuad, x), 2)),
                           load(entries, given(entry + offsetof(CoveredQuad, y), 2))});
    }
};

Vector readBlock(Pointer entry, unsigned /*lanes*/) {
    Vector vector;
    vector.addEntry(entry, 0);
    const PixelPosition lane = positionInBlock();
    vector.pixel = {vector.corners[0].x + lane.x, vector.corners[0].y + lane.y};
    for (unsigned sample = 0; sample < kGroupSamples; ++sample) {
        const Int mask = load(entry, given(offsetof(CoveredBlock, mask) + sample / 2 * 4));
        vector.sampleBits[sample] = mask & Int(1u << sample % 2 * CoveredBlock::kSampleShift) << ir::laneIndex();
    }
    return vector;
}

Vector readQuads(Pointer entries, unsigned lanes) {
    Vector vector;
    for (unsigned quad = 0; quad < lanes / 4; ++quad) vector.addEntry(entries, quad * sizeof(CoveredQuad));
    static_assert(sizeof(CoveredQuad) == 16 && offsetof(CoveredQuad, x) == 8 && offsetof(CoveredQuad, mask) == 12);
    const Int words = loadLanes(entries, given(0));
    const Int corner = quadSwizzle(words, {2, 2, 2, 2}), mask = quadSwizzle(words, {3, 3, 3, 3});
    const PixelPosition lane = positionInQuad();
    vector.pixel = {(corner & 0xffff) + lane.x, (corner >> 16) + lane.y};
    for (unsigned sample = 0; sample < kGroupSamples; ++sample) {
        const unsigned shift = sample % 2 * CoveredBlock::kSampleShift + sample / 2 * 4;
        vector.sampleBits[sample] = mask & Int(1u << shift) << (ir::laneIndex() & 3);
    }
    return vector;
}

using VectorReader = Vector (*)(Pointer, unsigned);

// The kernel's job begins with a ShadeJob.
void forEachVector(const KernelInputs& inputs, uint32_t bytesPerVector, VectorReader read,
                   FunctionRef<void(const Fragments&)> visit) {
    const Pointer job = ir::parameter(1), targets = ir::parameter(2);
    const Pointer list = loadPointer(job, given(offsetof(ShadeJob, list)));
    forRange(0, load(job, given(offsetof(ShadeJob, bytes))), bytesPerVector, [&](Int offset) {
        const Vector vector = read(list + offset, inputs.lanes);
        const ListedPrimitives primitives(vector.records);
        const TileAccess pixels(targets, vector.corners, inputs.lanes);
        const PixelPosition pixel = TileAccess::absolute(targets, vector.pixel);
        Fragments fragments = {ir::parameter(0), primitives, pixels, pixel.x, pixel.y};
        fragments.wholeBlock = vector.records.size() == 1 && inputs.lanes == 16;
        for (unsigned sample = 0; sample < inputs.variant.modes.tests.samples; ++sample)
            fragments.covered[sample] = vector.sampleBits[sample] != 0;
        visit(fragments);
    });
}

ir::Function shadingLoop(const char* name, const KernelInputs& inputs, uint32_t bytesPerVector, VectorReader read) {
    ir::Builder builder(name);
    const bool counts = inputs.variant.modes.tests.countsSamples && inputs.linkage.testsLate;
    const ir::Variable<Int> samplesPassed;
    forEachVector(inputs, bytesPerVector, read, [&](const Fragments& fragments) {
        const Coverage passed =
            shadeFragments(*shaderOf(inputs.shaders, Stage::Fragment), inputs.variant, inputs.linkage, fragments);
        if (counts) samplesPassed.set(samplesPassed.get() + countSamples(passed));
    });
    if (counts) storeLanes(ir::parameter(1), samplesPassed.get(), {}, {offsetof(ShadeJob, samplesPassed)});
    return builder.finish();
}

// Threads may mark a block at the same time, and all write the same byte.
void markBlock(size_t rank, Int x, Int y, ir::Bool isCovered) {
    const Pointer table = loadPointer(ir::parameter(1), bound(offsetof(MarkJob, tables))) +
                          static_cast<uint32_t>(rank * sizeof(MarkTable));
    const auto field = [&](size_t member) { return load(table, bound(member)); };
    x = minUnsigned(x, field(offsetof(MarkTable, lastX)));
    y = minUnsigned(y, field(offsetof(MarkTable, lastY)));
    const Int cell = (y >> MarkTable::kCellShift) * field(offsetof(MarkTable, rowStride)) +
                     (x >> MarkTable::kCellShift) * MarkTable::kCellBlocks;
    const Int offset = cell + (y >> kLargestBlockShift & 7) * 8 + (x >> kLargestBlockShift & 7);
    store(loadPointer(table, bound(offsetof(MarkTable, marks))),
          select(isCovered, offset, field(offsetof(MarkTable, spare))), Int(1), {.size = 1});
}

}  // namespace

ir::Function generateBlockKernel(const KernelInputs& inputs) {
    return shadingLoop("blocks", inputs, sizeof(CoveredBlock), readBlock);
}

ir::Function generateQuadKernel(const KernelInputs& inputs) {
    return shadingLoop("quads", inputs, inputs.lanes / 4 * sizeof(CoveredQuad), readQuads);
}

ir::Function generateMarkKernel(const KernelInputs& inputs) {
    ir::Builder builder("marks");
    const Shader& shader = *shaderOf(inputs.shaders, Stage::Fragment);
    const auto mark = [](size_t rank, Int x, Int y, ir::Bool isCovered) { markBlock(rank, x, y, isCovered); };
    const Foresight foresight = {foreseeableTextures(shader, inputs.variant), mark};
    forEachVector(inputs, inputs.lanes / 4 * sizeof(CoveredQuad), readQuads, [&](const Fragments& fragments) {
        foreseeLookups(shader, inputs.variant, inputs.linkage, fragments, foresight);
    });
    return builder.finish();
}

}  // namespace tessera::cpu
