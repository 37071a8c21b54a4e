// Collects draws into a pass, and runs that when something needs its results or would disturb it.
#pragma once

#include "cpu/recorder.h"
#include "cpu/renderer.h"
#include "pipeline/device.h"

namespace tessera::cpu {

class Queue final : public pipeline::Queue {
public:
    void draw(const pipeline::DrawState& state, pipeline::Changes changes, const pipeline::DrawCall& call) override;
    void clear(const pipeline::Framebuffer& framebuffer, const pipeline::Clear& clear) override;
    pipeline::Transient allocateTransient(size_t bytes) override;

    std::byte* access(pipeline::Buffer& buffer, size_t offset, size_t size, pipeline::Access access) override;
    void write(pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& source) override;
    void read(pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination) override;
    void copy(pipeline::Image& source, const pipeline::Box& from, pipeline::Image& destination,
              const pipeline::Box& to) override;
    uint64_t read(pipeline::Counter& counter) override;

    void finish() override;

private:
    void finishIfUsed(const pipeline::Resource& resource);

    uint32_t cancelled_ = 0;
    Pass pass_;
    Recorder recorder_{pass_, cancelled_};
    Renderer renderer_;

    // Filled in order, and used again from the first once no draw needs them.
    std::vector<std::shared_ptr<Buffer>> transients_;
    size_t currentTransient_ = 0, transientOffset_ = 0, transientBytes_ = 0;
    bool drewSinceAllocation_ = false;
};

}  // namespace tessera::cpu
