// What the decoders of instructions share.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

#include "cuda/emulator/machine.h"

namespace tessera::emulator {

// The parts between an opcode's dots.
struct Opcode {
    explicit Opcode(std::string_view text);
    bool has(std::string_view part) const { return std::find(parts.begin() + 1, parts.end(), part) != parts.end(); }
    // The position in this list of the first that it has, or the list's length.
    uint8_t choice(std::initializer_list<std::string_view> list) const {
        return static_cast<uint8_t>(std::ranges::find_if(list, [&](std::string_view part) { return has(part); }) -
                                    list.begin());
    }

    std::vector<std::string_view> parts;
    std::string_view name, type;  // the first and the last
};

Handler decodeArithmetic(const Opcode& opcode, Instruction& instruction);
Handler decodeConversion(const Opcode& opcode, Instruction& instruction);

inline uint32_t flushed(uint32_t bits, bool flushes) {
    return flushes && (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits;
}

template <class T>
T fromBits(uint64_t bits, bool flushes = false) {
    if constexpr (std::is_same_v<T, float>)
        return std::bit_cast<float>(flushed(static_cast<uint32_t>(bits), flushes));
    else if constexpr (std::is_same_v<T, double>)
        return std::bit_cast<double>(bits);
    else
        return static_cast<T>(bits);
}

// A GPU's arithmetic gives one NaN only.
template <class T>
uint64_t toBits(T value, bool flushes = false) {
    if constexpr (std::is_same_v<T, float>)
        return std::isnan(value) ? 0x7fffffff : flushed(std::bit_cast<uint32_t>(value), flushes);
    else if constexpr (std::is_same_v<T, double>)
        return std::bit_cast<uint64_t>(value);
    else
        return static_cast<uint64_t>(value);
}

// These call `make` with a value of the named type, or give null.
template <class Make>
Handler withInteger(std::string_view type, Make make) {
    const bool isSigned = type[0] == 's';
    if (!isSigned && type[0] != 'u' && type[0] != 'b') return nullptr;
    if (type.substr(1) == "16") return isSigned ? make(int16_t{}) : make(uint16_t{});
    if (type.substr(1) == "32") return isSigned ? make(int32_t{}) : make(uint32_t{});
    if (type.substr(1) == "64") return isSigned ? make(int64_t{}) : make(uint64_t{});
    return nullptr;
}

template <class Make>
Handler withReal(std::string_view type, Make make) {
    return type == "f32" ? make(float{}) : type == "f64" ? make(double{}) : nullptr;
}

}  // namespace tessera::emulator
