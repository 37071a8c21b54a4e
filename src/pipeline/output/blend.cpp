// Blends 8-bit normalised colours in packed integers, and all others in floats.
#include "pipeline/output/blend.h"

#include <algorithm>

#include "pipeline/output/advanced_blend.h"

namespace tessera::pipeline {
namespace {

using namespace ir;

constexpr unsigned kAlpha = 3;
constexpr uint8_t kColorChannels = 0x7, kAlphaChannel = 0x8;
constexpr uint32_t kAlphaByte = 0xff000000;

// ---- Modes

enum class Operand : uint8_t { Source, Target, Constant, Second };

// The factors that name an operand come in fours: its colour, one minus that, its alpha, one minus that.
struct FactorParts {
    Operand operand;
    bool alpha, inverted;
};

FactorParts partsOf(BlendFactor factor) {
    const unsigned index = static_cast<unsigned>(factor) - static_cast<unsigned>(BlendFactor::SourceColor) -
                           (factor > BlendFactor::SourceAlphaSaturate ? 1 : 0);
    return {static_cast<Operand>(index / 4), (index & 2) != 0, (index & 1) != 0};
}

bool namesOperand(BlendFactor factor) {
    return factor > BlendFactor::One && factor != BlendFactor::SourceAlphaSaturate;
}

bool isExtremum(BlendOp op) { return op == BlendOp::Min || op == BlendOp::Max; }

uint8_t storedChannels(const TexelLayout& layout) {
    uint8_t mask = 0;
    for (unsigned channel = 0; channel < 4; ++channel) mask |= layout.stores(channel) << channel;
    return mask;
}

BlendFactor canonicalFactor(BlendFactor factor, bool forAlpha, Format format) {
    const bool opaque = layoutOf(format).fields[kAlpha].bits == 0;
    if (opaque && factor == BlendFactor::TargetAlpha) return BlendFactor::One;
    if (opaque && factor == BlendFactor::OneMinusTargetAlpha) return BlendFactor::Zero;
    if (!forAlpha) return factor;
    if (factor == BlendFactor::SourceAlphaSaturate) return BlendFactor::One;
    const bool namesColor = namesOperand(factor) && !partsOf(factor).alpha;
    return namesColor ? static_cast<BlendFactor>(static_cast<unsigned>(factor) + 2) : factor;
}

BlendEquation canonicalEquation(BlendEquation equation, bool forAlpha, Format format) {
    if (isExtremum(equation.op) || isAdvanced(equation.op)) return {equation.op, BlendFactor::One, BlendFactor::One};
    return {equation.op, canonicalFactor(equation.source, forAlpha, format),
            canonicalFactor(equation.target, forAlpha, format)};
}

// ---- Floats

class FloatBlender {
public:
    FloatBlender(Format format, const BlendInputs& inputs, const TexelWords& target)
        : encoding_(format.encoding), inputs_(inputs), target_(decodeTexel(format, target)) {}

    Float blend(BlendEquation equation, unsigned channel) {
        if (isAdvanced(equation.op)) return advanced(equation.op)[channel];
        const Float source = value(Operand::Source, channel), target = value(Operand::Target, channel);
        if (equation.op == BlendOp::Min) return min(source, target);
        if (equation.op == BlendOp::Max) return max(source, target);
        const Float first = addTerm({}, equation.op == BlendOp::Subtract ? -target : target, equation.target, channel);
        const Float sum =
            addTerm(first, equation.op == BlendOp::ReverseSubtract ? -source : source, equation.source, channel);
        return sum.present() ? sum : 0.0f;
    }

private:
    // All channels have the same advanced equation, if they have one.
    const Float4& advanced(BlendOp op) {
        if (advanced_[0].present()) return advanced_;
        Float4 source, target;
        for (unsigned channel = 0; channel < 4; ++channel) {
            source[channel] = value(Operand::Source, channel);
            target[channel] = value(Operand::Target, channel);
        }
        return advanced_ = blendAdvanced(op, source, target);
    }

    // A term with the factor zero is left out, so that it cannot spread an infinity.
    Float addTerm(Float sum, Float term, BlendFactor factor, unsigned channel) const {
        if (factor == BlendFactor::Zero) return sum;
        if (factor == BlendFactor::One) return sum.present() ? sum + term : term;
        return sum.present() ? fma(term, weight(factor, channel), sum) : term * weight(factor, channel);
    }

    Float weight(BlendFactor factor, unsigned channel) const {
        if (factor == BlendFactor::SourceAlphaSaturate)
            return min(value(Operand::Source, kAlpha), 1.0f - value(Operand::Target, kAlpha));
        const FactorParts parts = partsOf(factor);
        const Float named = value(parts.operand, parts.alpha ? kAlpha : channel);
        return parts.inverted ? 1.0f - named : named;
    }

