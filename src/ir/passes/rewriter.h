// What the passes share.
#pragma once

#include "ir/builder.h"

namespace tessera::ir {

// Builds a new function from an old one, keeping track of what each old value has become.
class Rewriter : public Builder {
public:
    explicit Rewriter(const Function& source) : Builder(source.name), source_(source), values_(source.code.size()) {
        reserve(source.code.size());
        addData(source.data);
    }

    Value translate(Value old) {
        if (old == kNoValue) return kNoValue;
        // A constant may come from an arm that was dropped.
        const Instruction& instruction = source_.code[old];
        return instruction.op == Op::Constant ? constant(instruction.immediate, instruction.type) : values_[old];
    }

    void replace(Value old, Value value) { values_[old] = value; }

    Value copy(Value old) {
        Instruction instruction = source_.code[old];
        if (instruction.op == Op::Constant) return kNoValue;
        for (Value& operand : instruction.operands) operand = translate(operand);
        return values_[old] = emit(instruction);
    }

private:
    const Function& source_;
    std::vector<Value> values_;
};

// Keeps the given instructions, in the given order.
inline void rearrange(Function& function, std::span<const Value> order) {
    std::vector<Value> renamed(function.code.size());
    std::vector<Instruction> code;
    code.reserve(order.size());
    for (const Value old : order) {
        renamed[old] = static_cast<Value>(code.size());
        for (Value& operand : code.emplace_back(function.code[old]).operands) {
            if (operand != kNoValue) operand = renamed[operand];
        }
    }
    function.code = std::move(code);
}

// Roughly how many machine instructions it takes.
constexpr unsigned costOf(Op op) {
    switch (op) {
    case Op::Constant:
    case Op::Variable:
    case Op::Get:
    case Op::Set:
    case Op::Tuple:
    case Op::Extract:
    case Op::Uniform: return 0;
    case Op::ReadBuffer:
    case Op::WriteBuffer:
    case Op::FDiv:
    case Op::Sqrt: return 6;
    case Op::DDiv:
    case Op::DSqrt:
    case Op::UDiv:
    case Op::Atomic:
    case Op::ModifyBuffer: return 24;
    case Op::ReadImage:
    case Op::WriteImage:
    case Op::Texture: return 100;
    default: return 1;
    }
}

}  // namespace tessera::ir
