#include "devices/cpu/device.h"

#include <sys/sysinfo.h>

#include "devices/cpu/meshes/mesh_cache.h"
#include "devices/cpu/pass.h"
#include "devices/cpu/resolve.h"
#include "devices/cpu/transfer.h"
#include "support/text.h"

namespace tessera::cpu {
namespace {

using pipeline::Box;
using pipeline::HostTexels;

size_t machineMemory() {
    struct sysinfo machine = {};
    return sysinfo(&machine) == 0 ? (size_t{machine.totalram} + machine.totalswap) * machine.mem_unit : SIZE_MAX;
}

class Device final : public pipeline::Device {
public:
    std::string description() const override {
        return text("CPU, {}, {} thread{}", codegen::hostTarget().name(), threadCount(), threadCount() == 1 ? "" : "s");
    }
    size_t largestCopiedBuffer() const override { return 256 << 10; }
    size_t copiedBytesPerPass() const override { return 32 << 10; }

    std::shared_ptr<pipeline::BufferMemory> allocateBuffer(size_t size) override {
        return std::make_shared<BufferMemory>(size);
    }
    std::shared_ptr<pipeline::Counter> createCounter() override { return std::make_shared<Counter>(); }
    std::shared_ptr<pipeline::Pass> createPass() override { return std::make_shared<Pass>(); }
    void releaseUnusedCode() override {
        Program::dropOrphans();
        dropStaleMeshes();
    }

    void write(pipeline::Image& image, const Box& box, const HostTexels& source) override {
        writeTexels(Image::of(image), box, source);
    }
    void read(pipeline::Image& image, const Box& box, const HostTexels& destination) override {
        readTexels(Image::of(image), box, destination);
    }
    void copy(pipeline::Image& source, const Box& from, pipeline::Image& destination, const Box& to) override {
        copyTexels(Image::of(source), from, Image::of(destination), to);
    }
    bool resolves() const override { return true; }
    void resolve(const pipeline::Resolve& resolve) override { resolveTexels(resolve); }
    uint64_t read(pipeline::Counter& counter) override { return Counter::of(&counter)->value(); }

private:
    size_t memoryBytes() const override { return memoryBytes_; }
    std::shared_ptr<pipeline::Image> allocateImage(const pipeline::ImageShape& shape) override {
        return std::make_shared<Image>(shape);
    }

    size_t memoryBytes_ = machineMemory();
};

}  // namespace

pipeline::Device& device() {
    static auto* const kDevice = new Device;
    return *kDevice;
}

}  // namespace tessera::cpu
