// Lowers calls. A shader's own functions are inlined, and a choice of subroutine or texture becomes branches.
#include <algorithm>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/lower/lowering.h"

namespace tessera::glsl {
namespace {

using Form = BuiltinFunction::Form;

Components convertAll(Components value, const Type& from, const Type& to) {
    if (!from.isNumeric()) return value;
    for (Component& component : value) component = convert(component, from.basic.scalar, to.basic.scalar);
    return value;
}

// A subscript of an array of samplers or images is a chain of selections among constants. Any other may be anything.
bool mayEqual(ir::Value index, uint32_t texture) {
    const ir::Builder& builder = ir::Builder::current();
    const auto allows = [&](ir::Value value) { return ir::constantBits({value}).value_or(texture) == texture; };
    for (; builder[index].op == ir::Op::Select; index = builder[index].operands[2]) {
        if (allows(builder[index].operands[1])) return true;
    }
    return allows(index);
}

}  // namespace

Components Lowering::callBuiltin(Node node) {
    const BuiltinFunction& function = *node->builtin;
    switch (function.form) {
    case Form::Values: return evaluateBuiltin(node);
    case Form::Emit:
        writeOutputs();
        ir::emitVertex(streamOf(node));
        return {};
    case Form::End: ir::endPrimitive(streamOf(node)); return {};
    case Form::Barrier: ir::barrier(); return {};
    case Form::Interpolate: return interpolate(node);
    case Form::Atomic: return {modifyMemory(node)};
    case Form::Counter: return {modifyCounter(node)};
    default: return accessTextureOrImage(node);
    }
}

uint32_t Lowering::streamOf(Node call) {
    const uint32_t stream = call->operands.empty() ? 0 : call->operands[0]->words[0];
    linker_.require(stream < pipeline::kMaxVertexStreams, call->location, "the stream {} is not between 0 and {}",
                    static_cast<int32_t>(stream), pipeline::kMaxVertexStreams - 1);
    return stream;
}

Components Lowering::evaluateBuiltin(Node node) {
    const BuiltinFunction& function = *node->builtin;
    const size_t inputs = node->operands.size() - function.outputs();
    std::vector<Operand> arguments;
    std::vector<Place> targets;
    arguments.reserve(inputs);
    for (const Node operand : node->operands.first(inputs)) arguments.push_back({operand->type, value(operand)});
    for (const Node operand : node->operands.subspan(inputs)) targets.push_back(place(operand));
    locate(node->location);
    if (linker_.traces) markIfUndefined(function.name, arguments);
    Components results = function.evaluate(arguments);
    for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
        const auto first = results.end() - target->type().basic.components();
        write(*target, {first, results.end()});
        results.erase(first, results.end());
    }
    return results;
}

Components Lowering::interpolate(Node node) {
    const Place input = place(node->operands[0]);
    const Components where = node->operands.size() > 1 ? value(node->operands[1]) : Components();
    const uint32_t global = stage_.globalIndices.at(rootOf(node->operands[0]));
    return read(input.within(keep(interpolatedStorage(global, where))));
}

ir::Int Lowering::modifyMemory(Node node) {
    const Place target = place(node->operands[0]);
    const ir::Int expected = node->operands.size() > 2 ? value(node->operands[1])[0].asInt() : ir::Int();
    const ir::Int operand = value(node->operands.back())[0].asInt();
    locate(node->location);
    spend(target.cost());
    return target.modify(atomicOpFor(*node->builtin, node->type->basic.scalar), operand, expected);
}

ir::Int Lowering::modifyCounter(Node node) {
    const Place counter = place(node->operands[0]);
    const int32_t step = node->builtin->step;
    if (step == 0) return read(counter)[0].asInt();
    if (node->operands.size() > 1) {
        const ir::Int expected = node->operands.size() > 2 ? value(node->operands[1])[0].asInt() : ir::Int();
        const ir::Int operand = value(node->operands.back())[0].asInt();
        return counter.modify(node->builtin->atomic, step < 0 ? ir::Int(0) - operand : operand, expected);
    }
    const ir::Int old = counter.modify(ir::AtomicOp::Add, step);
    return step < 0 ? old + step : old;
}

