// Turns structured control flow back into nested statements.
//
// Each merge block, continue target and loop header is the end of a region, so a branch to one is an exit from that
// region, or nothing at all if the region ends there anyway. Any other block has one predecessor, and simply follows
// it. A block that is reached twice shows that the flow is not structured.
#include <algorithm>

#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

// The instruction before the block's last, if it is of that kind.
const Instruction* mergeOf(std::span<const Instruction> block, uint32_t op) {
    return block.size() > 1 && block[block.size() - 2].op == op ? &block[block.size() - 2] : nullptr;
}

}  // namespace

std::span<const Statement* const> Translator::scoped(FunctionRef<void()> fill) {
    const glsl::NestingGuard guard(depth_, glsl::kNestingBound, unit_, at_);
    Statements statements;
    Statements* outer = std::exchange(body_.statements, &statements);
    const size_t outerScope = std::exchange(body_.scope, body_.openScopes.size());
    body_.openScopes.push_back(true);
    fill();
    body_.openScopes[std::exchange(body_.scope, outerScope)] = false;
    body_.statements = outer;
    return arena_.copy(statements);
}

// Returns whether anything that it translates branches to the label.
bool Translator::within(Id label, Statement* region, FunctionRef<void()> fill) {
    Exit exit = {region};
    body_.exits[label].push_back(&exit);
    fill();
    body_.exits[label].pop_back();
    return exit.isTaken;
}

// If nothing leaves it early, it needs no region.
bool Translator::scopeEndingAt(Id label, FunctionRef<void()> fill) {
    Statement* region = statement({});
    const bool isReached = within(label, region, [&] { region->children = scoped(fill); });
    if (region->kind == Statement::Kind::Scope) {
        body_.statements->push_back(region);
    } else {
        body_.statements->insert(body_.statements->end(), region->children.begin(), region->children.end());
    }
    return isReached;
}

Translator::Exit* Translator::exitAt(Id label) {
    const auto found = body_.exits.find(label);
    return found == body_.exits.end() || found->second.empty() ? nullptr : found->second.back();
}

void Translator::leave(Exit& exit, Node condition) {
    exit.isTaken = true;
    if (exit.region->kind == Statement::Kind::Block) exit.region->kind = Statement::Kind::Scope;
    emit({.kind = Statement::Kind::Leave, .expression = condition, .target = exit.region});
}

// Translates blocks until the flow leaves the construct. `next` is where it goes if the statements just end.
void Translator::follow(Id label, Id next) {
    do {
        if (Exit* exit = exitAt(label)) {
            exit->isTaken = true;
            if (label != next) leave(*exit, nullptr);
            return;
        }
        Block& block = body_.blocks[label];
        require(!block.instructions.empty(), "%{} is not a block of this function", label);
        require(!std::exchange(block.isTranslated, true), "the control flow to %{} is not structured", label);
        const Instruction* merge = mergeOf(block.instructions, spv::OpLoopMerge);
        label = merge ? translateLoop(label, block, *merge) : translateBlock(block, next);
    } while (label != 0);
}

// These three return the block that follows, or zero.
Id Translator::translateLoop(Id header, Block& block, const Instruction& merge) {
    const Id continuing = merge[1];
    const auto turn = [&] {
        const auto body = [&] {
            if (const Id first = translateBlock(block, continuing)) follow(first, continuing);
        };
        if (continuing == header) return body();
        if (!scopeEndingAt(continuing, body)) return;
        follow(continuing, header);
    };
    Statement* loop = emit({.kind = Statement::Kind::Loop});
    const bool ends = within(merge[0], loop, [&] { loop->children = scoped([&] { scopeEndingAt(header, turn); }); });
    return ends ? merge[0] : 0;
}

Id Translator::translateBlock(Block& block, Id next) {
    for (const Instruction& instruction : block.instructions.first(block.instructions.size() - 1)) execute(instruction);
    const Instruction& last = block.instructions.back();
    begin(last);
    for (const auto& [phi, input] : block.phiInputs) {
        const Node given = value(input);
        store(reference(*phi), given);
    }
    if (const Instruction* selection = mergeOf(block.instructions, spv::OpSelectionMerge)) {
        const Id merge = (*selection)[0];
        require(last.op == spv::OpSwitch || last.op == spv::OpBranchConditional, "a selection must end its block");
        const bool merges = scopeEndingAt(merge, [&] {
            last.op == spv::OpSwitch ? emitSwitch(last) : emitIf(value(last[0]), last[1], last[2], merge);
        });
        return merges ? merge : 0;
    }
    return branch(last, next);
}

