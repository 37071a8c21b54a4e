// The built-in functions: their signatures, and what they compute.
#pragma once

#include <span>
#include <string_view>

#include "ir/shader_ops.h"
#include "languages/glsl/builtin/operators.h"

namespace tessera::glsl {

using Arguments = std::span<const Operand>;

struct BuiltinFunction {
    std::string_view name;
    std::string_view signatures;  // in the notation that overloads.cpp explains
    // The result's components, followed by those of an out parameter.
    Components (*evaluate)(Arguments) = nullptr;
    Availability available = kEverywhere;
    uint8_t stages = kInAllStages;
    bool foldable = true;  // and free of side effects

    bool writesLastArgument() const { return signatures.ends_with('&'); }
};

struct TextureFunction {
    enum Form : uint8_t { kProjective = 1, kOffset = 2, kWideShadow = 4 };  // the last returns a vec4 for a comparison

    std::string_view name;
    ir::TextureOp op = ir::TextureOp::Sample;
    uint8_t form = 0;
    Availability available = kSince130;
    // The functions of GLSL 1.10 each take one type of sampler.
    TextureKind only = TextureKind::None;

    bool has(Form part) const { return (form & part) != 0; }
};

std::span<const BuiltinFunction> builtinFunctions();
std::span<const BuiltinFunction> builtinFunctionsNamed(std::string_view name);
std::span<const TextureFunction> textureFunctions();
std::span<const TextureFunction> textureFunctionsNamed(std::string_view name);

// One way to call a function.
struct Overload {
    const Type* result = nullptr;
    std::array<const Type*, 6> parameters = {};
    size_t parameterCount = 0;
    bool lastIsOut = false;
    const BuiltinFunction* builtin = nullptr;
    const TextureFunction* texture = nullptr;

    void add(const Type* parameter) { parameters[parameterCount++] = parameter; }
};

using OverloadVisitor = FunctionRef<void(const Overload&)>;

// These offer the overloads whose sizes or sampler suit the arguments. The caller compares the types.
void forEachOverload(const BuiltinFunction& function, std::span<const Type* const> arguments, OverloadVisitor visit);
void forEachOverload(const TextureFunction& function, const Type& sampler, Stage stage, OverloadVisitor visit);

// Which argument is the texel offset.
size_t offsetArgument(const TextureFunction& function, const BasicType& sampler);
// All but the sampler's index.
ir::TextureRequest textureRequest(const TextureFunction& function, Arguments arguments);
Components textureResult(const TextureFunction& function, const BasicType& sampler, const ir::Word4& texel);

}  // namespace tessera::glsl
