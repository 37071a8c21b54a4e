#include "devices/cuda/client/buffer.h"

#include <map>

namespace tessera::cuda::client {
namespace {

// The GL layer's own fetches read whole words past the last byte, as shaders do.
constexpr size_t kReadablePadding = 64;

// Only a process that asks for a device pointer starts CUDA.
const Gpu& gpuForPointers(unsigned ordinal) {
    static constinit std::mutex mutex;
    static auto* const kGpus = new std::map<unsigned, Gpu>;
    const std::lock_guard lock(mutex);
    return kGpus->try_emplace(ordinal, ordinal).first->second;
}

}  // namespace

BufferMemory::BufferMemory(std::shared_ptr<Connection> connection, size_t size)
    : connection_(std::move(connection)), hostCopy_(size + kReadablePadding) {
    bytes_ = size;
    host_ = device_ = hostCopy_.data();
}

BufferMemory::~BufferMemory() {
    if (isMade_) connection_->destroy(handle_, bytes());
    // A forked child has no CUDA to give the mapping back to.
    if (connection_->isInherited()) static_cast<void>(exported_.release());
}

void BufferMemory::beginHostWrite(ByteRange range) {
    const std::lock_guard lock(mutex_);
    newOnHost_.include(range);
    hostIsWriting_ = true;
}

void BufferMemory::pin(ByteRange range) {
    const std::lock_guard lock(mutex_);
    mapped_.include(range);
    isPinned_ = true;
}

void BufferMemory::noteDeviceWrite(ByteRange range) {
    {
        const std::lock_guard lock(mutex_);
        newOnDevice_.include(range);
        hostIsStale_ = true;
    }
    if (isPinned_) updateHost();  // a client reads a persistent map without asking first
}

Handle BufferMemory::updateDevice() {
    const std::lock_guard lock(mutex_);
    if (!isMade_) connection_->send(protocol::CreateBuffer{handle_, bytes()});
    isMade_ = true;
    // A write that is still going on may be sent in part, and is then sent again.
    const bool isWriting = hostIsWriting_;
    ByteRange range = newOnHost_;
    range.include(mapped_);
    for (size_t offset = range.begin; offset < range.end; offset += protocol::kLargestPart) {
        const std::span<const std::byte> part(host() + offset, std::min(range.end - offset, protocol::kLargestPart));
        connection_->send(protocol::WriteBuffer{handle_, offset}, part);
    }
    if (!isWriting) newOnHost_ = {};
    return handle_;
}

void BufferMemory::updateHost() {
    if (!hostIsStale_ && !isExported_) return;
    if (isExported_) {
        endHostWrite();
        updateDevice();
    }
    const std::lock_guard lock(mutex_);
    ByteRange rest = isExported_ ? ByteRange{0, bytes_} : newOnDevice_;
    if (!rest.empty()) {
        connection_->ask(protocol::ReadBuffer{handle_, rest.begin, rest.end - rest.begin}, [&](Data& data) {
            const size_t count = std::min(data.bytesLeft(), rest.end - rest.begin);
            data.read({host() + std::exchange(rest.begin, rest.begin + count), count});
        });
    }
    newOnDevice_ = {};
    hostIsStale_ = false;
}

uint64_t BufferMemory::exportAddress() {
    updateDevice();
    const std::lock_guard lock(mutex_);
    if (exported_ != nullptr) return exported_->address();
    const Gpu& gpu = gpuForPointers(connection_->ordinal());
    if (exportedBytes_ == 0) {
        connection_->ask(protocol::ExportBuffer{handle_}, [&](Data& data) {
            exportedBytes_ = data.read<uint64_t>();
            exportedFile_ = connection_->receiveFile();
        });
    }
    exported_ = std::make_unique<SharedMemory>(gpu, exportedFile_, exportedBytes_);
    exportedFile_ = {};
    isExported_ = true;
    return exported_->address();
}

}  // namespace tessera::cuda::client
