#include "devices/cpu/demand/awaited_images.h"

#include <algorithm>

#include "pipeline/stages/depth_lookups.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

constexpr auto kFragment = static_cast<size_t>(Stage::Fragment);

size_t textureCount(const Draw& draw, size_t stage) { return draw.program->variant().samplers[stage].size(); }

bool isLevelOf(const Image& image, const Draw& draw, size_t stage, size_t rank) {
    const TextureKind kind = draw.program->variant().samplers[stage][rank].mode.kind;
    const TextureDescriptor& texture = draw.bindings.stages[stage].textures[rank];
    return kind != TextureKind::None && kind != TextureKind::Buffer &&
           std::any_of(texture.levels, texture.levels + texture.lastLevel + 1,
                       [&](const ImageMemory& level) { return level.base == image.memory().base; });
}

// From how many pixels at most a draw looks the image up, or nothing if some lookup cannot be foreseen.
std::optional<size_t> pixelsThatSample(const Image& image, std::span<Draw* const> draws) {
    DepthMoves moves;
    for (const Draw* draw : draws) moves.add(draw->program->modes().tests);
    size_t pixels = 0;
    for (const Draw* draw : draws) {
        const Linkage& linkage = draw->program->linkage();
        for (size_t stage = 0; stage < kStageCount; ++stage) {
            const bool isFragment = stage == kFragment;
            for (size_t rank = 0; rank < textureCount(*draw, stage) && (linkage.shades || !isFragment); ++rank) {
                if (!isLevelOf(image, *draw, stage, rank)) continue;
                if (!isFragment || !moves.allowForesight(linkage) || rank >= 32 ||
                    (draw->program->foreseeableTextures(draw->shaders) >> rank & 1) == 0)
                    return std::nullopt;
                pixels = std::max(pixels, draw->raster->viewport.area());
            }
        }
    }
    return pixels;
}

}  // namespace

AwaitedImages::AwaitedImages(std::span<pipeline::Image* const> sampled, PassRecords& records) {
    for (pipeline::Image* each : sampled) {
        Image& image = Image::of(*each);
        image.deferral().isPending() ? images_.push_back(&image) : image.prepareForSampling();
    }
    if (images_.empty()) return;
    // All passes take their turns in one order.
    std::ranges::sort(images_);
    images_.erase(std::unique(images_.begin(), images_.end()), images_.end());
    for (Image*& image : images_) {
        Deferral& deferral = image->deferral();
        std::unique_lock turn = deferral.takeTurn();
        if (deferral.isPending()) deferral.expectLookups(pixelsThatSample(*image, records.draws).value_or(SIZE_MAX));
        if (deferral.isPending())
            turns_.push_back(std::move(turn));
        else
            std::exchange(image, nullptr)->prepareForSampling();
    }
    std::erase(images_, nullptr);
    for (Draw* draw : records.draws)
        if (!images_.empty() && draw->program->linkage().shades) giveMarks(*draw, records.arena);
}

void AwaitedImages::giveMarks(Draw& draw, Arena& arena) {
    const size_t count = textureCount(draw, kFragment);
    MarkTable* tables = nullptr;
    for (size_t rank = 0; rank < count; ++rank) {
        const auto found =
            std::ranges::find_if(images_, [&](Image* image) { return isLevelOf(*image, draw, kFragment, rank); });
        if (found == images_.end()) continue;
        if (tables == nullptr) {
            draw.marks = tables = arena.allocateArray<MarkTable>(count);
            std::fill_n(tables, count, MarkTable{&unwantedMark_});
        }
        tables[rank] = (*found)->deferral().markTable();
    }
}

bool AwaitedImages::areIncomplete() const {
    return std::ranges::any_of(images_, [](Image* image) { return image->deferral().isPending(); });
}

void AwaitedImages::drawMarked() {
    for (Image* image : images_) {
        image->deferral().drawMarked();
        if (!image->deferral().isPending()) image->prepareForSampling();
    }
}

}  // namespace tessera::cpu
