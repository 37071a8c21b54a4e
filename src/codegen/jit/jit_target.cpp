// The JIT from end to end, and the kernels that it makes.
#include "codegen/jit/jit_target.h"

#include <alloca.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <cstring>

#include "codegen/interpreter_target.h"
#include "codegen/jit/executable_memory.h"
#include "codegen/jit/stages.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::codegen {
namespace {

constexpr size_t kFrameAlignment = 64;
constexpr size_t kMaxFrameOnStack = 32 << 10;
// As many as one instruction can need.
constexpr std::array<int, kBankCount> kFewRegisters = {5, 4, 3};

class JitKernel final : public Kernel {
public:
    JitKernel(const Assembly& assembly, std::vector<uint32_t> data, size_t spillBytes, size_t scratchBytes)
        : memory_(assembly),
          data_(std::move(data)),
          scratchBegin_((spillBytes + kFrameAlignment - 1) / kFrameAlignment * kFrameAlignment),
          paddedFrameBytes_(scratchBegin_ + scratchBytes + kFrameAlignment) {
        data_.push_back(0);  // a gather may read a word more than it needs
    }

    void run(const void* first, const void* second, const void* third, const void* fourth) const override {
        const bool fitsStack = paddedFrameBytes_ <= kMaxFrameOnStack;
        const std::unique_ptr<char[]> heap(fitsStack ? nullptr : new char[paddedFrameBytes_]);
        char* frame = fitsStack ? static_cast<char*>(alloca(paddedFrameBytes_)) : heap.get();
        frame += -reinterpret_cast<uintptr_t>(frame) % kFrameAlignment;
        const void* const arguments[kArgumentCount] = {first,  second,       third,
                                                       fourth, data_.data(), frame + scratchBegin_};
        std::memcpy(frame, arguments, sizeof(arguments));
        std::bit_cast<void (*)(void*)>(code().data())(frame);
    }

    std::span<const uint8_t> code() const { return memory_.code(); }

private:
    ExecutableMemory memory_;
    std::vector<uint32_t> data_;
    size_t scratchBegin_, paddedFrameBytes_;
};

void appendToFile(const std::string& path, const void* bytes, size_t size) {
    std::FILE* file = std::fopen(path.c_str(), "ab");
    if (!file || std::fwrite(bytes, 1, size, file) != size) logLine(text("cannot write {}", path));
    if (file) std::fclose(file);
}

void announce(std::span<const uint8_t> code, std::string_view name, const InstructionSet& set) {
    static std::atomic<unsigned> count;
    const unsigned number = count++;
    if (debugging(DebugFlag::Code)) {
        const std::string path = text("/tmp/tessera-{}-{}.bin", getpid(), number);
        appendToFile(path, code.data(), code.size());
        logLine(text("kernel {} ({}), {} bytes: objdump -D -b binary -m {} {}", number, name, code.size(),
                     set.objdumpMachine, path));
    }
    if (debugging(DebugFlag::Perf)) {
        const std::string line =
            text("{:x} {:x} kernel {} ({})\n", reinterpret_cast<uintptr_t>(code.data()), code.size(), number, name);
        appendToFile(text("/tmp/perf-{}.map", getpid()), line.data(), line.size());
    }
}

}  // namespace

JitTarget::JitTarget(const InstructionSet& set, Registers registers) : set_(set) {
    if (registers == Registers::All) return;
    for (size_t bank = 0; bank < kBankCount; ++bank) {
        uint32_t& allocatable = set_.allocatable[bank];
        while (std::popcount(allocatable) > kFewRegisters[bank]) allocatable &= allocatable - 1;
    }
}

std::unique_ptr<Kernel> JitTarget::compile(const ir::Function& source) const {
    ir::Function function = prepare(source);
    expandDivisions(function);
    schedule(function);
    const uint32_t scratchBytes = debugging(DebugFlag::NoFastPaths) ? 0 : splitLoop(function, set_);
    MachineFunction machine = lower(function, set_, scratchBytes);
    removeUnused(machine);
    coalesceCopies(machine);
    const std::unique_ptr<Assembler> assembler = set_.makeAssembler();
    const uint32_t spillBytes = allocateAndEmit(machine, set_, *assembler);
    auto kernel =
        std::make_unique<JitKernel>(assembler->finish(), std::move(function.data), spillBytes, machine.scratchBytes);
    announce(kernel->code(), function.name, set_);
    return kernel;
}

}  // namespace tessera::codegen
