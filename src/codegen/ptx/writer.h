// What the parts of the PTX target share. Value n lives in register %wn, %bn or %dn, as it is a word, a bool, or a
// pointer or double; the assembler allocates the real ones.
#pragma once

#include <map>
#include <tuple>

#include "codegen/ptx/ptx.h"
#include "ir/op_info.h"
#include "ir/uniformity.h"
#include "support/text.h"

namespace tessera::codegen::ptx {

ir::Function expandPacked(const ir::Function& function);

class Writer {
public:
    Writer(const ir::Function& function, const Signature& signature);
    std::string run();

private:
    using Value = ir::Value;
    using Name = std::string;
    // The aligned 16 bytes that an access falls in: pointer, index and offset.
    using Group = std::tuple<Value, Value, int32_t>;

    // writer.cpp
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
        body_ += "  " + formatArguments(pattern, fmt::make_format_args(arguments...)) + ";\n";
    }
    Name name(Value value) const;
    Name real(Value value) const;  // as an operand of a floating-point instruction
    Name temporary(ir::Type type);
    static std::string_view suffix(ir::Type type);
    bool isBlockMemory(size_t pointer) const {
        return signature_.kernelThreads != 0 && signature_.pointers[pointer].space == Space::Shared;
    }
    bool takesArrays() const { return signature_.kernelThreads != 0 && signature_.arrayWords != nullptr; }
    std::string heading() const;
    void write(Value at);
    void writeAcrossLanes(Value at);

    // arithmetic.cpp
    void writeArithmetic(Value at);
    void writeExtreme(Value at);
    void writeComparison(Value at);
    void writeDivision(Value at);
    bool isOftenZero(Value value, unsigned depth = 6) const;
    void findFlushedValues();
    Name flushedReal(Value value);
    bool isNormalConstant(Value value) const;

    // doubles.cpp
    void writeDouble(Value at);
    void flushDouble(Value at);

    // flow.cpp
    void writeFlow(Value at);
    void writeExit(Value at);
    void label(Value at);
    void skipIfIdle();
    Name mask() const;
    std::string guard() const;  // the prefix of an instruction that only active lanes run

    // memory.cpp
    void writeAccess(Value at);
    void placeArrays();
    void findOwnArrays();
    void writeArray(Value at);
    void clearArray(Value at);
    Name address(Value pointer, const Name& index, unsigned scale = 1);
    Name addressOf(Value at);
    std::string_view spaceText(Value pointer) const;
    std::string loadOpcode(Value at) const;
    Group groupOf(Value at) const;
    void load(Value at);
    void loadFromGroup(Value at);
    void loadUnaligned(Value at);
    void loadPolled(Value at);
    void store(Value at);
    void flushStores();
    void writeAtomic(Value at);

    const ir::Function& function_;
    const std::vector<ir::Instruction>& code_;
    const Signature& signature_;
    const ir::Regions regions_;
    const ir::Uniformity uniformity_;

    std::string prologue_, body_;
    size_t registerCount_;
    std::vector<Space> spaces_;
    std::vector<bool> flushed_;      // never a denormal
    std::vector<Value> maskedArms_;  // the open arms of divergent regions, innermost last
    std::vector<bool> escaped_;      // of a region: a lane may have left it for one further out
    std::map<Group, std::vector<Value>> groupLoads_;
    std::optional<std::array<Name, 3>> poll_;  // the loads so far, the first value read, and the latest result
    std::vector<bool> loaded_;                 // with an earlier load of its group
    std::map<Value, uint32_t> arrayStarts_;    // in words, of those that lie in global memory
    std::vector<Value> pendingStores_;         // to one group
};

}  // namespace tessera::codegen::ptx
