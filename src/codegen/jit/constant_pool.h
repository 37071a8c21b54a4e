// Constants that lie in front of the code, so that each one's distance is known as soon as it is added.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tessera::codegen {

class ConstantPool {
public:
    // These return a negative offset from the start of the code. An entry's size is a power of two, and its alignment.
    int32_t add(std::span<const uint32_t> words);
    int32_t addRepeated(uint32_t word, unsigned count);
    // The control of a byte shuffle that does to every word what PickBytes does with these sources.
    int32_t addBytePicker(uint32_t sources, unsigned lanes);
    int32_t addLaneIndices(unsigned lanes);

    std::vector<uint8_t> bytes() const;

private:
    std::vector<uint32_t> reversed_;
    std::array<uint32_t, 256> recent_ = {};  // by hash, where an entry ends in reversed_
};

}  // namespace tessera::codegen
