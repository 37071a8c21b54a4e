// Sorting shapes to tiles. Each chunk of geometry is binned by one thread, and a tile reads the chunks in their order.
// Small triangles are listed by number, and other small shapes are cut into tile shapes at once. A large one is listed
// for each region of tiles, and cut by those who draw them: that bounds the memory of a chunk, and shares out the work
// of a few huge triangles.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "devices/cpu/geometry/shape.h"
#include "support/arena.h"

namespace tessera::cpu {

// A record that is being appended to an arena was last read by another core, and takes long to come back from there.
inline void prefetchAfter(const void* record) {
    __builtin_prefetch(static_cast<const std::byte*>(record) + 1024, 1);
    __builtin_prefetch(static_cast<const std::byte*>(record) + 1088, 1);
}

// Some of a vector of small triangles.
struct TriangleGroup {
    uint16_t first, mask;
};

// A tile's item is a TriangleBatch if the group has a triangle, and otherwise a TileShape. A region's is a Shape.
struct BinEntry {
    const void* item;
    uint32_t key;  // its bin; once sorted, its place in the chunk's order of drawing
    union {
        TriangleGroup group;
        TileSpan tiles;  // of a Shape, so that most tiles of a region need not read it
    };
};

// A chunk's entries for one tile or region.
struct Bin {
    const Bin* next;
    const BinEntry* entries;
    uint32_t count, index, sequence;
};

class Grid {
public:
    // Empties it too.
    void resize(const pipeline::Framebuffer& framebuffer);

    uint32_t tileIndex(const TilePosition& tile) const { return (tile.layer * rows_ + tile.y) * columns_ + tile.x; }
    uint32_t regionIndex(const TilePosition& tile) const {
        return tiles_ + (tile.layer * regionRows_ + (tile.y >> kRegionShift)) * regionColumns_ +
               (tile.x >> kRegionShift);
    }
    size_t size() const { return size_; }

    // Safe from several threads.
    void publish(Bin& bin) { bin.next = heads_[bin.index].exchange(&bin, std::memory_order_relaxed); }
    const Bin* binsAt(uint32_t index) const { return heads_[index].load(std::memory_order_relaxed); }
    void listOccupiedTiles(std::vector<TilePosition>& tiles) const;
    void withdraw(const Bin& bin) { heads_[bin.index].store(nullptr, std::memory_order_relaxed); }

    static constexpr int kRegionShift = 3;

private:
    uint32_t columns_ = 0, rows_ = 0, layers_ = 0, regionColumns_ = 0, regionRows_ = 0, tiles_ = 0;
    std::unique_ptr<std::atomic<const Bin*>[]> heads_;
    size_t size_ = 0, capacity_ = 0;
};

class Chunk {
public:
    // `sequence` is its place in the round. `perBin` is the thread's own: all zeros, and again after publish().
    void begin(const Grid& grid, uint32_t sequence, std::vector<uint32_t>& perBin);
    // For vertices and primitive records.
    Arena& arena() { return arena_; }

    // The bounds are inside the framebuffer, and not empty.
    [[gnu::always_inline]] void add(const Shape& shape, uint32_t layer) {
        pixels_ += shape.bounds.area();
        const Bounds tiles = tilesOf(shape.bounds);
        if (tiles.left != tiles.right || tiles.bottom != tiles.top) return addAcrossTiles(shape, tiles, layer);
        addTileShape(shape, {static_cast<uint32_t>(tiles.left), static_cast<uint32_t>(tiles.bottom), layer});
    }

    // Those of the vector that are in the mask.
    void addTriangles(const TriangleBatch& batch, uint32_t mask, const CulledVector& vector);

    // About how many its primitives may cover.
    size_t pixels() const { return pixels_; }

    void publish(Grid& grid);
    void withdraw(Grid& grid);

private:
    [[gnu::always_inline]] void addTileShape(const Shape& shape, const TilePosition& tile) {
        TileShape* tileShape = shapes_.allocateArray<TileShape>(1);
        prefetchAfter(tileShape);
        shape.cut(boundsOfTile(tile.x, tile.y), *tileShape);
        BinEntry& entry = entries_.emplace_back();
        entry.item = tileShape;
        entry.key = grid_->tileIndex(tile);
    }
    void addAcrossTiles(const Shape& shape, const Bounds& tiles, uint32_t layer);

    const Grid* grid_ = nullptr;
    uint32_t* perBin_ = nullptr;  // its latest group of triangles, and later its count
    uint32_t sequence_ = 0;
    size_t pixels_ = 0;
    Arena arena_, shapes_;
    std::vector<BinEntry> entries_;
    std::vector<Bin> bins_;
};

// Everything that touches one tile, in the order of drawing.
class TileContents {
public:
    // Successive items that one call of a kernel can take: numbers of small triangles, or tile shapes without a batch.
    struct Run {
        const TriangleBatch* batch;
        uint32_t draw, begin, end;
        bool solid;
    };

    void collect(const Grid& grid, const TilePosition& tile);
    const std::vector<Run>& runs() const { return runs_; }
    const TileShape* const* tileShapes() const { return tileShapes_.data(); }
    const uint16_t* triangles() const { return triangles_.data(); }

private:
    struct LargeShape {
        uint64_t order;
        TileShape tileShape;
    };

    void sortBins(const Bin* first);
    void add(const TileShape& tileShape);
    void add(const TriangleBatch& batch, TriangleGroup group);

    std::vector<const Bin*> bins_;
    std::vector<LargeShape> large_;
    std::vector<Run> runs_;
    std::vector<const TileShape*> tileShapes_;
    std::vector<uint16_t> triangles_;  // it never shrinks, and has a vector to spare
    uint32_t triangleCount_ = 0;
};

}  // namespace tessera::cpu
