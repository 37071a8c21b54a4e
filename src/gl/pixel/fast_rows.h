// Tight loops for the conversions that programs do every frame. They give the same bits as the general route.
#pragma once

#include <optional>

#include "gl/pixel/byte_shuffle.h"
#include "gl/pixel/pixel_view.h"

namespace tessera::gl {

class FastRows {
public:
    // Empty if no loop suits these layouts. Values are kept as they are: no transfer, sum or clamp.
    static std::optional<FastRows> find(const PixelLayout& from, const PixelLayout& to);

    void convert(const std::byte* from, std::byte* to, size_t count) const { loop_(*this, from, to, count); }

private:
    using Loop = void (*)(const FastRows&, const std::byte*, std::byte*, size_t);
    using ElementLoop = void (*)(const std::byte*, std::byte*, size_t);

    // One normalised field of a word, on its way to another place and width.
    struct Rescaling {
        uint32_t fromShift = 0, fromMask = 0, toShift = 0;
        float scale = 0;
    };

    // Each returns whether it suits, and has then set the loop.
    bool planDepth(const PixelLayout& from, const PixelLayout& to);
    bool planShuffle(const PixelLayout& from, const PixelLayout& to);
    bool planElements(const PixelLayout& from, const PixelLayout& to);
    bool planRescaling(const PixelLayout& from, const PixelLayout& to);

    static void copy(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    static void shuffle(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    static void eachElement(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    static void shuffleThenEachElement(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    template <class From, class To>
    static void rescale(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);

    Loop loop_ = nullptr;
    size_t fromBytes_ = 0, toBytes_ = 0;
    ByteShuffle shuffle_;
    ElementLoop elementLoop_ = nullptr;
    size_t elements_ = 1;  // in a pixel of the destination
    std::array<Rescaling, 4> rescalings_;
    uint32_t constantBits_ = 0;
};

}  // namespace tessera::gl
