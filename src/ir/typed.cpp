// Typed values over the current builder.
#include "ir/typed.h"

#include <bit>

#include "ir/op_info.h"

namespace tessera::ir {
namespace {

template <class T>
T make(Op op, Handle a = {}, Handle b = {}, Handle c = {}) {
    return as<T>(Builder::current().emit(op, a.id, b.id, c.id));
}

template <class T>
T makeWith(Op op, uint32_t immediate, Handle a = {}) {
    return as<T>(
        Builder::current().emit({.op = op, .immediate = immediate, .operands = {a.id, kNoValue, kNoValue, kNoValue}}));
}

uint32_t alignmentOf(At at) {
    if (at.alignment < at.size) return MemoryAccess::kUnaligned;
    return at.alignment == 16 && at.size == 4 ? MemoryAccess::kInGroup + at.offset / 4 % 4 : MemoryAccess::kNatural;
}

Value access(Op op, Type type, std::array<Value, 4> operands, At at, uint32_t quad = 0) {
    auto offset = static_cast<int32_t>(at.offset);
    if (!fitsAccessOffset(offset)) {
        for (size_t i = 0; i < operands.size(); ++i) {
            if (operands[i] != kNoValue && isAddress(op, i)) operands[i] = (as<Pointer>(operands[i]) + offset).id;
        }
        offset = 0;
    }
    const MemoryAccess immediate = {.offset = offset,
                                    .size = at.size,
                                    .stable = at.memory == Memory::Stable || at.memory == Memory::Anytime,
                                    .anytime = at.memory == Memory::Anytime,
                                    .quad = quad,
                                    .alignment = alignmentOf(at),
                                    .polled = at.memory == Memory::Polled};
    return Builder::current().emit({op, type, immediateOf(immediate), operands});
}

std::array<Value, 4> operands(Handle a, Handle b = {}, Handle c = {}, Handle d = {}) {
    return {a.id, b.id, c.id, d.id};
}

void region(Op op, FunctionRef<void(Region)> body) {
    body(Region{Builder::current().emit(op)});
    Builder::current().emit(Op::End);
}

}  // namespace

Bool::Bool(bool constant) : Handle{Builder::current().constant(constant, Type::Bool)} {}
Int::Int(int32_t constant) : Int(static_cast<uint32_t>(constant)) {}
Int::Int(uint32_t constant) : Handle{Builder::current().constant(constant)} {}
Float::Float(float constant) : Handle{Builder::current().constant(std::bit_cast<uint32_t>(constant))} {}

std::optional<uint32_t> constantBits(Handle value) {
    if (!value.present()) return std::nullopt;
    const Instruction& instruction = Builder::current()[value.id];
    return instruction.op == Op::Constant ? std::optional(instruction.immediate) : std::nullopt;
}

Float operator+(Float a, Float b) { return make<Float>(Op::FAdd, a, b); }
Float operator-(Float a, Float b) { return make<Float>(Op::FSub, a, b); }
Float operator*(Float a, Float b) { return make<Float>(Op::FMul, a, b); }
Float operator/(Float a, Float b) { return make<Float>(Op::FDiv, a, b); }
Float operator-(Float a) { return make<Float>(Op::FNeg, a); }
Float fma(Float a, Float b, Float c) { return make<Float>(Op::Fma, a, b, c); }
Float min(Float a, Float b) { return make<Float>(Op::FMin, a, b); }
Float max(Float a, Float b) { return make<Float>(Op::FMax, a, b); }
Float clamp(Float a, Float low, Float high) { return min(max(a, low), high); }
Float saturate(Float a) { return clamp(a, 0.0f, 1.0f); }
Float abs(Float a) { return make<Float>(Op::FAbs, a); }
Float sqrt(Float a) { return make<Float>(Op::Sqrt, a); }
Float floor(Float a) { return make<Float>(Op::Floor, a); }
Float ceil(Float a) { return make<Float>(Op::Ceil, a); }
Float trunc(Float a) { return make<Float>(Op::Trunc, a); }
Float roundEven(Float a) { return make<Float>(Op::RoundEven, a); }
Bool operator<(Float a, Float b) { return make<Bool>(Op::FLess, a, b); }
Bool operator<=(Float a, Float b) { return make<Bool>(Op::FLessEqual, a, b); }
Bool operator>(Float a, Float b) { return b < a; }
Bool operator>=(Float a, Float b) { return b <= a; }
Bool operator==(Float a, Float b) { return make<Bool>(Op::FEqual, a, b); }
Bool operator!=(Float a, Float b) { return make<Bool>(Op::FNotEqual, a, b); }

Int truncToInt(Float a) { return make<Int>(Op::TruncToInt, a); }
Int roundToInt(Float a) { return make<Int>(Op::RoundToInt, a); }
Float toFloat(Int a) { return make<Float>(Op::IntToFloat, a); }
Float halfToFloat(Int half) { return make<Float>(Op::HalfToFloat, half); }
Int floatToHalf(Float a) { return make<Int>(Op::FloatToHalf, a); }

Int operator+(Int a, Int b) { return make<Int>(Op::IAdd, a, b); }
Int operator-(Int a, Int b) { return make<Int>(Op::ISub, a, b); }
Int operator*(Int a, Int b) { return make<Int>(Op::IMul, a, b); }
Int operator-(Int a) { return Int(0) - a; }
Int operator&(Int a, Int b) { return make<Int>(Op::And, a, b); }
Int operator|(Int a, Int b) { return make<Int>(Op::Or, a, b); }
Int operator^(Int a, Int b) { return make<Int>(Op::Xor, a, b); }
Int operator~(Int a) { return make<Int>(Op::Not, a); }
Int operator<<(Int a, Int count) { return make<Int>(Op::ShiftLeft, a, count); }
Int operator>>(Int a, Int count) { return make<Int>(Op::ShiftRight, a, count); }
Int shiftRightSigned(Int a, Int count) { return make<Int>(Op::ShiftRightSigned, a, count); }
Int divideUnsigned(Int a, Int b) { return make<Int>(Op::UDiv, a, b); }
Int min(Int a, Int b) { return make<Int>(Op::IMin, a, b); }
Int max(Int a, Int b) { return make<Int>(Op::IMax, a, b); }
Int clamp(Int a, Int low, Int high) { return min(max(a, low), high); }
Int minUnsigned(Int a, Int b) { return make<Int>(Op::UMin, a, b); }
Int maxUnsigned(Int a, Int b) { return make<Int>(Op::UMax, a, b); }
Bool operator<(Int a, Int b) { return make<Bool>(Op::ILess, a, b); }
Bool operator<=(Int a, Int b) { return !(b < a); }
Bool operator>(Int a, Int b) { return b < a; }
Bool operator>=(Int a, Int b) { return !(a < b); }
Bool operator==(Int a, Int b) { return make<Bool>(Op::IEqual, a, b); }
Bool operator!=(Int a, Int b) { return !(a == b); }
Bool lessUnsigned(Int a, Int b) { return make<Bool>(Op::ULess, a, b); }

Int add16(Int a, Int b) { return make<Int>(Op::Add16, a, b); }
Int sub16(Int a, Int b) { return make<Int>(Op::Sub16, a, b); }
Int mul16(Int a, Int b) { return make<Int>(Op::Mul16, a, b); }
Int mulHigh16(Int a, Int b) { return make<Int>(Op::MulHigh16, a, b); }
Int mulRound16(Int a, Int b) { return make<Int>(Op::MulRound16, a, b); }
Int dot16(Int a, Int b) { return make<Int>(Op::Dot16, a, b); }
Int addSaturate8(Int a, Int b) { return make<Int>(Op::AddSaturate8, a, b); }
Int subSaturate8(Int a, Int b) { return make<Int>(Op::SubSaturate8, a, b); }
Int pickBytes(Int a, std::array<uint8_t, 4> sources) {
    return makeWith<Int>(Op::PickBytes, std::bit_cast<uint32_t>(sources), a);
}

Bool operator&(Bool a, Bool b) { return make<Bool>(Op::And, a, b); }
Bool operator|(Bool a, Bool b) { return make<Bool>(Op::Or, a, b); }
Bool operator^(Bool a, Bool b) { return make<Bool>(Op::Xor, a, b); }
Bool operator!(Bool a) { return make<Bool>(Op::Not, a); }
Float select(Bool condition, Float a, Float b) { return make<Float>(Op::Select, condition, a, b); }
Int select(Bool condition, Int a, Int b) { return make<Int>(Op::Select, condition, a, b); }
Bool select(Bool condition, Bool a, Bool b) { return make<Bool>(Op::Select, condition, a, b); }

Int laneIndex() { return make<Int>(Op::Lane); }
Int quadSwizzle(Int a, std::array<uint8_t, 4> sources) {
    return makeWith<Int>(Op::QuadSwizzle, sources[0] | sources[1] << 2 | sources[2] << 4 | sources[3] << 6, a);
}
Float ddx(Float a) {
    const Float left = floatFromBits(quadSwizzle(bitsOf(a), {0, 1, 0, 1}));
    return floatFromBits(quadSwizzle(bitsOf(a), {2, 3, 2, 3})) - left;
}
Float ddy(Float a) {
    const Float below = floatFromBits(quadSwizzle(bitsOf(a), {0, 0, 2, 2}));
    return floatFromBits(quadSwizzle(bitsOf(a), {1, 1, 3, 3})) - below;
}
Int ballot(Bool a) { return make<Int>(Op::Ballot, a); }
Int firstWhere(Int a, Bool where) { return make<Int>(Op::FirstWhere, a, where); }

Pointer parameter(uint32_t index) { return makeWith<Pointer>(Op::Parameter, index); }
Pointer table(std::span<const uint32_t> words) { return as<Pointer>(Builder::current().table(words)); }
Pointer operator+(Pointer base, Int bytes) { return make<Pointer>(Op::Offset, base, bytes); }
Pointer offsetByQuadwords(Pointer base, Int quadwords) { return make<Pointer>(Op::OffsetQuadwords, base, quadwords); }

// A gather has one base and 31 bits of offset, so this takes one for each window of 512 MiB that some lane is in.
Int loadFar(Pointer base, Int quadwords, Int bytes, At at) {
    constexpr uint32_t kWithinWindow = (1 << 25) - 1;
    const Int window = quadwords & ~kWithinWindow, offset = ((quadwords & kWithinWindow) << 4) + bytes;
    const Variable<Int> result;
    const Variable<Bool> done;
    loop([&](Region windows) {
        const Int chosen = firstWhere(window, !done.get());
        const Bool isHere = window == chosen;
        const Int word = load(offsetByQuadwords(base, chosen), select(isHere, offset, Int(0)), at);
        result.set(select(isHere, word, result.get()));
        done.set(done.get() | isHere);
        windows.exitIf(ballot(!done.get()) == 0);
    });
    return result.get();
}

void prefetch(Pointer address) { Builder::current().emit(Op::Prefetch, address.id); }
Int load(Pointer base, At at) { return load(base, Int(), at); }
Int load(Pointer base, Int bytes, At at) { return as<Int>(access(Op::Load, Type::Word, operands(base, bytes), at)); }
Float loadFloat(Pointer base, At at) { return floatFromBits(load(base, at)); }
Pointer loadPointer(Pointer base, At at) { return as<Pointer>(access(Op::Load, Type::Pointer, operands(base), at)); }
Int loadLanes(Pointer base, At at) { return loadHalves(base, {}, at); }
Int loadHalves(Pointer lower, Pointer upper, At at) {
    return as<Int>(access(Op::LoadLanes, Type::Word, operands(lower, upper), at));
}
Int loadWindow(Pointer first, Pointer second, Int index, At at) {
    return as<Int>(access(Op::LoadWindow, Type::Word, operands(first, second, index), at));
}
Int loadQuads(std::span<const Pointer> quads, At at) {
    std::array<Value, 4> pointers = operands({});
    for (size_t i = 0; i < quads.size(); ++i) pointers[i] = quads[i].id;
    return as<Int>(access(Op::LoadQuads, Type::Word, pointers, at));
}
void store(Pointer base, Handle value, At at) { store(base, Int(), value, at); }
void store(Pointer base, Int bytes, Handle value, At at) {
    access(Op::Store, Type::Void, operands(base, bytes, value), at);
}
void storeLanes(Pointer base, Handle value, Bool where, At at) { storeHalves(base, {}, value, where, at); }
void storeHalves(Pointer lower, Pointer upper, Handle value, Bool where, At at) {
    if (constantBits(where) != 0u) access(Op::StoreLanes, Type::Void, operands(lower, value, where, upper), at);
}
void storeQuad(Pointer base, uint32_t quad, Handle value, Bool where, At at) {
    if (constantBits(where) != 0u) access(Op::StoreQuad, Type::Void, operands(base, value, where), at, quad);
}

Int atomic(AtomicOp op, Pointer base, Int bytes, Int operand, Int expected) {
    return as<Int>(Builder::current().emit({.op = Op::Atomic,
                                            .immediate = static_cast<uint32_t>(op),
                                            .operands = {base.id, bytes.id, operand.id, expected.id}}));
}

void fence(FenceScope scope) { makeWith<Handle>(Op::Fence, static_cast<uint32_t>(scope)); }

Value declareVariable(Type type) { return Builder::current().emit({.op = Op::Variable, .type = type}); }

void Region::exitIf(Bool condition) const {
    if (constantBits(condition) != 0u) Builder::current().emit(Op::Exit, id, condition.id);
}
void Region::exit() const { exitIf(Bool(true)); }

void when(Bool condition, FunctionRef<void()> then) {
    when(condition, then, [] {});
}

void when(Bool condition, FunctionRef<void()> then, FunctionRef<void()> otherwise) {
    if (const auto known = constantBits(condition)) return *known != 0 ? then() : otherwise();
    Builder::current().emit(Op::If, condition.id);
    then();
    Builder::current().emit(Op::Else);
    otherwise();
    Builder::current().emit(Op::End);
}

void block(FunctionRef<void(Region)> body) { region(Op::Block, body); }
void loop(FunctionRef<void(Region)> body) { region(Op::Loop, body); }

void forRange(Int begin, Int end, Int step, FunctionRef<void(Int)> body) {
    const Variable<Int> counter(begin);
    loop([&](Region self) {
        const Int index = counter.get();
        self.exitIf(index >= end);
        body(index);
        counter.set(index + step);
    });
}

}  // namespace tessera::ir
