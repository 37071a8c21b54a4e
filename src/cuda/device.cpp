#include "cuda/device.h"

#include "cuda/kernel_text.h"
#include "cuda/queue.h"

namespace tessera::cuda {
namespace {

class Device final : public pipeline::Device {
public:
    explicit Device(unsigned ordinal) : engine_(ordinal) {
        const Engine::Turn turn(engine_);
        workshop_.emplace(engine_);
    }

    std::string description() const override { return "CUDA, " + engine_.gpu().name(); }
    std::unique_ptr<pipeline::Queue> createQueue() override { return std::make_unique<Queue>(*this, *workshop_); }
    std::shared_ptr<pipeline::Buffer> createBuffer(size_t size) override {
        return std::make_shared<Buffer>(engine_, size);
    }
    std::shared_ptr<pipeline::Image> createImage(const pipeline::ImageShape& shape) override {
        return std::make_shared<Image>(engine_, shape);
    }
    std::shared_ptr<pipeline::Counter> createCounter() override { return std::make_shared<Counter>(engine_); }
    void releaseUnusedCode() override { workshop_->programs.dropOrphans(); }

private:
    Engine engine_;
    std::optional<Workshop> workshop_;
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
        if (found == nullptr) found = std::make_unique<Device>(ordinal);
    } catch (const std::bad_alloc&) {
        throw Error("the GPU has too little free memory");
    }
    return *found;
}

}  // namespace tessera::cuda
