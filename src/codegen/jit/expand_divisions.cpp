// No target divides vectors of integers, so UDiv becomes two rounds of multiplying by a reciprocal that is slightly too
// small. The first leaves a quotient below 2^14, the second one below 3, and two corrections make the result exact.
#include <algorithm>

#include "codegen/jit/stages.h"
#include "ir/passes/rewriter.h"
#include "ir/typed.h"

namespace tessera::codegen {
namespace {

using namespace ir;

Int divide(Int dividend, Int divisor) {
    const Float reciprocal = (1 - 0x1p-20f) / fma(toFloat(divisor >> 16), 65536.0f, toFloat(divisor & 0xffff));
    const Int coarse = truncToInt(toFloat(dividend >> 1) * reciprocal) << 1;
    Int rest = dividend - coarse * divisor;
    const Int fine = truncToInt(toFloat(rest >> 1) * (reciprocal + reciprocal));
    rest = rest - fine * divisor;
    Int quotient = coarse + fine;
    for (int correction = 0; correction < 2; ++correction) {
        const Bool done = lessUnsigned(rest, divisor);
        quotient = select(done, quotient, quotient + 1);
        rest = select(done, rest, rest - divisor);
    }
    return select(divisor == 0, Int(-1), quotient);
}

}  // namespace

void expandDivisions(Function& function) {
    if (std::ranges::count(function.code, Op::UDiv, &Instruction::op) == 0) return;
    Rewriter out(function);
    for (Value i = 0; i < function.code.size(); ++i) {
        const Instruction& instruction = function.code[i];
        if (instruction.op == Op::UDiv) {
            const Int dividend = as<Int>(out.translate(instruction.operands[0]));
            out.replace(i, divide(dividend, as<Int>(out.translate(instruction.operands[1]))).id);
        } else {
            out.copy(i);
        }
    }
    function = out.finish();
}

}  // namespace tessera::codegen