    Float value(Operand operand, unsigned channel) const {
        if (operand == Operand::Target) return floatFromBits(target_[channel]);
        const Float raw = operand == Operand::Source     ? floatFromBits(inputs_.source[channel])
                          : operand == Operand::Constant ? inputs_.constant[channel]
                                                         : inputs_.secondSource[channel];
        if (encoding_ == Encoding::Float) return raw;
        return clamp(raw, encoding_ == Encoding::Snorm ? -1.0f : 0.0f, 1.0f);
    }

    Encoding encoding_;
    const BlendInputs& inputs_;
    Word4 target_;
    Float4 advanced_;
};

TexelWords blendFloats(const ColorMode& mode, Format format, const BlendInputs& inputs, const TexelWords& target) {
    FloatBlender blender(format, inputs, target);
    Word4 color;
    for (unsigned channel = 0; channel < 4; ++channel)
        color[channel] = bitsOf(blender.blend(channel == kAlpha ? mode.alpha : mode.color, channel));
    return encodeTexel(format, color);
}

// ---- Bytes

// Formats whose texel is the start of an RGBA8 word.
bool blendsInBytes(const ColorMode& mode, Format format) {
    if (isAdvanced(mode.color.op) || isAdvanced(mode.alpha.op)) return false;
    return format.packing == Packing::Bits8 && format.encoding == Encoding::Unorm && format.channels <= Channels::Rgba;
}

Int mergeBits(uint32_t mask, Int inside, Int outside) {
    return inside.id == outside.id ? inside : outside ^ ((inside ^ outside) & mask);
}

Int minBytes(Int a, Int b) { return a - subSaturate8(a, b); }

// Bytes 0 and 2, then bytes 1 and 3, each widened to 16 bits.
using Widened = std::array<Int, 2>;

Widened multiplyBytes(Int a, Int b) {
    const auto odd = [](Int word) { return pickBytes(word, {1, kZeroByte, 3, kZeroByte}); };
    return {mul16(a & 0x00ff00ff, b & 0x00ff00ff), mul16(odd(a), odd(b))};
}

// Exactly rounded.
Int divideBy255(const Widened& products) {
    const auto divide = [](Int product) { return mulHigh16(add16(product, 0x00800080), 0x01010101); };
    return divide(products[0]) | (divide(products[1]) << 8);
}

class ByteBlender {
public:
    ByteBlender(Format format, const BlendInputs& inputs, Int target)
        : inputs_(inputs), target_(format.channels == Channels::Rgba ? target : target | kAlphaByte) {}

    // Both equations have the same operation.
    Int blend(BlendEquation color, BlendEquation alpha) const {
        const Int source = value(Operand::Source);
        if (color.op == BlendOp::Min) return minBytes(source, target_);
        if (color.op == BlendOp::Max) return source + subSaturate8(target_, source);
        if (color.op == BlendOp::Add && interpolates(color) && interpolates(alpha)) {
            const Int weight = weights(color.source, alpha.source);
            const Widened first = multiplyBytes(source, weight), second = multiplyBytes(target_, ~weight);
            return divideBy255({add16(first[0], second[0]), add16(first[1], second[1])});
        }
        const Int first = term(source, color.source, alpha.source), second = term(target_, color.target, alpha.target);
        if (color.op == BlendOp::Add) return addSaturate8(first, second);
        return color.op == BlendOp::Subtract ? subSaturate8(first, second) : subSaturate8(second, first);
    }

private:
    // The factors add up to one, so the sum fits 16 bits and is rounded only once.
    static bool interpolates(BlendEquation equation) {
        if (!namesOperand(equation.source) || !namesOperand(equation.target))
            return std::max(equation.source, equation.target) == BlendFactor::One && equation.source != equation.target;
        const FactorParts source = partsOf(equation.source), target = partsOf(equation.target);
        return source.operand == target.operand && source.alpha == target.alpha && source.inverted != target.inverted;
    }

    Int term(Int bytes, BlendFactor color, BlendFactor alpha) const {
        const Int weight = weights(color, alpha);
        return std::max(color, alpha) <= BlendFactor::One ? bytes & weight : divideBy255(multiplyBytes(bytes, weight));
    }

    Int weights(BlendFactor color, BlendFactor alpha) const {
        return mergeBits(kAlphaByte, weights(alpha), weights(color));
    }

