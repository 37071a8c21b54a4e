// Sorting shapes to tiles. Each chunk of geometry is binned by one thread, and a tile reads the chunks in their order.
// A small shape is cut into pieces at once. A large one is listed for each region of tiles, and cut by those who draw
// them: that bounds the memory of a chunk, and shares out the work of a few huge triangles.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "cpu/geometry/shape.h"
#include "support/arena.h"

namespace tessera::cpu {

class Chunk;

// A chunk's entries for one tile or region.
struct Bin {
    const Bin* next;
    const Chunk* chunk;
    uint32_t index, begin, end;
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
    // `sequence` is its place in the round.
    void begin(const Grid& grid, uint32_t sequence);
    // For vertices and primitive records.
    Arena& arena() { return arena_; }

    // The bounds are inside the framebuffer, and not empty.
    void add(const Shape& shape, uint32_t layer) {
        const Bounds tiles = shape.bounds.tiles();
        if (tiles.left != tiles.right || tiles.bottom != tiles.top) return addAcrossTiles(shape, tiles, layer);
        addPiece(shape, {static_cast<uint32_t>(tiles.left), static_cast<uint32_t>(tiles.bottom), layer});
    }

    // `counts` is the thread's own: all zeros, before and after.
    void publish(Grid& grid, std::vector<uint32_t>& counts);
    void withdraw(Grid& grid);

private:
    friend class PieceList;

    // Entries are in the order of drawing. One for a tile is a Piece, and one for a region a Shape.
    struct Entry {
        const void* item;
        uint32_t bin;
    };

    void addPiece(const Shape& shape, const TilePosition& tile) {
        Piece* piece = shapes_.allocateArray<Piece>(1);
        shape.cut(Bounds::ofTile(tile.x, tile.y), *piece);
        entries_.push_back({piece, grid_->tileIndex(tile)});
    }
    void addAcrossTiles(const Shape& shape, const Bounds& tiles, uint32_t layer);

    const Grid* grid_ = nullptr;
    uint32_t sequence_ = 0;
    Arena arena_, shapes_;
    std::vector<Entry> entries_;
    std::vector<uint32_t> byBin_;  // indices of entries
    std::vector<Bin> bins_;
};

// All the pieces of one tile, in the order of drawing.
class PieceList {
public:
    void collect(const Grid& grid, const TilePosition& tile);
    const std::vector<const Piece*>& pieces() const { return pieces_; }

private:
    struct LargePiece {
        uint64_t order;
        Piece piece;
    };

    void sortBins(const Bin* first);

    std::vector<const Bin*> bins_;
    std::vector<LargePiece> large_;
    std::vector<const Piece*> pieces_;
};

}  // namespace tessera::cpu
