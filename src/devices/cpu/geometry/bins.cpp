// While a chunk is filled, its entries are one flat list in drawing order, each with the number of its bin. publish()
// sorts them by bin, and links each bin's run into the grid with one atomic exchange:
//
//     grid     tile 0   tile 1   tile 2   ...   region 0
//                |        |                        |
//     chunk 7   Bin       |                       Bin --> entries: large shapes
//                |        |
//     chunk 2   Bin      Bin --> entries: tile shapes and groups of small triangles
//
// Chunks finish in any order, so a tile sorts its list by their sequence numbers. It then merges its own entries with
// those of its region by (chunk, position in the chunk), which is the order of drawing. A chunk costs only for the
// bins that it touches, and nothing is locked.
#include "devices/cpu/geometry/bins.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "support/scope_exit.h"

namespace tessera::cpu {

void Grid::resize(const pipeline::Framebuffer& framebuffer) {
    const auto regionsAlong = [](uint32_t tiles) { return (tiles + (1 << kRegionShift) - 1) >> kRegionShift; };
    columns_ = tilesAlong(framebuffer.width);
    rows_ = tilesAlong(framebuffer.height);
    layers_ = framebuffer.layers;
    regionColumns_ = regionsAlong(columns_);
    regionRows_ = regionsAlong(rows_);
    tiles_ = columns_ * rows_ * layers_;
    size_ = tiles_ + regionColumns_ * regionRows_ * layers_;
    if (size_ <= capacity_) return;
    heads_ = std::make_unique<std::atomic<const Bin*>[]>(size_);
    capacity_ = size_;
}

void Grid::listOccupiedTiles(std::vector<TilePosition>& tiles) const {
    tiles.clear();
    TilePosition tile = {};
    for (tile.layer = 0; tile.layer < layers_; ++tile.layer)
        for (tile.y = 0; tile.y < rows_; ++tile.y)
            for (tile.x = 0; tile.x < columns_; ++tile.x)
                if (binsAt(tileIndex(tile)) != nullptr || binsAt(regionIndex(tile)) != nullptr) tiles.push_back(tile);
}

void Chunk::begin(const Grid& grid, uint32_t sequence, std::vector<uint32_t>& perBin) {
    if (perBin.size() < grid.size()) perBin.resize(grid.size());
    perBin_ = perBin.data();
    grid_ = &grid;
    sequence_ = sequence;
    pixels_ = 0;
    arena_.reset();
    shapes_.reset();
    entries_.clear();
}

void Chunk::addAcrossTiles(const Shape& shape, const Bounds& tiles, uint32_t layer) {
    constexpr int32_t kMostTileShapes = 16;
    const bool large = (tiles.right - tiles.left + 1) * (tiles.top - tiles.bottom + 1) > kMostTileShapes;
    const auto narrow = [](int32_t tile) { return static_cast<uint8_t>(tile); };
    static_assert(tilesAlong(pipeline::kMaxImageSize) <= 256);
    const Shape* kept = large ? shapes_.copy(shape) : nullptr;
    const int32_t step = large ? 1 << Grid::kRegionShift : 1, reach = step * kTileSize - 1;
    for (int32_t y = tiles.bottom & -step; y <= tiles.top; y += step) {
        for (int32_t x = tiles.left & -step; x <= tiles.right; x += step) {
            const Bounds area = {x * kTileSize, y * kTileSize, x * kTileSize + reach, y * kTileSize + reach};
            if (!shape.mayCover(area & shape.bounds)) continue;
            const TilePosition tile = {static_cast<uint32_t>(x), static_cast<uint32_t>(y), layer};
            if (large)
                entries_.push_back(
                    {kept,
                     grid_->regionIndex(tile),
                     {.tiles = {narrow(tiles.left), narrow(tiles.bottom), narrow(tiles.right), narrow(tiles.top)}}});
            else
                addTileShape(shape, tile);
        }
    }
}

void Chunk::addTriangles(const TriangleBatch& batch, uint32_t mask, const CulledVector& vector) {
    constexpr size_t kUsualPixels = 64;
    pixels_ += kUsualPixels * std::popcount(mask);
    const size_t before = entries_.size();
    const ScopeExit cleanUp([&] {
        for (const BinEntry& entry : std::span(entries_).subspan(before)) perBin_[entry.key] = 0;
    });
    const auto add = [&](uint32_t triangles) {
        const TileSpan span = vector.tiles[std::countr_zero(triangles)];
        for (uint32_t y = span.bottom; y <= span.top; ++y) {
            for (uint32_t x = span.left; x <= span.right; ++x) {
                const uint32_t bin = grid_->tileIndex({x, y, 0});
                if (perBin_[bin] == 0) {
                    entries_.push_back({&batch, bin, {{static_cast<uint16_t>(vector.first), 0}}});
                    perBin_[bin] = static_cast<uint32_t>(entries_.size());
                }
                entries_[perBin_[bin] - 1].group.mask |= triangles;
            }
        }
    };
    if ((mask & vector.likeFirst) != 0) add(mask & vector.likeFirst);
    for (uint32_t rest = mask & ~vector.likeFirst; rest != 0; rest &= rest - 1) add(rest & -rest);
}

// A counting sort over just the bins that the chunk touches.
void Chunk::publish(Grid& grid) {
    uint32_t* const counts = perBin_;
    auto* const sorted = shapes_.allocateArray<BinEntry>(entries_.size());
    bins_.reserve(std::min(entries_.size(), grid.size()));
    for (const BinEntry& entry : entries_)
        if (counts[entry.key]++ == 0) bins_.push_back({nullptr, nullptr, 0, entry.key, sequence_});
    uint32_t placed = 0;
    for (Bin& bin : bins_) {
        bin.entries = sorted + placed;
        bin.count = std::exchange(counts[bin.index], placed);
        placed += bin.count;
    }
    uint32_t order = 0;
    for (const BinEntry& entry : entries_) (sorted[counts[entry.key]++] = entry).key = order++;
    for (Bin& bin : bins_) {
        counts[bin.index] = 0;
        grid.publish(bin);
    }
}

void Chunk::withdraw(Grid& grid) {
    for (const Bin& bin : bins_) grid.withdraw(bin);
    bins_.clear();
}

void TileContents::sortBins(const Bin* first) {
    bins_.clear();
    for (const Bin* bin = first; bin != nullptr; bin = bin->next) {
        bins_.push_back(bin);
        __builtin_prefetch(bin->entries);
    }
    std::reverse(bins_.begin(), bins_.end());  // nearly sorted then
    std::sort(bins_.begin(), bins_.end(), [](const Bin* a, const Bin* b) { return a->sequence < b->sequence; });
}

void TileContents::add(const TileShape& tileShape) {
    const bool solid = (tileShape.facts.flags & PrimitiveFacts::kSolid) != 0;
    const auto at = static_cast<uint32_t>(tileShapes_.size());
    if (runs_.empty() || runs_.back().batch != nullptr || runs_.back().draw != tileShape.facts.draw ||
        runs_.back().solid != solid)
        runs_.push_back({nullptr, tileShape.facts.draw, at, at, solid});
    tileShapes_.push_back(&tileShape);
    ++runs_.back().end;
}

void TileContents::add(const TriangleBatch& batch, TriangleGroup group) {
    if (runs_.empty() || runs_.back().batch != &batch) runs_.push_back({&batch, batch.draw, triangleCount_});
    if (triangles_.size() < triangleCount_ + 2 * codegen::kMaxLanes)
        triangles_.resize(2 * (triangleCount_ + codegen::kMaxLanes));
    uint16_t* next = &triangles_[triangleCount_];
    for (uint32_t rest = group.mask; rest != 0; rest &= rest - 1) *next++ = group.first + std::countr_zero(rest);
    runs_.back().end = triangleCount_ = static_cast<uint32_t>(next - triangles_.data());
}

void TileContents::collect(const Grid& grid, const TilePosition& tile) {
    const auto forEachEntry = [&](uint32_t index, const auto& visit) {
        sortBins(grid.binsAt(index));
        for (const Bin* bin : bins_)
            for (const BinEntry& entry : std::span(bin->entries, bin->count))
                visit(uint64_t{bin->sequence} << 32 | entry.key, entry);
    };

    const Bounds area = boundsOfTile(tile.x, tile.y);
    large_.clear();
    forEachEntry(grid.regionIndex(tile), [&](uint64_t order, const BinEntry& entry) {
        const auto [left, bottom, right, top] = entry.tiles;
        if (tile.x < left || tile.x > right || tile.y < bottom || tile.y > top) return;
        const Shape& shape = *static_cast<const Shape*>(entry.item);
        const Bounds part = shape.bounds & area;
        if (!shape.mayCover(part)) return;
        TileShape& tileShape = large_.emplace_back(LargeShape{order}).tileShape;
        shape.cut(area, tileShape);
        if (isWholeBlocks(part) && shape.covers(part)) tileShape.facts.flags |= PrimitiveFacts::kSolid;
    });

    runs_.clear();
    tileShapes_.clear();
    triangleCount_ = 0;
    auto nextLarge = large_.begin();
    const auto takeLargeBefore = [&](uint64_t order) {
        for (; nextLarge != large_.end() && nextLarge->order < order; ++nextLarge) add(nextLarge->tileShape);
    };
    forEachEntry(grid.tileIndex(tile), [&](uint64_t order, const BinEntry& entry) {
        takeLargeBefore(order);
        if (entry.group.mask != 0)
            add(*static_cast<const TriangleBatch*>(entry.item), entry.group);
        else
            add(*static_cast<const TileShape*>(entry.item));
    });
    takeLargeBefore(UINT64_MAX);
}

}  // namespace tessera::cpu