Id Translator::branch(const Instruction& instruction, Id next) {
    const Type* result = body_.function->result;
    const auto target = [&](size_t i) {
        require(instruction[i] != 0, "%0 is not a block");
        return instruction[i];
    };
    switch (instruction.op) {
    case spv::OpBranch: return target(0);
    case spv::OpBranchConditional: {
        const Node condition = fit(value(instruction[0]), numericType(Scalar::Bool));
        const Id then = target(1), otherwise = target(2);
        if (then == otherwise) return then;
        if (exitAt(then) && (then != next || !exitAt(otherwise))) return leave(*exitAt(then), condition), otherwise;
        if (exitAt(otherwise)) return leave(*exitAt(otherwise), unary(Operator::Not, condition)), then;
        emitIf(condition, then, otherwise, next);
        return 0;
    }
    case spv::OpKill:
    case spv::OpTerminateInvocation:
        require(stage_ == Stage::Fragment, "only a fragment shader can kill its invocation");
        unit_.shader.discards = true;
        emit({.kind = Statement::Kind::Discard});
        return 0;
    case spv::OpReturn:
    case spv::OpReturnValue:
        require(result->isVoid() == (instruction.op == spv::OpReturn), "the function returns {}", *result);
        ++body_.returns;
        emit({.kind = Statement::Kind::Return,
              .expression = result->isVoid() ? nullptr : fit(value(instruction[0]), result)});
        return 0;
    case spv::OpUnreachable: return 0;
    default: unit_.fail(at_, "a block cannot end with opcode {}", instruction.op);
    }
}

void Translator::emitIf(Node condition, Id then, Id otherwise, Id next) {
    if (then == otherwise) return follow(then, next);
    condition = fit(condition, numericType(Scalar::Bool));
    Statement* choice = emit({.kind = Statement::Kind::If});
    Statements arms;
    for (const Id label : {then, otherwise}) {
        Statement* arm = statement({.kind = Statement::Kind::Arm, .expression = label == then ? condition : nullptr});
        arm->children = scoped([&] { follow(label, next); });
        if (label == then || !arm->children.empty()) arms.push_back(arm);
    }
    choice->children = arena_.copy(arms);
}

// A case that falls through must come just before the one that it falls into.
void Translator::emitSwitch(const Instruction& instruction) {
    struct Case {
        Id label = 0;
        Statements statements;
        Case* fallsInto = nullptr;
        bool isFallenInto = false;
    };
    const Node selector = fit(value(instruction[0]), numericType(Scalar::Int));
    std::deque<Case> cases;
    std::map<Id, Case*> byLabel;
    const auto addLabel = [&](Id label, Node matched) {
        Case*& known = byLabel[label];
        if (!known) known = &cases.emplace_back(Case{label});
        known->statements.push_back(statement({.kind = Statement::Kind::Label, .expression = matched}));
    };
    addLabel(instruction[1], nullptr);
    for (size_t i = 2; i < instruction.operands.size(); i += 2) addLabel(instruction[i + 1], integer(instruction[i]));

    // The start of each case is an exit from the one in hand. Other labels leave the switch.
    std::vector<Case*> inner;
    for (Case& each : cases) {
        if (!exitAt(each.label)) inner.push_back(&each);
    }
    std::vector<Exit> exits(inner.size());
    for (size_t i = 0; i < inner.size(); ++i) body_.exits[inner[i]->label].push_back(&exits[i]);
    for (Case& each : cases) {
        spend(inner.size() / 16);
        Statement* region = statement({});
        for (Exit& exit : exits) exit = {region};
        std::vector<Exit*>& own = body_.exits[each.label];
        Exit* const start = std::ranges::count(inner, &each) != 0 ? own.back() : nullptr;
        if (start) own.pop_back();
        region->children = scoped([&] { follow(each.label, 0); });
        if (start) own.push_back(start);
        each.statements.push_back(region);
        for (size_t i = 0; i < inner.size(); ++i) {
            if (!exits[i].isTaken) continue;
            require(!each.fallsInto && !std::exchange(inner[i]->isFallenInto, true), "the cases fall into each other");
            each.fallsInto = inner[i];
        }
    }
    for (const Case* each : inner) body_.exits[each->label].pop_back();

    Statements children;
    size_t placed = 0;
    for (const Case& first : cases) {
        for (const Case* each = first.isFallenInto ? nullptr : &first; each; each = each->fallsInto, ++placed)
            children.insert(children.end(), each->statements.begin(), each->statements.end());
    }
    require(placed == cases.size(), "the cases fall into each other");
    emit({.kind = Statement::Kind::Switch, .expression = selector, .children = arena_.copy(children)});
}

}  // namespace tessera::spirv
