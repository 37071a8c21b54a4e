// Typed values over the current builder, so that a generator reads like shader code.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "ir/builder.h"

namespace tessera::ir {

// Default-constructed values are absent.
struct Handle {
    Value id = kNoValue;
    bool present() const { return id != kNoValue; }
};

template <class T>
T as(Value id) {
    T typed;
    typed.id = id;
    return typed;
}

struct Bool : Handle {
    static constexpr Type kType = Type::Bool;
    Bool() = default;
    explicit Bool(bool constant);
};

struct Int : Handle {
    static constexpr Type kType = Type::Word;
    Int() = default;
    Int(int32_t constant);
    Int(uint32_t constant);
    Int(float) = delete;
};

struct Float : Handle {
    static constexpr Type kType = Type::Word;
    Float() = default;
    Float(float constant);
    Float(int32_t) = delete;
};

struct Pointer : Handle {
    static constexpr Type kType = Type::Pointer;
};

using Float4 = std::array<Float, 4>;
// Four words whose meaning, float or integer, is known from elsewhere.
using Word4 = std::array<Int, 4>;

inline Int bitsOf(Float value) { return as<Int>(value.id); }
inline Float floatFromBits(Int bits) { return as<Float>(bits.id); }
std::optional<uint32_t> constantBits(Handle value);

Float operator+(Float a, Float b);
Float operator-(Float a, Float b);
Float operator*(Float a, Float b);
Float operator/(Float a, Float b);
Float operator-(Float a);
Float fma(Float a, Float b, Float c);
Float min(Float a, Float b);
Float max(Float a, Float b);
Float clamp(Float a, Float low, Float high);  // a NaN gives low
Float saturate(Float a);
Float abs(Float a);
Float sqrt(Float a);
Float floor(Float a);
Float ceil(Float a);
Float trunc(Float a);
Float roundEven(Float a);
Bool operator<(Float a, Float b);
Bool operator<=(Float a, Float b);
Bool operator>(Float a, Float b);
Bool operator>=(Float a, Float b);
Bool operator==(Float a, Float b);
Bool operator!=(Float a, Float b);

Int truncToInt(Float a);
Int roundToInt(Float a);
Float toFloat(Int a);
Float halfToFloat(Int half);
Int floatToHalf(Float a);

// Comparisons are signed; >> is logical.
Int operator+(Int a, Int b);
Int operator-(Int a, Int b);
Int operator*(Int a, Int b);
Int operator-(Int a);
Int operator&(Int a, Int b);
Int operator|(Int a, Int b);
Int operator^(Int a, Int b);
Int operator~(Int a);
Int operator<<(Int a, Int count);
Int operator>>(Int a, Int count);
Int shiftRightSigned(Int a, Int count);
Int divideUnsigned(Int a, Int b);
Int min(Int a, Int b);
Int max(Int a, Int b);
Int clamp(Int a, Int low, Int high);
Int minUnsigned(Int a, Int b);
Int maxUnsigned(Int a, Int b);
Bool operator<(Int a, Int b);
Bool operator<=(Int a, Int b);
Bool operator>(Int a, Int b);
Bool operator>=(Int a, Int b);
Bool operator==(Int a, Int b);
Bool operator!=(Int a, Int b);
Bool lessUnsigned(Int a, Int b);

Int add16(Int a, Int b);
Int sub16(Int a, Int b);
Int mul16(Int a, Int b);
Int mulHigh16(Int a, Int b);
Int mulRound16(Int a, Int b);
Int dot16(Int a, Int b);
Int addSaturate8(Int a, Int b);
Int subSaturate8(Int a, Int b);
constexpr uint8_t kZeroByte = 0x80;
Int pickBytes(Int a, std::array<uint8_t, 4> sources);

Bool operator&(Bool a, Bool b);
Bool operator|(Bool a, Bool b);
Bool operator^(Bool a, Bool b);
Bool operator!(Bool a);
Float select(Bool condition, Float a, Float b);
Int select(Bool condition, Int a, Int b);
Bool select(Bool condition, Bool a, Bool b);

Int laneIndex();
Int quadSwizzle(Int a, std::array<uint8_t, 4> sources);
Float ddx(Float a);  // within the pixel's own row of the quad
Float ddy(Float a);
Int ballot(Bool a);
Int firstWhere(Int a, Bool where);

// When the memory behind a load may change, and whether the address is always valid. See MemoryAccess.
// Polled memory is a count that rises, with a flag in its top bit; a function has one such word. Only the flag and the
// differences between loads have meaning: a load may miss a change for many iterations, and may count from any value
// that it has itself seen.
enum class Memory : uint8_t { Mutable, Stable, Anytime, Polled };

// A constant offset and how to access what is there.
struct At {
    size_t offset = 0;
    Memory memory = Memory::Mutable;
    uint32_t size = 4;
    uint32_t alignment = 4;  // of the address without `offset`: below `size` if it may be unaligned, or 16
};

Pointer parameter(uint32_t index);
Pointer table(std::span<const uint32_t> words);
Pointer operator+(Pointer base, Int bytes);
Pointer offsetByQuadwords(Pointer base, Int quadwords);
// As a gather at `bytes`, which is below 3 * 2^29, from that many quadwords on. Both may differ between lanes.
Int loadFar(Pointer base, Int quadwords, Int bytes, At at);
void prefetch(Pointer address);
Int load(Pointer base, At at = {});
Int load(Pointer base, Int bytes, At at = {});
Float loadFloat(Pointer base, At at = {});
Pointer loadPointer(Pointer base, At at = {});
Int loadLanes(Pointer base, At at = {});
Int loadHalves(Pointer lower, Pointer upper, At at = {});
Int loadWindow(Pointer first, Pointer second, Int index, At at = {.memory = Memory::Stable});  // 16 words at each
Int loadQuads(std::span<const Pointer> quads, At at = {});  // one pointer for each quad of the target
void store(Pointer base, Handle value, At at = {});
void store(Pointer base, Int bytes, Handle value, At at);
void storeLanes(Pointer base, Handle value, Bool where = {}, At at = {});
void storeHalves(Pointer lower, Pointer upper, Handle value, Bool where = {}, At at = {});
void storeQuad(Pointer base, uint32_t quad, Handle value, Bool where = {}, At at = {});

// In the active lanes, at an aligned word. Returns what it held.
Int atomic(AtomicOp op, Pointer base, Int bytes, Int operand, Int expected = {});
void fence(FenceScope scope = FenceScope::Device);

Value declareVariable(Type type);

template <class T>
class Variable {
public:
    Variable() : id_(declareVariable(T::kType)) {}
    explicit Variable(T initial) : Variable() { set(initial); }
    T get() const { return as<T>(Builder::current().emit(Op::Get, id_)); }
    void set(T value) const { Builder::current().emit(Op::Set, id_, value.id); }

private:
    Value id_;
};

// An enclosing block or loop.
struct Region {
    Value id = kNoValue;
    void exitIf(Bool condition) const;
    void exit() const;
};

// With a constant condition, only the arm that is taken is generated.
void when(Bool condition, FunctionRef<void()> then);
void when(Bool condition, FunctionRef<void()> then, FunctionRef<void()> otherwise);
void block(FunctionRef<void(Region)> body);
void loop(FunctionRef<void(Region)> body);
// for (i = begin; i < end; i += step)
void forRange(Int begin, Int end, Int step, FunctionRef<void(Int)> body);

}  // namespace tessera::ir
