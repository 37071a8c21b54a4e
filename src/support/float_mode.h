#pragma once

#include <cstdint>

namespace tessera {

enum class Denormals : uint8_t { Flushed, Kept };

// Round to nearest and trap nothing while this lives, whatever mode the host program has chosen.
template <Denormals kDenormals>
class BasicFloatModeScope {
public:
    BasicFloatModeScope() : saved_(read()) {
        if ((saved_ & kControlBits) != kOurMode) write(kOurMode);
    }
    ~BasicFloatModeScope() {
        if ((saved_ & kControlBits) != kOurMode) write(saved_);
    }
    BasicFloatModeScope(const BasicFloatModeScope&) = delete;
    BasicFloatModeScope& operator=(const BasicFloatModeScope&) = delete;

private:
#if defined(__x86_64__)
    using Register = uint32_t;
    static constexpr Register kControlBits = 0xffc0, kOurMode = kDenormals == Denormals::Flushed ? 0x9fc0 : 0x1f80;
    static Register read() {
        Register mode = 0;
        asm volatile("stmxcsr %0" : "=m"(mode));
        return mode;
    }
    static void write(Register mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#elif defined(__aarch64__)
    using Register = uint64_t;
    static constexpr Register kControlBits = ~Register{0}, kOurMode = kDenormals == Denormals::Flushed ? 1 << 24 : 0;
    static Register read() {
        Register mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }
    static void write(Register mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif
    Register saved_;
};

// The mode of the IR and of primitive setup, on every device.
using FloatModeScope = BasicFloatModeScope<Denormals::Flushed>;

// For what runs in every GL command. Nearly all programs are in this mode already, and a change of mode takes longer
// than most commands.
using StandardFloatModeScope = BasicFloatModeScope<Denormals::Kept>;

}  // namespace tessera
