// The generator keeps pools of visible values, some uniform and some varying, and draws operands from them.
#include "codegen/random_program.h"

#include <bit>
#include <random>

#include "ir/doubles.h"
#include "ir/op_info.h"
#include "ir/typed.h"

namespace tessera::codegen {
namespace {

using namespace ir;

uint32_t interestingWord(std::mt19937& random) {
    constexpr uint32_t kEdges[] = {0,          1,          2,          31,         32,         0xff,
                                   0xffff,     0x8000,     0x80008000, 0x80000000, 0x7fffffff, 0xffffffff,
                                   0x3f800000, 0xbf800000, 0x3f000000, 0x7f800000, 0xff800000, 0x7fc00000,
                                   0x4f000000, 0xcf000000, 0x477ff000, 0x33000000, 0x387fe000, 0x00400000};
    switch (random() % 5) {
    case 0: return kEdges[random() % std::size(kEdges)];
    case 1: return random() % 16;
    case 2: return static_cast<uint32_t>(random());
    default: return std::bit_cast<uint32_t>(static_cast<float>(static_cast<int>(random() % 4001) - 2000) / 16);
    }
}

// Makes no call with two random arguments, whose order would depend on the compiler.
class Generator {
public:
    Generator(uint32_t seed, unsigned laneCount, Lanes lanes) : random_(seed), laneCount_(laneCount), lanes_(lanes) {}

    Function run() {
        for (size_t i = 0; i < 4; ++i) {
            add(loadLanes(parameter(0), {.offset = 64 * i}), true);
            add(load(parameter(0), {.offset = 4 * i, .memory = Memory::Anytime}), false);
        }
        add(word(true) < Int(0), true);
        add(word(false) < Int(0), false);
        for (int i = 0; i < 4; ++i) declare();
        oneIn(4) ? kernelLoop() : statements(10 + below(100));
        return builder_.finish();
    }

private:
    struct Known {
        Value id;
        bool varying;
    };
    struct Visible {
        std::vector<Known> words, bools, variables;
        std::vector<Value> arrays, regions;
    };

    uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
    bool oneIn(uint32_t count) { return below(count) == 0; }
    void add(Handle value, bool varying) {
        (builder_[value.id].type == Type::Bool ? visible_.bools : visible_.words).push_back({value.id, varying});
    }

    Value pick(const std::vector<Known>& pool, bool varying) {
        size_t index = oneIn(2) ? below(pool.size()) : pool.size() - 1 - below(std::min<size_t>(pool.size(), 4));
        while (pool[index].varying && !varying) index = (index + 1) % pool.size();
        return pool[index].id;
    }
    Int word(bool varying) { return oneIn(6) ? Int(interestingWord(random_)) : as<Int>(pick(visible_.words, varying)); }
    Bool condition(bool varying) { return oneIn(24) ? Bool(oneIn(2)) : as<Bool>(pick(visible_.bools, varying)); }
    Value valueOf(Type type, bool varying) { return type == Type::Bool ? condition(varying).id : word(varying).id; }

    // NaN payloads are outside the promise, and identities let denormals through.
    Int canonical(Value result) {
        const Int magnitude = as<Int>(result) & 0x7fffffff;
        return select(lessUnsigned(magnitude - 0x01000000, 0x7e800001), as<Int>(result), Int(0x7fc00000));
    }

    bool isWarp() const { return laneCount_ == kWarpLanes; }

    void arithmetic(bool varying) {
        const auto first = static_cast<uint32_t>(oneIn(2) ? Op::FAdd : Op::IAdd);
        const auto op = static_cast<Op>(oneIn(6) ? static_cast<uint32_t>(Op::And) + below(4)
                                                 : first + below(static_cast<uint32_t>(Op::PickBytes) + 1 - first));
        const Type anyType = oneIn(3) ? Type::Bool : Type::Word;
        Instruction instruction = {.op = op};
        for (size_t i = 0; i < info(op).operands.size(); ++i) {
            const char letter = info(op).operands[i];
            instruction.operands[i] = valueOf(letter == 'x'   ? anyType
                                              : letter == 'b' ? Type::Bool
                                                              : Type::Word,
                                              varying);
            if (op == Op::FloatToHalf && isWarp())
                instruction.operands[i] = bitsOf(max(as<Float>(instruction.operands[i]), -1e9f)).id;
            if (op == Op::Fma && oneIn(3)) instruction.operands[i] = builder_.emit(Op::FNeg, instruction.operands[i]);
        }
        for (int i = 0; op == Op::PickBytes && i < 4; ++i)
            instruction.immediate |= (oneIn(4) ? kZeroByte : below(4)) << 8 * i;
        const Value result = builder_.emit(instruction);
        add(hasTrait(op, trait::kReal) || op == Op::HalfToFloat ? canonical(result) : as<Int>(result), varying);
    }

