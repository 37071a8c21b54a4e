// Results, pointers, loads and stores.
//
// A result is a variable that is declared where it is computed, and so only a name for its value. If a use lies outside
// that scope, the declaration moves to the start of the function, and an assignment takes its place. A pointer is the
// chain of subscripts that it stands for.
#include <utility>

#include "languages/spirv/translator.h"

namespace tessera::spirv {

const Translator::Value& Translator::find(Id id) {
    if (const Instruction* global = values_.contains(id) ? nullptr : module_.definition(id);
        global && global->op == spv::OpVariable)
        declareGlobal(*global);
    const auto entry = values_.find(id);
    require(entry != values_.end() && (!entry->second.owner || entry->second.owner == body_.function),
            "%{} has no value here", id);
    const Value& found = entry->second;
    for (const Node node : {found.node, found.vertex, found.coordinate, found.sample}) {
        if (node && body_.function) keepInScope(node);
    }
    return found;
}

Node Translator::value(Id id) {
    const Value& found = find(id);
    require(!found.isPointer, "%{} is a pointer, not a value", id);
    return found.node;
}

Node Translator::pointee(Id id) {
    const Value& found = find(id);
    require(found.isPointer && !found.builtins && !found.coordinate, "%{} does not point to a variable", id);
    return found.node;
}

uint32_t Translator::constantInteger(Id id) {
    return static_cast<uint32_t>(expectConstantInteger(unit_, value(id), text("%{}", id)));
}

void Translator::keepInScope(Node node) {
    spend(1);
    for (const Node operand : node->operands) keepInScope(operand);
    Variable* variable = node->variable;
    if (!variable) return;
    unit_.noteUse(*variable, at_);
    const auto declared = body_.results.find(variable);
    if (declared == body_.results.end() || body_.openScopes[declared->second.scope]) return;
    Statement& original = *declared->second.statement;
    body_.results.erase(declared);
    body_.prologue.push_back(arena_.make(original));
    original = {Statement::Kind::Expression, original.location,
                assignment(node, std::exchange(variable->initializer, nullptr))};
}

Statement* Translator::statement(Statement statement) {
    statement.location = at_;
    return arena_.make(statement);
}

Statement* Translator::emit(const Statement& added) {
    require(body_.statements != nullptr, "this operation is not constant");
    Statement* made = statement(added);
    body_.statements->push_back(made);
    return made;
}

void Translator::perform(Node node) { emit({.kind = Statement::Kind::Expression, .expression = node}); }

Variable* Translator::local(const Type* type) { return arena_.make(Variable{"", type, at_}); }

Variable* Translator::functionVariable(const Type* type, Node initializer) {
    Variable* variable = local(type);
    variable->initializer = initializer;
    body_.prologue.push_back(statement({.kind = Statement::Kind::Declaration, .variable = variable}));
    return variable;
}

Node Translator::reference(Variable& variable) {
    unit_.noteUse(variable, at_);
    return arena_.make(
        Expression{.kind = Kind::Variable, .location = at_, .type = variable.type, .variable = &variable});
}

Node Translator::assignment(Node target, Node source) {
    rootOf(target)->usage.assignedElements = ~0u;
    return finish(unit_, {.kind = Kind::Assign, .location = at_, .type = target->type},
                  {target, fit(source, target->type)});
}

// A control shader can write only its own vertex, whichever it names.
Node Translator::ofOwnVertex(Node target) {
    require(target->isAccess(), "a control shader cannot write all vertices at once");
    const Node base = target->operands[0];
    if (base->isAccess()) {
        const Node own = ofOwnVertex(base);
        return target->kind == Kind::Field ? part(own, target->field) : subscript(own, target->operands[1]);
    }
    if (!invocation_)
        invocation_ = builtinVariable(spv::BuiltInInvocationId, StorageClass::In, numericType(Scalar::Int), {}, 0);
    return subscript(base, reference(*invocation_->variable));
}

void Translator::store(Node target, Node source) {
    const Variable& root = *rootOf(target);
    const Type& type = *target->type;
    const bool isWhole = type.isArray() ? type.runtimeSized || type.withoutArray().isBlock()
                                        : type.isBlock() && type.fields.back().type->runtimeSized;
    require(!root.isInterface(StorageClass::In) && !root.isInterface(StorageClass::Uniform) &&
                !type.contains(Type::kOpaque) && !(root.isInterface(StorageClass::Buffer) && isWhole),
            "'{}' cannot be written", root.name);
    perform(assignment(root.isPerVertex(stage_) ? ofOwnVertex(target) : target, source));
}

void Translator::define(const Instruction& instruction, Node node) {
    if (instruction.result == 0 || typeInfo(instruction.type).type->isVoid()) return perform(node);
    if (node->type->contains(Type::kOpaque)) {
        values_[instruction.result] = {node, body_.function};
        return;
    }
    const Type* type = valueType(instruction.type);
    node = fit(node, type);
    if (!node->isConstant()) {
        Variable* result = local(type);
        result->initializer = node;
        body_.results[result] = {emit({.kind = Statement::Kind::Declaration, .variable = result}), body_.scope};
        node = reference(*result);
    }
    values_[instruction.result] = {node, body_.function};
}

Translator::Value Translator::accessChain(const Instruction& instruction) {
    Value pointer = find(instruction[0]);
    require(pointer.isPointer && !pointer.coordinate, "%{} does not point to a variable", instruction[0]);
    pointer.owner = body_.function;
    for (const Id index : instruction.from(1)) {
        if (!pointer.builtins) {
            pointer.node = subscript(pointer.node, value(index));
        } else if (typeInfo(pointer.builtins->type).type->isArray() && !pointer.vertex) {
            pointer.vertex = value(index);
        } else {
            pointer.node = builtinMember(*std::exchange(pointer.builtins, nullptr), constantInteger(index));
            if (pointer.vertex) pointer.node = subscript(pointer.node, std::exchange(pointer.vertex, nullptr));
        }
    }
    return pointer;
}

void Translator::execute(const Instruction& instruction) {
    begin(instruction);
    const Id result = instruction.result;
    switch (instruction.op) {
    case spv::OpNop:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge: return;
    case spv::OpUndef: return define(instruction, zero(valueType(instruction.type)));
    case spv::OpPhi: return define(instruction, reference(*body_.phis.at(result)));
    case spv::OpVariable: {
        const Type* type = valueType(typeInfo(instruction.type).pointee);
        const Node initial = instruction.operands.size() > 1 ? fit(value(instruction[1]), type) : nullptr;
        require(instruction[0] == spv::StorageClassFunction && (!initial || initial->isConstant()),
                "a function's variable has the storage class Function, and starts as a constant");
        values_[result] = {reference(*functionVariable(type, initial)), body_.function, true};
        return;
    }
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: values_[result] = accessChain(instruction); return;
    case spv::OpCopyObject:
    case spv::OpImage: (values_[result] = Value(find(instruction[0]))).owner = body_.function; return;
    case spv::OpImageTexelPointer: {
        const Value texel = {.node = pointee(instruction[0]),
                             .owner = body_.function,
                             .isPointer = true,
                             .coordinate = value(instruction[1]),
                             .sample = value(instruction[2])};
        values_[result] = texel;
        return;
    }
    case spv::OpLoad: return define(instruction, pointee(instruction[0]));
    case spv::OpStore:
    case spv::OpCopyMemory: {
        const Node target = pointee(instruction[0]);
        return store(target, instruction.op == spv::OpStore ? value(instruction[1]) : pointee(instruction[1]));
    }
    case spv::OpArrayLength: {
        const Node array = part(pointee(instruction[0]), instruction[1]);
        require(array->type->runtimeSized, "member {} is not a runtime array", instruction[1]);
        return define(
            instruction,
            finish(unit_, {.kind = Kind::Length, .location = at_, .type = numericType(Scalar::Int)}, {array}));
    }
    case spv::OpFunctionCall: return define(instruction, callFunction(instruction));
    case spv::OpEmitVertex: return perform(call("EmitVertex", {}));
    case spv::OpEndPrimitive: return perform(call("EndPrimitive", {}));
    case spv::OpEmitStreamVertex: return perform(call("EmitStreamVertex", {integer(constantInteger(instruction[0]))}));
    case spv::OpEndStreamPrimitive:
        return perform(call("EndStreamPrimitive", {integer(constantInteger(instruction[0]))}));
    case spv::OpControlBarrier:
        unit_.runsUnconditionally = body_.function->name == "main" && body_.scope == 0 && body_.returns == 0;
        return perform(call("barrier", {}));
    case spv::OpMemoryBarrier: return perform(call("memoryBarrier", {}));
    default: break;
    }
    const uint32_t op = instruction.op;
    define(instruction, op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor          ? atomic(instruction)
                        : isLookup(op)                                             ? lookUp(instruction)
                        : op >= spv::OpImageRead && op <= spv::OpImageQuerySamples ? accessImage(instruction)
                        : op == spv::OpExtInst                                     ? extended(instruction)
                                                                                   : compute(instruction));
}

}  // namespace tessera::spirv
