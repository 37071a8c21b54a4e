// The printer.
#include <cmath>

#include "ir/op_info.h"
#include "ir/text.h"
#include "support/text.h"

namespace tessera::ir {
namespace {

// A word has no type, so this guesses which reading is the natural one.
std::string constantText(const Instruction& constant) {
    if (constant.type == Type::Bool) return constant.immediate != 0 ? "true" : "false";
    const auto integer = static_cast<int32_t>(constant.immediate);
    if (integer >= -4096 && integer <= 4096) return text("{}", integer);
    const auto real = std::bit_cast<float>(constant.immediate);
    if (!(std::fabs(real) >= 1e-4f && std::fabs(real) <= 1e8f)) return text("{:#x}", constant.immediate);
    return real == std::floor(real) ? text("{:.1f}", real) : text("{}", real);
}

std::string immediateText(const Instruction& instruction) {
    if (!isMemoryAccess(instruction.op)) {
        if (instruction.immediate == 0) return "";
        return instruction.immediate <= 4096 ? text(" #{}", instruction.immediate)
                                             : text(" #{:#x}", instruction.immediate);
    }
    const MemoryAccess access = accessOf(instruction);
    std::string fields;
    if (access.offset != 0) fields += text(" offset={}", int{access.offset});
    if (access.size != 4) fields += text(" size={}", unsigned{access.size});
    if (access.quad != 0) fields += text(" quad={}", unsigned{access.quad});
    if (access.alignment != 0) fields += text(" alignment={}", unsigned{access.alignment});
    if (access.polled) fields += " polled";
    if (access.stable) fields += access.anytime ? " anytime" : " stable";
    return fields;
}

std::string_view typeText(const Instruction& instruction) {
    if (instruction.op != Op::Variable && instruction.op != Op::Load) return "";
    return instruction.type == Type::Bool ? " bool" : instruction.type == Type::Pointer ? " pointer" : "";
}

}  // namespace

std::string print(const Function& function, Naming naming) {
    std::vector<std::string> names(function.code.size());
    std::string result;
    size_t depth = 0, named = 0;
    for (Value i = 0; i < function.code.size(); ++i) {
        const Instruction& instruction = function.code[i];
        const Op op = instruction.op;
        if (op == Op::Constant) {
            names[i] = constantText(instruction);
            continue;
        }
        if ((op == Op::Else || op == Op::End) && depth > 0) --depth;
        result.append(2 * depth, ' ');
        if (op == Op::Else || opensRegion(op)) ++depth;
        if (instruction.type != Type::Void || op == Op::Block || op == Op::Loop) {
            names[i] = text("%{}", naming == Naming::Dense ? named++ : i);
            result += names[i] + " = ";
        }
        result.append(info(op).name).append(typeText(instruction));
        size_t count = instruction.operands.size();
        while (count > 0 && instruction.operands[count - 1] == kNoValue) --count;
        for (size_t k = 0; k < count; ++k) {
            result.append(" ").append(instruction.operands[k] < i ? names[instruction.operands[k]] : "_");
        }
        result += immediateText(instruction) + '\n';
    }
    if (function.data.empty()) return result;
    result += "tables";
    for (const uint32_t word : function.data) result += text(" {:#x}", word);
    return result + '\n';
}

}  // namespace tessera::ir
