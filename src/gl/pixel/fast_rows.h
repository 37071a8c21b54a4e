// Tight loops for the conversions that programs do every frame. They give the same bits as the general route.
#pragma once

#include <optional>

#include "gl/pixel/pixel_view.h"

namespace tessera::gl {

class FastRows {
public:
    // Empty if no loop suits these layouts. Values are kept as they are: no transfer, sum or clamp.
    static std::optional<FastRows> find(const PixelLayout& from, const PixelLayout& to);

    void convert(const std::byte* from, std::byte* to, size_t count) const { loop_(*this, from, to, count); }

private:
    // One field of the destination: a copy of the source's bytes at `from`, or else a constant.
    struct Move {
        std::optional<uint8_t> from;
        uint8_t to = 0;
        uint32_t constant = 0;
    };
    using Loop = void (*)(const FastRows&, const std::byte*, std::byte*, size_t);

    bool planMoves(const PixelLayout& from, const PixelLayout& to, unsigned bits);
    bool keepsPositions() const;
    bool planElements(const PixelLayout& from, const PixelLayout& to);

    static void copy(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    static void depthToFloat(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    template <void (*kConvert)(const std::byte*, std::byte*, size_t)>
    static void eachElement(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
        kConvert(from, to, count * plan.elements_);
    }
    template <size_t kFromBytes, size_t kToBytes>
    static void resizeRgb(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);
    template <class Element>
    static void shuffle(const FastRows& plan, const std::byte* from, std::byte* to, size_t count);

    Loop loop_ = nullptr;
    size_t fromBytes_ = 0, toBytes_ = 0;
    std::array<Move, 4> moves_;
    size_t moveCount_ = 0, elements_ = 0;
    unsigned depthBits_ = 0;
};

}  // namespace tessera::gl
