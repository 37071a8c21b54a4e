// One context's work, and all that the GL layer knows of rendering. Every call behaves as if all earlier ones had
// finished, and waits only for the commands that it must. One thread uses a queue at a time. Other queues see what it
// has flushed. A failed allocation throws std::bad_alloc, which for a command is at a later call that waits or flushes.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "pipeline/device.h"
#include "pipeline/state.h"
#include "support/function_ref.h"

namespace tessera::pipeline {

class Amplifier;
class Command;
class Encoder;
class Fence;
class QueueHealth;
class StatisticsGatherer;
class Stream;
class Transients;

enum class Access : uint8_t {
    Read,
    Write,           // reading too. The address holds until the next access, and later draws see what was written
    InPlace,         // as Write, and earlier addresses hold too
    Unsynchronized,  // the caller promises that pending draws do not mind
    Pinned,          // as Write, and the address holds for the buffer's life: for persistent maps
};

// Memory for one draw's client arrays or indices. What lies around it in the buffer depends on timing.
struct Transient {
    Buffer* buffer = nullptr;
    size_t offset = 0;
    std::byte* data = nullptr;
};

// Reads a box of the image that it was made for, at once.
using ImageReader = FunctionRef<void(const Box& box, const HostTexels& destination)>;

class Queue {
public:
    explicit Queue(Device& device);
    // What was not flushed is dropped.
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    void draw(const DrawState& state, Changes changes, const DrawCall& call);
    // Runs so many work groups of the compute shader. The state's framebuffer is empty.
    void dispatch(const DrawState& state, Changes changes, std::array<uint32_t, 3> groups);
    // A draw that captures, and whose caller needs the result at once. Returns the count of captured vertices.
    uint64_t captureNow(const DrawState& state, const DrawCall& call);
    void clear(const Framebuffer& framebuffer, const Clear& clear);
    // Valid for the draws that follow, until the first allocation after one of them.
    Transient allocateTransient(size_t bytes);

    // The address of the byte at `offset`. The range lies inside the buffer.
    std::byte* access(Buffer& buffer, size_t offset, size_t size, Access access);
    // Whether a write from this offset on would conflict with the draws that are being gathered.
    bool openPassMayRead(const Buffer& buffer, size_t offset) const;
    // Waits for the commands that write it, as reading it would.
    void waitToRead(const Storage& storage);
    // Finishes, and gives the address that the buffer has on a GPU from now on. Zero on other devices.
    uint64_t deviceAddress(Buffer& buffer);

    // Boxes lie inside their images. A write sets every sample, and a read returns the first.
    void write(Image& image, const Box& box, const HostTexels& source);
    void read(Image& image, const Box& box, const HostTexels& destination);
    uint64_t read(Counter& counter);

    // These six do not wait.
    // Copies bits between images with equal texel sizes and sample counts. Only the position of `to` is used.
    void copy(Image& source, const Box& from, Image& destination, const Box& to);
    // Sets a box of whole blocks from an image with a texel for each block. Other queues see it without a flush.
    void decompress(Image& blocks, Compression compression, Image& image, const Box& box);
    // Returns false, and does nothing, if the device has no way to.
    bool resolve(const Resolve& resolve);
    // As read(), to a range that lies inside the buffer. The layout's first row is at `offset`, and its data is unused.
    void readInto(Image& image, const Box& box, Buffer& buffer, size_t offset, HostTexels layout);
    // `convert` is called on any thread, and writes the buffer from `offset` on.
    void convertInto(Image& image, Buffer& buffer, size_t offset, std::function<void(ImageReader, std::byte*)> convert);
    // Starts at once. `receive` is called on any thread, with the image as it is now.
    std::shared_ptr<Task> deliver(Image& image, std::function<void(ImageReader)> receive);

    // Whether reads take HostTexels of every TexelForm.
    bool packsTexels() const { return device_.packsTexels(); }
    // Whether commands run while their caller goes on.
    bool isAsynchronous() const;
    // Starts all work so far.
    void flush();
    void finish();

    // A fence after all calls so far, and perhaps after some more draws, since it does not end the pass.
    std::shared_ptr<Fence> looseFence();
    // A fence after exactly the calls so far. Other queues can wait for it once it is flushed.
    std::shared_ptr<Fence> fence();
    // Later calls start after the fence, which is this queue's or has been flushed.
    void waitOnDevice(const std::shared_ptr<Fence>& fence);
    // For such a fence. Returns whether it is done, and flushes if it needs that.
    bool wait(Fence& fence, std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max());

    // Reports what has gone wrong in the background, as every call that waits does.
    void checkHealth();
    // Called once, from inside the call that notices, if a shader outlasts TESSERA_TIMEOUT or the device fails. Targets
    // then hold anything, and the queue runs no more draws. The reason follows the word "because".
    std::function<void(const std::string& reason)> onLoss;

private:
    struct Used {
        Storage& storage;
        uint8_t how;
    };

    void gatherStatistics(const DrawState& state, const DrawCall& call);
    void drawUncounted(const DrawState& state, Changes changes, const DrawCall& call);
    void drawPlain(const DrawState& state, Changes changes, const DrawCall& call);
    void amplify(const DrawState& state, const DrawCall& call);
    void record(const DrawState& state, Changes changes, const DrawCall& call);
    Pass& openPass();
    void endPass();
    void endAndOfferPass();
    void endPassIfUsing(const Storage& storage, uint8_t how);
    void add(std::shared_ptr<Command> command, std::initializer_list<Used> uses = {});
    void waitToUse(const Storage& storage, uint8_t how);
    bool isWorthMoving(const BufferMemory& memory) const;
    void moveToCopy(Buffer& buffer);
    BufferMemory& memoryToWrite(Buffer& buffer, size_t end);
    void onDevice(FunctionRef<void()> work);

    Device& device_;
    std::shared_ptr<QueueHealth> health_;
    std::unique_ptr<Stream> stream_;
    std::unique_ptr<Encoder> encoder_;
    std::unique_ptr<Transients> transients_;
    std::unique_ptr<Amplifier> amplifier_;                    // made when first needed
    std::unique_ptr<StatisticsGatherer> gatherer_;            // likewise
    std::shared_ptr<Pass> pass_;                              // the one that takes draws, if any
    std::shared_ptr<Fence> looseFence_;                       // which follows that pass
    std::vector<std::shared_ptr<BufferMemory>> unpublished_;  // exported, and written by the host
    bool drawsNothing_, isLost_ = false;
};

}  // namespace tessera::pipeline
