#include "devices/cpu/image.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <cstring>
#include <cwchar>

#include "pipeline/commands/clear.h"
#include "support/settings.h"
#include "support/tasks/scheduler.h"

namespace tessera::cpu {
namespace {

constexpr size_t kCacheLine = 64;

size_t roundUp(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

// A stride that is a multiple of many lines would map a tile's rows, or a pixel's samples, to a few cache sets.
size_t staggered(size_t stride) { return stride % (16 * kCacheLine) == 0 ? stride + 3 * kCacheLine : stride; }

size_t pairStrideOf(const pipeline::ImageShape& shape) {
    return staggered(2 * roundUp(shape.width, kLargestBlockSide) * layoutOf(shape.format).elementBytes());
}

// `bytes` is a multiple of 16, and both addresses are aligned to that.
void copyPastCaches(std::byte* to, const uint32_t* from, size_t bytes) {
#if defined(__x86_64__)
    for (size_t i = 0; i < bytes / sizeof(__m128i); ++i)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to) + i, reinterpret_cast<const __m128i*>(from)[i]);
#else
    std::memcpy(to, from, bytes);
#endif
}

template <class Element>
void fillRow(std::byte* begin, int32_t count, uint32_t value, uint32_t mask) {
    auto* elements = reinterpret_cast<Element*>(begin);
    for (int32_t x = 0; x < count; ++x)
        elements[2 * x] = static_cast<Element>((elements[2 * x] & ~mask) | (value & mask));
}

}  // namespace

// The C library picks the processor's widest stores.
void fillWords(void* words, size_t count, uint32_t value) {
    static_assert(sizeof(wchar_t) == sizeof value);
    std::wmemset(static_cast<wchar_t*>(words), static_cast<wchar_t>(value), count);
}

Image::Image(const pipeline::ImageShape& shape)
    : pipeline::Image(shape),
      planes_(layoutOf(shape.format).planes()),
      elementBytes_(layoutOf(shape.format).elementBytes()),
      columns_(tilesAlong(shape.width)),
      rows_(tilesAlong(shape.height)),
      storage_(
          layOut(pairStrideOf(shape), staggered(pairStrideOf(shape) * roundUp(shape.height, kLargestBlockSide) / 2))),
      tiles_(size_t{planes_} * shape.layers * rows_ * columns_) {
    memory_.base = storage_.data();
}

Image::TileState& Image::stateOf(unsigned plane, const TilePosition& tile) {
    return tiles_[((size_t{plane} * shape_.layers + tile.layer) * rows_ + tile.y) * columns_ + tile.x];
}

void Image::fill(unsigned plane, uint32_t layer, const Bounds& area, uint32_t value, uint32_t mask) {
    const auto row = elementBytes_ == 4 ? fillRow<uint32_t> : elementBytes_ == 2 ? fillRow<uint16_t> : fillRow<uint8_t>;
    for (uint32_t sample = 0; sample < shape_.samples; ++sample)
        for (int32_t y = area.bottom; y <= area.top; ++y)
            row(address(plane, layer, area.left, y) + sample * memory_.sampleStride, area.right - area.left + 1, value,
                mask);
}

void Image::clear(unsigned plane, uint32_t layer, const Bounds& area, uint32_t value, uint32_t mask) {
    if (plane == 0) area == bounds() && mask == ~0u ? deferral_.drop() : deferral_.complete();
    const std::lock_guard lock(mutex_);
    const Bounds tiles = tilesOf(area);
    const bool lazy = !debugging(DebugFlag::NoFastPaths);
    for (auto y = static_cast<uint32_t>(tiles.bottom); y <= static_cast<uint32_t>(tiles.top); ++y) {
        for (auto x = static_cast<uint32_t>(tiles.left); x <= static_cast<uint32_t>(tiles.right); ++x) {
            TileState& state = stateOf(plane, {x, y, layer});
            const bool uniform = lazy && state.contents != TileState::Drawn;
            const uint32_t merged = (state.value & ~mask) | (value & mask);
            if (uniform && merged == state.value) continue;
            const Bounds whole = boundsOfTile(x, y) & bounds(), part = whole & area;
            if (lazy && part == whole && (uniform || mask == ~0u)) {
                state = {merged, TileState::AwaitsValue};
                awaitsClears_.store(true, std::memory_order_relaxed);
            } else {
                prepare(plane, {x, y, layer}, TileUse::Modify);
                fill(plane, layer, part, value, mask);
            }
        }
    }
}

std::optional<uint32_t> Image::valueOf(unsigned plane, const TilePosition& tile) {
    const std::lock_guard lock(mutex_);
    const TileState& state = stateOf(plane, tile);
    return state.contents != TileState::Drawn ? std::optional(state.value) : std::nullopt;
}

