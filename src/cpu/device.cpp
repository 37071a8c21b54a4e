#include "cpu/device.h"

#include "cpu/queue.h"
#include "support/text.h"
#include "support/worker_pool.h"

namespace tessera::cpu {
namespace {

class Device final : public pipeline::Device {
public:
    std::string description() const override {
        return text("CPU, {}, {} thread{}", codegen::hostTarget().name(), threadCount(), threadCount() == 1 ? "" : "s");
    }
    std::unique_ptr<pipeline::Queue> createQueue() override { return std::make_unique<Queue>(); }
    std::shared_ptr<pipeline::Buffer> createBuffer(size_t size) override { return std::make_shared<Buffer>(size); }
    std::shared_ptr<pipeline::Image> createImage(const pipeline::ImageShape& shape) override {
        return std::make_shared<Image>(shape);
    }
    std::shared_ptr<pipeline::Counter> createCounter() override { return std::make_shared<Counter>(); }
    void releaseUnusedCode() override { Program::dropOrphans(); }
};

}  // namespace

pipeline::Device& device() {
    static auto* const kDevice = new Device;
    return *kDevice;
}

}  // namespace tessera::cpu
