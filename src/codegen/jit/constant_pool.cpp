// The constant pool. Equal entries are shared as far as a small cache remembers them.
#include "codegen/jit/constant_pool.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "codegen/compile.h"

namespace tessera::codegen {

int32_t ConstantPool::add(std::span<const uint32_t> words) {
    const auto count = static_cast<uint32_t>(words.size());
    uint32_t& end = recent_[(words.front() * 0x9e3779b1 + words.back() + count) * 0x85ebca6b >> 24];
    if (end < count || end % count != 0 ||
        !std::equal(words.rbegin(), words.rend(), reversed_.begin() + (end - count))) {
        reversed_.resize((reversed_.size() + count - 1) / count * count);
        reversed_.insert(reversed_.end(), words.rbegin(), words.rend());
        end = static_cast<uint32_t>(reversed_.size());
    }
    return -4 * static_cast<int32_t>(end);
}

int32_t ConstantPool::addRepeated(uint32_t word, unsigned count) {
    std::array<uint32_t, kMaxLanes> words;
    words.fill(word);
    return add(std::span(words).first(count));
}

int32_t ConstantPool::addBytePicker(uint32_t sources, unsigned lanes) {
    std::array<uint32_t, kMaxLanes> words;
    for (uint32_t lane = 0; lane < lanes; ++lane) words[lane] = sources + lane % 4 * 0x04040404;
    return add(std::span(words).first(lanes));
}

int32_t ConstantPool::addLaneIndices(unsigned lanes) {
    std::array<uint32_t, kMaxLanes> words;
    std::iota(words.begin(), words.end(), 0);
    return add(std::span(words).first(lanes));
}

std::vector<uint8_t> ConstantPool::bytes() const {
    std::vector<uint8_t> bytes(4 * reversed_.size());
    for (size_t i = 0; i < reversed_.size(); ++i) std::memcpy(&bytes[bytes.size() - 4 * (i + 1)], &reversed_[i], 4);
    return bytes;
}

}  // namespace tessera::codegen
