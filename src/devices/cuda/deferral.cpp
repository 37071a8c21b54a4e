#include "devices/cuda/deferral.h"

#include "pipeline/stages/depth_lookups.h"
#include "support/settings.h"

namespace tessera::cuda {
namespace {

constexpr size_t kFewestTexels = 1 << 16;
constexpr auto kFragmentStage = static_cast<size_t>(pipeline::Stage::Fragment);

size_t texelsOf(const pipeline::Image& image) { return size_t{image.shape().width} * image.shape().height; }

bool onlyWritesDepth(const Program& program) {
    const pipeline::TestMode& tests = program.modes().tests;
    return !program.linkage().shades && !program.samplesBeforePixels() && !program.writesMemory() &&
           !tests.usesStencil() && !tests.countsSamples;
}

// On the host, by rank.
std::span<const pipeline::TextureDescriptor> texturesOf(const Pass& pass, const Draw& draw, size_t stage) {
    return {pass.onHost(draw.bindings.stages[stage].textures), draw.program->variant().samplers[stage].size()};
}

bool isAmongLevels(const Image& image, const Pass& pass, const pipeline::TextureDescriptor& texture) {
    if (texture.levels == nullptr) return false;
    const std::span levels(pass.onHost(texture.levels), texture.lastLevel + 1);
    return std::ranges::find(levels, image.memory().base, &pipeline::ImageMemory::base) != levels.end();
}

}  // namespace

bool coversDepth(const pipeline::PlaneClear& clear) { return clear.plane == 0 && coversPlane(clear); }

std::optional<pipeline::PlaneClear> depthClearOf(const Pass& pass) {
    const pipeline::Image* const image = pass.framebuffer().depth.image;
    if (image == nullptr || texelsOf(*image) < kFewestTexels || image->shape().samples != 1 ||
        image->shape().layers != 1 || debugging(DebugFlag::NoFastPaths) ||
        !std::ranges::all_of(pass.programs(), [](const auto& program) { return onlyWritesDepth(*program); }))
        return {};
    std::optional<pipeline::PlaneClear> last;
    for (const pipeline::PlaneClear& load : pass.loads())
        if (load.image == image && load.plane == 0) last = load;
    return last && coversDepth(*last) ? last : std::nullopt;
}

std::vector<pipeline::PlaneClear> loadsBeside(const Pass& pass, const std::optional<pipeline::PlaneClear>& depthClear) {
    std::vector<pipeline::PlaneClear> others = pass.loads();
    std::erase_if(others,
                  [&](const auto& load) { return depthClear && load.image == depthClear->image && load.plane == 0; });
    return others;
}

bool canDefer(const Pass& pass, const RoundPlan& plan) {
    return plan.isWholePass && !plan.counts && !plan.stippled &&
           !Image::of(*pass.framebuffer().depth.image).isShared() &&
           std::ranges::none_of(pass.buffers(), &pipeline::BufferMemory::isExported);
}

// Marking saves the GPU work up to one lookup in 48 texels. But it is one more kernel to wait for, so where the GPU has
// room it has to save more.
bool canMarkLookups(const Pass& pass, const Image& image, bool isCrowded) {
    const size_t mostLookups = texelsOf(image) / (isCrowded ? 48 : 96);
    if (pass.framebuffer().layers != 1) return false;
    pipeline::DepthMoves moves;
    for (const auto& program : pass.programs()) moves.add(program->modes().tests);
    for (const Draw& draw : pass.draws()) {
        const Program& program = *draw.program;
        for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
            if (stage == kFragmentStage && !program.linkage().shades) continue;
            const auto textures = texturesOf(pass, draw, stage);
            for (size_t rank = 0; rank < textures.size(); ++rank) {
                if (!isAmongLevels(image, pass, textures[rank])) continue;
                if (stage != kFragmentStage || rank >= 32 || textures[rank].lastLevel != 0 ||
                    draw.raster->viewport.area() > mostLookups || !moves.allowForesight(program.linkage()) ||
                    (program.foreseeableTextures(draw.shaders) >> rank & 1) == 0)
                    return false;
            }
        }
    }
    // The round's room for arrays is measured by its other kernels.
    return std::ranges::none_of(pass.draws(), [](const Draw& draw) {
        return draw.program->linkage().shades && draw.program->foreseeableTextures(draw.shaders) != 0 &&
               draw.program->kernel(Phase::Marks, draw.shaders).arrayWords != 0;
    });
}

// Draws that share a kernel share a launch, so all get tables or none does.
void giveMarkTables(Engine& engine, Pass& pass, std::span<Image* const> images) {
    const Draw* previous = nullptr;
    for (Draw& draw : pass.draws()) {
        if (!draw.program->linkage().shades || draw.program->foreseeableTextures(draw.shaders) == 0) continue;
        const auto textures = texturesOf(pass, draw, kFragmentStage);
        if (previous != nullptr && texturesOf(pass, *previous, kFragmentStage).data() == textures.data()) {
            draw.markTables = previous->markTables;
            continue;
        }
        auto* const tables = pass.allocateArray<MarkTable>(textures.size());
        for (size_t rank = 0; rank < textures.size(); ++rank) {
            const auto found =
                std::ranges::find_if(images, [&](Image* image) { return isAmongLevels(*image, pass, textures[rank]); });
            new (&tables[rank]) MarkTable(found != images.end() ? (*found)->markTable(engine) : MarkTable());
        }
        draw.markTables = pass.onDevice(tables);
        previous = &draw;
    }
}

}  // namespace tessera::cuda
