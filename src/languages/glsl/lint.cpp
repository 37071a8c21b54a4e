// A read is reported if no write comes before it in the text. Under a condition inside a loop it may still follow a
// write of an earlier turn, so there it is reported only if the variable is never written at all.
#include "languages/glsl/lint.h"

#include <algorithm>
#include <unordered_set>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/variables.h"

namespace tessera::glsl {
namespace {

class UnsetReads {
public:
    explicit UnsetReads(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

    void visit(const Function& function) {
        for (const Variable* parameter : function.parameters) {
            if (parameter->qualifiers.storage == StorageClass::Out) unset_.insert(parameter);
        }
        visit(*function.body, {});
    }

private:
    struct Position {
        bool inLoop = false, mayRunLate = false;
        Position conditional() const { return {inLoop, inLoop}; }
    };

    void visit(const Statement& statement, Position position) {
        using Kind = Statement::Kind;
        const bool isLoop = statement.kind == Kind::Loop;
        if (statement.variable && statement.variable->initializer) read(statement.variable->initializer, position);
        if (statement.variable && !statement.variable->initializer) unset_.insert(statement.variable);
        if (statement.expression && !statement.testsLast) read(statement.expression, position);

        Position inside =
            isLoop || statement.kind == Kind::Switch || statement.kind == Kind::Arm ? position.conditional() : position;
        if (isLoop) inside = {true, inside.mayRunLate || statement.continues};
        for (const Statement* child : statement.children) {
            visit(*child, inside);
            if (statement.kind == Kind::If) inside = inside.conditional();
        }
        if (statement.step) read(statement.step, inside);
        if (statement.testsLast) read(statement.expression, inside);
    }

    void read(Node node, Position position) {
        std::vector<Node> chain;
        for (; node->kind == Expression::Kind::Binary; node = node->operands[0]) chain.push_back(node);
        readOperands(node, position);
        std::for_each(chain.rbegin(), chain.rend(), [&](Node link) {
            read(link->operands[1],
                 link->op == Operator::And || link->op == Operator::Or ? position.conditional() : position);
        });
    }

    void readOperands(Node node, Position position) {
        const Variable* variable = node->variable;
        if (variable && (!position.mayRunLate || !variable->usage.assigned()) && unset_.erase(variable) != 0) {
            diagnostics_.warn(node->location, "'{}' is read before it is set", variable->name);
        }
        for (size_t i = 0; i < node->operands.size(); ++i) {
            const bool isBranch = node->kind == Expression::Kind::Conditional && i > 0;
            if (directionOf(*node, i) != StorageClass::Out)
                read(node->operands[i], isBranch ? position.conditional() : position);
        }
        for (size_t i = 0; i < node->operands.size(); ++i) {
            if (directionOf(*node, i) != StorageClass::In) write(node->operands[i], position);
        }
    }

    void write(Node target, Position position) {
        for (; target->isAccess(); target = target->operands[0]) {
            if (target->kind == Expression::Kind::Index) read(target->operands[1], position);
        }
        unset_.erase(target->variable);
    }

    static StorageClass directionOf(const Expression& node, size_t operand) {
        const bool assigns = node.kind == Expression::Kind::Assign || node.kind == Expression::Kind::PostIncrement;
        if (assigns && operand == 0) return node.op == Operator::None ? StorageClass::Out : StorageClass::InOut;
        if (node.function && operand < node.function->parameters.size())
            return node.function->parameters[operand]->qualifiers.storage;
        return node.builtin && operand + node.builtin->outputs() >= node.operands.size() ? StorageClass::Out
                                                                                         : StorageClass::In;
    }

    Diagnostics& diagnostics_;
    std::unordered_set<const Variable*> unset_;
};

bool isReferenced(const Variable* global) { return global && global->usage.referenced; }

void lintUniform(std::span<const LinkedStage> stages, const LinkedStage& stage, const Variable& uniform,
                 Diagnostics& diagnostics) {
    for (const LinkedStage& other : stages) {
        const Variable* same = other.find(StorageClass::Uniform, uniform.linkName());
        if (isReferenced(same) || (same && &other < &stage)) return;
    }
    diagnostics.warn(uniform.location, "the uniform '{}' is never used", uniform.linkName());
}

void lintOutput(const LinkedStage& stage, const LinkedStage* next, const Variable& output, Diagnostics& diagnostics) {
    const Variable* input = next ? next->find(StorageClass::In, output.linkName()) : nullptr;
    if (isReferenced(input)) {
        return diagnostics.warn(input->location, "'{}' is read, but the {} shader never writes it", output.linkName(),
                                stageName(stage.stage));
    }
    diagnostics.warn(output.location, "the output '{}' is never written", output.linkName());
}

void lintRequiredOutputs(const LinkedStage& stage, bool feedsFragments, Diagnostics& diagnostics) {
    const auto hasEffect = [](const Variable& global) {
        if (global.isInterface(StorageClass::Buffer) || global.type->contains(Type::kImages | Type::kCounters))
            return true;
        return global.isInterface(StorageClass::Out) && (!global.builtin || global.usage.assigned());
    };
    if (stage.stage == Stage::Fragment && std::none_of(stage.globals.begin(), stage.globals.end(), hasEffect)) {
        diagnostics.warn(stage.main->location, "the fragment shader writes no color");
    }
    if (feedsFragments && !stage.assigns("gl_Position") && stage.language.has({140, 100})) {
        diagnostics.warn(stage.main->location, "the {} shader never writes gl_Position", stageName(stage.stage));
    }
}

}  // namespace

void lintShader(const Shader& shader, Diagnostics& diagnostics) {
    for (const Function* function : shader.functions) UnsetReads(diagnostics).visit(*function);
}

void lintProgram(std::span<const LinkedStage> stages, Diagnostics& diagnostics) {
    for (const LinkedStage& stage : stages) {
        const LinkedStage* next = &stage == &stages.back() ? nullptr : &stage + 1;
        for (const Variable& global : stage.globals) {
            const bool isUnset = !global.usage.assigned() && !global.initializer && !global.qualifiers.fetched;
            if (global.builtin) continue;
            if (global.isInterface(StorageClass::Uniform)) lintUniform(stages, stage, global, diagnostics);
            if (global.isInterface(StorageClass::Out) && isUnset) lintOutput(stage, next, global, diagnostics);
            if (global.isInterface(StorageClass::None) && isUnset && global.usage.referenced) {
                diagnostics.warn(global.location, "'{}' is read, but never set", global.name);
            }
        }
        lintRequiredOutputs(stage, next && next->stage == Stage::Fragment, diagnostics);
    }
}

}  // namespace tessera::glsl