Components Lowering::accessTextureOrImage(Node node) {
    const std::vector<Operand> arguments = operands(node);
    const Type& type = *arguments[0].type;
    const ir::Int index = arguments[0].value[0].asInt();
    linker_.reflection.scalarComparisons |= type.basic.shadow && node->type == numericType(Scalar::Float);
    const auto access = [&](uint8_t texture) {
        return node->texture ? accessTexture(*node->texture, arguments, texture)
                             : accessImage(*node->builtin, arguments, texture);
    };
    const auto isIndex = [&](const auto& texture) {
        return constantBits(index) == texture.first && texture.second == &type;
    };
    if (const auto known = std::ranges::find_if(textures_, isIndex); known != textures_.end())
        return access(known->first);
    // The optimiser removes all but one of these once it has unrolled a loop that counts the index.
    const Place result = allocate(*node->type, false);
    for (const auto& texture : textures_) {
        if (texture.second == &type && mayEqual(index.id, texture.first))
            when(index == ir::Int(uint32_t{texture.first}), [&] { write(result, access(texture.first)); });
    }
    return read(result);
}

Place Lowering::pass(const Variable& parameter, const Place& argument) {
    if (parameter.qualifiers.storage != StorageClass::Out) return bind(parameter, argument);
    return allocate(*parameter.type, parameter.usage.dynamicallyIndexed);
}

Components Lowering::inlineCall(Node node, const Function& function, FunctionRef<Place(size_t)> argument) {
    const size_t count = function.parameters.size();
    std::vector<Place> arguments(count), parameters(count);
    for (size_t i = 0; i < count; ++i) {
        arguments[i] = argument(i);
        parameters[i] = pass(*function.parameters[i], arguments[i]);
    }
    for (size_t i = 0; i < count; ++i) locals_[function.parameters[i]] = parameters[i];
    Components result = inlineBody(function);
    locate(node->location);
    for (size_t i = 0; i < count; ++i) {
        if (function.parameters[i]->qualifiers.storage == StorageClass::In) continue;
        if (arguments[i].type().isNumeric()) {
            write(arguments[i], convertAll(read(parameters[i]), parameters[i].type(), arguments[i].type()));
        } else {
            copy(arguments[i], parameters[i]);
        }
        if (tracesValues())
            markValue(TraceSite::Kind::Assignment, spell(node->operands[i]), arguments[i].type(), read(arguments[i]));
    }
    return result;
}

Components Lowering::callSubroutine(Node node) {
    const Function& signature = *node->function;
    const ir::Int chosen = value(node->operands.back())[0].asInt();
    std::vector<Place> arguments;
    for (size_t i = 0; i < signature.parameters.size(); ++i) {
        const Variable& parameter = *signature.parameters[i];
        const Place given = place(node->operands[i]);
        arguments.push_back(parameter.qualifiers.storage == StorageClass::In ? bind(parameter, given) : given);
    }
    const Place result = allocate(*node->type, false);
    for (const auto& candidate : stage_.subroutines) {
        const Function& function = *candidate.second;
        if (std::ranges::find(function.subroutineTypes, signature.name, &Type::name) == function.subroutineTypes.end())
            continue;
        const auto agree = [&](const Variable* a, const Variable* b) {
            return a->qualifiers.storage == b->qualifiers.storage && commonType(linker_.arena, a->type, b->type);
        };
        linker_.require(commonType(linker_.arena, function.result, signature.result) &&
                            std::ranges::equal(function.parameters, signature.parameters, agree),
                        function.location, "shaders disagree on the subroutine type '{}'", signature.name);
        when(chosen == ir::Int(candidate.first),
             [&] { write(result, inlineCall(node, function, [&](size_t i) { return arguments[i]; })); });
    }
    return read(result);
}

Components Lowering::call(Node node) {
    if (node->function->isSignature) return callSubroutine(node);
    const Function* definition = node->function->body ? node->function : stage_.definitions.at(node->function);
    linker_.require(definition != nullptr, node->location, "'{}' is called, but no shader defines it",
                    node->function->name);
    return inlineCall(node, *definition, [&](size_t i) { return place(node->operands[i]); });
}

}  // namespace tessera::glsl
