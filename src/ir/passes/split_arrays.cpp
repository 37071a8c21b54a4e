// Turns an array that is only indexed by constants into one variable for each element that is used.
#include <map>

#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"

namespace tessera::ir {
namespace {

bool accessesElement(const Instruction& instruction) {
    return instruction.op == Op::GetElement || instruction.op == Op::SetElement;
}

// For each array to split, its used elements.
using Elements = std::map<Value, std::map<uint32_t, Value>>;

Elements findSplittableArrays(const std::vector<Instruction>& code) {
    Elements arrays;
    for (Value i = 0; i < code.size(); ++i) {
        if (code[i].op == Op::Array) arrays[i];
        if (!accessesElement(code[i])) continue;
        const auto array = arrays.find(code[i].operands[0]);
        const Instruction& index = code[code[i].operands[1]];
        if (array == arrays.end()) continue;
        if (index.op != Op::Constant) {
            arrays.erase(array);
        } else if (index.immediate < code[array->first].immediate) {
            array->second[index.immediate] = kNoValue;
        }
    }
    return arrays;
}

}  // namespace

bool splitArrays(Function& function) {
    const std::vector<Instruction>& code = function.code;
    Elements arrays = findSplittableArrays(code);
    if (arrays.empty()) return false;

    Rewriter out(function);
    for (Value i = 0; i < code.size(); ++i) {
        const auto array = arrays.find(accessesElement(code[i]) ? code[i].operands[0] : i);
        if (array == arrays.end()) {
            out.copy(i);
        } else if (code[i].op == Op::Array) {
            for (auto& [index, variable] : array->second) variable = out.emit(Op::Variable);
        } else {
            const auto element = array->second.find(code[code[i].operands[1]].immediate);
            const bool inRange = element != array->second.end();
            if (code[i].op == Op::GetElement) {
                out.replace(i, inRange ? out.emit(Op::Get, element->second) : out.constant(0));
            } else if (inRange) {
                out.emit(Op::Set, element->second, out.translate(code[i].operands[2]));
            }
        }
    }
    function = out.finish();
    return true;
}

}  // namespace tessera::ir