    // From any words, or from edges: denormals, infinities, NaNs and the ends of the integers.
    Double someDouble(bool varying) {
        constexpr uint32_t kHighs[] = {0,          0x80000000, 0x000fffff, 0x00180000, 0x3ff00000,
                                       0x41dfffff, 0xc1e00000, 0x41efffff, 0x43300000, 0x36a00000,
                                       0x47efffff, 0x7fefffff, 0x7ff00000, 0xfff00000, 0xfff80001};
        const Int low = word(varying);
        switch (below(5)) {
        case 0: return {low, word(varying)};
        case 1: return {low, kHighs[below(std::size(kHighs))]};
        case 2: return oneIn(2) ? toDouble(low) : unsignedToDouble(low);
        default: return toDouble(floatFromBits(low));
        }
    }

    Double stepOfDoubles(Double a, bool varying) {
        constexpr Double (*kUnary[])(Double) = {&sqrt, &floor, &ceil, &trunc, &roundEven, &abs, &operator- };
        constexpr Double (*kBinary[])(Double, Double) = {&operator+, &operator-, &operator*, &operator/, &min, &max};
        if (oneIn(3)) return kUnary[below(std::size(kUnary))](a);
        const Double b = someDouble(varying);
        return oneIn(6) ? fma(a, b, someDouble(varying)) : kBinary[below(std::size(kBinary))](a, b);
    }

    void doubles(bool varying) {
        constexpr Bool (*kTests[])(Double, Double) = {&operator<, &operator<=, &operator==, &operator!= };
        Double value = someDouble(varying);
        for (uint32_t steps = 1 + below(3); steps > 0; --steps) value = stepOfDoubles(value, varying);
        switch (below(5)) {
        case 0: return add(canonical(toFloat(value).id), varying);
        case 1: return add(oneIn(2) ? truncToInt(value) : truncToUnsigned(value), varying);
        case 2: {
            const Double other = oneIn(4) ? floor(value) : someDouble(varying);
            return add(kTests[below(std::size(kTests))](value, other), varying);
        }
        default:
            add(value.low, varying);
            add(value.high, varying);
            observe(value.low.id);
            observe(value.high.id);
        }
    }

    // A warp's lanes take no particular turns, so there each has its own words.
    void modify(bool varying) {
        if (pure_) return;
        if (oneIn(8)) return fence(static_cast<FenceScope>(below(2)));
        const auto op = static_cast<AtomicOp>(below(static_cast<uint32_t>(AtomicOp::CompareExchange) + 1));
        Int offset = word(varying) & 0x1c;
        if (isWarp()) offset = offset + laneIndex() * 128;
        const Int operand = word(!oneIn(3));
        const Int expected = op != AtomicOp::CompareExchange ? Int()
                             : oneIn(2)                      ? word(true)
                                                             : load(parameter(1), offset);
        const Int old = atomic(op, parameter(1), offset, operand, expected);
        if (oneIn(4)) return;
        add(old, true);
        observe(old.id);
    }

    void acrossLanes() {
        if (lanes_ == Lanes::Isolated && depth_ > 0) return add(laneIndex(), true);
        const Int value = word(true);
        switch (below(3)) {
        case 0: return add(ballot(condition(true)), false);
        case 1: return add(firstWhere(value, condition(true)), false);
        default: add(quadSwizzle(value, std::bit_cast<std::array<uint8_t, 4>>(below(~0u) & 0x03030303)), true);
        }
    }

    At randomAccess(Memory memory) {
        return {.offset = 4 * below(8), .memory = memory, .size = oneIn(2) ? 4 : 1 + below(2)};
    }

    // A uniform index only stays so in the lanes that run, so isolated lanes and warps take theirs from memory.
    Pointer somewhereIn(Pointer base) {
        const Int uniform =
            lanes_ == Lanes::Isolated || isWarp() ? load(parameter(0), {.offset = 4 * below(64)}) : word(false);
        const Pointer moved = base + 64 + ((uniform & 0x3fc) - 64);
        return oneIn(4) ? as<Pointer>(builder_.emit(Op::Select, (uniform < Int(9)).id, base.id, moved.id)) : moved;
    }

