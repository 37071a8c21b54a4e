// Collects draws into a pass, and runs that when something needs its results or would disturb it.
#pragma once

#include "cpu/device.h"
#include "cpu/pass.h"
#include "cpu/renderer.h"
#include "pipeline/recording/recorder.h"
#include "pipeline/recording/transients.h"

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
    pipeline::Recorder recorder_{pass_, &cancelled_};
    Renderer renderer_;
    pipeline::Transients transients_{device(), *this};
};

}  // namespace tessera::cpu
