// The built-in functions: their signatures, and what they compute.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "ir/shader_ops.h"
#include "languages/glsl/builtin/operators.h"

namespace tessera::glsl {

using Arguments = std::span<const Operand>;

struct BuiltinFunction {
    // All but the first need more than the values of their arguments.
    enum class Form : uint8_t {
        Values,
        Transform,  // which the checker writes out as a product
        Emit,       // these two may have a stream as their argument
        End,
        Barrier,
        Interpolate,
        Atomic,  // on a buffer or shared variable
        Counter,
        ImageLoad,
        ImageStore,
        ImageAtomic,
        ImageSize,
        ImageSamples,
    };

    std::string_view name;
    std::string_view signatures;  // in the notation that overloads.cpp explains
    // The result's components, followed by those of its out parameters.
    Components (*evaluate)(Arguments) = nullptr;
    Availability available = kEverywhere;
    uint8_t stages = kInAllStages;
    bool foldable = true;  // and free of side effects
    Form form = Form::Values;
    ir::AtomicOp atomic = ir::AtomicOp::Add;  // the signed one, where there are two
    int8_t step = 0;                          // by which a counter changes, or the sign of its operand

    // How many of the last parameters are out parameters.
    size_t outputs() const {
        return static_cast<size_t>(std::ranges::count(signatures.substr(0, signatures.find('|')), '&'));
    }
    bool takesImage() const { return form >= Form::ImageLoad; }
};

struct TextureFunction {
    enum Form : uint8_t {
        kProjective = 1,
        kOffset = 2,
        kWideShadow = 4,  // returns a vec4 for a comparison
        kFourOffsets = 8,
    };

    std::string_view name;
    ir::TextureOp op = ir::TextureOp::Sample;
    uint8_t form = 0;
    Availability available = kSince130;
    // The functions of GLSL 1.10 and EXT_gpu_shader4 each take one kind of sampler.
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
    const BuiltinFunction* builtin = nullptr;
    const TextureFunction* texture = nullptr;

    void add(const Type* parameter) { parameters[parameterCount++] = parameter; }
};

using OverloadVisitor = FunctionRef<void(const Overload&)>;

using ArgumentTypes = std::span<const Type* const>;

// These offer the overloads whose sizes, sampler or image suit the arguments. The caller compares the types.
void forEachOverload(const BuiltinFunction& function, ArgumentTypes arguments, const Language& language,
                     OverloadVisitor visit);
void forEachOverload(const TextureFunction& function, ArgumentTypes arguments, const Language& language,
                     OverloadVisitor visit);

// Which argument is the texel offset.
size_t offsetArgument(const TextureFunction& function, const BasicType& sampler);
// These access the draw's texture with that index.
Components accessTexture(const TextureFunction& function, Arguments arguments, uint8_t texture);
Components accessImage(const BuiltinFunction& function, Arguments arguments, uint8_t texture);
ir::AtomicOp atomicOpFor(const BuiltinFunction& function, Scalar scalar);

}  // namespace tessera::glsl
