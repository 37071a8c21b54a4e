#pragma once

#include <cstdint>

namespace tessera {

// Round to nearest, flush denormals and trap nothing while this lives, whatever mode the host program has chosen.
class FloatModeScope {
public:
    FloatModeScope() : saved_(read()) {
        if ((saved_ & kControlBits) != kOurMode) write(kOurMode);
    }
    ~FloatModeScope() {
        if ((saved_ & kControlBits) != kOurMode) write(saved_);
    }
    FloatModeScope(const FloatModeScope&) = delete;
    FloatModeScope& operator=(const FloatModeScope&) = delete;

private:
#if defined(__x86_64__)
    using Register = uint32_t;
    static constexpr Register kControlBits = 0xffc0, kOurMode = 0x9fc0;
    static Register read() {
        Register mode = 0;
        asm volatile("stmxcsr %0" : "=m"(mode));
        return mode;
    }
    static void write(Register mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#elif defined(__aarch64__)
    using Register = uint64_t;
    static constexpr Register kControlBits = ~Register{0}, kOurMode = 1 << 24;
    static Register read() {
        Register mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }
    static void write(Register mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif
    Register saved_;
};

}  // namespace tessera
