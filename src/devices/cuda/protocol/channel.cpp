#include "devices/cuda/protocol/channel.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "devices/cuda/protocol/packing.h"
#include "devices/cuda/protocol/socket.h"

namespace tessera::cuda::protocol {
namespace {

using namespace std::chrono_literals;

// A long message is handed over in steps of this size, so that both sides copy at once.
constexpr uint32_t kStride = 64 << 10;

void wake(Ring::Count& count) { syscall(SYS_futex, &count.bytes, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0); }

void advance(Ring::Count& count, uint32_t bytes) {
    count.bytes.store(bytes);
    if (count.hasSleeper.load() != 0 && count.hasSleeper.exchange(0) != 0) wake(count);
}

// Returns the count once it is no longer `seen`.
uint32_t awaitChange(Ring::Count& count, uint32_t seen, const Patience& patience) {
    constexpr std::chrono::nanoseconds kFirstSleep = 10ms, kLongestSleep = 250ms;
    uint32_t now = count.bytes.load();
    if (now != seen) return now;
    const auto spinEnd = std::chrono::steady_clock::now() + patience.spin();
    while ((now = count.bytes.load()) == seen && std::chrono::steady_clock::now() < spinEnd) sched_yield();
    for (std::chrono::nanoseconds sleep = kFirstSleep; now == seen; sleep = std::min(2 * sleep, kLongestSleep)) {
        const timespec timeout = {0, sleep.count()};
        count.hasSleeper.store(1);
        if (count.bytes.load() == seen) syscall(SYS_futex, &count.bytes, FUTEX_WAIT, seen, &timeout, nullptr, 0);
        if ((now = count.bytes.load()) == seen) patience.whileAsleep();
    }
    return now;
}

size_t contiguous(uint32_t count, uint32_t most, size_t wanted) {
    return std::min<size_t>({wanted, most, kStride, Ring::kBytes - count % Ring::kBytes});
}

}  // namespace

void PipeWriter::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        if (room_ == 0) {
            flush();
            const uint32_t full = written_ - Ring::kBytes, room = awaitChange(ring_.read, full, patience_) - full;
            expect(room <= Ring::kBytes, "a pipe's count is wrong");
            room_ = room;
        }
        const size_t part = contiguous(written_, room_, bytes.size());
        std::memcpy(&ring_.memory[written_ % Ring::kBytes], bytes.data(), part);
        bytes = bytes.subspan(part);
        written_ += part;
        room_ -= part;
        if (written_ - flushed_ >= kStride) flush();
    }
}

void PipeWriter::flush() { advance(ring_.written, flushed_ = written_); }

void PipeReader::read(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        if (available_ == 0) {
            const uint32_t available = awaitChange(ring_.written, read_, patience_) - read_;
            expect(available <= Ring::kBytes, "a pipe's count is wrong");
            available_ = available;
        }
        const size_t part = contiguous(read_, available_, bytes.size());
        std::memcpy(bytes.data(), &ring_.memory[read_ % Ring::kBytes], part);
        bytes = bytes.subspan(part);
        read_ += part;
        available_ -= part;
        // A writer waits only when the whole ring is full, so what is held back here cannot stop it for good.
        if (read_ - givenBack_ >= kStride) giveBack();
    }
}

void PipeReader::giveBack() { advance(ring_.read, givenBack_ = read_); }

FileDescriptor Channel::createFile() {
    FileDescriptor file(memfd_create("tessera-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!file || ftruncate(file.get(), sizeof(Shared)) != 0 ||
        fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        failWithErrno("the GPU's server cannot make shared memory");
    return file;
}

Channel::Channel(const FileDescriptor& file) {
    void* const memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) failWithErrno("the memory that is shared with the GPU's server cannot be mapped");
    madvise(memory, sizeof(Shared), MADV_DONTFORK);
    shared_ = static_cast<Shared*>(memory);
}

Channel::~Channel() {
    if (shared_ != nullptr) munmap(shared_, sizeof(Shared));
}

void Channel::wakeAll() const {
    for (Ring* ring : {&requests(), &replies()}) {
        wake(ring->written);
        wake(ring->read);
    }
}

void Channel::close(const std::string& reason) const {
    reason.copy(shared_->reason.data(), shared_->reason.size());
    shared_->isClosed.store(1, std::memory_order_release);
    wakeAll();
}

std::string Channel::reasonForClosing() const {
    return {shared_->reason.data(), strnlen(shared_->reason.data(), shared_->reason.size())};
}

}  // namespace tessera::cuda::protocol
