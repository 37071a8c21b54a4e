// The choice among a built-in function's overloads, and what each demands of its arguments beyond their types.
#include <algorithm>
#include <climits>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/check/declarations.h"
#include "languages/glsl/check/expressions.h"

namespace tessera::glsl {
namespace {

using Form = BuiltinFunction::Form;

// The sum of its conversions.
std::optional<unsigned> costOf(const Language& language, ArgumentTypes arguments, const Overload& overload) {
    if (arguments.size() != overload.parameterCount) return std::nullopt;
    const size_t outputs = overload.builtin ? overload.builtin->outputs() : 0;
    const bool changesFirst =
        overload.builtin && (overload.builtin->form == Form::Atomic || overload.builtin->form == Form::Interpolate);
    unsigned cost = 0;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Promotion promotion = promotionBetween(language, *arguments[i], *overload.parameters[i]);
        const bool mustBeExact = i + outputs >= arguments.size() || (i == 0 && changesFirst);
        if (promotion == Promotion::None || (mustBeExact && promotion != Promotion::Exact)) return std::nullopt;
        cost += static_cast<unsigned>(promotion);
    }
    return cost;
}

bool isUsable(const Language& language, const BuiltinFunction& function) {
    return language.isIn(function.stages) && language.has(function.available);
}

// The explicit levels of GLSL 1.10 are for vertex shaders.
bool lacksLevels(const Language& language, const TextureFunction& function) {
    return function.op == ir::TextureOp::SampleLod && function.only != TextureKind::None &&
           language.stage == Stage::Fragment &&
           !language.has({130, 300, extension::kTextureLod | extension::kGpuShader4}) &&
           function.available.extensions != extension::kTextureLodEs;
}

bool isUsable(const Language& language, const TextureFunction& function) {
    return language.has(function.available) && !lacksLevels(language, function);
}

void checkOffsetRange(Unit& unit, Node offset) {
    for (const uint32_t word : offset->words) {
        const auto value = static_cast<int32_t>(word);
        unit.require(value >= unit.limits.minTexelOffset && value <= unit.limits.maxTexelOffset, offset->location,
                     "the texel offset {} is not between {} and {}", value, unit.limits.minTexelOffset,
                     unit.limits.maxTexelOffset);
    }
}

void checkTextureArguments(Unit& unit, const TextureFunction& function, std::span<const Node> arguments) {
    const bool gathers = function.op == ir::TextureOp::Gather;
    size_t next = offsetArgument(function, arguments[0]->type->basic);
    if (function.has(TextureFunction::kOffset)) {
        const Node offset = arguments[next++];
        // Since a gather's offset may vary, one out of range is undefined, and no error.
        const bool isFree = gathers && unit.language.has(kGpuShader5);
        unit.require(offset->isConstant() || (isFree && !function.has(TextureFunction::kFourOffsets)), offset->location,
                     "a texel offset must be constant");
        if (!isFree) checkOffsetRange(unit, offset);
    }
    if (!gathers || next == arguments.size()) return;
    const int32_t channel = expectConstantInteger(unit, arguments[next], "the gathered component");
    unit.require(channel >= 0 && channel < 4, arguments[next]->location,
                 "the gathered component must be between 0 and 3");
}

void checkImageAccess(Unit& unit, const BuiltinFunction& function, Node image) {
    const Location at = image->location;
    const bool isAtomic = function.form == Form::ImageAtomic;
    unit.require((image->memory & kWriteOnly) == 0 || !(isAtomic || function.form == Form::ImageLoad), at,
                 "{} cannot read an image that is 'writeonly'", function.name);
    unit.require((image->memory & kReadOnly) == 0 || !(isAtomic || function.form == Form::ImageStore), at,
                 "{} cannot write an image that is 'readonly'", function.name);
    const Variable* variable = rootOf(image);
    const int32_t format = variable ? variable->qualifiers.layout[LayoutId::Format] : -1;
    unit.require(!isAtomic || !unit.language.es || format < 0 || imageFormatName(format).starts_with("r32"), at,
                 "{} needs an image of one 32-bit component", function.name);
}

void checkInterpolant(Unit& unit, std::string_view function, Node operand) {
    const Variable* input = rootOf(operand);
    const bool isVarying = input && input->isInterface(StorageClass::In) &&
                           (!input->builtin || input->builtin->role == BuiltinVariable::Role::Input);
    unit.require(isVarying, operand->location, "{} needs an input of the shader", function);
    unit.require(operand->kind != Expression::Kind::Swizzle || unit.language.has({440}), operand->location,
                 "{} cannot take a swizzle", function);
    for (Node part = operand; part->isAccess() && unit.language.es; part = part->operands[0]) {
        unit.require(part->kind != Expression::Kind::Field || part->operands[0]->type->isBlock(), operand->location,
                     "{} cannot take a member of a structure", function);
    }
}

void checkArguments(Unit& unit, Location at, const BuiltinFunction& function, std::span<const Node> arguments) {
    for (const Node output : arguments.last(function.outputs())) markAssigned(unit, output);
    if (function.takesImage()) return checkImageAccess(unit, function, arguments[0]);
    switch (function.form) {
    case Form::Emit:
    case Form::End: {
        const int32_t stream = arguments.empty() ? 0 : expectConstantInteger(unit, arguments[0], "a stream");
        // One out of range is an error at link time.
        unit.shader.streams |= 1 << (static_cast<uint32_t>(stream) % pipeline::kMaxVertexStreams);
        return;
    }
    case Form::Barrier:
        return unit.require(unit.language.stage == Stage::Compute || unit.runsUnconditionally, at,
                            "a control shader's barrier() belongs in main, outside control flow and before any return");
    case Form::Interpolate: return checkInterpolant(unit, function.name, arguments[0]);
    case Form::Atomic: {
        const Variable* root = rootOf(arguments[0]);
        unit.require(root && (root->isInterface(StorageClass::Buffer) || root->isInterface(StorageClass::Shared)), at,
                     "{} needs a buffer variable or a shared one", function.name);
        return markAssigned(unit, arguments[0]);
    }
    default: return;
    }
}

Node fixedTransform(Unit& unit, Location at) {
    const Node matrix = makeReference(unit, {unit.names.intern("gl_ModelViewProjectionMatrix"), at});
    const Node vertex = makeReference(unit, {unit.names.intern("gl_Vertex"), at});
    return makeBinary(unit, {.kind = TokenKind::Punctuator, .punctuator = "*", .location = at}, matrix, vertex);
}

}  // namespace

