// Finding an instruction that computes the same as another.
#pragma once

#include <bit>
#include <span>

#include "ir/function.h"

namespace tessera::ir {

// A hash table of the positions of instructions, with open addressing and at most half full.
class ValueNumbering {
public:
    // The entry of an equal instruction in `code`, or else kNoValue, which the caller replaces.
    Value& entryFor(const Instruction& instruction, std::span<const Instruction> code) {
        if (2 * count_ >= entries_.size()) reserve(2 * entries_.size(), code);
        Value& entry = find(instruction, code);
        count_ += entry == kNoValue;
        return entry;
    }

    void reserve(size_t count, std::span<const Instruction> code) {
        if (2 * count <= entries_.size()) return;
        std::vector<Value> old(std::bit_ceil(2 * count), kNoValue);
        old.swap(entries_);
        for (const Value value : old) {
            if (value != kNoValue) find(code[value], code) = value;
        }
    }

private:
    Value& find(const Instruction& instruction, std::span<const Instruction> code) {
        const auto& [a, b, c, d] = instruction.operands;
        const uint64_t head = uint64_t{instruction.immediate} << 8 | static_cast<uint8_t>(instruction.op);
        const uint64_t hash = head * 0x9e3779b97f4a7c15 + (uint64_t{a} << 24 ^ b) * 0xc2b2ae3d27d4eb4f +
                              (uint64_t{c} << 24 ^ d) * 0x165667b19e3779f9;
        for (size_t index = hash >> 40;; ++index) {
            Value& entry = entries_[index & (entries_.size() - 1)];
            if (entry == kNoValue) return entry;
            const Instruction& other = code[entry];
            if (other.op == instruction.op && other.immediate == instruction.immediate &&
                other.type == instruction.type && other.operands[0] == a && other.operands[1] == b &&
                other.operands[2] == c && other.operands[3] == d) {
                return entry;
            }
        }
    }

    std::vector<Value> entries_ = std::vector<Value>(256, kNoValue);
    size_t count_ = 0;
};

}  // namespace tessera::ir
