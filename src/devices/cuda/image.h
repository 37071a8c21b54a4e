// Images in the GPU's memory, and the work on them that needs no shader: copies, transfers and clears.
#pragma once

#include "devices/cuda/kernels/jobs.h"
#include "devices/cuda/runtime/engine.h"
#include "pipeline/commands/clear.h"

namespace tessera::cuda {

class Image final : public pipeline::Image {
public:
    Image(Engine& engine, const pipeline::ImageShape& shape);

private:
    Allocation storage_;
};

// Everything here needs the engine's lock, and boxes that are not empty.
class Transfers {
public:
    explicit Transfers(Engine& engine);

    void write(const pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& source);
    void read(const pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination);
    // To rows in the GPU's memory, whose elements are aligned.
    void readOnDevice(const pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination);
    void copy(const pipeline::Image& source, const pipeline::Box& from, const pipeline::Image& destination,
              const pipeline::Box& to);
    void clear(const pipeline::PlaneClear& clear);

private:
    void copyTexels(const TexelView& from, const TexelView& to, const pipeline::Box& size, pipeline::Format format,
                    uint32_t samples, bool swapsRedBlue);

    Engine& engine_;
    LazyModule kernels_;
};

}  // namespace tessera::cuda