    // A run of words with any promise of alignment. Where memory changes, each lane keeps to 128 bytes of its own.
    void accessInWarp(Memory memory, bool varying, FunctionRef<void(Pointer, Int, At)> access) {
        At at = randomAccess(memory);
        at.alignment = 1 << 2 * below(3);
        Int offset = word(varying) & (memory == Memory::Mutable ? 0x3f : 0x3ff) & -at.alignment;
        if (memory == Memory::Mutable) offset = offset + laneIndex() * 128;
        for (uint32_t count = 1 + below(6); count-- > 0; at.offset = (at.offset + (oneIn(4) ? 12 : 4)) % 32)
            access(parameter(memory == Memory::Mutable ? 1 : 0), offset, at);
    }

    void read(bool varying) {
        const auto memory = static_cast<Memory>(pure_ ? 1 + below(2) : below(3));
        if (isWarp() && (memory == Memory::Mutable || oneIn(2))) {
            return accessInWarp(memory, varying, [&](Pointer base, Int offset, At at) {
                add(load(base, offset, at), varying || memory == Memory::Mutable);
            });
        }
        Pointer base = parameter(memory == Memory::Mutable ? 1 : 0);
        if (oneIn(2)) base = somewhereIn(base);
        At at = randomAccess(memory);
        switch (below(7)) {
        case 0: return add(load(base, at), false);
        case 1: return add(loadHalves(base, laneCount_ >= 8 && oneIn(2) ? somewhereIn(base) : Pointer(), at), true);
        case 4: {
            const Pointer second = somewhereIn(base);
            for (int i = 0; i < 2; ++i) add(loadWindow(base, second, word(varying), {at.offset, memory}), true);
            return;
        }
        case 2: {
            if (isWarp()) return;
            std::vector<Pointer> quads(laneCount_ / 4, base);
            for (size_t i = oneIn(3) ? quads.size() : 0; i < quads.size(); ++i) quads[i] = somewhereIn(base);
            return add(loadQuads(quads, at), true);
        }
        case 3: {
            const std::array<uint32_t, 4> words = {below(9), below(99), below(999), below(9999)};
            return add(load(table(words), word(varying) & 12, {.memory = Memory::Anytime}), varying);
        }
        default:
            const Int offset = word(varying) & 0x3fc;
            for (uint32_t count = 1 + below(6), first = below(count), i = 0; i < count; ++i) {
                at.offset = 4 * ((first + i) % count);
                add(load(base, offset, at), varying);
            }
        }
    }

    void write(bool varying) {
        if (pure_) return;
        if (isWarp())
            return accessInWarp(Memory::Mutable, varying,
                                [&](Pointer base, Int offset, At at) { store(base, offset, word(true), at); });
        const Pointer base = somewhereIn(parameter(1));
        At at = randomAccess(Memory::Mutable);
        const Int value = word(varying);
        const Bool where = oneIn(2) ? condition(true) : Bool();
        switch (below(5)) {
        case 0: return store(base, value, at);
        case 1: return storeHalves(base, laneCount_ >= 8 && oneIn(2) ? base + 128 : Pointer(), value, where, at);
        case 2: return storeQuad(base, below(laneCount_ / 4), value, where, at);
        case 3: return store(base, word(varying) & 0x7c, value, at);
        default:
            Int offset = laneIndex() * Int(4 * (1 + below(12)));
            if (oneIn(2)) offset = offset + (word(false) & 0xfc);
            for (uint32_t count = 1 + below(9); count-- > 0; at.offset += oneIn(8) ? 8 : 4)
                store(base, offset, word(true), at);
        }
    }

    void observe(Value value) {
        if (pure_) return;
        const Int result =
            builder_[value].type == Type::Bool ? select(as<Bool>(value), Int(1), Int(2)) : as<Int>(value);
        const At at = {.offset = 4 * (observed_++ * laneCount_ % RandomProgramMemory::kOutputWords)};
        storeLanes(parameter(2), loadLanes(parameter(2), at) * 31 + result, {}, at);
    }

    void declare() {
        visible_.variables.push_back({declareVariable(oneIn(4) ? Type::Bool : Type::Word), oneIn(2)});
        if (visible_.arrays.empty() || oneIn(4)) {
            visible_.arrays.push_back(builder_.emit({.op = Op::Array, .immediate = 1 + below(oneIn(8) ? 600 : 20)}));
        }
    }

    void useVariable() {
        const Known variable = visible_.variables[below(visible_.variables.size())];
        if (oneIn(2)) return add(as<Int>(builder_.emit(Op::Get, variable.id)), variable.varying);
        builder_.emit(Op::Set, variable.id, valueOf(builder_[variable.id].type, variable.varying));
    }

