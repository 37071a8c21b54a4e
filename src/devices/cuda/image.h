// An image in the GPU's memory.
#pragma once

#include "devices/cuda/kernels/jobs.h"
#include "devices/cuda/runtime/engine.h"

namespace tessera::cuda {

// A large one gets its plane of stencil only when that is first used, which for a shadow map is never. It then moves.
class Image final : public pipeline::Image {
public:
    Image(Engine& engine, const pipeline::ImageShape& shape);

    static Image& of(pipeline::Image& image) { return static_cast<Image&>(image); }

    bool lacksStencil() const { return storage_.size() < bytes(); }
    // Returns whether it has moved.
    bool addStencil(Engine& engine);

    // From now on other engines may use it too. Each keeps it until its own work is done.
    void share(Engine& engine);
    bool isShared() const { return isShared_; }

    // For drawing it on demand. Between passes no tile is marked.
    MarkTable markTable(Engine& engine);
    // Passes that are still to be drawn at once, after one that was put off in vain.
    uint32_t eagerPasses = 0;

private:
    Allocation storage_, marks_;
    bool isShared_ = false;
};

}  // namespace tessera::cuda
