// How a shader that never ends is stopped. Each context has a word of memory that counts ticks. An invocation notes
// the count when it starts, and compares in every iteration of a loop. One that has outlasted TESSERA_TIMEOUT sets the
// word's top bit, which puts every other invocation of the context past its limit too. So only a single invocation
// can time out, however long its draw or its frame is.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace tessera {

class ShaderClock {
public:
    static constexpr uint32_t kExpired = 1u << 31;

    // How many ticks an invocation may take. Each clock runs at the pace that makes this its timeout.
    static constexpr uint32_t kLimit = 64;

    static std::shared_ptr<uint32_t> hostWord();

    // The device's shaders can read and write the word.
    explicit ShaderClock(std::shared_ptr<uint32_t> word);
    ~ShaderClock();
    ShaderClock(const ShaderClock&) = delete;
    ShaderClock& operator=(const ShaderClock&) = delete;

    // In seconds, or zero for none. It starts as TESSERA_TIMEOUT. Safe from any thread.
    void setTimeout(unsigned seconds) { timeout_.store(seconds, std::memory_order_relaxed); }
    unsigned timeout() const { return timeout_.load(std::memory_order_relaxed); }
    // Why it has expired: for a message, after the word "because".
    std::string reason() const;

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
    friend class Watchdog;

    void advance(std::chrono::nanoseconds time);

    std::shared_ptr<uint32_t> word_;
    std::atomic<unsigned> timeout_;
    std::chrono::nanoseconds uncounted_{};
};

}  // namespace tessera