    void useArray(bool varying) {
        const Value array = visible_.arrays[below(visible_.arrays.size())];
        const Int index = builder_[array].immediate % 2 == 0 || oneIn(4) ? Int(below(6)) : (word(varying) & 15) - 1;
        if (oneIn(2)) return add(as<Int>(builder_.emit(Op::GetElement, array, index.id)), true);
        builder_.emit(Op::SetElement, array, index.id, word(true).id);
    }

    void arm(Value region = kNoValue) {
        const Visible outside = visible_;
        if (region != kNoValue) visible_.regions.push_back(region);
        ++depth_;
        statements(below(oneIn(2) ? 4 : 24));
        --depth_;
        visible_ = outside;
    }

    // A variable that both arms set.
    void choice(bool varying) {
        const Variable<Int> chosen;
        const auto setter = [&] {
            chosen.set(word(true));
            arm();
        };
        when(condition(varying), setter, setter);
        add(chosen.get(), true);
    }

    void control(bool varying) {
        switch (below(5)) {
        case 4: return choice(varying);
        case 0: return when(condition(varying), [&] { arm(); });
        case 1:
            return when(
                condition(varying), [&] { arm(); }, [&] { arm(); });
        case 2: return block([&](Region self) { arm(self.id); });
        default:
            const Int limit = oneIn(3) ? Int(below(4)) : word(varying) & 3;
            const Variable<Int> counter;
            loop([&](Region self) {
                const Int index = counter.get();
                self.exitIf(index >= limit);
                add(index, false);
                arm(self.id);
                visible_.words.pop_back();
                counter.set(index + 1);
            });
        }
    }

    // A counted loop that computes at length before its first effect, with a few narrow places.
    void kernelLoop() {
        const uint32_t step = 1 + below(3);
        forRange(0, word(false) & 63, step, [&](Int index) {
            add(index, false);
            add(loadLanes(parameter(0) + (isWarp() ? index * 4 : index), {.memory = Memory::Stable}), true);
            const Visible atStart = visible_;
            for (uint32_t stretches = 2 + below(4); stretches > 0; --stretches) pureStretch(atStart);
            visible_.variables = atStart.variables;
            visible_.arrays = atStart.arrays;
            statements(below(10));
        });
    }

    void pureStretch(const Visible& atStart) {
        pure_ = true;
        visible_.variables.clear();
        visible_.arrays.clear();
        declare();
        statements(60);
        pure_ = false;
        Int digest = 0;
        for (const Known& each : visible_.words) digest = digest * 3 + as<Int>(each.id);
        const Known uniform = {pick(visible_.words, false), false}, flag = visible_.bools.back();
        visible_.words = atStart.words;
        visible_.bools = atStart.bools;
        visible_.words.push_back(uniform);
        visible_.bools.push_back(flag);
        add(digest, true);
    }

    void statements(uint32_t count) {
        while (count-- > 0) {
            const uint32_t kind = below(35);
            const bool varying = !oneIn(3);
            if (kind >= 32)
                kind == 32 ? modify(varying) : doubles(varying);
            else if (kind < 13)
                arithmetic(varying);
            else if (kind < 20)
                useVariable();
            else if (kind < 22)
                read(varying);
            else if (kind < 23)
                write(varying);
            else if (kind < 24)
                acrossLanes();
            else if (kind < 25)
                useArray(varying);
            else if (kind < 26)
                declare();
            else if (kind < 27)
                observe(word(true).id);
            else if (kind < 30 && depth_ < 4)
                control(varying);
            else if (kind >= 30 && !visible_.regions.empty()) {
                const Region target = {visible_.regions[below(visible_.regions.size())]};
                target.exitIf(oneIn(4) ? Bool(true) : condition(varying));
            }
        }
        for (uint32_t i = depth_ == 0 ? 40 : oneIn(2) ? 0 : 3; i > 0; --i) {
            observe(oneIn(3) ? builder_.emit(Op::Get, pick(visible_.variables, true))
                             : valueOf(oneIn(4) ? Type::Bool : Type::Word, true));
        }
    }

    Builder builder_{"random"};
    std::mt19937 random_;
    const unsigned laneCount_;
    const Lanes lanes_;
    Visible visible_;
    bool pure_ = false;
    uint32_t depth_ = 0, observed_ = 0;
};

}  // namespace

RandomProgramMemory::RandomProgramMemory(uint32_t seed) {
    std::mt19937 random(seed);
    for (uint32_t& word : input) word = interestingWord(random);
    for (uint32_t& word : scratch) word = interestingWord(random);
}

Function randomProgram(uint32_t seed, unsigned laneCount, Lanes lanes) {
    return Generator(seed, laneCount, lanes).run();
}

}  // namespace tessera::codegen
