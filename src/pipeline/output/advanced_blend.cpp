// An alpha is taken as the part of the pixel that its colour covers. Where only the source or only the target covers
// the pixel, that colour stays. Where both do, the equation mixes them, once each is divided by its alpha: channel by
// channel, or by taking hue, saturation and luminosity from one colour or the other.
#include "pipeline/output/advanced_blend.h"

namespace tessera::pipeline {
namespace {

using ir::Float;
using Rgb = std::array<Float, 3>;

template <class Function>
Rgb eachChannel(const Rgb& color, Function function) {
    return {function(color[0]), function(color[1]), function(color[2])};
}

Rgb withoutAlpha(const ir::Float4& color) {
    return eachChannel({color[0], color[1], color[2]},
                       [&](Float channel) { return select(color[3] == 0.0f, 0.0f, channel / color[3]); });
}

// ---- Channel by channel

Float screened(Float a, Float b) { return fma(-a, b, a + b); }

Float hardLight(Float light, Float lit) {
    const Float doubled = light + light, darker = doubled * lit, lighter = screened(doubled - 1.0f, lit);
    return select(light <= 0.5f, darker, lighter);
}

Float softLight(Float light, Float lit) {
    const Float ofDarkLight = fma(-lit, lit, lit);
    const Float cubic = lit * fma(fma(lit, 16.0f, -12.0f), lit, 3.0f), root = sqrt(lit) - lit;
    const Float ofBrightLight = select(lit <= 0.25f, cubic, root);
    const Float range = select(light <= 0.5f, ofDarkLight, ofBrightLight);
    return fma(fma(light, 2.0f, -1.0f), range, lit);
}

// The quotient, at most one. Without a numerator it is zero, even if there is no denominator either.
Float dodged(Float numerator, Float denominator) {
    const Float quotient = min(numerator / denominator, 1.0f);
    const Float bounded = select(denominator > 0.0f, quotient, 1.0f);
    return select(numerator > 0.0f, bounded, 0.0f);
}

Float mixChannel(BlendOp op, Float source, Float target) {
    switch (op) {
    case BlendOp::Multiply: return source * target;
    case BlendOp::Screen: return screened(source, target);
    case BlendOp::Overlay: return hardLight(target, source);
    case BlendOp::Darken: return min(source, target);
    case BlendOp::Lighten: return max(source, target);
    case BlendOp::ColorDodge: return dodged(target, 1.0f - source);
    case BlendOp::ColorBurn: return 1.0f - dodged(1.0f - target, source);
    case BlendOp::HardLight: return hardLight(source, target);
    case BlendOp::SoftLight: return softLight(source, target);
    case BlendOp::Difference: return abs(target - source);
    default: return fma(-source, target, screened(source, target));
    }
}

// ---- Hue, saturation and luminosity

Float lowestOf(const Rgb& color) { return min(min(color[0], color[1]), color[2]); }
Float highestOf(const Rgb& color) { return max(max(color[0], color[1]), color[2]); }
Float luminosityOf(const Rgb& color) { return fma(color[0], 0.30f, fma(color[1], 0.59f, color[2] * 0.11f)); }

Float saturationOf(const Rgb& color) {
    const Float lowest = lowestOf(color);
    return highestOf(color) - lowest;
}

// A colour that would leave the range of 0 to 1 moves towards the grey of that luminosity.
Rgb withLuminosityOf(const Rgb& model, const Rgb& color) {
    const Float grey = luminosityOf(model), own = luminosityOf(color);
    const Rgb tint = eachChannel(color, [&](Float channel) { return channel - own; });
    const auto scaleToFit = [](Float reach, Float room) {
        const Float scale = room / reach;
        return select(reach > max(room, 0.0f), scale, 1.0f);
    };
    const Float below = scaleToFit(-lowestOf(tint), grey), headroom = 1.0f - grey;
    const Float scale = below * scaleToFit(highestOf(tint), headroom);
    return eachChannel(tint, [&](Float channel) { return fma(channel, scale, grey); });
}

Rgb withSaturationOf(const Rgb& model, const Rgb& color) {
    const Float lowest = lowestOf(color), own = saturationOf(color), wanted = saturationOf(model);
    const Float ratio = wanted / own, scale = select(own > 0.0f, ratio, 0.0f);
    return eachChannel(color, [&](Float channel) { return (channel - lowest) * scale; });
}

Rgb mixColors(BlendOp op, const Rgb& source, const Rgb& target) {
    switch (op) {
    case BlendOp::Hue: return withLuminosityOf(target, withSaturationOf(target, source));
    case BlendOp::Saturation: return withLuminosityOf(target, withSaturationOf(source, target));
    case BlendOp::Color: return withLuminosityOf(target, source);
    case BlendOp::Luminosity: return withLuminosityOf(source, target);
    default:
        return {mixChannel(op, source[0], target[0]), mixChannel(op, source[1], target[1]),
                mixChannel(op, source[2], target[2])};
    }
}

}  // namespace

ir::Float4 blendAdvanced(BlendOp op, const ir::Float4& source, const ir::Float4& target) {
    const Rgb plainSource = withoutAlpha(source), plainTarget = withoutAlpha(target);
    const Rgb mixed = mixColors(op, plainSource, plainTarget);
    const Float both = source[3] * target[3], sourceAlone = source[3] - both, targetAlone = target[3] - both;
    ir::Float4 result;
    for (unsigned i = 0; i < 3; ++i)
        result[i] = fma(mixed[i], both, fma(plainSource[i], sourceAlone, plainTarget[i] * targetAlone));
    result[3] = source[3] + targetAlone;
    return result;
}

}  // namespace tessera::pipeline
