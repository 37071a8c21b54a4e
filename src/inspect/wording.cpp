// Tables of names, and the formatting of numbers.
#include "inspect/wording.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "languages/glsl/types.h"
#include "support/text.h"

namespace tessera::inspect {
namespace {

using glsl::Scalar;

std::string describe(const pipeline::BlendEquation& equation) {
    constexpr std::string_view kFactors[] = {"0",
                                             "1",
                                             "new",
                                             "(1 - new)",
                                             "new.a",
                                             "(1 - new.a)",
                                             "old",
                                             "(1 - old)",
                                             "old.a",
                                             "(1 - old.a)",
                                             "constant",
                                             "(1 - constant)",
                                             "constant.a",
                                             "(1 - constant.a)",
                                             "min(new.a, 1 - old.a)",
                                             "second",
                                             "(1 - second)",
                                             "second.a",
                                             "(1 - second.a)"};
    const auto term = [&](std::string_view color, pipeline::BlendFactor factor) {
        return factor == pipeline::BlendFactor::One ? std::string(color)
                                                    : text("{} * {}", color, kFactors[static_cast<size_t>(factor)]);
    };
    const std::string source = term("new", equation.source), target = term("old", equation.target);
    switch (equation.op) {
    case pipeline::BlendOp::Add: return text("{} + {}", source, target);
    case pipeline::BlendOp::Subtract: return text("{} - {}", source, target);
    case pipeline::BlendOp::ReverseSubtract: return text("{} - {}", target, source);
    case pipeline::BlendOp::Min: return "min(new, old)";
    case pipeline::BlendOp::Max: return "max(new, old)";
    default: break;
    }
    constexpr std::string_view kAdvanced[] = {
        "MULTIPLY",  "SCREEN",     "OVERLAY",   "DARKEN",  "LIGHTEN",        "COLORDODGE", "COLORBURN",     "HARDLIGHT",
        "SOFTLIGHT", "DIFFERENCE", "EXCLUSION", "HSL_HUE", "HSL_SATURATION", "HSL_COLOR",  "HSL_LUMINOSITY"};
    return text("GL_{}",
                kAdvanced[static_cast<size_t>(equation.op) - static_cast<size_t>(pipeline::BlendOp::Multiply)]);
}

}  // namespace

std::string spellFloat(float value) {
    if (std::isnan(value)) return "NaN";
    return std::isinf(value) ? (value > 0 ? "infinity" : "-infinity") : text("{:.6g}", value);
}

std::string spellValue(Scalar scalar, std::span<const uint32_t> words) {
    const size_t step = scalar == Scalar::Double ? 2 : 1;
    std::string list;
    for (size_t i = 0; i + step <= words.size(); i += step) {
        const uint32_t word = words[i];
        if (!list.empty()) list += ", ";
        switch (scalar) {
        case Scalar::Float: list += spellFloat(std::bit_cast<float>(word)); break;
        case Scalar::Int: list += text("{}", static_cast<int32_t>(word)); break;
        case Scalar::Uint: list += text("{}", word); break;
        case Scalar::Bool: list += word != 0 ? "true" : "false"; break;
        case Scalar::Double: {
            const auto value = std::bit_cast<double>(std::array{word, words[i + 1]});
            list += std::isfinite(value) ? text("{:.15g}", value) : spellFloat(static_cast<float>(value));
        }
        }
    }
    return words.size() == step ? list : text("({})", list);
}

std::string grouped(uint64_t count) {
    return count < 1000 ? text("{}", count) : text("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string counted(uint64_t count, std::string_view noun) {
    if (count != 1 && noun == "vertex") return grouped(count) + " vertices";
    if (count != 1 && noun.ends_with("ch")) return text("{} {}es", grouped(count), noun);
    return text("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

Scalar scalarOf(pipeline::Format format) {
    return !format.isInteger()                           ? Scalar::Float
           : format.encoding == pipeline::Encoding::Sint ? Scalar::Int
                                                         : Scalar::Uint;
}

std::string nameOfTarget(std::string_view framebuffer, const pipeline::Framebuffer& targets) {
    return text("{}, {}x{}{}", framebuffer, targets.width, targets.height,
                targets.samples > 1 ? text(" with {} samples", targets.samples) : "");
}

std::string nameOfType(const glsl::Resource& resource) {
    return typeName(*basicType(resource.type)) + (resource.arraySize != 0 ? text("[{}]", resource.arraySize) : "");
}

std::string_view nameOfPrimitive(pipeline::Topology topology) {
    constexpr std::string_view kNames[] = {"point",    "line",     "line",     "line",     "triangle",
                                           "triangle", "triangle", "quad",     "quad",     "polygon",
                                           "line",     "line",     "triangle", "triangle", "patch"};
    return kNames[static_cast<size_t>(topology)];
}

std::string_view nameOf(pipeline::Topology topology) {
    constexpr std::string_view kNames[] = {"points",
                                           "lines",
                                           "a line loop",
                                           "a line strip",
                                           "triangles",
                                           "a triangle strip",
                                           "a triangle fan",
                                           "quads",
                                           "a quad strip",
                                           "a polygon",
                                           "lines with adjacency",
                                           "a line strip with adjacency",
                                           "triangles with adjacency",
                                           "a triangle strip with adjacency",
                                           "patches"};
    return kNames[static_cast<size_t>(topology)];
}

std::string_view nameOf(pipeline::Compare compare) {
    constexpr std::string_view kNames[] = {"GL_NEVER",   "GL_LESS",     "GL_EQUAL",  "GL_LEQUAL",
                                           "GL_GREATER", "GL_NOTEQUAL", "GL_GEQUAL", "GL_ALWAYS"};
    return kNames[static_cast<size_t>(compare)];
}

std::string describeBlending(const pipeline::ColorMode& mode) {
    constexpr std::string_view kLogicOps[] = {
        "CLEAR", "AND",   "AND_REVERSE", "COPY",       "AND_INVERTED",  "NOOP",        "XOR",  "OR",
        "NOR",   "EQUIV", "INVERT",      "OR_REVERSE", "COPY_INVERTED", "OR_INVERTED", "NAND", "SET"};
    if (mode.logic != pipeline::LogicOp::Copy) return text("GL_{}", kLogicOps[static_cast<size_t>(mode.logic)]);
    if (!mode.blends) return {};
    return describe(mode.color) + (mode.alpha.op >= pipeline::BlendOp::Multiply || mode.alpha == mode.color
                                       ? ""
                                       : ", and for alpha " + describe(mode.alpha));
}

void say(std::string message) {
    std::replace_if(
        message.begin(), message.end(),
        [](unsigned char byte) { return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f; }, ' ');
    logLine(message);
}

}  // namespace tessera::inspect
