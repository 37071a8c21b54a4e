// BC7, the fixed-point form of BPTC. All eight modes have the same fields in the same order, and differ in their
// widths.
#include <bit>

#include "pipeline/formats/codecs/bptc.h"

namespace tessera::pipeline::codecs {
namespace {

// A P-bit is the lowest bit of all channels of one end point, or of both end points of a subset.
enum class PBits : uint8_t { None, PerEnd, PerSubset };

struct Bc7Mode {
    uint8_t subsets, partitionBits, rotationBits, selectionBits, colorBits, alphaBits;
    PBits pBits;
    uint8_t indexBits, secondIndexBits;
};

constexpr Bc7Mode kBc7Modes[] = {
    {3, 4, 0, 0, 4, 0, PBits::PerEnd, 3, 0}, {2, 6, 0, 0, 6, 0, PBits::PerSubset, 3, 0},
    {3, 6, 0, 0, 5, 0, PBits::None, 2, 0},   {2, 6, 0, 0, 7, 0, PBits::PerEnd, 2, 0},
    {1, 0, 2, 1, 5, 6, PBits::None, 2, 3},   {1, 0, 2, 0, 7, 8, PBits::None, 2, 2},
    {1, 0, 0, 0, 7, 7, PBits::PerEnd, 4, 0}, {2, 6, 0, 0, 5, 5, PBits::PerEnd, 2, 0},
};

std::array<Color, 6> takeBc7Ends(BitReader& reader, const Bc7Mode& mode) {
    const size_t count = size_t{2} * mode.subsets;
    const auto bitsOf = [&](size_t channel) { return channel < 3 ? mode.colorBits : mode.alphaBits; };
    std::array<Color, 6> ends = {};
    for (size_t channel = 0; channel < 4; ++channel)
        for (size_t end = 0; end < count; ++end) ends[end][channel] = reader.take(bitsOf(channel));
    const unsigned extra = mode.pBits != PBits::None;
    int lowest = 0;
    for (size_t end = 0; end < count; ++end) {
        if (mode.pBits == PBits::PerEnd || end % 2 == 0) lowest = reader.take(extra);
        for (size_t channel = 0; channel < 4; ++channel) {
            int& value = ends[end][channel];
            value = bitsOf(channel) != 0 ? widen(value << extra | lowest, bitsOf(channel) + extra) : 255;
        }
    }
    return ends;
}

// Mode 6: sixteen steps along one line through colour and alpha.
WideBlock encodeJointly(std::span<const Color> colors) {
    const Ends ends = Ends::of(colors);
    BitWriter writer;
    writer.put(1 << 6, 7);
    for (size_t i = 0; i < 4; ++i)
        for (const Color& end : {ends.first, ends.second}) writer.put(end[i] >> 1, 7);
    for (const Color& end : {ends.first, ends.second}) writer.put(end[3], 1);  // so that opaque stays opaque
    bptc::putIndices(writer, colors, ends, 4);
    return writer.bits();
}

// Mode 5: four steps for colour, and four for alpha.
WideBlock encodeSeparately(std::span<const Color> colors) {
    Colors solids, alphas;
    for (size_t texel = 0; texel < 16; ++texel) {
        solids[texel] = {colors[texel][0], colors[texel][1], colors[texel][2]};
        alphas[texel] = {colors[texel][3]};
    }
    const Ends solid = Ends::of(solids), alpha = Ends::of(alphas);
    BitWriter writer;
    writer.put(1 << 5, 8);
    for (size_t i = 0; i < 3; ++i)
        for (const Color& end : {solid.first, solid.second}) writer.put(narrow(end[i], 7), 7);
    for (const Color& end : {alpha.first, alpha.second}) writer.put(end[0], 8);
    bptc::putIndices(writer, solids, solid, 2);
    bptc::putIndices(writer, alphas, alpha, 2);
    return writer.bits();
}

int64_t errorOf(WideBlock block, std::span<const Color> colors) {
    Texels texels;
    decodeBc7(block, texels.data());
    int64_t sum = 0;
    for (size_t texel = 0; texel < 16; ++texel)
        for (unsigned i = 0; i < 4; ++i) sum += distance(bitsAt(texels[texel], 8 * i, 8), colors[texel][i]);
    return sum;
}

}  // namespace

void decodeBc7(WideBlock block, uint32_t* texels) {
    const unsigned number = std::countr_zero(static_cast<uint8_t>(block));
    if (number == std::size(kBc7Modes)) {
        std::fill_n(texels, 16, 0);
        return;
    }
    const Bc7Mode& mode = kBc7Modes[number];
    BitReader reader(block >> (number + 1));
    const int shape = reader.take(mode.partitionBits), rotation = reader.take(mode.rotationBits);
    const bool swapsIndices = reader.take(mode.selectionBits) != 0;
    const std::array<Color, 6> ends = takeBc7Ends(reader, mode);
    const bptc::Partition partition = mode.subsets == 1   ? bptc::Partition{}
                                      : mode.subsets == 2 ? bptc::kTwoSubsets[shape]
                                                          : bptc::kThreeSubsets[shape];
    Values colorWeights = bptc::takeWeights(reader, partition, mode.indexBits);
    Values alphaWeights =
        mode.secondIndexBits != 0 ? bptc::takeWeights(reader, partition, mode.secondIndexBits) : colorWeights;
    if (swapsIndices) std::swap(colorWeights, alphaWeights);

    std::array<unsigned, 4> shifts = {0, 8, 16, 24};
    if (rotation != 0) std::swap(shifts[rotation - 1], shifts[3]);
    for (unsigned texel = 0; texel < 16; ++texel) {
        const Color* pair = &ends[2 * partition.subsetOf(texel)];
        uint32_t word = 0;
        for (size_t i = 0; i < 4; ++i) {
            const int weight = (i < 3 ? colorWeights : alphaWeights)[texel];
            word |= static_cast<uint32_t>(interpolate(pair[0][i], pair[1][i], weight)) << shifts[i];
        }
        texels[texel] = word;
    }
}

WideBlock encodeBc7(std::span<const Color> colors) {
    const WideBlock joint = encodeJointly(colors), separate = encodeSeparately(colors);
    return errorOf(joint, colors) < errorOf(separate, colors) ? joint : separate;
}

}  // namespace tessera::pipeline::codecs
