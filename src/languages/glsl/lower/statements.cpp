// Lowers statements to regions. Every jump is an exit from a block or loop.
#include <algorithm>
#include <utility>

#include "ir/shader_ops.h"
#include "languages/glsl/lower/lowering.h"

namespace tessera::glsl {
namespace {

// A chain of else-ifs longer than this becomes a flat list in a block, whose depth does not grow.
constexpr size_t kMostNestedArms = 8;

bool isLabel(const Statement* statement) { return statement->kind == Statement::Kind::Label; }

// Whether the loop counts in constant steps to a constant or uniform bound, as it then does for every fragment.
bool isCounted(const Statement& loop) {
    if (!loop.expression || loop.expression->kind != Expression::Kind::Binary || !loop.step) return false;
    const Node counter = loop.expression->operands[0], bound = loop.expression->operands[1], step = loop.step;
    const bool isFixed =
        bound->isConstant() || (bound->variable && bound->variable->isInterface(StorageClass::Uniform));
    const bool assigns = step->kind == Expression::Kind::Assign || step->kind == Expression::Kind::PostIncrement;
    return isFixed && assigns && counter->variable && step->operands[0]->variable == counter->variable &&
           step->operands[1]->isConstant();
}

}  // namespace

Components Lowering::inlineBody(const Function& function) {
    Components result;
    const Frame caller = std::exchange(frame_, {.precise = frame_.precise || function.shader->precise});
    if (function.returnsEarly) {
        const Place slot = frame_.result = allocate(*function.result, false);
        ir::block([&](ir::Region body) {
            frame_.returns = body;
            lowerAll(function.body->children);
        });
        result = read(slot);
    } else {
        frame_.returned = &result;
        lowerAll(function.body->children);
    }
    frame_ = caller;
    return result;
}

void Lowering::lowerAll(Statements statements) {
    for (const Statement* statement : statements) lowerStatement(*statement);
}

void Lowering::lowerStatement(const Statement& statement) {
    const NestingGuard guard = enter(statement.location);
    switch (statement.kind) {
    case Statement::Kind::Declaration:
        if (needsStorage(*statement.variable))
            locals_.insert_or_assign(statement.variable, declare(*statement.variable));
        break;
    case Statement::Kind::Expression: return perform(statement.expression);
    case Statement::Kind::If:
        return statement.children.size() > kMostNestedArms ? lowerLongChain(statement.children)
                                                           : lowerArms(statement.children);
    case Statement::Kind::Switch: return lowerSwitch(statement);
    case Statement::Kind::Loop: return lowerLoop(statement);
    case Statement::Kind::Break: return frame_.breaks.exit();
    case Statement::Kind::Continue: return frame_.continues.exit();
    case Statement::Kind::Scope:
        return ir::block([&](ir::Region region) {
            regions_[&statement] = region;
            lowerAll(statement.children);
        });
    case Statement::Kind::Leave: {
        const ir::Region region = regions_.at(statement.target);
        return statement.expression ? region.exitIf(value(statement.expression)[0].asBool()) : region.exit();
    }
    case Statement::Kind::Return: return lowerReturn(statement);
    case Statement::Kind::Discard: discarded_->set(ir::Bool(true)); return ir::discard();
    default: return lowerAll(statement.children);
    }
}

void Lowering::lowerReturn(const Statement& statement) {
    Components result = statement.expression ? value(statement.expression) : Components();
    if (tracesValues() && !result.empty()) {
        locate(statement.location);
        markValue(TraceSite::Kind::Assignment, "returned", *statement.expression->type, result);
    }
    if (frame_.returned) {
        *frame_.returned = std::move(result);
        return;
    }
    write(frame_.result, result);
    frame_.returns.exit();
}

void Lowering::lowerArms(Statements arms) {
    const Statement& arm = *arms[0];
    const NestingGuard guard = enter(arm.location);
    if (!arm.expression) return lowerAll(arm.children);
    const ir::Bool condition = value(arm.expression)[0].asBool();
    if (arms.size() == 1) return when(condition, [&] { lowerAll(arm.children); });
    when(
        condition, [&] { lowerAll(arm.children); }, [&] { lowerArms(arms.subspan(1)); });
}

void Lowering::lowerLongChain(Statements arms) {
    ir::block([&](ir::Region chain) {
        for (const Statement* arm : arms) {
            when(arm->expression ? value(arm->expression)[0].asBool() : ir::Bool(true), [&] {
                lowerAll(arm->children);
                chain.exit();
            });
        }
    });
}

void Lowering::lowerSwitch(const Statement& statement) {
    const ir::Int selector = value(statement.expression)[0].asInt();
    // What one case declares, the later ones can use.
    for (const Statement* child : statement.children) {
        if (child->kind != Statement::Kind::Declaration || !needsStorage(*child->variable)) continue;
        const Variable& variable = *child->variable;
        locals_[&variable] =
            allocate(*withImpliedLengths(linker_.arena, variable.type), variable.usage.dynamicallyIndexed);
    }
    ir::block([&](ir::Region body) {
        const ir::Region outer = std::exchange(frame_.breaks, body);
        lowerCases(statement.children, selector);
        frame_.breaks = outer;
    });
}

// A case runs if its own label or any earlier one matches: those that did not fall through have left the block.
void Lowering::lowerCases(Statements children, ir::Int selector) {
    const auto matches = [&](const Statement& label) { return selector == ir::Int(label.expression->words[0]); };
    ir::Bool entered(false), anyMatches(false);
    for (const Statement* child : children) {
        if (isLabel(child) && child->expression) anyMatches = anyMatches | matches(*child);
    }
    for (auto next = children.begin(); next != children.end();) {
        for (; next != children.end() && isLabel(*next); ++next)
            entered = entered | ((*next)->expression ? matches(**next) : !anyMatches);
        const Statements body(next, std::find_if(next, children.end(), isLabel));
        next += body.size();
        when(entered, [&] {
            for (const Statement* statement : body) {
                if (statement->kind != Statement::Kind::Declaration) {
                    lowerStatement(*statement);
                } else if (const Node initializer = statement->variable->initializer) {
                    const Components initial = value(initializer);
                    write(placeOf(*statement->variable), initial);
                }
            }
        });
    }
}

void Lowering::lowerLoop(const Statement& loop) {
    const NestingGuard guard = enter(loop.location);
    const Frame outer = frame_;
    ir::loop([&](ir::Region region) {
        if (stage_.language.spirv) regions_[&loop] = region;
        const auto test = [&] {
            if (loop.variable) locals_.insert_or_assign(loop.variable, declare(*loop.variable));
            if (loop.expression) region.exitIf(!value(loop.expression)[0].asBool());
        };
        const auto body = [&](ir::Region turn) {
            frame_.breaks = region;
            frame_.continues = turn;
            lowerAll(loop.children);
        };
        // A discarded fragment goes on as a helper, perhaps with the very values that its discard kept from this loop.
        if (discarded_ && !isCounted(loop)) region.exitIf(discarded_->get());
        if (!loop.testsLast) test();
        loop.continues ? ir::block(body) : body({});
        if (loop.step) value(loop.step);
        if (loop.testsLast) test();
    });
    frame_ = outer;
}

}  // namespace tessera::glsl