std::optional<uint32_t> Image::valueThroughout(unsigned plane) const {
    const std::span states = std::span(tiles_).subspan(plane * tilesInPlane(), tilesInPlane());
    const auto isLikeFirst = [&](const TileState& state) {
        return state.contents != TileState::Drawn && state.value == states[0].value;
    };
    return std::ranges::all_of(states, isLikeFirst) ? std::optional(states[0].value) : std::nullopt;
}

void Image::distrustMemory(unsigned plane) {
    for (TileState& state : std::span(tiles_).subspan(plane * tilesInPlane(), tilesInPlane()))
        state.contents = TileState::AwaitsValue;
    awaitsClears_ = true;
}

void Image::prepare(unsigned plane, const TilePosition& tile, TileUse use) {
    TileState& state = stateOf(plane, tile);
    if (state.contents == TileState::AwaitsValue && use != TileUse::Overwrite) {
        const Bounds area = boundsOfTile(tile.x, tile.y) & bounds();
        const size_t bytes = 2 * roundUp(area.right - area.left + 1, kLargestBlockSide) * elementBytes_;
        const uint32_t word = pipeline::repeatedInWord(state.value, elementBytes_);
        for (uint32_t sample = 0; sample < shape_.samples; ++sample) {
            std::byte* run = address(plane, tile.layer, area.left, area.bottom) + sample * memory_.sampleStride;
            for (int32_t y = area.bottom; y <= area.top; y += 2, run += memory_.pairStride) {
                // The runs are too short for the processor to prefetch by itself.
                for (size_t line = 0; line < bytes && y + 8 <= area.top; line += kCacheLine)
                    __builtin_prefetch(run + 4 * ptrdiff_t{memory_.pairStride} + line, 1);
                fillWords(run, bytes / sizeof word, word);
            }
        }
        state.contents = TileState::HoldsValue;
    }
    if (use != TileUse::Read && state.contents != TileState::Drawn) state.contents = TileState::Drawn;
}

void Image::prepare(const pipeline::Box& box, TileUse use) {
    deferral_.complete();
    if (use == TileUse::Read && !awaitsClears_) return;
    const std::lock_guard lock(mutex_);
    const Bounds area = {box.x, box.y, box.x + box.width - 1, box.y + box.height - 1}, tiles = tilesOf(area);
    const uint32_t rows = tiles.top - tiles.bottom + 1;
    const auto prepareRow = [&](size_t item) {
        TilePosition tile = {0, static_cast<uint32_t>(tiles.bottom + item % rows),
                             static_cast<uint32_t>(box.layer + item / rows)};
        for (tile.x = tiles.left; tile.x <= static_cast<uint32_t>(tiles.right); ++tile.x) {
            const Bounds whole = boundsOfTile(tile.x, tile.y) & bounds();
            const bool partly = use == TileUse::Overwrite && (whole & area) != whole;
            for (unsigned plane = 0; plane < planes_; ++plane) prepare(plane, tile, partly ? TileUse::Modify : use);
        }
    };
    const size_t items = size_t{rows} * box.layers;
    constexpr size_t kTilesWorthSharing = 64;
    if (awaitsClears_ && items * (tiles.right - tiles.left + 1) >= kTilesWorthSharing)
        parallelFor(items, prepareRow);
    else
        for (size_t item = 0; item < items; ++item) prepareRow(item);
    if (area == bounds() && box.layers == memory_.layers) awaitsClears_ = false;
}

std::optional<uint32_t> Image::valueIfWorthStreaming(unsigned plane, const TilePosition& tile) {
    constexpr int64_t kLargerThanCaches = 24 << 20;
    if (memory_.planeStride < kLargerThanCaches || shape_.samples > 1 || elementBytes_ != 4) return std::nullopt;
    const TileState& state = stateOf(plane, tile);
    return state.contents != TileState::Drawn ? std::optional(state.value) : std::nullopt;
}

void Image::stream(unsigned plane, const TilePosition& tile, const uint32_t* rowPairs) {
    const Bounds area = boundsOfTile(tile.x, tile.y) & bounds();
    const size_t bytes = 2 * roundUp(area.right - area.left + 1, kLargestBlockSide) * elementBytes_;
    for (int32_t y = area.bottom; y <= area.top; y += 2, rowPairs += 2 * ptrdiff_t{kTileSize})
        copyPastCaches(address(plane, tile.layer, area.left, y), rowPairs, bytes);
    std::atomic_thread_fence(std::memory_order_seq_cst);  // such stores are not ordered otherwise
    stateOf(plane, tile).contents = TileState::Drawn;
}

}  // namespace tessera::cpu
