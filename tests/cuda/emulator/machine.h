// A stand-in for libcuda.so.1 that interprets PTX, for tests on machines without a GPU. It knows the instructions that
// clang and the PTX target emit, and refuses those whose bits a GPU may choose. It checks every access. It says nothing
// about speed, nor about races between warps, which it runs one after another.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "devices/cuda/runtime/api.h"

namespace tessera::emulator {

using cuda::Address;
using cuda::Result;

struct Fault : std::runtime_error {
    Fault(Result code, const std::string& message) : std::runtime_error(message), result(code) {}
    Result result;
};

// Every state space is a window of generic addresses. None is an address on the host, except for pinned memory.
constexpr Address kGlobalWindow = 1ull << 62, kLocalWindow = 1ull << 61, kSharedWindow = 1ull << 60,
                  kParameterWindow = 1ull << 59;

struct Extent {
    Address first = 0;
    std::span<std::byte> bytes;
};

// New memory holds garbage. Zero where memory has run out.
Address allocate(size_t bytes);
std::byte* allocatePinned(size_t bytes);
bool release(Address address);
void lend(std::span<std::byte> hostMemory);
void takeBack(void* hostMemory);
Address reserveAddress();
bool mapFile(Address address, size_t bytes, int file);
void unmapFile(Address address);
Extent extentAt(Address address);  // empty where nothing is allocated
size_t memoryLimit();
size_t memoryInUse();

constexpr unsigned kLanes = 32;
using Register = std::array<uint64_t, kLanes>;

// The first registers of every module.
constexpr std::string_view kSpecialRegisters[] = {"_",        "%laneid",   "%tid.x",    "%tid.y",   "%tid.z",
                                                  "%ntid.x",  "%ntid.y",   "%ntid.z",   "%ctaid.x", "%ctaid.y",
                                                  "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z"};

class Warp;
struct Instruction;
using Handler = void (*)(Warp& warp, const Instruction& instruction, uint32_t lanes);

// Operands are registers in the order of the text, with lists spread out. Constants have registers too.
struct Instruction {
    Handler handler = nullptr;
    std::array<uint32_t, 6> operands = {};
    uint32_t guard = 0, line = 0;
    int64_t offset = 0;  // of an address, or the instruction that a jump goes to
    Address window = 0;  // that an access must lie in, if any
    uint8_t count = 0, width = 1, mode = 0;
    bool negated = false, flushes = false;
    bool synchronizes = false;  // waits for the lanes in its last operand
};

// Sets the handler and what it needs from an opcode such as "add.rn.f32". False if it is unknown.
bool decode(std::string_view opcode, Instruction& instruction);

struct Module;

struct Kernel {
    struct Parameter {
        size_t offset, bytes;
    };
    const Module* module;
    std::string name;
    uint32_t start = 0, mostThreads = 1024;
    std::vector<Parameter> parameters;
};

// Nothing recurses, so each function has registers and local memory of its own.
struct Module {
    explicit Module(std::string_view ptx);  // throws a Fault
    ~Module();

    std::vector<Instruction> code;
    std::map<std::string, Kernel, std::less<>> kernels;
    std::map<uint64_t, uint32_t> constants;  // their registers
    std::vector<Address> variables;
    uint32_t registerCount = std::size(kSpecialRegisters);
    size_t localBytes = 0, sharedBytes = 0;
};

struct Launch {
    const Kernel* kernel;
    std::array<unsigned, 3> grid, block;
    std::vector<std::byte> parameters;
};

void run(Launch& launch);  // throws a Fault

// Lanes that have parted ways run in the order of their places in the code, which brings them together again.
class Warp {
public:
    Warp(Launch& launch, std::span<std::byte> shared);
    void start(const std::array<unsigned, 3>& block, unsigned firstThread);
    bool runToBarrier();  // false once every lane has ended

    Register& operator[](uint32_t index) { return registers_[index]; }
    std::byte* locate(Address address, size_t bytes, unsigned lane, Address window);
    void jump(uint32_t lanes, uint32_t target);
    void end(uint32_t lanes) { alive_ &= ~lanes, limit_ = 0; }
    void stopAtBarrier() { atBarrier_ = true; }
    uint32_t next() const { return next_; }

private:
    void step();
    void regroup();
    bool gather(const Instruction& instruction);

    Launch& launch_;
    const Module& module_;
    std::unique_ptr<Register[]> registers_;
    std::vector<std::byte> local_;
    std::span<std::byte> shared_;
    Extent recent_;
    std::array<uint32_t, kLanes> places_ = {};  // of the lanes that are not running
    uint32_t alive_ = 0, running_ = 0, waiting_ = 0;
    uint32_t next_ = 0, limit_ = 0;  // other lanes are ready at the limit
    bool atBarrier_ = false;
};

template <class Action>
void forLanes(uint32_t lanes, Action action) {
    for (; lanes != 0; lanes &= lanes - 1) action(static_cast<unsigned>(__builtin_ctz(lanes)));
}

}  // namespace tessera::emulator
