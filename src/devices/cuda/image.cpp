#include "devices/cuda/image.h"

#include <cstring>

#include "devices/cuda/kernel_text.h"
#include "pipeline/commands/clear.h"

namespace tessera::cuda {
namespace {

using pipeline::Box;
using pipeline::HostTexels;

size_t roundUp(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

TexelView viewOf(const pipeline::Image& image, const Box& box) {
    const pipeline::ImageMemory& memory = image.memory();
    const auto bytes = static_cast<int32_t>(layoutOf(image.shape().format).elementBytes());
    const int64_t corner = box.layer * memory.layerStride + (box.y / 2 * memory.pairStride + box.x * 2 * bytes);
    return {memory.base + corner, memory.pairStride,  bytes,     memory.layerStride,
            memory.sampleStride,  memory.planeStride, 2 * bytes, box.y % 2};
}

TexelView viewOf(const HostTexels& rows, pipeline::Format format) {
    const pipeline::TexelLayout texel = layoutOf(format);
    return {rows.data, 2 * rows.rowStride, rows.rowStride, rows.layerStride, 0, texel.elementBytes(), texel.bytes, 0};
}

Grid gridOver(const Box& box) {
    return {divideUp(box.width, kBlockSize), static_cast<unsigned>(box.height), static_cast<unsigned>(box.layers)};
}

// Cuts a box into parts that fit the staging memory. `move` gets each with the host's rows, and tightly packed ones.
void forEachStaged(Engine& engine, const Box& box, const HostTexels& host, pipeline::Format format,
                   FunctionRef<void(const Box& part, const HostTexels& host, const HostTexels& staged)> move) {
    const ptrdiff_t rowBytes = ptrdiff_t{box.width} * layoutOf(format).bytes;
    const auto rows = static_cast<int32_t>(Engine::kStagingBytes / rowBytes), layers = std::max(rows / box.height, 1);
    for (int32_t layer = 0; layer < box.layers; layer += layers) {
        for (int32_t y = 0; y < box.height; y += rows) {
            const Box part = {box.x,
                              box.y + y,
                              box.layer + layer,
                              box.width,
                              std::min(rows, box.height - y),
                              std::min(layers, box.layers - layer)};
            const ptrdiff_t layerBytes = rowBytes * part.height;
            move(part, {host.data + layer * host.layerStride + y * host.rowStride, host.rowStride, host.layerStride},
                 {engine.stage(layerBytes * part.layers), rowBytes, layerBytes, host.swapRedBlue});
        }
    }
}

}  // namespace

// A warp reads all of its patch, so images have whole patches.
Image::Image(Engine& engine, const pipeline::ImageShape& shape) : pipeline::Image(shape) {
    const size_t pair = 2 * roundUp(shape.width, kPatchWidth) * layoutOf(shape.format).elementBytes();
    storage_ = Allocation(engine, layOut(pair, pair * roundUp(shape.height, kPatchHeight) / 2), true);
    memory_.base = storage_.data();
}

Transfers::Transfers(Engine& engine) : engine_(engine), kernels_(kernel_text::kTransfer) {}

void Transfers::copyTexels(const TexelView& from, const TexelView& to, const Box& size, pipeline::Format format,
                           uint32_t samples, bool swapsRedBlue) {
    const pipeline::TexelLayout texel = layoutOf(format);
    const TexelExtent extent = {static_cast<uint32_t>(size.width), texel.planes(), samples, texel.elementBytes()};
    engine_.stream().launch(kernels_["copyTexels"], gridOver(size), kBlockSize, from, to, extent,
                            uint32_t{swapsRedBlue});
}

void Transfers::write(const pipeline::Image& image, const Box& box, const HostTexels& source) {
    const pipeline::Format format = image.shape().format;
    forEachStaged(engine_, box, source, format, [&](const Box& part, const HostTexels& host, const HostTexels& staged) {
        copyRows(host, staged, part, staged.rowStride);
        copyTexels(viewOf(staged, format), viewOf(image, part), part, format, image.shape().samples,
                   staged.swapRedBlue);
    });
}

void Transfers::read(const pipeline::Image& image, const Box& box, const HostTexels& destination) {
    forEachStaged(engine_, box, destination, image.shape().format,
                  [&](const Box& part, const HostTexels& host, const HostTexels& staged) {
                      readOnDevice(image, part, staged);
                      engine_.finish();
                      copyRows(staged, host, part, staged.rowStride);
                  });
}

void Transfers::readOnDevice(const pipeline::Image& image, const Box& box, const HostTexels& destination) {
    const pipeline::Format format = image.shape().format;
    copyTexels(viewOf(image, box), viewOf(destination, format), box, format, 1, destination.swapRedBlue);
}

void Transfers::copy(const pipeline::Image& source, const Box& from, const pipeline::Image& destination,
                     const Box& to) {
    copyTexels(viewOf(source, from), viewOf(destination, to), from, source.shape().format, source.shape().samples,
               false);
}

void Transfers::clear(const pipeline::PlaneClear& clear) {
    const pipeline::Image& image = *clear.image;
    const pipeline::ImageMemory& memory = image.memory();
    const pipeline::Bounds& area = clear.area;
    const Box box = {area.left,
                     area.bottom,
                     static_cast<int32_t>(clear.firstLayer),
                     area.right - area.left + 1,
                     area.top - area.bottom + 1,
                     static_cast<int32_t>(clear.layers)};
    TexelView view = viewOf(image, box);
    view.base += clear.plane * memory.planeStride;
    const uint32_t bytes = layoutOf(image.shape().format).elementBytes();
    if (box.width == memory.width && box.height == memory.height && clear.mask == ~0u) {
        check(driver().fillWords(addressOf(view.base), pipeline::repeatedInWord(clear.value, bytes),
                                 clear.layers * memory.layerStride / 4, engine_.stream().handle()));
        return;
    }
    const TexelExtent extent = {static_cast<uint32_t>(box.width), 1, image.shape().samples, bytes};
    engine_.stream().launch(kernels_["fillTexels"], gridOver(box), kBlockSize, view, extent, clear.value, clear.mask);
}

}  // namespace tessera::cuda
