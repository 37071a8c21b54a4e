// A gather costs as much as a load for each lane. The lanes of a vector mostly read from one window of 8 by 8 texels,
// though, and then four loads and a few permutations give all the taps of a filter.
#include "pipeline/sampling/level.h"

#include <bit>
#include <utility>

namespace tessera::pipeline::sampling {
namespace {

using namespace ir;

constexpr int32_t kWindowSize = 8;

TexelBox forEachTap(const Taps& columns, const Taps& rows, FunctionRef<TexelWords(unsigned, Int)> read) {
    TexelBox box;
    for (unsigned j = 0; j < rows.count; ++j)
        for (unsigned i = 0; i < columns.count; ++i) box[2 * j + i] = read(i, rows.at[j]);
    return box;
}

Int firstLane(Int value) { return firstWhere(value, Bool(true)); }

}  // namespace

WordVariables::WordVariables(unsigned count) {
    for (unsigned i = 0; i < count; ++i) words_[i].emplace();
}

Word4 WordVariables::get() const {
    Word4 words;
    for (unsigned i = 0; i < 4 && words_[i]; ++i) words[i] = words_[i]->get();
    return words;
}

void WordVariables::set(const Word4& words) const {
    for (unsigned i = 0; i < 4 && words_[i]; ++i) words_[i]->set(words[i]);
}

void WordVariables::setWhere(Bool condition, const Word4& words) const {
    for (unsigned i = 0; i < 4 && words_[i]; ++i) words_[i]->set(select(condition, words[i], words_[i]->get()));
}

BoxVariables::BoxVariables(unsigned columns, unsigned rows, unsigned planes)
    : texels_{WordVariables(planes), WordVariables((columns - 1) * planes), WordVariables((rows - 1) * planes),
              WordVariables((columns - 1) * (rows - 1) * planes)} {}

TexelBox BoxVariables::get() const { return {texels_[0].get(), texels_[1].get(), texels_[2].get(), texels_[3].get()}; }

void BoxVariables::set(const TexelBox& box) const {
    for (unsigned i = 0; i < 4; ++i) texels_[i].set(box[i]);
}

Level::Level(Pointer levels, Int index, Format format, Addressing addressing, Compression compression,
             const TexelVisitor* visitor)
    : memory_(levels + index * uint32_t{sizeof(ImageMemory)}),
      access_(constantBits(index) ? Memory::Anytime : Memory::Stable),
      layout_(layoutOf(format)),
      addressing_(addressing),
      compression_(compression),
      visitor_(visitor) {}

Int Level::field(size_t offset) const { return load(memory_, {offset, access_}); }
Int Level::size(unsigned axis) const { return field(offsetof(ImageMemory, width) + 4 * axis); }

Float Level::sizeAsFloat(unsigned axis) const {
    return floatFromBits(field(offsetof(ImageMemory, widthAsFloat) + 4 * axis));
}

Int Level::longStride(size_t offset) const {
    return addressing_ == Addressing::Far ? field(offset) >> 4 | field(offset + 4) << 28 : field(offset);
}

Int Level::slice(Int layer, Int sample) const {
    const Int start = layer.present() ? layer * longStride(offsetof(ImageMemory, layerStride)) : 0;
    return sample.present() ? start + sample * longStride(offsetof(ImageMemory, sampleStride)) : start;
}

Pointer Level::plane(unsigned index) const {
    const Pointer base = loadPointer(memory_, {offsetof(ImageMemory, base), access_});
    if (index == 0) return base;
    const Int distance = longStride(offsetof(ImageMemory, planeStride)) * index;
    return addressing_ == Addressing::Far ? offsetByQuadwords(base, distance) : base + distance;
}

Int Level::offsetOf(Int x, Int y, Int slice) const {
    const int shift = std::countr_zero(layout_.elementBytes());
    const Int row = (y >> 1) * field(offsetof(ImageMemory, pairStride)) + ((y & 1) << shift) + slice;
    return row + (x << (shift + 1));
}

// Gathers that differ only in a constant offset cost no more than one.
TexelWords Level::gather(Int x, Int y, Int slice, unsigned columnsFurther) const {
    if (visitor_ != nullptr) {
        (*visitor_)(x + columnsFurther, y);
        return {0, 0, 0, 0};
    }
    if (compression_ != Compression::None) {
        Level blocks = *this;
        blocks.layout_ = layoutOf(blockFormat(std::exchange(blocks.compression_, Compression::None)));
        const Int column = x + columnsFurther;
        return {texelOfBlock(compression_, blocks.gather(column >> 2, y >> 2, slice), (y & 3) << 2 | (column & 3))};
    }
    const unsigned bytes = 2 * layout_.elementBytes() * columnsFurther;
    const At at = {size_t{bytes} / 4 * 4, Memory::Stable, 4, layout_.elementBytes()};
    TexelWords texel;
    for (unsigned i = 0; i < planes(); ++i) {
        const Int word = loadWord(i, x, y, slice, at);
        texel[i] = word >> (bytes % 4 * 8);
    }
    return texel;
}

Int Level::loadWord(unsigned word, Int x, Int y, Int slice, At at) const {
    const Pointer base = plane(word);
    return addressing_ == Addressing::Far ? loadFar(base, slice, offsetOf(x, y, 0), at)
                                          : load(base, offsetOf(x, y, slice), at);
}

// A scatter has one base, so in a huge image the lanes take turns by their slices.
void Level::reachWord(unsigned word, Int x, Int y, Int slice, FunctionRef<void(Pointer, Int)> access) const {
    const Pointer base = plane(word);
    if (addressing_ != Addressing::Far) return access(base, offsetOf(x, y, slice));
    const Int bytes = offsetOf(x, y, 0);
    const Variable<Bool> done;
    loop([&](Region slices) {
        const Int chosen = firstWhere(slice, !done.get());
        const Bool isHere = slice == chosen;
        when(isHere, [&] { access(offsetByQuadwords(base, chosen), bytes); });
        done.set(done.get() | isHere);
        slices.exitIf(inNoLane(!done.get()));
    });
}

// Centres the window on a block of 4 by 4 pixels, whose middle is one and a half diagonals from its first pixel.
Int Level::windowStart(const Taps& taps, unsigned axis) const {
    const Int first = firstLane(taps.position), diagonal = firstLane(quadSwizzle(taps.position, {3, 3, 3, 3}));
    // In half texels. Rows start at an even number, which rounds down by half a row on average.
    const uint32_t before = kWindowSize - 2 - axis, span = kWindowSize + 1 - taps.count;
    const Int twice = diagonal + diagonal + (diagonal - first - (2 * kOriginBits + before * kFixedOne));
    const Int start = shiftRightSigned(twice, kFractionBits + 1);
    const Int bounded = max(min(start, size(axis) - (span - axis)), 0);
    return axis == 0 ? bounded : bounded & ~1;
}

// The window is 16 words from each of four pairs of rows; x and y are relative to it.
TexelWords Level::pickFromWindow(Int origin, Int x, Int y) const {
    const uint32_t perWord = 4 / layout_.elementBytes();
    // The product holds y twice: its pair is kept from the upper copy, and its parity from the lower.
    const Int element = (mul16(y, 8 * perWord + 1) & (48 * perWord + 1)) + (x + x);
    const Int index = element >> std::countr_zero(perWord);
    const Int stride = field(offsetof(ImageMemory, pairStride));
    TexelWords texel;
    for (unsigned i = 0; i < planes(); ++i) {
        const Pointer first = plane(i) + origin, second = first + stride, third = second + stride;
        const Int word = select(y < 4, loadWindow(first, second, index), loadWindow(third, third + stride, index));
        texel[i] = perWord == 1 ? word : word >> (element << std::countr_zero(32 / perWord));
    }
    return texel;
}

Bool Level::straysFromWindow(const Taps& columns, const Taps& rows, Int slice) const {
    const Int x = columns.at[0] - windowStart(columns, 0), bottom = windowStart(rows, 1);
    const Int spreadX = x | (x + (columns.count - 1)),
              spreadY = (rows.at[0] - bottom) | (rows.at[rows.count - 1] - bottom);
    return lessUnsigned(kWindowSize - 1, spreadX | spreadY) | (slice != firstLane(slice));
}

TexelBox Level::pick(const Taps& columns, const Taps& rows, Int slice) const {
    const Int left = windowStart(columns, 0), bottom = windowStart(rows, 1),
              origin = offsetOf(left, bottom, firstLane(slice));
    // A tile's next row of blocks tends to read the rows on one side of this window, and those are far apart in memory.
    for (const int32_t pairs : {-2, -1, kWindowSize / 2, kWindowSize / 2 + 1})
        if (addressing_ == Addressing::WindowsAhead)
            prefetch(plane(0) + origin + (field(offsetof(ImageMemory, pairStride)) * pairs + 32));
    return forEachTap(columns, rows, [&](unsigned column, Int y) {
        return pickFromWindow(origin, columns.at[0] - left + column, y - bottom);
    });
}

TexelBox Level::read(const Taps& columns, const Taps& rows, Int slice) const {
    const auto gatherTap = [&](unsigned column, Int y) { return gather(columns.at[0], y, slice, column); };
    if (!hasWindows()) return forEachTap(columns, rows, gatherTap);
    const BoxVariables box(columns.count, rows.count, planes());
    when(
        inNoLane(straysFromWindow(columns, rows, slice)), [&] { box.set(pick(columns, rows, slice)); },
        [&] { box.set(forEachTap(columns, rows, gatherTap)); });
    return box.get();
}

}  // namespace tessera::pipeline::sampling
