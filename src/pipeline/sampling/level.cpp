// A gather costs as much as a load for each lane. The lanes of a vector mostly read from one window of 8 by 8 texels,
// though, and then four loads and a few permutations give all the taps of a filter.
#include "pipeline/sampling/level.h"

#include <bit>

#include "support/settings.h"

namespace tessera::pipeline::sampling {
namespace {

using namespace ir;

constexpr int32_t kWindowSize = 8;

TexelBox forEachTap(const Taps& columns, const Taps& rows, FunctionRef<TexelWords(Int, Int)> read) {
    TexelBox box;
    for (unsigned j = 0; j < rows.count; ++j)
        for (unsigned i = 0; i < columns.count; ++i) box[2 * j + i] = read(columns.at[i], rows.at[j]);
    return box;
}

Int lowest(const Taps& taps) { return minAcross(taps.count == 1 ? taps.at[0] : min(taps.at[0], taps.at[1])); }

// Below a power of two if every tap's distance from `start` is.
Int spread(const Taps& taps, Int start) { return (taps.at[0] - start) | (taps.at[taps.count - 1] - start); }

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

TexelBox chooseBox(Bool condition, unsigned columns, unsigned rows, unsigned planes, FunctionRef<TexelBox()> first,
                   FunctionRef<TexelBox()> second) {
    const auto declare = [&](unsigned i, unsigned j) { return WordVariables(i < columns && j < rows ? planes : 0); };
    const std::array<WordVariables, 4> texels = {declare(0, 0), declare(1, 0), declare(0, 1), declare(1, 1)};
    const auto keep = [&](const TexelBox& box) {
        for (unsigned i = 0; i < 4; ++i) texels[i].set(box[i]);
    };
    const auto keepFirst = [&] { keep(first()); };
    const auto keepSecond = [&] { keep(second()); };
    when(condition, keepFirst, keepSecond);
    return {texels[0].get(), texels[1].get(), texels[2].get(), texels[3].get()};
}

Level::Level(Pointer levels, Int index, Format format, bool coherent)
    : memory_(levels + index * uint32_t{sizeof(ImageMemory)}),
      access_(constantBits(index) ? Memory::Anytime : Memory::Stable),
      layout_(layoutOf(format)),
      coherent_(coherent && !debugging(DebugFlag::NoFastPaths)) {}

Int Level::field(size_t offset) const { return load(memory_, {offset, access_}); }
Int Level::size(unsigned axis) const { return field(offsetof(ImageMemory, width) + 4 * axis); }

Float Level::sizeAsFloat(unsigned axis) const {
    return floatFromBits(field(offsetof(ImageMemory, widthAsFloat) + 4 * axis));
}

Int Level::slice(Int layer, Int sample) const {
    const Int start = layer.present() ? layer * field(offsetof(ImageMemory, layerStride)) : 0;
    return sample.present() ? start + sample * field(offsetof(ImageMemory, sampleStride)) : start;
}

Pointer Level::plane(unsigned index) const {
    const Pointer base = loadPointer(memory_, {offsetof(ImageMemory, base), access_});
    return index == 0 ? base : base + field(offsetof(ImageMemory, planeStride)) * index;
}

Int Level::offsetOf(Int x, Int y, Int slice) const {
    const int shift = std::countr_zero(layout_.elementBytes());
    const Int row = (y >> 1) * field(offsetof(ImageMemory, pairStride)) + ((y & 1) << shift) + slice;
    return row + (x << (shift + 1));
}

TexelWords Level::gather(Int x, Int y, Int slice) const {
    TexelWords texel;
    for (unsigned i = 0; i < planes(); ++i) texel[i] = load(plane(i), offsetOf(x, y, slice), {0, Memory::Stable});
    return texel;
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

TexelBox Level::read(const Taps& columns, const Taps& rows, Int slice) const {
    const auto gatherAll = [&] { return forEachTap(columns, rows, [&](Int x, Int y) { return gather(x, y, slice); }); };
    if (!coherent_) return gatherAll();

    const Int left = lowest(columns), bottom = lowest(rows) & ~1, firstSlice = firstWhere(slice, Bool(true));
    const auto pickAll = [&] {
        const Int origin = offsetOf(left, bottom, firstSlice);
        return forEachTap(columns, rows, [&](Int x, Int y) { return pickFromWindow(origin, x - left, y - bottom); });
    };
    const Bool strays = ((spread(columns, left) | spread(rows, bottom)) >= kWindowSize) | (slice != firstSlice);
    return chooseBox(inNoLane(strays), columns.count, rows.count, planes(), pickAll, gatherAll);
}

}  // namespace tessera::pipeline::sampling
