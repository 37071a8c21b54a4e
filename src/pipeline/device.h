// All that a device is: it allocates, and it executes. What runs when is decided for all devices in commands/.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "pipeline/geometry/bounds.h"
#include "pipeline/resources/buffer.h"
#include "pipeline/resources/image.h"

namespace tessera::pipeline {

class Encoder;
class Pass;
class Stream;

// The device does not start, or has failed for good. The message names the cause, and can follow the word "because".
class DeviceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// From the first plane of a multisampled image to the same pixels of one that is not. Both have elements of four bytes.
struct Resolve {
    Image *source, *destination;
    uint32_t sourceLayer, destinationLayer;
    Bounds area;
    bool averages;  // each byte; otherwise it takes the first sample
};

// The bytes of a buffer that a box's rows reach, if the first lies at `offset`.
ByteRange rangeOfRows(const Box& box, Format format, size_t offset, const HostTexels& layout);

// Whether its size alone lets a device with so much memory have the storage.
bool fitsIn(size_t bytes, size_t memoryBytes);
bool fitsIn(const ImageShape& shape, size_t memoryBytes);

// Safe from any thread. A failed allocation throws std::bad_alloc.
class Device {
public:
    virtual ~Device() = default;

    // For GL_RENDERER, such as "CPU, avx2, 2 threads".
    virtual std::string description() const = 0;
    // Copying a larger buffer takes longer than waiting for the draws that read it.
    virtual size_t largestCopiedBuffer() const = 0;
    // Copying this much takes as long as starting one more pass.
    virtual size_t copiedBytesPerPass() const = 0;

    // A device on the same hardware, whose work need not wait for this one's. Only images may pass from one lane to
    // another. It may be this device itself.
    virtual std::shared_ptr<Device> openLane() { return {std::shared_ptr<void>(), this}; }

    // Whether the size alone allows it. There may still be too little memory free.
    bool canHold(const ImageShape& shape) const { return fitsIn(shape, memoryBytes()); }
    std::shared_ptr<Image> createImage(const ImageShape& shape);
    std::shared_ptr<Buffer> createBuffer(size_t size);
    virtual std::shared_ptr<BufferMemory> allocateBuffer(size_t size) = 0;
    virtual std::shared_ptr<Counter> createCounter() = 0;
    virtual std::shared_ptr<Pass> createPass() = 0;
    // For one queue's passes. Without more ado it is a Recorder.
    virtual std::unique_ptr<Encoder> createEncoder(Stream& stream);
    // Frees the code of shaders that are gone. Without this it waits for new code to take its place.
    virtual void releaseUnusedCode() = 0;

    // The rest, and Pass::execute(), is the work of commands. No other thread writes what a call reads, or uses what it
    // writes. A call may return before its work is done, if every later call behaves as though it were.
    // Boxes lie inside their images, and are not empty. A write sets every sample, and a read returns the first.
    virtual void write(Image& image, const Box& box, const HostTexels& source) = 0;
    virtual void read(Image& image, const Box& box, const HostTexels& destination) = 0;
    // To the range of a buffer, in which the layout's data lies.
    virtual void readInto(Image& image, const Box& box, BufferMemory& buffer, ByteRange range,
                          const HostTexels& layout);
    // Copies bits between images with equal texel sizes and sample counts. Only the position of `to` is used.
    virtual void copy(Image& source, const Box& from, Image& destination, const Box& to) = 0;
    // Whether reads take every TexelForm. All devices take the first two.
    virtual bool packsTexels() const { return false; }
    // A device that does not do this itself is given a draw.
    virtual bool resolves() const { return false; }
    virtual void resolve(const Resolve& /*resolve*/) {}
    virtual uint64_t read(Counter& counter) = 0;
    // Returns when the work of all earlier calls is done.
    virtual void finish() {}
    // Its calls mostly just start work elsewhere, which takes less time than waking a thread to make them.
    virtual bool onlyLaunches() const { return false; }
    // Whether a call would now have to wait for another thread's.
    virtual bool isBusy() const { return false; }

private:
    virtual size_t memoryBytes() const = 0;
    virtual std::shared_ptr<Image> allocateImage(const ImageShape& shape) = 0;
};

}  // namespace tessera::pipeline
