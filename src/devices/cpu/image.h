// Images in host memory, which are cleared lazily: a tile gets its clear value when it is next used, and not at all if
// it still holds that value or is about to be overwritten.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "devices/cpu/demand/deferral.h"
#include "devices/cpu/tiles/tile.h"
#include "pipeline/resources/image.h"
#include "support/zeroed_memory.h"

namespace tessera::cpu {

enum class TileUse : uint8_t { Read, Modify, Overwrite };

void fillWords(void* words, size_t count, uint32_t value);

class Image final : public pipeline::Image {
public:
    explicit Image(const pipeline::ImageShape& shape);

    static Image& of(pipeline::Image& image) { return static_cast<Image&>(image); }

    unsigned planes() const { return planes_; }
    unsigned elementBytes() const { return elementBytes_; }
    Bounds bounds() const { return {0, 0, memory_.width - 1, memory_.height - 1}; }
    // Of sample 0.
    std::byte* address(unsigned plane, uint32_t layer, int32_t x, int32_t y) const {
        return memory_.base + plane * memory_.planeStride + layer * memory_.layerStride +
               (y >> 1) * memory_.pairStride + (2 * x + (y & 1)) * elementBytes_;
    }

    // Sets the bits of `mask` to those of `value`, in every sample.
    void clear(unsigned plane, uint32_t layer, const Bounds& area, uint32_t value, uint32_t mask);

    // The value that the tile was cleared to, if it has not been drawn since. Readers may ask side by side.
    std::optional<uint32_t> valueOf(unsigned plane, const TilePosition& tile);
    // The value that all tiles of the plane were cleared to, if none has been drawn since.
    std::optional<uint32_t> valueThroughout(unsigned plane) const;
    // Such a plane's memory may no longer hold that value.
    void distrustMemory(unsigned plane);
    Deferral& deferral() { return deferral_; }

    // Memory may be touched only after one of these. The first leaves pending draws to its caller.
    void prepare(unsigned plane, const TilePosition& tile, TileUse use);
    void prepare(const pipeline::Box& box, TileUse use);
    void prepareWhole(TileUse use) { prepare({0, 0, 0, memory_.width, memory_.height, memory_.layers}, use); }
    void prepareForSampling() { prepareWhole(TileUse::Read); }

    // A tile that has one value throughout may be drawn elsewhere, and then written past the caches.
    std::optional<uint32_t> valueIfWorthStreaming(unsigned plane, const TilePosition& tile);
    void stream(unsigned plane, const TilePosition& tile, const uint32_t* rowPairs);

private:
    struct TileState {
        enum Contents : uint8_t { HoldsValue, AwaitsValue, Drawn };
        uint32_t value = 0;
        Contents contents = HoldsValue;
    };

    size_t tilesInPlane() const { return tiles_.size() / planes_; }
    TileState& stateOf(unsigned plane, const TilePosition& tile);
    void fill(unsigned plane, uint32_t layer, const Bounds& area, uint32_t value, uint32_t mask);

    unsigned planes_, elementBytes_;
    uint32_t columns_, rows_;
    ZeroedMemory storage_;
    std::vector<TileState> tiles_;
    std::mutex mutex_;  // contexts on different threads may read one image
    std::atomic<bool> awaitsClears_ = false;
    Deferral deferral_{*this};
};

}  // namespace tessera::cpu