    Int weights(BlendFactor factor) const {
        if (factor <= BlendFactor::One) return factor == BlendFactor::One ? ~0u : 0u;
        if (factor == BlendFactor::SourceAlphaSaturate)
            return minBytes(weights(BlendFactor::SourceAlpha), weights(BlendFactor::OneMinusTargetAlpha));
        const FactorParts parts = partsOf(factor);
        const Int named = parts.alpha ? pickBytes(value(parts.operand), {3, 3, 3, 3}) : value(parts.operand);
        return parts.inverted ? ~named : named;
    }

    Int value(Operand operand) const {
        if (operand == Operand::Target) return target_;
        if (operand == Operand::Source) return encodeTexel(kRgba8, inputs_.source)[0];
        const Float4& color = operand == Operand::Constant ? inputs_.constant : inputs_.secondSource;
        return encodeTexel(kRgba8, {bitsOf(color[0]), bitsOf(color[1]), bitsOf(color[2]), bitsOf(color[3])})[0];
    }

    const BlendInputs& inputs_;
    Int target_;
};

TexelWords blendBytes(const ColorMode& mode, Format format, const BlendInputs& inputs, Int target) {
    const ByteBlender blender(format, inputs, target);
    if (format.channels != Channels::Rgba) return {blender.blend(mode.color, mode.color)};
    if (mode.color.op == mode.alpha.op) return {blender.blend(mode.color, mode.alpha)};
    return {mergeBits(kAlphaByte, blender.blend(mode.alpha, mode.alpha), blender.blend(mode.color, mode.color))};
}

// ---- Whole texels

Int applyLogic(LogicOp op, Int source, Int target) {
    switch (op) {
    case LogicOp::Clear: return 0;
    case LogicOp::And: return source & target;
    case LogicOp::AndReverse: return source & ~target;
    case LogicOp::Copy: return source;
    case LogicOp::AndInverted: return ~source & target;
    case LogicOp::Noop: return target;
    case LogicOp::Xor: return source ^ target;
    case LogicOp::Or: return source | target;
    default: return ~applyLogic(static_cast<LogicOp>(15 - static_cast<int>(op)), source, target);  // the complements
    }
}

uint32_t maskInPlane(BitField field, unsigned plane) {
    if (field.offset / 32u != plane) return 0;
    return static_cast<uint32_t>((uint64_t{1} << field.bits) - 1) << field.offset % 32;
}

uint32_t maskInPlane(const TexelLayout& layout, uint8_t channels, unsigned plane) {
    uint32_t mask = 0;
    for (unsigned channel = 0; channel < 4; ++channel)
        if ((channels >> channel & 1) != 0) mask |= maskInPlane(layout.fields[channel], plane);
    return mask;
}

}  // namespace

ColorMode canonicalColorMode(ColorMode mode, Format format) {
    ColorMode canonical;
    canonical.writeMask = mode.writeMask & storedChannels(layoutOf(format));
    if (canonical.writeMask == 0) return canonical;
    if (format.encoding != Encoding::Float && format.encoding != Encoding::Srgb) canonical.logic = mode.logic;
    if (!mode.blends || format.isInteger() || canonical.logic != LogicOp::Copy) return canonical;

    if ((canonical.writeMask & kColorChannels) != 0) canonical.color = canonicalEquation(mode.color, false, format);
    if ((canonical.writeMask & kAlphaChannel) != 0) canonical.alpha = canonicalEquation(mode.alpha, true, format);
    canonical.blends = canonical.color != BlendEquation{} || canonical.alpha != BlendEquation{};
    return canonical;
}

bool readsTarget(const ColorMode& mode, Format format) {
    return mode.blends || mode.logic != LogicOp::Copy || mode.writeMask != storedChannels(layoutOf(format));
}

TexelWords mergeColor(const ColorMode& mode, Format format, const BlendInputs& inputs, const TexelWords& target) {
    TexelWords texel = !mode.blends                  ? encodeTexel(format, inputs.source)
                       : blendsInBytes(mode, format) ? blendBytes(mode, format, inputs, target[0])
                                                     : blendFloats(mode, format, inputs, target);
    if (!readsTarget(mode, format)) return texel;

    const TexelLayout layout = layoutOf(format);
    const TexelBits blank = packTexel(format, {});
    for (unsigned plane = 0; plane < layout.planes(); ++plane) {
        const uint32_t written = maskInPlane(layout, mode.writeMask, plane);
        const uint32_t kept = maskInPlane(layout, storedChannels(layout) & ~mode.writeMask, plane);
        const Int fresh = applyLogic(mode.logic, texel[plane], target[plane]);
        texel[plane] = (fresh & written) | (target[plane] & kept) | (blank[plane] & maskInPlane(layout.padding, plane));
    }
    return texel;
}

}  // namespace tessera::pipeline