BuiltinChoice chooseBuiltin(const Language& language, std::string_view name, ArgumentTypes arguments) {
    BuiltinChoice best;
    unsigned lowest = UINT_MAX;
    const auto consider = [&](const Overload& overload) {
        const unsigned cost = costOf(language, arguments, overload).value_or(UINT_MAX);
        if (cost < lowest) best = {overload, (lowest = cost) == 0};
    };
    for (const BuiltinFunction& function : builtinFunctionsNamed(name)) {
        if (isUsable(language, function)) forEachOverload(function, arguments, language, consider);
    }
    if (best.overload.result) return best;
    for (const TextureFunction& function : textureFunctionsNamed(name)) {
        if (isUsable(language, function)) forEachOverload(function, arguments, language, consider);
    }
    return best;
}

bool namesBuiltinFunction(const Unit& unit, std::string_view name) {
    const auto anyUsable = [&](auto rows) {
        return std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return isUsable(unit.language, row); });
    };
    return anyUsable(builtinFunctionsNamed(name)) || anyUsable(textureFunctionsNamed(name));
}

void explainMissingBuiltin(Unit& unit, const Identifier& callee) {
    const Language& language = unit.language;
    const auto& [name, at] = callee;
    for (const BuiltinFunction& function : builtinFunctionsNamed(name->text)) {
        unit.require(language.isIn(function.stages), at, "a {} shader cannot call '{}'", stageName(language.stage),
                     name->text);
        unit.fail(at, "'{}' {}", name->text, language.explainAbsence(function.available));
    }
    for (const TextureFunction& function : textureFunctionsNamed(name->text)) {
        const bool exists = language.has(function.available);
        unit.fail(
            at, "'{}' {}{}", name->text, exists ? "in a fragment shader " : "",
            language.explainAbsence(exists ? Availability{130, kNever, extension::kTextureLod} : function.available));
    }
}

Node callBuiltin(Unit& unit, const Identifier& callee, const Overload& overload, std::span<const Node> arguments) {
    const Location at = callee.location;
    const auto& [builtin, texture] = std::pair(overload.builtin, overload.texture);
    unit.need(builtin ? builtin->available : texture->available, at, callee.text());
    if (builtin && builtin->form == Form::Transform) return fixedTransform(unit, at);

    std::array<Node, std::tuple_size_v<decltype(overload.parameters)>> converted = {};
    const std::span<Node> operands = std::span(converted).first(arguments.size());
    const size_t inputs = arguments.size() - (builtin ? builtin->outputs() : 0);
    for (size_t i = 0; i < arguments.size(); ++i)
        operands[i] = i < inputs ? convertTo(unit, arguments[i], overload.parameters[i], "") : arguments[i];
    builtin ? checkArguments(unit, at, *builtin, operands) : checkTextureArguments(unit, *texture, operands);
    const Expression call = {.kind = builtin ? Expression::Kind::Builtin : Expression::Kind::Texture,
                             .location = at,
                             .type = overload.result,
                             .builtin = builtin,
                             .texture = texture};
    return finish(unit, call, operands);
}

}  // namespace tessera::glsl
