// Functions: their parameters, calls and blocks. Only those that the entry point can reach are translated.
#include "languages/spirv/translator.h"

namespace tessera::spirv {

Function* Translator::functionAt(Id id) {
    Function*& function = functions_[id];
    if (function) return function;
    const Instruction* header = module_.definition(id);
    if (!header || header->op != spv::OpFunction) unit_.fail(at_, "%{} is not a function", id);
    const Type* result = typeInfo(header->type).type->isVoid() ? glsl::voidType() : valueType(header->type);
    function =
        arena_.make(Function{.name = arena_.copyText(text("%{}", id)), .location = header->at, .result = result});
    function->shader = &unit_.shader;

    // What a pointer points to is copied in and out, which is the same, as parameters do not alias.
    std::vector<Variable*> parameters;
    for (const Instruction& each : module_.instructions().subspan(header->at.line)) {
        if (each.op == spv::OpLine || each.op == spv::OpNoLine) continue;
        if (each.op != spv::OpFunctionParameter) break;
        const TypeInfo& type = typeInfo(each.type);
        const bool isOpaque = type.type->contains(Type::kOpaque), isPointer = type.pointee != 0;
        require(!type.isOpenEnded, "a parameter needs a size");
        Variable* parameter = local(isOpaque ? type.type : valueType(isPointer ? type.pointee : each.type));
        parameter->qualifiers.storage = isPointer && !isOpaque ? StorageClass::InOut : StorageClass::In;
        parameters.push_back(parameter);
        values_[each.result] = {reference(*parameter), function, isPointer};
    }
    function->parameters = arena_.copy(parameters);
    unit_.shader.functions.push_back(function);
    untranslated_.push_back(id);
    return function;
}

Node Translator::callFunction(const Instruction& instruction) {
    const Function* function = functionAt(instruction[0]);
    require(instruction.from(1).size() == function->parameters.size(), "{} takes {} arguments", function->name,
            function->parameters.size());
    std::vector<Node> arguments;
    for (const Variable* parameter : function->parameters) {
        const Id id = instruction[1 + arguments.size()];
        const bool isCopiedOut = parameter->qualifiers.storage == StorageClass::InOut;
        const Node argument =
            isCopiedOut || (find(id).isPointer && parameter->type->contains(Type::kOpaque)) ? pointee(id) : value(id);
        require(areAlike(*argument->type, *parameter->type), "{} stands where {} is needed", *argument->type,
                *parameter->type);
        arguments.push_back(argument);
        if (!isCopiedOut) continue;
        Variable& root = *rootOf(argument);
        require(!root.isGlobal || root.isInterface(StorageClass::None) || root.isInterface(StorageClass::Shared) ||
                    (root.isInterface(StorageClass::Out) && stage_ != Stage::TessControl),
                "a function cannot take a pointer to '{}'", root.name);
        root.usage.assignedElements = ~0u;
    }
    return body_.calls.emplace_back(finish(
        unit_, {.kind = Kind::Call, .location = at_, .type = function->result, .function = function}, arguments));
}

// A phi is a variable that each predecessor sets before it branches, whichever way it then goes.
void Translator::findBlocks(const Instruction& header, Id& entry) {
    Block* block = nullptr;
    for (const Instruction& each : module_.instructions().subspan(header.at.line)) {
        at_ = each.at;
        if (each.op == spv::OpFunctionEnd) return;
        if (each.op == spv::OpFunction) break;
        if (each.op == spv::OpLabel) {
            if (!block) entry = each.result;
            block = &body_.blocks[each.result];
        } else if (block && each.op != spv::OpLine && each.op != spv::OpNoLine) {
            block->instructions = {block->instructions.empty() ? &each : block->instructions.data(), &each + 1};
        }
        if (each.op != spv::OpPhi) continue;
        Variable* phi = body_.phis[each.result] = functionVariable(valueType(each.type));
        for (size_t i = 0; i < each.operands.size(); i += 2)
            body_.blocks[each[i + 1]].phiInputs.emplace_back(phi, each[i]);
    }
    unit_.fail(at_, "the function %{} has no end", header.result);
}

void Translator::translateFunction(const Instruction& header, Function& function) {
    body_ = {&function};
    Id entry = 0;
    findBlocks(header, entry);
    const std::span<const Statement* const> statements = scoped([&] { follow(entry, 0); });
    body_.prologue.insert(body_.prologue.end(), statements.begin(), statements.end());
    function.body = statement({.children = arena_.copy(body_.prologue)});
    function.calls = arena_.copy(body_.calls);
    function.returnsEarly = body_.returns != 1 || statements.back()->kind != Statement::Kind::Return;
}

}  // namespace tessera::spirv
