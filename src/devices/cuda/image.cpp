#include "devices/cuda/image.h"

namespace tessera::cuda {
namespace {

constexpr int64_t kSmallestLatePlane = 1 << 20;

size_t roundUp(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace

// A warp reads all of its patch, so images have whole patches.
Image::Image(Engine& engine, const pipeline::ImageShape& shape) : pipeline::Image(shape) {
    const size_t pair = 2 * roundUp(shape.width, kPatchWidth) * layoutOf(shape.format).elementBytes();
    const size_t all = layOut(pair, pair * roundUp(shape.height, kPatchHeight) / 2);
    const bool waitsForStencil =
        shape.format.channels == pipeline::Channels::DepthStencil && memory_.planeStride >= kSmallestLatePlane;
    storage_ = engine.allocate(waitsForStencil ? all - memory_.planeStride : all, true);
    memory_.base = storage_.data();
}

bool Image::addStencil(Engine& engine) {
    if (!lacksStencil()) return false;
    Allocation whole = engine.allocate(bytes(), true);
    engine.stream().copy(addressOf(whole.data()), addressOf(storage_.data()), memory_.planeStride);
    storage_ = std::move(whole);
    memory_.base = storage_.data();
    return true;
}

void Image::share(Engine& engine) {
    if (isShared_) return;
    addStencil(engine);
    marks_ = {};
    storage_.leaveStream();
    isShared_ = true;
}

MarkTable Image::markTable(Engine& engine) {
    const uint32_t lastX = shape_.width - 1, lastY = shape_.height - 1, columns = (lastX >> kTileWidthShift) + 1;
    if (marks_.size() == 0) marks_ = engine.allocate(size_t{columns} * ((lastY >> kTileHeightShift) + 1), true);
    return {marks_.data<uint8_t>(), columns, lastX, lastY};
}

}  // namespace tessera::cuda
