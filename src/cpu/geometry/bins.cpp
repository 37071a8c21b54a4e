#include "cpu/geometry/bins.h"

#include <algorithm>
#include <utility>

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

void Chunk::begin(const Grid& grid, uint32_t sequence) {
    grid_ = &grid;
    sequence_ = sequence;
    arena_.reset();
    shapes_.reset();
    entries_.clear();
}

void Chunk::addAcrossTiles(const Shape& shape, const Bounds& tiles, uint32_t layer) {
    constexpr int32_t kMostPieces = 9;
    const bool large = (tiles.right - tiles.left + 1) * (tiles.top - tiles.bottom + 1) > kMostPieces;
    const Shape* kept = large ? shapes_.copy(shape) : nullptr;
    const int32_t step = large ? 1 << Grid::kRegionShift : 1, reach = step * kTileSize - 1;
    for (int32_t y = tiles.bottom & -step; y <= tiles.top; y += step) {
        for (int32_t x = tiles.left & -step; x <= tiles.right; x += step) {
            const Bounds area = {x * kTileSize, y * kTileSize, x * kTileSize + reach, y * kTileSize + reach};
            if (!shape.mayCover(area & shape.bounds)) continue;
            const TilePosition tile = {static_cast<uint32_t>(x), static_cast<uint32_t>(y), layer};
            if (large)
                entries_.push_back({kept, grid_->regionIndex(tile)});
            else
                addPiece(shape, tile);
        }
    }
}

// A counting sort over just the bins that the chunk touches.
void Chunk::publish(Grid& grid, std::vector<uint32_t>& counts) {
    if (counts.size() < grid.size()) counts.resize(grid.size());
    byBin_.resize(entries_.size());
    bins_.reserve(std::min(entries_.size(), grid.size()));
    for (const Entry& entry : entries_)
        if (counts[entry.bin]++ == 0) bins_.push_back({nullptr, this, entry.bin});
    uint32_t placed = 0;
    for (Bin& bin : bins_) {
        bin.begin = placed;
        bin.end = placed += std::exchange(counts[bin.index], bin.begin);
    }
    for (uint32_t entry = 0; entry < entries_.size(); ++entry) byBin_[counts[entries_[entry].bin]++] = entry;
    for (Bin& bin : bins_) {
        counts[bin.index] = 0;
        grid.publish(bin);
    }
}

void Chunk::withdraw(Grid& grid) {
    for (const Bin& bin : bins_) grid.withdraw(bin);
    bins_.clear();
}

void PieceList::sortBins(const Bin* first) {
    bins_.clear();
    for (const Bin* bin = first; bin != nullptr; bin = bin->next) bins_.push_back(bin);
    std::sort(bins_.begin(), bins_.end(),
              [](const Bin* a, const Bin* b) { return a->chunk->sequence_ < b->chunk->sequence_; });
}

void PieceList::collect(const Grid& grid, const TilePosition& tile) {
    const auto forEachEntry = [&](uint32_t index, const auto& visit) {
        sortBins(grid.binsAt(index));
        for (const Bin* bin : bins_) {
            const Chunk& chunk = *bin->chunk;
            for (uint32_t i = bin->begin; i < bin->end; ++i)
                visit(uint64_t{chunk.sequence_} << 32 | chunk.byBin_[i], chunk.entries_[chunk.byBin_[i]].item);
        }
    };

    const Bounds area = Bounds::ofTile(tile.x, tile.y);
    large_.clear();
    forEachEntry(grid.regionIndex(tile), [&](uint64_t order, const void* item) {
        const Shape& shape = *static_cast<const Shape*>(item);
        const Bounds part = shape.bounds & area;
        if (!part.empty() && shape.mayCover(part)) shape.cut(area, large_.emplace_back(LargePiece{order}).piece);
    });

    pieces_.clear();
    auto nextLarge = large_.begin();
    const auto takeLargeBefore = [&](uint64_t order) {
        for (; nextLarge != large_.end() && nextLarge->order < order; ++nextLarge) pieces_.push_back(&nextLarge->piece);
    };
    forEachEntry(grid.tileIndex(tile), [&](uint64_t order, const void* item) {
        takeLargeBefore(order);
        pieces_.push_back(static_cast<const Piece*>(item));
    });
    takeLargeBefore(UINT64_MAX);
}

}  // namespace tessera::cpu
