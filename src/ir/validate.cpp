// Checks nesting, visibility, operand types and immediates.
#include "ir/validate.h"

#include "ir/op_info.h"
#include "support/text.h"

namespace tessera::ir {
namespace {

bool isAtomicOp(uint32_t number, Value expected) {
    constexpr auto kLast = static_cast<uint32_t>(AtomicOp::CompareExchange);
    return number < kLast || (number == kLast && expected != kNoValue);
}

class Validator {
public:
    explicit Validator(const Function& function)
        : function_(function), code_(function.code), armOf_(code_.size()), isOpen_(code_.size()) {}

    std::string run() {
        for (Value i = 0; i < code_.size(); ++i) {
            const char* fault = checkOperands(i);
            if (!fault) fault = checkResult(code_[i]);
            if (!fault) fault = checkImmediate(code_[i]);
            if (!fault) fault = nest(i);
            if (fault) return text("%{} ({}) {}", i, info(code_[i].op).name, fault);
        }
        return arm_ == kNoValue ? "" : text("%{} has no end", arm_);
    }

private:
    bool hasType(Value value, Type type) const {
        return code_[value].type == type && code_[value].op != Op::Variable && code_[value].op != Op::Array;
    }

    bool fits(const Instruction& user, Value operand, char letter) const {
        switch (letter) {
        case 'w': return hasType(operand, Type::Word);
        case 'b': return hasType(operand, Type::Bool);
        case 'p': return hasType(operand, Type::Pointer);
        case 't': return hasType(operand, Type::Tuple);
        case 'd': return hasType(operand, Type::Double);
        case 'v': return code_[operand].op == (user.op == Op::Get || user.op == Op::Set ? Op::Variable : Op::Array);
        case 'r': return (code_[operand].op == Op::Block || code_[operand].op == Op::Loop) && isOpen_[operand];
        default: break;
        }
        if (user.op == Op::Set) return hasType(operand, code_[user.operands[0]].type);
        if (isLaneWise(user.op)) return hasType(operand, user.type);
        return hasType(operand, Type::Word) || hasType(operand, Type::Pointer);
    }

    const char* checkOperands(Value at) const {
        const std::string_view letters = info(code_[at].op).operands;
        for (size_t i = 0; i < code_[at].operands.size(); ++i) {
            const Value operand = code_[at].operands[i];
            if (operand == kNoValue) {
                if (i < letters.size() && letters[i] >= 'a') return "lacks an operand";
                continue;
            }
            if (i >= letters.size()) return "has too many operands";
            if (operand >= at) return "uses a value that is not defined yet";
            if (armOf_[operand] != kNoValue && !isOpen_[armOf_[operand]]) return "uses a value from a closed region";
            if (!fits(code_[at], operand, static_cast<char>(letters[i] | 0x20))) {
                return "has an operand of the wrong type";
            }
        }
        return nullptr;
    }

    const char* checkResult(const Instruction& instruction) const {
        constexpr std::string_view kLetters = "-wbptd";
        const char wanted = info(instruction.op).result, actual = kLetters[static_cast<size_t>(instruction.type)];
        bool valid = wanted == actual;
        if (instruction.op == Op::Get) {
            valid = instruction.type == code_[instruction.operands[0]].type;
        } else if (instruction.op == Op::Variable || instruction.op == Op::Select) {
            valid = actual == 'w' || actual == 'b' || actual == 'p';
        } else if (wanted == 'x') {
            valid = actual == 'w' || actual == (instruction.op == Op::Load ? 'p' : 'b');
        }
        return valid ? nullptr : "has the wrong type";
    }

    const char* checkImmediate(const Instruction& instruction) const {
        const uint32_t immediate = instruction.immediate;
        const MemoryAccess access = accessOf(immediate);
        bool valid = true;
        if (isMemoryAccess(instruction.op)) valid = std::has_single_bit(unsigned{access.size});
        if (instruction.op == Op::Constant) valid = instruction.type != Type::Bool || immediate <= 1;
        if (instruction.op == Op::Parameter || instruction.op == Op::Extract) valid = immediate < 4;
        if (instruction.op == Op::Data) valid = immediate <= function_.data.size();
        if (instruction.op == Op::QuadSwizzle) valid = immediate < 256;
        if (instruction.op == Op::DoubleWord || instruction.op == Op::Fence) valid = immediate < 2;
        if (instruction.op == Op::DRound) valid = immediate <= static_cast<uint32_t>(Rounding::TowardZero);
        if (instruction.op == Op::Atomic) valid = isAtomicOp(immediate, instruction.operands[3]);
        if (instruction.op == Op::ModifyBuffer) valid = isAtomicOp(immediate >> 16, instruction.operands[2]);
        return valid ? nullptr : "has an immediate out of range";
    }

    const char* nest(Value at) {
        const Op op = code_[at].op;
        if (op == Op::Else || op == Op::End) {
            if (arm_ == kNoValue || (op == Op::Else && code_[arm_].op != Op::If)) return "closes nothing";
            isOpen_[arm_] = false;
            arm_ = armOf_[arm_];
        }
        armOf_[at] = op == Op::Constant ? kNoValue : arm_;
        if (op == Op::Else || opensRegion(op)) {
            isOpen_[at] = true;
            arm_ = at;
        }
        return nullptr;
    }

    const Function& function_;
    const std::vector<Instruction>& code_;
    std::vector<Value> armOf_;
    std::vector<uint8_t> isOpen_;
    Value arm_ = kNoValue;
};

}  // namespace

std::string validate(const Function& function) { return Validator(function).run(); }

}  // namespace tessera::ir
