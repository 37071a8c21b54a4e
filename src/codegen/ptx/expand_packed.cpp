// A GPU computes on whole words, so the packed operations become ordinary ones. The halves of a word stay apart along a
// chain of 16-bit operations, and only the joins that something else needs survive.
#include <optional>

#include "codegen/ptx/writer.h"
#include "ir/fold.h"
#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"

namespace tessera::codegen::ptx {
namespace {

using namespace ir;

// Each in the low 16 bits of a word, with anything above.
using Halves = std::array<Int, 2>;

Int addBytes(Int a, Int b) {
    constexpr uint32_t kTops = 0x80808080;
    const Int sum = (a & ~kTops) + (b & ~kTops), carries = ((a & b) | ((a | b) & sum)) & kTops;
    return sum | ((a | b) & kTops) | (carries >> 7) * 255;
}

class Expander {
public:
    explicit Expander(const Function& function) : code_(function.code), out_(function), halves_(code_.size()) {}

    Function run() {
        for (Value i = 0; i < code_.size(); ++i) {
            const Op op = code_[i].op;
            if (hasTrait(op, trait::kPacked) && op != Op::PickBytes) {
                out_.replace(i, expand(i).id);
            } else {
                out_.copy(i);
            }
        }
        return out_.finish();
    }

private:
    Int whole(Value old) { return as<Int>(out_.translate(old)); }
    Int half(Value old, unsigned i) { return halves_[old] ? (*halves_[old])[i] : whole(old) >> 16 * i; }
    Int zeroExtended(Value old, unsigned i) { return half(old, i) & 0xffff; }

    Int signExtended(Value old, unsigned i) {
        const Int value = half(old, i);
        if (possibleBits(out_.code(), value.id) < 0x8000) return value;
        return shiftRightSigned(i == 1 && !halves_[old] ? whole(old) : value << 16, 16);
    }

    Int expand(Value at) {
        const Value a = code_[at].operands[0], b = code_[at].operands[1];
        const auto product = [&](unsigned i) {
            const Int first = signExtended(a, i);
            return first * signExtended(b, i);
        };
        const auto each = [&](auto rule) {
            const Halves& result = halves_[at].emplace(Halves{rule(0u), rule(1u)});
            return (result[0] & 0xffff) | result[1] << 16;
        };
        switch (code_[at].op) {
        case Op::Add16: return each([&](unsigned i) { return half(a, i) + half(b, i); });
        case Op::Sub16: return each([&](unsigned i) { return half(a, i) - half(b, i); });
        case Op::Mul16: return each([&](unsigned i) { return half(a, i) * half(b, i); });
        case Op::MulHigh16: return each([&](unsigned i) { return zeroExtended(a, i) * zeroExtended(b, i) >> 16; });
        case Op::MulRound16: return each([&](unsigned i) { return shiftRightSigned(product(i) + 0x4000, 15); });
        case Op::Dot16: return product(0) + product(1);
        case Op::AddSaturate8: return addBytes(whole(a), whole(b));
        default: return ~addBytes(~whole(a), whole(b));
        }
    }

    const std::vector<Instruction>& code_;
    Rewriter out_;
    std::vector<std::optional<Halves>> halves_;
};

}  // namespace

Function expandPacked(const Function& function) {
    Function expanded = Expander(function).run();
    removeDeadCode(expanded);
    return expanded;
}

}  // namespace tessera::codegen::ptx
