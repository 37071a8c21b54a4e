// The IR: one invocation's work, as a flat list of scalar instructions with structured control flow.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tessera::ir {

enum class Op : uint8_t {
#define OP(enumerator, name, operands, result, effect, traits) enumerator,
#include "ir/ops.def"
#undef OP
};

enum class Type : uint8_t { Void, Word, Bool, Pointer, Tuple, Double };

// The position of an instruction in its function, which also names its result.
using Value = uint32_t;
constexpr Value kNoValue = ~Value{0};

struct SourcePosition {
    uint32_t line : 20 = 0;
    uint32_t column : 12 = 0;
};

struct Instruction {
    Op op = Op::Constant;
    Type type = Type::Void;
    uint32_t immediate = 0;
    std::array<Value, 4> operands = {kNoValue, kNoValue, kNoValue, kNoValue};
    SourcePosition position;
};

// The immediate of loads and stores.
struct MemoryAccess {
    // What `alignment` says of the whole address, for targets that care. kInGroup + i is word i of an aligned group of
    // four, all of which may be read.
    static constexpr uint32_t kNatural = 0, kUnaligned = 1, kInGroup = 4;

    int32_t offset : 20 = 0;   // bytes, added to the address
    uint32_t size : 3 = 4;     // of one element: 1, 2 or 4 bytes, zero-extended. A gather may read 4 bytes more
    uint32_t stable : 1 = 0;   // nothing writes this memory while the kernel runs, so a load may be shared or sunk
    uint32_t anytime : 1 = 0;  // stable, and safe to read even where control flow would not have reached the load
    uint32_t quad : 3 = 0;     // for StoreQuad
    uint32_t alignment : 3 = kNatural;
    uint32_t polled : 1 = 0;  // a clock that something else advances. See Memory::Polled
};

// CompareExchange stores its operand if the word equals a further one.
enum class AtomicOp : uint8_t { Add, IMin, IMax, UMin, UMax, And, Or, Xor, Exchange, CompareExchange };

// Whose accesses a Fence orders. A processor runs a work group on one thread, so it needs no instruction for a group.
enum class FenceScope : uint8_t { Device, Group };

enum class Rounding : uint8_t { NearestEven, Down, Up, TowardZero };

// Processors differ in the NaNs that they compute, so each of those reads as this one.
constexpr uint64_t kDoubleNan = 0x7ff8000000000000;

// The immediate of Input.
struct InputSlot {
    static constexpr uint16_t kPatch = 0xffff;  // as the vertex: the component is the patch's own

    uint16_t component = 0;  // 4 * slot + channel
    uint16_t vertex = 0;     // of a geometry shader's input primitive
};

struct Function {
    std::string name;
    std::vector<Instruction> code;
    std::vector<uint32_t> data;  // constant tables
};

}  // namespace tessera::ir
