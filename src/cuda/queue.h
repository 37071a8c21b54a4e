// Collects a context's draws into a pass, and hands that to the GPU when something needs its results or would disturb
// it.
#pragma once

#include "cuda/image.h"
#include "cuda/renderer.h"
#include "pipeline/recording/recorder.h"
#include "pipeline/recording/transients.h"

namespace tessera::cuda {

// What the queues of one GPU share.
struct Workshop {
    explicit Workshop(Engine& shared) : engine(shared), renderer(shared), transfers(shared) {}

    Engine& engine;
    Renderer renderer;
    Transfers transfers;
    Program::Cache programs;
};

class Queue final : public pipeline::Queue {
public:
    Queue(pipeline::Device& device, Workshop& workshop);

    void draw(const pipeline::DrawState& state, pipeline::Changes changes, const pipeline::DrawCall& call) override;
    void clear(const pipeline::Framebuffer& framebuffer, const pipeline::Clear& clear) override;
    pipeline::Transient allocateTransient(size_t bytes) override;

    std::byte* access(pipeline::Buffer& buffer, size_t offset, size_t size, pipeline::Access access) override;
    void write(pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& source) override;
    void read(pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination) override;
    void readInto(pipeline::Image& image, const pipeline::Box& box, pipeline::Buffer& buffer, size_t offset,
                  pipeline::HostTexels layout) override;
    void copy(pipeline::Image& source, const pipeline::Box& from, pipeline::Image& destination,
              const pipeline::Box& to) override;
    uint64_t read(pipeline::Counter& counter) override;

    void finish() override;
    uint64_t deviceAddress(pipeline::Buffer& buffer) override;

private:
    // Each loses the queue if the GPU fails, or has abandoned its draws. The second takes a Turn.
    template <class Work>
    void guarded(const Work& work);
    void onGpu(FunctionRef<void()> work);
    void lose(const std::string& reason);
    void submit();
    void submitIfUsed(const pipeline::Resource& resource);
    void noteDeviceWrite(pipeline::Buffer& buffer, ByteRange range);

    Workshop& workshop_;
    Engine& engine_;
    bool lost_ = false;
    std::shared_ptr<std::atomic<bool>> abandoned_ = std::make_shared<std::atomic<bool>>();
    std::set<std::shared_ptr<Storage>> unpublished_;  // exported, and written by the host
    Pass pass_;
    pipeline::Recorder recorder_;
    pipeline::Transients transients_;
};

}  // namespace tessera::cuda
