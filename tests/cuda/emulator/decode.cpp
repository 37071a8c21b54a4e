// From an opcode to its handler, with the handlers for memory, flow and operations across lanes.
#include <atomic>
#include <cstring>

#include "cuda/emulator/opcode.h"

namespace tessera::emulator {
namespace {

template <class T>
void load(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    const Register& addresses = warp[instruction.operands[instruction.width]];
    forLanes(lanes, [&](unsigned lane) {
        const std::byte* const from =
            warp.locate(addresses[lane] + instruction.offset, sizeof(T) * instruction.width, lane, instruction.window);
        for (unsigned i = 0; i < instruction.width; ++i)
            warp[instruction.operands[i]][lane] =
                toBits(__atomic_load_n(reinterpret_cast<const T*>(from) + i, __ATOMIC_RELAXED));
    });
}

template <class T>
void store(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    forLanes(lanes, [&](unsigned lane) {
        std::byte* const to = warp.locate(warp[instruction.operands[0]][lane] + instruction.offset,
                                          sizeof(T) * instruction.width, lane, instruction.window);
        for (unsigned i = 0; i < instruction.width; ++i)
            __atomic_store_n(reinterpret_cast<T*>(to) + i, static_cast<T>(warp[instruction.operands[1 + i]][lane]),
                             __ATOMIC_RELEASE);
    });
}

enum Atomic : uint8_t { kAdd, kAnd, kOr, kXor, kMin, kMax, kExchange, kCompareAndSwap, kUnknownAtomic };

// The highest lane goes first, since nothing may rely on their order.
template <class T>
void atomic(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    for (unsigned lane = kLanes; lane-- > 0;) {
        if ((lanes >> lane & 1) == 0) continue;
        const auto operand = [&](unsigned i) { return warp[instruction.operands[i]][lane]; };
        T* const target =
            reinterpret_cast<T*>(warp.locate(operand(1) + instruction.offset, sizeof(T), lane, instruction.window));
        const T value = T(operand(2));
        const auto updated = [&](T old) {
            const T results[] = {T(toBits(old) + toBits(value)),
                                 T(old & value),
                                 T(old | value),
                                 T(old ^ value),
                                 std::min(old, value),
                                 std::max(old, value),
                                 value,
                                 old == value ? T(operand(3)) : old};
            return results[instruction.mode];
        };
        T old = __atomic_load_n(target, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(target, &old, updated(old), false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        }
        warp[instruction.operands[0]][lane] = toBits(old);
    }
}

Handler decodeAccess(const Opcode& opcode, Instruction& instruction) {
    constexpr Address kWindows[] = {kGlobalWindow, kGlobalWindow, kLocalWindow, kSharedWindow, 0};
    instruction.window = kWindows[opcode.choice({"global", "const", "local", "shared"})];
    instruction.width = opcode.has("v4") ? 4 : opcode.has("v2") ? 2 : 1;
    if (opcode.name == "atom" || opcode.name == "red") {
        if (opcode.name == "red") instruction.operands = {0, instruction.operands[0], instruction.operands[1]};
        instruction.mode = opcode.choice({"add", "and", "or", "xor", "min", "max", "exch", "cas"});
        if (instruction.mode == kUnknownAtomic) return nullptr;
        return withInteger(opcode.type, []<class T>(T) { return &atomic<T>; });
    }
    const auto make = [&]<class T>(T) { return opcode.name == "st" ? &store<T> : &load<T>; };
    if (opcode.type.substr(1) == "8") return opcode.type == "s8" ? make(int8_t{}) : make(uint8_t{});
    return withInteger(opcode.type == "f32" ? "b32" : opcode.type == "f64" ? "b64" : opcode.type, make);
}

// A predicate that says whether the source was in range may follow the result.
void shuffle(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    const uint32_t* const operands = instruction.operands.data() + instruction.count - 4;
    const Register values = warp[operands[0]];
    forLanes(lanes, [&](unsigned lane) {
        const int self = static_cast<int>(lane), distance = warp[operands[1]][lane] & 31;
        const int bounds = static_cast<int>(warp[operands[2]][lane]), segment = bounds >> 8 & 31;
        const int last = (self & segment) | (bounds & 31 & ~segment);
        const int sources[] = {self - distance, self + distance, self ^ distance,
                               (self & segment) | (distance & ~segment)};
        const int source = sources[instruction.mode];
        const bool inRange = instruction.mode == 0 ? source >= last : source <= last;
        warp[instruction.operands[0]][lane] = !inRange                     ? values[lane]
                                              : (lanes >> source & 1) != 0 ? values[source]
                                                                           : 0xcdcdcdcd;
        if (instruction.count == 6) warp[instruction.operands[1]][lane] = inRange;
    });
}

void vote(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    uint32_t ballot = 0;
    forLanes(lanes, [&](unsigned lane) { ballot |= (warp[instruction.operands[1]][lane] & 1) << lane; });
    forLanes(lanes, [&](unsigned lane) {
        const uint32_t members = lanes & warp[instruction.operands[2]][lane], ayes = ballot & members;
        const uint32_t results[] = {ayes, ayes != 0, ayes == members, ayes == 0 || ayes == members};
        warp[instruction.operands[0]][lane] = results[instruction.mode];
    });
}

template <class T>
void matchAny(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    const Register values = warp[instruction.operands[1]];
    forLanes(lanes, [&](unsigned lane) {
        uint32_t equal = 0;
        forLanes(lanes, [&](unsigned other) { equal |= uint32_t{T(values[other]) == T(values[lane])} << other; });
        warp[instruction.operands[0]][lane] = equal & warp[instruction.operands[2]][lane];
    });
}

// "copy" and "split" are made up by the parser, for arguments and for moves to two registers.
const std::map<std::string_view, Handler> kPlainHandlers = {
    {"bra", [](Warp& warp, const Instruction& instruction, uint32_t lanes) { warp.jump(lanes, instruction.offset); }},
    {"call",
     [](Warp& warp, const Instruction& instruction, uint32_t lanes) {
         forLanes(lanes, [&](unsigned lane) { warp[instruction.operands[0]][lane] = warp.next(); });
         warp.jump(lanes, instruction.offset);
     }},
    {"ret",
     [](Warp& warp, const Instruction& instruction, uint32_t lanes) {
         const Register& places = warp[instruction.operands[0]];
         while (lanes != 0) {
             const uint64_t place = places[std::countr_zero(lanes)];
             uint32_t alike = 0;
             forLanes(lanes, [&](unsigned lane) { alike |= uint32_t{places[lane] == place} << lane; });
             warp.jump(alike, place);
             lanes &= ~alike;
         }
     }},
    {"copy",
     [](Warp& warp, const Instruction& instruction, uint32_t lanes) {
         forLanes(lanes, [&](unsigned lane) {
             const auto place = [&](unsigned i) {
                 return warp.locate(warp[instruction.operands[i]][lane], 1, lane, 0);
             };
             std::memcpy(place(0), place(1), instruction.offset);
         });
     }},
    {"split",
     [](Warp& warp, const Instruction& instruction, uint32_t lanes) {
         forLanes(lanes, [&](unsigned lane) {
             const uint64_t whole = warp[instruction.operands[2]][lane];
             warp[instruction.operands[0]][lane] = whole;
             warp[instruction.operands[1]][lane] = whole >> 32;
         });
     }},
    {"activemask",
     [](Warp& warp, const Instruction& instruction, uint32_t lanes) {
         forLanes(lanes, [&](unsigned lane) { warp[instruction.operands[0]][lane] = lanes; });
     }},
    {"prefetch", [](Warp&, const Instruction&, uint32_t) {}},
    {"exit", [](Warp& warp, const Instruction&, uint32_t lanes) { warp.end(lanes); }},
    {"trap", [](Warp&, const Instruction&, uint32_t) { throw Fault(Result::LaunchFailed, "trap"); }},
    {"membar", [](Warp&, const Instruction&, uint32_t) { std::atomic_thread_fence(std::memory_order_seq_cst); }},
};

Handler decodeAcrossLanes(const Opcode& opcode, Instruction& instruction) {
    if (opcode.name == "bar" && opcode.has("warp")) return kPlainHandlers.at("membar");
    if (opcode.name == "bar" || opcode.name == "barrier")
        return [](Warp& warp, const Instruction&, uint32_t) { warp.stopAtBarrier(); };
    if (opcode.name == "match" && opcode.has("any"))
        return opcode.type == "b64" ? &matchAny<uint64_t> : &matchAny<uint32_t>;
    instruction.mode =
        opcode.name == "shfl" ? opcode.choice({"up", "down", "bfly"}) : opcode.choice({"ballot", "any", "all"});
    return opcode.name == "shfl" ? &shuffle : opcode.name == "vote" ? &vote : nullptr;
}

Handler handlerOf(const Opcode& opcode, Instruction& instruction) {
    const std::string_view name = opcode.name;
    if (const auto plain = kPlainHandlers.find(name); plain != kPlainHandlers.end()) return plain->second;
    if (opcode.has("sat") || opcode.has("cc")) return nullptr;
    if (instruction.synchronizes) return decodeAcrossLanes(opcode, instruction);
    if (name == "ld" || name == "st" || name == "atom" || name == "red") return decodeAccess(opcode, instruction);
    return name == "cvt" ? decodeConversion(opcode, instruction) : decodeArithmetic(opcode, instruction);
}

}  // namespace

Opcode::Opcode(std::string_view text) {
    for (size_t first = 0, dot = 0; dot != std::string_view::npos; first = dot + 1) {
        dot = text.find('.', first);
        parts.push_back(text.substr(first, dot - first));
    }
    name = parts.front();
    type = parts.back();
}

bool decode(std::string_view text, Instruction& instruction) {
    const Opcode opcode(text);
    instruction.flushes = opcode.has("ftz");
    instruction.synchronizes = opcode.has("sync");
    instruction.handler = handlerOf(opcode, instruction);
    return instruction.handler != nullptr;
}

}  // namespace tessera::emulator
