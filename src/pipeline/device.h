// The narrow interface between the GL layer and whatever renders. A failed allocation throws std::bad_alloc.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "pipeline/state.h"

namespace tessera::pipeline {

enum class Access : uint8_t {
    Read,
    Write,           // reading too. The address holds until the next access, and later draws see what was written
    Unsynchronized,  // the caller promises that pending work does not mind
    Pinned,          // as Write, and the address holds for the buffer's life: for persistent maps
};

// Texels in the image's format, tightly packed within a row. Strides are in bytes and may be negative.
struct HostTexels {
    std::byte* data = nullptr;
    ptrdiff_t rowStride = 0, layerStride = 0;
    bool swapRedBlue = false;  // for four-byte texels of 8-bit channels: the host's order is BGRA
};

// Memory for one draw's client arrays or indices.
struct Transient {
    Buffer* buffer = nullptr;
    size_t offset = 0;
    std::byte* data = nullptr;
};

// One context's stream of work. Every call behaves as if all earlier ones had finished, and waits only when it must.
// One thread uses it at a time; other queues see its results after finish().
class Queue {
public:
    virtual ~Queue() = default;

    virtual void draw(const DrawState& state, Changes changes, const DrawCall& call) = 0;
    virtual void clear(const Framebuffer& framebuffer, const Clear& clear) = 0;
    // Valid for the draws that follow, until the first allocation after one of them.
    virtual Transient allocateTransient(size_t bytes) = 0;

    // The address of the byte at `offset`. The range lies inside the buffer.
    virtual std::byte* access(Buffer& buffer, size_t offset, size_t size, Access access) = 0;
    // Boxes lie inside their images. A write sets every sample, and a read returns the first.
    virtual void write(Image& image, const Box& box, const HostTexels& source) = 0;
    virtual void read(Image& image, const Box& box, const HostTexels& destination) = 0;
    // As read(), to a range that lies inside the buffer. The layout's first row is at `offset`, and its data is unused.
    virtual void readInto(Image& image, const Box& box, Buffer& buffer, size_t offset, HostTexels layout) {
        layout.data = access(buffer, 0, buffer.size(), Access::Write) + offset;
        read(image, box, layout);
    }
    // Copies bits between images with equal texel sizes and sample counts. Only the position of `to` is used.
    virtual void copy(Image& source, const Box& from, Image& destination, const Box& to) = 0;
    virtual uint64_t read(Counter& counter) = 0;

    virtual void finish() = 0;
    // Finishes, and gives the address that the buffer has on a GPU from now on. Zero on other devices.
    virtual uint64_t deviceAddress(Buffer& /*buffer*/) { return 0; }

    // Called once, from inside the call that notices, if draws outlast TESSERA_TIMEOUT or the device fails. Targets
    // then hold anything, and the queue runs no more draws. The reason follows the word "because".
    std::function<void(const std::string& reason)> onLoss;
};

// Safe from any thread.
class Device {
public:
    virtual ~Device() = default;

    // For GL_RENDERER, such as "CPU, avx2, 2 threads".
    virtual std::string description() const = 0;
    virtual std::unique_ptr<Queue> createQueue() = 0;
    virtual std::shared_ptr<Buffer> createBuffer(size_t size) = 0;  // zeroed, and aligned to 64 bytes
    virtual std::shared_ptr<Image> createImage(const ImageShape& shape) = 0;
    virtual std::shared_ptr<Counter> createCounter() = 0;
    // Frees the code of shaders that are gone. Without this it waits for new code to take its place.
    virtual void releaseUnusedCode() = 0;
};

}  // namespace tessera::pipeline
