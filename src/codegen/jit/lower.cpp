// Instruction selection for arithmetic. Integers and pointers that are the same in all lanes live in scalar registers,
// and everything else in vectors and masks. A user that absorbs its operand, as a branch does a comparison, just looks
// through it, and removeUnused() clears up.
#include <cassert>
#include <utility>

#include "codegen/jit/lowering.h"
#include "codegen/jit/stages.h"
#include "ir/evaluate.h"
#include "ir/fold.h"

namespace tessera::codegen {

using ir::Instruction;
using ir::kNoValue;
using ir::Op;
using ir::Type;

namespace {

constexpr uint32_t kSign = 0x80000000;

constexpr Code codeOf(Op op) { return static_cast<Code>(op); }
constexpr bool hasScalarForm(Op op) { return hasTrait(op, ir::trait::kInteger | ir::trait::kLogic); }

}  // namespace

Lowering::Lowering(const ir::Function& function, const InstructionSet& set)
    : code_(function.code),
      set_(set),
      maskBank_(set.hasMasks() ? Bank::Mask : Bank::Vector),
      regions_(function),
      uniformity_(function, regions_),
      forms_(code_.size()) {
    recentConstants_.fill(kNone);
    out_.code.reserve(2 * code_.size());
    out_.registers.reserve(2 * code_.size());
    for (uint32_t i = 0; i < kArgumentCount; ++i) newRegister({Bank::Scalar, Source::Argument, i});
}

MachineFunction Lowering::run(uint32_t scratchBytes) {
    out_.scratchBytes = scratchBytes;
    chooseBanks();
    linkUses();
    for (Value i = 0; i < code_.size(); ++i) {
        if (!forms_[i].done) lowerInstruction(i);
    }
    return std::move(out_);
}

void Lowering::chooseBanks() {
    for (bool changed = true; changed;) {
        changed = false;
        for (Value i = 0; i < code_.size(); ++i) {
            const Instruction& instruction = code_[i];
            const Op op = instruction.op;
            bool needsVector = uniformity_.isVarying(i) || isDoubleOp(op) || (isLaneWise(op) && !hasScalarForm(op));
            if (hasScalarForm(op) || op == Op::Get || op == Op::Set || op == Op::QuadSwizzle) {
                for (const Value operand : instruction.operands) {
                    needsVector |= operand != kNoValue && forms_[operand].needsVector;
                }
            }
            const Value result = op == Op::Set ? instruction.operands[0] : i;
            if (!needsVector || code_[result].type == Type::Pointer) continue;
            changed |= op == Op::Set && !forms_[result].needsVector;
            forms_[result].needsVector = true;
        }
    }
}

void Lowering::linkUses() {
    std::vector<Value> firstGathers(code_.size(), kNoValue);
    for (auto i = static_cast<Value>(code_.size()); i-- > 0;) {
        const Instruction& instruction = code_[i];
        for (const Value operand : instruction.operands) {
            if (operand != kNoValue) ++forms_[operand].uses;
        }
        const auto chainTo = [&](Value& first) { forms_[i].next = std::exchange(first, i); };
        if (instruction.op == Op::Get || instruction.op == Op::Set) chainTo(forms_[instruction.operands[0]].next);
        if (instruction.op == Op::Load && forms_[i].needsVector && isShareable(instruction) &&
            accessOf(instruction).size == 4) {
            chainTo(firstGathers[instruction.operands[1]]);
        }
    }
}

Virtual Lowering::newRegister(VirtualRegister description) {
    out_.registers.push_back(description);
    return static_cast<Virtual>(out_.registers.size() - 1);
}

Virtual Lowering::emit(MachineInstruction instruction) {
    instruction.result = newRegister({instruction.bank});
    out_.code.push_back(instruction);
    return instruction.result;
}

Virtual Lowering::emit(Code code, Bank bank, Virtual a, Virtual b, Virtual c) {
    return emit({.code = code, .bank = bank, .operands = {a, b, c, kNone}});
}

Virtual Lowering::emitWith(Code code, uint32_t immediate, Virtual a) {
    const Virtual result = emit(code, Bank::Vector, a);
    out_.code.back().immediate = static_cast<int32_t>(immediate);
    return result;
}

void Lowering::assign(Virtual variable, Code code, Virtual a, Virtual b, Virtual c) {
    emitEffect({.code = code, .bank = out_.registers[variable].bank, .operands = {a, b, c, kNone}, .result = variable});
}

Virtual Lowering::constant(Bank bank, uint32_t bits) {
    Virtual& recent = recentConstants_[(bits + static_cast<uint32_t>(bank) * 0x55555) * 0x9e3779b1 >> 24];
    if (recent == kNone || out_.registers[recent].value != bits || out_.registers[recent].bank != bank) {
        recent = newRegister({bank, Source::Constant, bits});
    }
    return recent;
}

Bank Lowering::bankOf(Value value) const {
    if (!forms_[value].needsVector) return Bank::Scalar;
    return code_[value].type == Type::Bool ? maskBank_ : Bank::Vector;
}

Virtual Lowering::scalar(Value value) {
    if (value == kNoValue) return kNone;
    if (code_[value].op == Op::Constant) return constant(Bank::Scalar, code_[value].immediate);
    if (!forms_[value].needsVector) return forms_[value].scalar;
    if (code_[value].type != Type::Bool) return emit(Code::FirstLane, Bank::Scalar, vector(value));
    const Virtual lanes = emit(Code::Ballot, Bank::Scalar, positive(mask(value)));
    return emit(Code::And, Bank::Scalar, lanes, constant(Bank::Scalar, 1));
}

Virtual Lowering::vector(Value value) {
    if (value == kNoValue) return kNone;
    return code_[value].op == Op::Constant ? constant(Bank::Vector, code_[value].immediate) : forms_[value].vector;
}

Lowering::Mask Lowering::mask(Value value) {
    if (code_[value].op == Op::Constant) return {constant(maskBank_, -code_[value].immediate)};
    return {forms_[value].vector, forms_[value].inverted};
}

Virtual Lowering::positive(Mask mask) {
    return mask.inverted ? emit(Code::Xor, maskBank_, mask.bits, constant(maskBank_, ~0u)) : mask.bits;
}

Lowering::Mask Lowering::both(Mask a, Mask b) {
    if (a.inverted == b.inverted)
        return {emit(a.inverted ? Code::Or : Code::And, maskBank_, a.bits, b.bits), a.inverted};
    if (a.inverted) std::swap(a, b);
    return {emit(Code::AndNot, maskBank_, a.bits, b.bits)};
}

Lowering::Test Lowering::test(Value value) {
    if (forms_[value].needsVector) {
        const Mask lanes = mask(value);
        return {maskBank_, lanes.inverted ? Condition::Equal : Condition::NotEqual, lanes.bits, kNone};
    }
    const bool negated = code_[value].op == Op::Not;
    if (negated) value = code_[value].operands[0];
    const Instruction& instruction = code_[value];
    Test result = {Bank::Scalar, Condition::NotEqual, kNone, kNone};
    if (instruction.op >= Op::IEqual && instruction.op <= Op::ULess) {
        result.condition = instruction.op == Op::IEqual  ? Condition::Equal
                           : instruction.op == Op::ILess ? Condition::Less
                                                         : Condition::Below;
        result.a = scalar(instruction.operands[0]);
        result.b = scalar(instruction.operands[1]);
    } else {
        result.a = scalar(value);
        result.b = constant(Bank::Scalar, 0);
    }
    return negated ? !result : result;
}

Virtual Lowering::select(Mask where, Virtual a, Virtual b, Bank bank) {
    if (where.inverted) std::swap(a, b);
    if (bank == maskBank_) {
        const auto isZero = [&](Virtual each) {
            return out_.registers[each].source == Source::Constant && out_.registers[each].value == 0;
        };
        if (isZero(a)) return emit(Code::AndNot, bank, b, where.bits);
        if (isZero(b)) return emit(Code::And, bank, a, where.bits);
    }
    if (bank != Bank::Mask) return emit(Code::Select, bank, where.bits, a, b);
    const Virtual chosen = emit(Code::And, bank, a, where.bits);
    return emit(Code::Or, bank, chosen, emit(Code::AndNot, bank, b, where.bits));
}

void Lowering::defineScalar(Value value, Virtual result) {
    forms_[value].scalar = result;
    if (code_[value].type == Type::Word) {
        forms_[value].vector = emit(Code::Splat, Bank::Vector, result);
    } else if (code_[value].type == Type::Bool) {
        const Virtual onesIfFalse = emit(Code::IAdd, Bank::Scalar, result, constant(Bank::Scalar, ~0u));
        defineMask(value, {emit(Code::Splat, maskBank_, onesIfFalse), true});
    }
}

void Lowering::defineMask(Value value, Mask result) {
    forms_[value].vector = result.bits;
    forms_[value].inverted = result.inverted;
}

void Lowering::lowerInstruction(Value at) {
    const Instruction& instruction = code_[at];
    const auto& [a, b, c, d] = instruction.operands;
    Forms& forms = forms_[at];
    switch (instruction.op) {
    case Op::Constant: return;
    case Op::Parameter: return defineScalar(at, argument(instruction.immediate));
    case Op::Data: {
        const Virtual bytes = constant(Bank::Scalar, 4 * instruction.immediate);
        return defineScalar(at, emit(Code::Offset, Bank::Scalar, argument(kDataArgument), bytes));
    }
    case Op::OffsetQuadwords:
        return defineScalar(at, emit(Code::OffsetQuadwords, Bank::Scalar, scalar(a), scalar(instruction.operands[1])));
    case Op::Offset: return defineScalar(at, emit(scalarAccess(Code::Offset, at)));
    case Op::Prefetch: return emitEffect({.code = Code::Prefetch, .operands = {scalar(a), kNone, kNone, kNone}});
    case Op::Lane: forms.vector = emit(Code::Lane, Bank::Vector); return;
    case Op::QuadSwizzle:
        if (!forms.needsVector) return defineScalar(at, scalar(a));
        forms.vector =
            uniformity_.isVarying(a) ? emitWith(Code::QuadSwizzle, instruction.immediate, vector(a)) : vector(a);
        return;
    case Op::Ballot: return defineScalar(at, emit(Code::Ballot, Bank::Scalar, positive(mask(a))));
    case Op::FirstWhere: {
        if (!uniformity_.isVarying(a) || !uniformity_.isVarying(b)) return defineScalar(at, scalar(a));
        const Virtual lanes = emit(Code::Ballot, Bank::Scalar, positive(mask(b)));
        return defineScalar(at, emit(Code::FirstWhere, Bank::Scalar, vector(a), lanes));
    }
    case Op::Load: return forms.needsVector ? lowerGather(at) : lowerLoad(at);
    case Op::Store: return lowerStore(at);
    case Op::LoadWindow: forms.vector = lookUpInWindow(at); return;
    case Op::LoadLanes:
    case Op::LoadQuads: return lowerVectorLoad(at);
    case Op::StoreLanes:
    case Op::StoreQuad: return lowerVectorStore(at);
    case Op::Atomic: return lowerAtomic(at);
    case Op::Fence:
        if (static_cast<ir::FenceScope>(instruction.immediate) == ir::FenceScope::Device)
            emitEffect({.code = Code::Fence});
        return;
    case Op::Variable: return declareVariable(at);
    case Op::Get: return getVariable(at);
    case Op::Set: return setVariable(at);
    case Op::Array: return declareArray(at);
    case Op::GetElement:
    case Op::SetElement: return accessElement(at);
    case Op::If:
    case Op::Block:
    case Op::Loop: return openRegion(at);
    case Op::Else: return lowerElse();
    case Op::End: return closeRegion();
    case Op::Exit: return lowerExit(at);
    default:
        if (isDoubleOp(instruction.op)) return lowerDouble(at);
        assert(isLaneWise(instruction.op) && "the device has left a shader operation in the kernel");
        if (!forms.needsVector) return defineScalar(at, scalarArithmetic(at));
        if (instruction.type == Type::Bool) return defineMask(at, maskArithmetic(at));
        forms.vector = vectorArithmetic(at);
    }
}

Virtual Lowering::scalarArithmetic(Value at) {
    const Op op = code_[at].op;
    const auto& [a, b, c, d] = code_[at].operands;
    const auto choose = [&](Test when, Virtual x, Virtual y) {
        return emit({.code = Code::Select, .condition = when.condition, .operands = {when.a, when.b, x, y}});
    };
    if (op == Op::Select) {
        const Test when = forms_[a].needsVector
                              ? Test{Bank::Scalar, Condition::NotEqual, scalar(a), constant(Bank::Scalar, 0)}
                              : test(a);
        return choose(when, scalar(b), scalar(c));
    }
    const Virtual x = scalar(a), y = scalar(b);
    switch (op) {
    case Op::IMin: return choose({Bank::Scalar, Condition::Less, x, y}, x, y);
    case Op::IMax: return choose({Bank::Scalar, Condition::Less, x, y}, y, x);
    case Op::UMin: return choose({Bank::Scalar, Condition::Below, x, y}, x, y);
    case Op::UMax: return choose({Bank::Scalar, Condition::Below, x, y}, y, x);
    case Op::IEqual:
    case Op::ILess:
    case Op::ULess:
        return emit({.code = Code::Compare, .condition = test(at).condition, .operands = {x, y, kNone, kNone}});
    case Op::Not:
        return emit(Code::Xor, Bank::Scalar, x, constant(Bank::Scalar, code_[at].type == Type::Bool ? 1 : ~0u));
    default: return emit(codeOf(op), Bank::Scalar, x, y);
    }
}

Virtual Lowering::vectorArithmetic(Value at) {
    const Op op = code_[at].op;
    const auto& [a, b, c, d] = code_[at].operands;
    const auto withConstant = [&](Code code, Value operand, uint32_t bits) {
        return emit(code, Bank::Vector, vector(operand), constant(Bank::Vector, bits));
    };
    switch (op) {
    case Op::Fma: return multiplyAdd(at);
    case Op::FNeg: return withConstant(Code::Xor, a, kSign);
    case Op::FAbs: return withConstant(Code::And, a, ~kSign);
    case Op::Not: return withConstant(Code::Xor, a, ~0u);
    case Op::Select: return select(mask(a), vector(b), vector(c), Bank::Vector);
    case Op::PickBytes: return emitWith(Code::PickBytes, code_[at].immediate, vector(a));
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightSigned:
        if (code_[b].op == Op::Constant) return emitWith(codeOf(op), code_[b].immediate & 31, vector(a));
        return emit(codeOf(op), Bank::Vector, vector(a),
                    ir::possibleBits(code_, b) < 32 ? vector(b) : withConstant(Code::And, b, 31));
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(at);
    default: return emit(codeOf(op), Bank::Vector, vector(a), vector(b));
    }
}

Virtual Lowering::bitwise(Value at) {
    const Op op = code_[at].op;
    for (size_t i = 0; i < 2; ++i) {
        const Value inner = code_[at].operands[i], other = code_[at].operands[1 - i];
        const auto& [x, y, unused, absent] = code_[inner].operands;
        if (op == Op::And && code_[inner].op == Op::Not)
            return emit(Code::AndNot, Bank::Vector, vector(other), vector(x));
        const bool isBitwise = code_[inner].op >= Op::And && code_[inner].op <= Op::Xor;
        if (set_.hasTernaryLogic && isBitwise && forms_[inner].needsVector && forms_[inner].uses == 1 &&
            regions_.armOf(inner) == regions_.armOf(at)) {
            const uint32_t innerTable = ir::evaluateConstant(code_[inner], {kTruthOfOperand[0], kTruthOfOperand[1]});
            const Virtual result = emit(Code::TernaryLogic, Bank::Vector, vector(x), vector(y), vector(other));
            out_.code.back().variant =
                static_cast<uint8_t>(ir::evaluateConstant(code_[at], {innerTable, kTruthOfOperand[2]}));
            return result;
        }
    }
    return emit(codeOf(op), Bank::Vector, vector(code_[at].operands[0]), vector(code_[at].operands[1]));
}

Virtual Lowering::multiplyAdd(Value at) {
    MachineInstruction fma = {.code = Code::Fma, .bank = Bank::Vector};
    for (size_t i = 0; i < 3; ++i) {
        Value operand = code_[at].operands[i];
        if (code_[operand].op == Op::FNeg) {
            operand = code_[operand].operands[0];
            fma.variant ^= i < 2 ? kNegateProduct : kNegateAddend;
        }
        fma.operands[i] = vector(operand);
    }
    return emit(fma);
}

Lowering::Mask Lowering::maskArithmetic(Value at) {
    const Op op = code_[at].op;
    const auto& [a, b, c, d] = code_[at].operands;
    switch (op) {
    case Op::Not: return !mask(a);
    case Op::And: return both(mask(a), mask(b));
    case Op::Or: return !both(!mask(a), !mask(b));
    case Op::Xor: return {emit(Code::Xor, maskBank_, mask(a).bits, mask(b).bits), mask(a).inverted != mask(b).inverted};
    case Op::Select: {
        const Virtual chosen = positive(mask(b));
        return {select(mask(a), chosen, positive(mask(c)), maskBank_)};
    }
    case Op::FNotEqual: return {emit(Code::FEqual, maskBank_, vector(a), vector(b)), true};
    case Op::ULess:
        if (set_.hasMasks()) break;
        return {emit(Code::IEqual, maskBank_, emit(Code::UMax, Bank::Vector, vector(a), vector(b)), vector(a)), true};
    default: break;
    }
    return {emit(codeOf(op), maskBank_, vector(a), vector(b))};
}

MachineFunction lower(const ir::Function& function, const InstructionSet& set, uint32_t scratchBytes) {
    return Lowering(function, set).run(scratchBytes);
}

}  // namespace tessera::codegen
