// The instructions that compute one register from others, lane by lane.
#include <cmath>
#include <functional>
#include <limits>

#include "cuda/emulator/opcode.h"
#include "support/half.h"

namespace tessera::emulator {
namespace {

// A rule may take the instruction's mode after its operands.
template <class Rule, class... Types>
void apply(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    const uint64_t *a = warp[instruction.operands[1]].data(), *b = warp[instruction.operands[2]].data();
    const uint64_t *c = warp[instruction.operands[3]].data(), *d = warp[instruction.operands[4]].data();
    uint64_t* const result = warp[instruction.operands[0]].data();
    const bool flushes = instruction.flushes;
    const uint8_t mode = instruction.mode;
    const auto compute = [&]<size_t... kIndex>(unsigned lane, std::index_sequence<kIndex...>) {
        const uint64_t* const sources[] = {a, b, c, d};
        if constexpr (std::is_invocable_v<Rule, Types...>) {
            result[lane] = toBits(Rule()(fromBits<Types>(sources[kIndex][lane], flushes)...), flushes);
        } else {
            result[lane] = toBits(Rule()(fromBits<Types>(sources[kIndex][lane], flushes)..., mode), flushes);
        }
    };
    if (lanes != ~0u)
        return forLanes(lanes, [&](unsigned lane) { compute(lane, std::index_sequence_for<Types...>()); });
    for (unsigned lane = 0; lane < kLanes; ++lane) compute(lane, std::index_sequence_for<Types...>());
}

template <class... Types, class Rule>
Handler rule(Rule /*rule*/) {
    return &apply<Rule, Types...>;
}

using Word = uint32_t;
using Bits = uint64_t;

template <class T>
constexpr unsigned kWidth = 8 * sizeof(T);

// Sign-extends where T is signed, so that wrapping arithmetic on it is right.
template <class T>
Bits wide(T value) {
    return static_cast<Bits>(value);
}

template <class T>
Bits highProduct(T a, T b) {
    if constexpr (sizeof(T) < 8)
        return wide(a) * wide(b) >> kWidth<T>;
    else
        return static_cast<Bits>(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b) >> 64);
}

Word permuteBytes(Word a, Word b, Word selector) {
    Word result = 0;
    for (unsigned i = 0; i < 4; ++i, selector >>= 4) {
        const Word byte = (Bits{b} << 32 | a) >> 8 * (selector & 7) & 0xff;
        result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

Bits lowBits(Word count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

template <class T>
Handler decodeBitField(const Opcode& opcode) {
    using Unsigned = std::make_unsigned_t<T>;
    if (opcode.name == "popc") return rule<Unsigned>([](Unsigned a) { return std::popcount(a); });
    if (opcode.name == "bfind")
        return rule<Unsigned>([](Unsigned a) { return static_cast<int>(std::bit_width(a)) - 1; });
    if (opcode.name == "clz") return rule<Unsigned>([](Unsigned a) { return std::countl_zero(a); });
    if (opcode.name == "brev") {
        return rule<Bits>([](Bits a) {
            Bits result = 0;
            for (unsigned i = 0; i < kWidth<T>; ++i) result = result << 1 | (a >> i & 1);
            return result;
        });
    }
    if (opcode.name != "bfe") return nullptr;
    return rule<T, uint8_t, uint8_t>([](T a, uint8_t first, uint8_t count) {
        const Bits field = wide(a >> std::min<Word>(first, kWidth<T> - 1)) & lowBits(count);
        if (count == 0 || (first >= kWidth<T> && !std::is_signed_v<T>)) return Bits{0};
        return std::is_signed_v<T> && count < 64 && field >> (count - 1) != 0 ? field | ~lowBits(count) : field;
    });
}

template <class T>
Handler decodeInteger(const Opcode& opcode) {
    const std::string_view name = opcode.name;
    if (name == "mul" && opcode.has("hi")) return rule<T, T>([](T a, T b) { return highProduct(a, b); });
    if (name == "mul") return rule<T, T>([](T a, T b) { return wide(a) * wide(b); });
    if (name == "mad" && !opcode.has("hi"))
        return rule<T, T, Bits>([](T a, T b, Bits c) { return wide(a) * wide(b) + c; });
    if (name == "div")
        return rule<T, T>([](T a, T b) {
            return b == 0 ? Bits{0xcdcdcdcd} : std::is_signed_v<T> && b == T(-1) ? 0 - wide(a) : wide(a / b);
        });
    if (name == "rem")
        return rule<T, T>([](T a, T b) {
            return b == 0 ? Bits{0xcdcdcdcd} : std::is_signed_v<T> && b == T(-1) ? 0 : wide(a % b);
        });
    if (name == "abs") return rule<T>([](T a) { return a > 0 ? wide(a) : 0 - wide(a); });
    if (name == "min") return rule<T, T>([](T a, T b) { return std::min(a, b); });
    if (name == "max") return rule<T, T>([](T a, T b) { return std::max(a, b); });
    if (name == "shr") {
        return rule<T, Word>([](T a, Word count) {
            return count >= kWidth<T> && !std::is_signed_v<T> ? T{0} : T(a >> std::min(count, kWidth<T> - 1));
        });
    }
    return decodeBitField<T>(opcode);
}

// Readers ignore the bits beyond their type, so these serve integers of every width.
Handler decodeAnyWidth(const Opcode& opcode, Instruction& instruction) {
    const std::string_view name = opcode.name;
    if (name == "add") return rule<Bits, Bits>(std::plus<Bits>());
    if (name == "sub") return rule<Bits, Bits>(std::minus<Bits>());
    if (name == "neg") return rule<Bits>(std::negate<Bits>());
    if (name == "and") return rule<Bits, Bits>(std::bit_and<Bits>());
    if (name == "or") return rule<Bits, Bits>(std::bit_or<Bits>());
    if (name == "xor") return rule<Bits, Bits>(std::bit_xor<Bits>());
    if (name == "not") return rule<Bits>(std::bit_not<Bits>());
    if (name == "shl") return rule<Bits, Word>([](Bits a, Word count) { return count < 64 ? a << count : 0; });
    if (name == "prmt" && opcode.parts.size() == 2)
        return rule<Word, Word, Word>([](Word a, Word b, Word c) { return permuteBytes(a, b, c); });
    if (name != "shf") return nullptr;
    instruction.mode = (opcode.has("l") ? 1 : 0) | (opcode.has("clamp") ? 2 : 0);
    return rule<Word, Word, Word>([](Word low, Word high, Word count, uint8_t mode) {
        count = (mode & 2) != 0 ? std::min(count, 32u) : count & 31;
        return (Bits{high} << 32 | low) >> ((mode & 1) != 0 ? 32 - count : count);
    });
}

template <class T>
Handler decodeReal(const Opcode& opcode) {
    const std::string_view name = opcode.name;
    if (name == "neg") return rule<T>(std::negate<T>());
    if (name == "abs") return rule<T>([](T a) { return std::abs(a); });
    if (name == "min")
        return rule<T, T>([](T a, T b) { return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a; });
    if (name == "max")
        return rule<T, T>([](T a, T b) { return std::isnan(a) || b > a || (b == a && std::signbit(a)) ? b : a; });
    if (!opcode.has("rn")) return nullptr;
    if (name == "add") return rule<T, T>(std::plus<T>());
    if (name == "sub") return rule<T, T>(std::minus<T>());
    if (name == "mul") return rule<T, T>(std::multiplies<T>());
    if (name == "div") return rule<T, T>(std::divides<T>());
    if (name == "rcp") return rule<T>([](T a) { return 1 / a; });
    if (name == "sqrt") return rule<T>([](T a) { return std::sqrt(a); });
    if (name == "fma") return rule<T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
    return nullptr;
}

// The mode has a bit for each outcome that makes the comparison true.
Handler decodeComparison(const Opcode& opcode, Instruction& instruction) {
    constexpr std::string_view kRelations[] = {"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                                               "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
    const auto* const relation = std::ranges::find(kRelations, opcode.parts[1]);
    if (relation == std::end(kRelations) || opcode.has("or") || opcode.has("xor")) return nullptr;
    instruction.mode = static_cast<uint8_t>(relation - kRelations) | (opcode.has("and") ? 0 : 16);
    const auto make = []<class T>(T) {
        return rule<T, T, Word>([](T a, T b, Word also, uint8_t mode) {
            return mode >> (a < b ? 0 : a == b ? 1 : a > b ? 2 : 3) & (also | mode >> 4) & 1;
        });
    };
    return opcode.type[0] == 'f' ? withReal(opcode.type, make) : withInteger(opcode.type, make);
}

double rounded(double value, uint8_t mode) {
    return mode == 0   ? std::rint(value)
           : mode == 1 ? std::trunc(value)
           : mode == 2 ? std::floor(value)
           : mode == 3 ? std::ceil(value)
                       : value;
}

template <class To, class From>
To convert(From value, uint8_t mode) {
    if constexpr (std::is_integral_v<From>) {
        return static_cast<To>(value);
    } else if constexpr (std::is_integral_v<To>) {
        using Limits = std::numeric_limits<To>;
        const double whole = rounded(value, mode);
        if (whole != whole) return sizeof(To) + sizeof(From) > 8 ? To(To{1} << (kWidth<To> - 1)) : 0;
        return whole <= double(Limits::min())   ? Limits::min()
               : whole >= double(Limits::max()) ? Limits::max()
                                                : static_cast<To>(whole);
    } else {
        return static_cast<To>(rounded(value, mode));
    }
}

template <class Make>
Handler withNumber(std::string_view type, Make make) {
    if (type == "s8" || type == "u8") return type == "s8" ? make(int8_t{}) : make(uint8_t{});
    return type[0] == 'f' ? withReal(type, make) : withInteger(type, make);
}

}  // namespace

Handler decodeConversion(const Opcode& opcode, Instruction& instruction) {
    const std::string_view to = opcode.parts[opcode.parts.size() - 2];
    if (opcode.has("rz") || opcode.has("rm") || opcode.has("rp")) return nullptr;
    if (to == "f16" && opcode.type == "f32")
        return rule<float>([](float a) { return a != a ? 0x7fff : floatToHalf(a); });
    if (to == "f32" && opcode.type == "f16") return rule<Word>([](Word a) { return halfToFloat(a); });
    instruction.mode = opcode.choice({"rni", "rzi", "rmi", "rpi"});
    return withNumber(opcode.type, [&]<class From>(From) {
        return withNumber(
            to, []<class To>(To) { return rule<From>([](From a, uint8_t mode) { return convert<To>(a, mode); }); });
    });
}

Handler decodeArithmetic(const Opcode& opcode, Instruction& instruction) {
    const std::string_view name = opcode.name;
    if (name == "mov" && instruction.count == 3) {
        if (opcode.type == "b32") return rule<uint16_t, Word>([](uint16_t low, Word high) { return high << 16 | low; });
        return rule<Word, Word>([](Word low, Word high) { return Bits{high} << 32 | low; });
    }
    if (name == "mov" || name == "cvta") return rule<Bits>([](Bits a) { return a; });
    if (name == "selp") return rule<Bits, Bits, Bits>([](Bits a, Bits b, Bits c) { return (c & 1) != 0 ? a : b; });
    if (name == "setp") return decodeComparison(opcode, instruction);
    if (opcode.type[0] == 'f') return withReal(opcode.type, [&]<class T>(T) { return decodeReal<T>(opcode); });
    if (const Handler handler = decodeAnyWidth(opcode, instruction)) return handler;
    return withInteger(opcode.type, [&]<class T>(T) { return decodeInteger<T>(opcode); });
}

}  // namespace tessera::emulator
