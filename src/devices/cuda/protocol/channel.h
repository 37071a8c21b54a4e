// Two pipes in shared memory, one each way. A pipe is a ring with two counts, each of which only one side advances:
//
//     [ . . . . x x x x x x x . . . . . ]
//               ^ read        ^ written
//
// A side that has to wait watches the other's count for a moment, and then sleeps on it as a futex. So a busy pair
// makes no system call. Each side keeps its own count in private too, and whatever the other writes here, stays in the
// ring.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <span>
#include <string>

#include "support/file_descriptor.h"

namespace tessera::cuda::protocol {

struct Ring {
    static constexpr uint32_t kBytes = 2 << 20;

    struct alignas(64) Count {
        std::atomic<uint32_t> bytes, hasSleeper;
    };

    Count written, read;
    std::array<std::byte, kBytes> memory;
};

// How one side waits.
struct Patience {
    std::function<std::chrono::nanoseconds()> spin;
    // After each sleep in vain. It throws to give up.
    std::function<void()> whileAsleep;
};

// For one thread at a time.
class PipeWriter {
public:
    PipeWriter(Ring& ring, Patience patience) : ring_(ring), patience_(std::move(patience)) {}

    // The reader may not see the end of it before the next flush.
    void write(std::span<const std::byte> bytes);
    void flush();

private:
    Ring& ring_;
    Patience patience_;
    uint32_t written_ = 0, flushed_ = 0, room_ = Ring::kBytes;
};

class PipeReader {
public:
    PipeReader(Ring& ring, Patience patience) : ring_(ring), patience_(std::move(patience)) {}

    bool isEmpty() const { return ring_.written.bytes.load() == read_; }
    void read(std::span<std::byte> bytes);
    template <class T>
    T read() {
        T value;
        read(std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }

private:
    void giveBack();

    Ring& ring_;
    Patience patience_;
    uint32_t read_ = 0, givenBack_ = 0, available_ = 0;
};

class Channel {
public:
    // For the server. The client cannot shrink the file, which would make the server fault.
    static FileDescriptor createFile();
    // The child of a fork does not have the memory, and must abandon() it.
    explicit Channel(const FileDescriptor& file);
    ~Channel();
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    void abandon() { shared_ = nullptr; }
    Ring& requests() const { return shared_->requests; }
    Ring& replies() const { return shared_->replies; }
    // For an answer that the GPU writes itself. It holds until the next request that has one.
    std::span<std::byte> window() const { return shared_->window; }
    // The server's advice on whether to spin.
    std::atomic<uint32_t>& isCrowded() const { return shared_->isCrowded; }
    // So that whoever sleeps looks around.
    void wakeAll() const;

    // The server's last word, which follows "because".
    void close(const std::string& reason) const;
    bool isClosed() const { return shared_->isClosed.load(std::memory_order_acquire) != 0; }
    std::string reasonForClosing() const;

private:
    struct Shared {
        std::array<std::byte, 8 << 20> window;  // first, so that it is whole pages
        std::atomic<uint32_t> isCrowded, isClosed;
        std::array<char, 504> reason;
        Ring requests, replies;
    };

    Shared* shared_;
};

}  // namespace tessera::cuda::protocol
