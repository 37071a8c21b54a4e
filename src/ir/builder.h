// Building functions, one instruction at a time.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "ir/function.h"
#include "support/function_ref.h"

namespace tessera::ir {

// Appends instructions to a new function. It folds constants, applies identities that change no bit, and reuses an
// equal pure instruction that is still visible. While it lives it is its thread's current builder, which is the one
// that the typed values of ir/typed.h write to. Builders nest.
class Builder {
public:
    explicit Builder(std::string name = {});
    ~Builder();
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    static Builder& current();

    // The result's type follows from the opcode table and the operands.
    Value emit(Op op, Value a = kNoValue, Value b = kNoValue, Value c = kNoValue, Value d = kNoValue);
    // An instruction with no position of its own takes the one last set. Only a Constant, Load or Variable needs its
    // type given, and is a word otherwise.
    Value emit(Instruction instruction);
    Value constant(uint32_t bits, Type type = Type::Word);  // a true bool is 1
    // The address of a copy of these words. Equal tables are stored once.
    Value table(std::span<const uint32_t> words);
    // Where that copy begins in Function::data.
    uint32_t addData(std::span<const uint32_t> words);

    // Copies a whole function here. `replace` sees each instruction with its operands already translated, and returns
    // the value that stands for it, normally emit(instruction).
    void inlineFunction(const Function& source, FunctionRef<Value(const Instruction&)> replace);

    void setPosition(SourcePosition position);
    const Instruction& operator[](Value value) const;
    std::span<const Instruction> code() const;
    size_t size() const;
    // Whether the next instruction may use this value.
    bool isVisible(Value value) const;
    void reserve(size_t instructions);
    Function finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tessera::ir
