// Control flow and variables. A uniform region is plain jumps. A divergent one has a variable for the lanes that still
// run in it, and is left as soon as there are none; an Exit takes its lanes out of every such variable on its way.
#include "codegen/jit/lowering.h"

namespace tessera::codegen {

using ir::Op;
using ir::Type;

void Lowering::emitFlow(Code code, uint32_t label) {
    emitEffect({.code = code, .immediate = static_cast<int32_t>(label)});
}

void Lowering::branch(Test when, uint32_t label) {
    emitEffect({.code = Code::Branch,
                .bank = when.bank,
                .condition = when.condition,
                .immediate = static_cast<int32_t>(label),
                .operands = {when.a, when.b, kNone, kNone}});
}

const Lowering::OpenRegion* Lowering::innermostDivergent() const {
    for (auto region = open_.rbegin(); region != open_.rend(); ++region) {
        if (region->active != kNone) return &*region;
    }
    return nullptr;
}

// kNone if all lanes are.
Virtual Lowering::activeLanes() const {
    const OpenRegion* region = innermostDivergent();
    return region ? region->active : kNone;
}

void Lowering::activate(Virtual variable, Virtual outer, Mask where) {
    if (outer == kNone) return assign(variable, Code::Copy, positive(where));
    assign(variable, where.inverted ? Code::AndNot : Code::And, outer, where.bits);
}

// Jumps to where lanes wait, if none is active.
void Lowering::skipIfIdle() {
    const OpenRegion& region = *innermostDivergent();
    branch({maskBank_, Condition::Equal, region.active, kNone},
           code_[region.head].op == Op::If ? region.armLabel : region.endLabel);
}

void Lowering::openRegion(Value at) {
    const Op op = code_[at].op;
    const Value condition = code_[at].operands[0];
    const Virtual outer = activeLanes();
    OpenRegion& region = open_.emplace_back(OpenRegion{at, newLabel(), newLabel()});
    if (op == Op::If && code_[regions_.closerOf(at)].op == Op::End) region.armLabel = region.endLabel;

    if (uniformity_.isDivergent(at)) {
        region.active = newRegister({maskBank_, Source::Variable});
        if (op == Op::If) {
            activate(region.active, outer, mask(condition));
            skipIfIdle();
        } else {
            assign(region.active, Code::Copy, outer != kNone ? outer : constant(maskBank_, ~0u));
        }
    } else if (op == Op::If) {
        branch(!test(condition), region.armLabel);
    }
    if (op == Op::Loop) emitFlow(Code::Loop, region.armLabel);
}

void Lowering::lowerElse() {
    OpenRegion region = open_.back();
    open_.pop_back();
    const Virtual outer = activeLanes();
    if (region.active == kNone) emitFlow(Code::Jump, region.endLabel);
    emitFlow(Code::Label, region.armLabel);
    region.armLabel = region.endLabel;
    if (region.active != kNone) region.active = newRegister({maskBank_, Source::Variable});
    open_.push_back(region);
    if (region.active == kNone) return;
    activate(region.active, outer, !mask(code_[region.head].operands[0]));
    skipIfIdle();
}

void Lowering::closeRegion() {
    const OpenRegion region = open_.back();
    open_.pop_back();
    if (code_[region.head].op == Op::Loop) emitFlow(Code::Jump, region.armLabel);
    emitFlow(Code::Label, region.endLabel);
    if (region.losesLanes) skipIfIdle();
}

void Lowering::lowerExit(Value at) {
    const Value condition = code_[at].operands[1];
    const bool always = code_[condition].op == Op::Constant && code_[condition].immediate != 0;
    auto target = open_.end() - 1;
    while (target->head != code_[at].operands[0]) --target;
    if (!uniformity_.isDivergent(at)) {
        return always ? emitFlow(Code::Jump, target->endLabel) : branch(test(condition), target->endLabel);
    }

    const Virtual active = activeLanes();
    const Virtual leaving = always ? active : both({active}, mask(condition)).bits;
    for (auto region = target; region != open_.end(); ++region) {
        if (region->active == kNone) continue;
        region->losesLanes |= region != target;
        if (region->active != active) assign(region->active, Code::AndNot, region->active, leaving);
    }
    activate(active, active, !mask(condition));
    skipIfIdle();
}

// Whether every path gives all lanes a value before the first Get, so that the zero is not needed.
bool Lowering::isSetBeforeRead(Value variable) const {
    std::vector<Value> setInFirstArm;  // of these Ifs
    for (Value use = forms_[variable].next; use != ir::kNoValue && code_[use].op == Op::Set; use = forms_[use].next) {
        Value arm = regions_.armOf(use);
        while (arm != regions_.armOf(variable) && code_[arm].op == Op::Else && !setInFirstArm.empty() &&
               setInFirstArm.back() == regions_.headOf(arm)) {
            setInFirstArm.pop_back();
            arm = regions_.armOf(arm);
        }
        if (arm == regions_.armOf(variable)) return true;
        if (code_[arm].op == Op::If && !uniformity_.isDivergent(arm)) setInFirstArm.push_back(arm);
    }
    return false;
}

void Lowering::declareVariable(Value at) {
    const Bank bank = bankOf(at);
    forms_[at].detail = newRegister({bank, Source::Variable});
    if (!isSetBeforeRead(at)) assign(forms_[at].detail, Code::Copy, constant(bank, 0));
}

void Lowering::getVariable(Value at) {
    const Virtual copy = emit(Code::Copy, bankOf(at), forms_[code_[at].operands[0]].detail);
    if (bankOf(at) == Bank::Scalar) return defineScalar(at, copy);
    forms_[at].vector = copy;
}

void Lowering::setVariable(Value at) {
    const Value declaration = code_[at].operands[0], value = code_[at].operands[1];
    const Bank bank = bankOf(declaration);
    const Virtual variable = forms_[declaration].detail;
    Virtual source = bank == Bank::Scalar              ? scalar(value)
                     : code_[value].type == Type::Bool ? positive(mask(value))
                                                       : vector(value);
    if (uniformity_.isMasked(at)) source = select({activeLanes()}, source, variable, bank);
    assign(variable, Code::Copy, source);
}

}  // namespace tessera::codegen
