// Lowering from the IR to machine instructions, as lower.cpp and the files named after it share it.
#pragma once

#include "codegen/jit/assembler.h"
#include "ir/op_info.h"
#include "ir/uniformity.h"

namespace tessera::codegen {

class Lowering {
public:
    Lowering(const ir::Function& function, const InstructionSet& set);
    MachineFunction run(uint32_t scratchBytes);

private:
    using Value = ir::Value;

    // A bool in each lane. Negation costs nothing, as most users can take the opposite just as well.
    struct Mask {
        Virtual bits = kNone;
        bool inverted = false;
        Mask operator!() const { return {bits, !inverted}; }
    };

    // A condition that is the same in all lanes.
    struct Test {
        Bank bank;
        Condition condition;
        Virtual a, b;
        Test operator!() const { return {bank, opposite(condition), a, b}; }
    };

    // What stands for an IR value. A scalar has a vector too, which removeUnused() drops unless it is needed.
    struct Forms {
        Virtual scalar = kNone, vector = kNone;
        bool inverted = false;
        bool needsVector = false;   // it varies, or comes from arithmetic that only vectors have
        bool done = false;          // together with an earlier instruction
        Virtual upper = kNone;      // of a double: the second pair of lanes of each quad
        uint32_t detail = kNone;    // a variable's register, an array's place, or the last load that an address served
        Value next = ir::kNoValue;  // the next access to the same variable, or gather with the same offsets
        uint32_t uses = 0;
    };

    struct OpenRegion {
        Value head;
        uint32_t endLabel;
        uint32_t armLabel;        // an If's next arm, or a loop's start
        Virtual active = kNone;   // the lanes that still run here, if the region is divergent
        bool losesLanes = false;  // to an Exit from a region around it
    };

    // Building blocks (lower.cpp).
    Virtual newRegister(VirtualRegister description);
    Virtual emit(MachineInstruction instruction);
    Virtual emit(Code code, Bank bank, Virtual a = kNone, Virtual b = kNone, Virtual c = kNone);
    Virtual emitWith(Code code, uint32_t immediate, Virtual a);
    void emitEffect(const MachineInstruction& instruction) { out_.code.push_back(instruction); }
    void assign(Virtual variable, Code code, Virtual a, Virtual b = kNone, Virtual c = kNone);
    Virtual constant(Bank bank, uint32_t bits);
    Virtual argument(uint32_t index) const { return index; }

    // Values in the form that a user needs (lower.cpp).
    Bank bankOf(Value value) const;
    Virtual scalar(Value value);
    Virtual vector(Value value);
    Mask mask(Value value);
    Virtual positive(Mask mask);
    Mask both(Mask a, Mask b);
    Test test(Value value);
    Virtual select(Mask where, Virtual a, Virtual b, Bank bank);
    void defineScalar(Value value, Virtual result);
    void defineMask(Value value, Mask result);

    // Arithmetic (lower.cpp).
    void linkUses();
    void chooseBanks();
    void lowerInstruction(Value at);
    Virtual scalarArithmetic(Value at);
    Virtual vectorArithmetic(Value at);
    Virtual multiplyAdd(Value at);
    Virtual bitwise(Value at);
    Mask maskArithmetic(Value at);

    // Control flow and variables (lower_flow.cpp).
    uint32_t newLabel() { return out_.labelCount++; }
    void emitFlow(Code code, uint32_t label);
    void branch(Test when, uint32_t label);
    const OpenRegion* innermostDivergent() const;
    Virtual activeLanes() const;
    void activate(Virtual variable, Virtual outer, Mask where);
    void skipIfIdle();
    void openRegion(Value at);
    void lowerElse();
    void closeRegion();
    void lowerExit(Value at);
    bool isSetBeforeRead(Value variable) const;
    void declareVariable(Value at);
    void getVariable(Value at);
    void setVariable(Value at);

    // Memory and arrays (lower_memory.cpp).
    MachineInstruction access(Code code, Bank bank, Value at);
    MachineInstruction scalarAccess(Code code, Value at);

    Virtual inOwnRegister(Value value);
    void transpose(std::span<Virtual> parts);
    void lowerLoad(Value at);
    Virtual splatInMemory(Value at);
    void lowerGather(Value at);
    void lowerVectorLoad(Value at);
    Virtual windowHalf(Value at, Value pointer);
    Virtual lookUpInWindow(Value at);
    void lowerStore(Value at);
    void lowerVectorStore(Value at);
    void storeWhere(MachineInstruction store, Mask where);
    Mask activeAnd(Value condition);
    void declareArray(Value at);
    void accessElement(Value at);

    // Doubles (lower_double.cpp).
    void lowerDouble(Value at);
    Virtual doubleWord(Value at);

    // Atomics (lower_atomic.cpp).
    Virtual variableFrom(Virtual initial);
    void forEachLane(Virtual lanes, FunctionRef<void()> body);
    Mask lowestOf(Virtual lanes);
    Virtual combine(ir::AtomicOp op, Bank bank, Virtual a, Virtual b);
    Virtual emitAtomic(ir::AtomicOp op, Virtual address, Virtual operand, Virtual expected = kNone);
    Virtual modifyWord(ir::AtomicOp op, Virtual address, Virtual operand);
    void lowerAtomic(Value at);

    const std::vector<ir::Instruction>& code_;
    const InstructionSet& set_;
    const Bank maskBank_;
    const ir::Regions regions_;
    const ir::Uniformity uniformity_;
    std::vector<Forms> forms_;
    std::vector<OpenRegion> open_;
    std::array<Virtual, 256> recentConstants_;  // by a hash of their bits
    MachineFunction out_;
};

}  // namespace tessera::codegen
