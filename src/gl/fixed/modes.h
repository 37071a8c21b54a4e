// The choices of the fixed-function pipeline, shared by its GL state and by the keys of its shaders.
#pragma once

#include <array>
#include <cstdint>

#include "gl/profile/limits.h"

namespace tessera::gl {

constexpr unsigned kMaxLights = 8;

enum class MaterialProperty : uint8_t { Emission, Ambient, Diffuse, Specular, Shininess, ColorIndexes };
constexpr unsigned kFront = 0, kBack = 1;

// Material values are numbered, so that a set of them is a mask.
constexpr unsigned materialIndex(MaterialProperty property, unsigned face) {
    return 2 * static_cast<unsigned>(property) + face;
}
constexpr unsigned kMaterialValues = 12;
using MaterialMask = uint16_t;

// A material value that changes between vertices arrives in a generic attribute, which fixed function has no use for.
constexpr unsigned kFirstMaterialSlot = 1;

enum class TexGenMode : uint8_t { Off, ObjectLinear, EyeLinear, SphereMap, ReflectionMap, NormalMap };
enum class MatrixShape : uint8_t { Identity, Affine, General };

enum class CombineOp : uint8_t { Replace, Modulate, Add, AddSigned, Interpolate, Subtract, Dot3Rgb, Dot3Rgba };
// The texture of unit i, through the crossbar, is Unit0 + i.
enum class CombineSource : uint8_t { Texture, Constant, Primary, Previous, Unit0 };
enum class CombineOperand : uint8_t { Color, OneMinusColor, Alpha, OneMinusAlpha };

struct Combiner {
    CombineOp op = CombineOp::Modulate;
    std::array<CombineSource, 3> sources = {CombineSource::Texture, CombineSource::Previous, CombineSource::Constant};
    std::array<CombineOperand, 3> operands = {CombineOperand::Color, CombineOperand::Color, CombineOperand::Alpha};
    uint8_t scale = 1;

    unsigned arguments() const { return op == CombineOp::Replace ? 1 : op == CombineOp::Interpolate ? 3 : 2; }
};

}  // namespace tessera::gl
