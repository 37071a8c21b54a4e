#include "devices/cuda/device.h"

#include "devices/cuda/image.h"
#include "devices/cuda/kernel_text.h"
#include "devices/cuda/renderer.h"

namespace tessera::cuda {
namespace {

using pipeline::Box;
using pipeline::HostTexels;

// Every call adds to the GPU's one stream, and returns without waiting unless the host needs a result.
class Device final : public pipeline::Device {
public:
    explicit Device(unsigned ordinal) : engine_(ordinal), transfers_(engine_) {
        const Engine::Lock lock(engine_);
        renderer_.emplace(engine_);
        size_t free = 0;
        check(driver().memGetInfo(&free, &memoryBytes_));
    }

    std::string description() const override { return "CUDA, " + engine_.gpu().name(); }
    size_t largestCopiedBuffer() const override { return 64 << 10; }
    size_t copiedBytesPerPass() const override { return 64 << 10; }

    std::shared_ptr<pipeline::BufferMemory> allocateBuffer(size_t size) override {
        return std::make_shared<BufferMemory>(engine_, size);
    }
    std::shared_ptr<pipeline::Counter> createCounter() override { return std::make_shared<Counter>(engine_); }
    std::shared_ptr<pipeline::Pass> createPass() override {
        return std::make_shared<Pass>(engine_, *renderer_, transfers_, programs_);
    }
    std::shared_ptr<uint32_t> createClockWord() override { return engine_.allocateHostWord(); }
    void releaseUnusedCode() override { programs_.dropOrphans(); }

    void write(pipeline::Image& image, const Box& box, const HostTexels& source) override {
        const Engine::Lock lock(engine_);
        transfers_.write(image, box, source);
    }

    void read(pipeline::Image& image, const Box& box, const HostTexels& destination) override {
        const Engine::Lock lock(engine_);
        transfers_.read(image, box, destination);
    }

    // The texels stay on the GPU until the host asks for them.
    void readInto(pipeline::Image& image, const Box& box, pipeline::BufferMemory& buffer, ByteRange range,
                  const HostTexels& layout) override {
        const Engine::Lock lock(engine_);
        BufferMemory& memory = BufferMemory::of(buffer);
        const ptrdiff_t offset = layout.data - memory.host();
        if ((offset | layout.rowStride | layout.layerStride) % layoutOf(image.shape().format).elementBytes() != 0) {
            pipeline::Device::readInto(image, box, buffer, range, layout);
            return memory.updateDevice();
        }
        memory.updateDevice();
        HostTexels onDevice = layout;
        onDevice.data = memory.device() + offset;
        transfers_.readOnDevice(image, box, onDevice);
        memory.noteDeviceWrite(range);
    }

    void copy(pipeline::Image& source, const Box& from, pipeline::Image& destination, const Box& to) override {
        const Engine::Lock lock(engine_);
        transfers_.copy(source, from, destination, to);
    }

    uint64_t read(pipeline::Counter& counter) override {
        const Engine::Lock lock(engine_);
        uint64_t value = 0;
        engine_.download(&value, Counter::addressOf(&counter), sizeof value);
        return value;
    }

    void finish() override { engine_.finishWithoutLock(); }
    bool onlyLaunches() const override { return true; }
    bool isBusy() const override { return engine_.isLocked(); }

private:
    size_t memoryBytes() const override { return memoryBytes_; }
    std::shared_ptr<pipeline::Image> allocateImage(const pipeline::ImageShape& shape) override {
        return std::make_shared<Image>(engine_, shape);
    }

    Engine engine_;
    Transfers transfers_;
    std::optional<Renderer> renderer_;
    Program::Cache programs_;
    size_t memoryBytes_ = 0;
};

}  // namespace

pipeline::Device& device(unsigned ordinal) {
    if (kernel_text::kSetup.empty())
        throw Error("this build has no CUDA device, because CMake found no Clang to compile its kernels with");
    static std::mutex mutex;
    static auto* const kDevices = new std::map<unsigned, std::unique_ptr<Device>>;
    const std::lock_guard lock(mutex);
    std::unique_ptr<Device>& found = (*kDevices)[ordinal];
    try {
        if (found != nullptr) return *found;
        found = std::make_unique<Device>(ordinal);
        // This runs before libcuda's own handlers, after which no worker may be inside it.
        std::atexit(dismissWorkers);
    } catch (const std::bad_alloc&) {
        throw Error("the GPU has too little free memory");
    }
    return *found;
}

}  // namespace tessera::cuda
