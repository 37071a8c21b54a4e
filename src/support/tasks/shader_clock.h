// How a shader that never ends is stopped. Each context has a word of memory that counts ticks. An invocation notes
// the count when it starts, and compares in every iteration of a loop. One that has outlasted TESSERA_TIMEOUT sets the
// word's top bit, which puts every other invocation of the context past its limit too. So only a single invocation
// can time out, however long its draw or its frame is.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace tessera {

class ShaderClock {
public:
    static constexpr uint32_t kExpired = 1u << 31;

    // How many ticks an invocation may take.
    static uint32_t limit();
    // Why a clock has expired: for a message, after the word "because".
    static std::string reason();

    // The device's shaders can read and write the word.
    explicit ShaderClock(std::shared_ptr<uint32_t> word);
    ~ShaderClock();
    ShaderClock(const ShaderClock&) = delete;
    ShaderClock& operator=(const ShaderClock&) = delete;

    uint32_t* word() const { return word_.get(); }
    static bool hasExpired(uint32_t& word) { return std::atomic_ref(word).load(std::memory_order_relaxed) >= kExpired; }
    bool hasExpired() const { return hasExpired(*word_); }
    void expire() const { std::atomic_ref(*word_).fetch_or(kExpired, std::memory_order_relaxed); }

    // All clocks run while one of these exists.
    class Running {
    public:
        Running();
        ~Running();
        Running(const Running&) = delete;
        Running& operator=(const Running&) = delete;
    };

private:
    std::shared_ptr<uint32_t> word_;
};

}  // namespace tessera
