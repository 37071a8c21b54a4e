#include "devices/cuda/transfers.h"

#include <cstring>

namespace tessera::cuda {
namespace {

using pipeline::Bounds;
using pipeline::Box;
using pipeline::HostTexels;
using pipeline::PlaneClear;
using pipeline::TexelForm;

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

Box boxOf(const Bounds& area, uint32_t layer, uint32_t layers = 1) {
    return {area.left,
            area.bottom,
            static_cast<int32_t>(layer),
            area.right - area.left + 1,
            area.top - area.bottom + 1,
            static_cast<int32_t>(layers)};
}

Grid gridOver(const Box& box) {
    return {divideUp(box.width, kBlockSize), static_cast<unsigned>(box.height), static_cast<unsigned>(box.layers)};
}

void copyBetween(Engine& engine, const TexelView& from, const TexelView& to, const Box& size, pipeline::Format format,
                 uint32_t samples, TexelForm form) {
    const pipeline::TexelLayout texel = layoutOf(format);
    const TexelExtent extent = {static_cast<uint32_t>(size.width), texel.planes(), samples, texel.elementBytes()};
    engine.stream().launch(engine.kernels().copyTexels, gridOver(size), kBlockSize, from, to, extent,
                           uint32_t{form == TexelForm::BlueFirst});
}

Fill fillOf(const PlaneClear& clear) {
    const pipeline::ImageShape& shape = clear.image->shape();
    const Box box = boxOf(clear.area, clear.firstLayer, clear.layers);
    TexelView view = viewOf(*clear.image, box);
    view.base += clear.plane * view.planeStride;
    return {view,
            static_cast<uint32_t>(box.width),
            static_cast<uint32_t>(box.height),
            clear.layers,
            shape.samples,
            layoutOf(shape.format).elementBytes(),
            clear.value,
            clear.mask};
}

// CUDA's own fill writes more at a time, but takes a call for each.
bool clearIfLargeAndWhole(Engine& engine, const PlaneClear& clear) {
    constexpr int64_t kLarge = 1 << 20;
    const pipeline::ImageMemory& memory = clear.image->memory();
    const int64_t bytes = clear.layers * memory.layerStride;
    if (bytes < kLarge || clear.mask != ~0u || clear.area != Bounds{0, 0, memory.width - 1, memory.height - 1})
        return false;
    const Fill fill = fillOf(clear);
    check(driver().fillWords(addressOf(fill.to.base), pipeline::repeatedInWord(fill.value, fill.elementBytes),
                             bytes / 4, engine.stream().handle()));
    return true;
}

// They are at most as many as one launch takes, and none overlaps another.
void fillAtOnce(Engine& engine, std::span<const PlaneClear* const> clears) {
    if (clears.empty()) return;
    Fills fills = {};
    Grid grid = {1, 1, static_cast<unsigned>(clears.size())};
    for (size_t i = 0; i < clears.size(); ++i) {
        fills[i] = fillOf(*clears[i]);
        grid = {std::max(grid.x, divideUp(fills[i].width, kBlockSize)), std::max(grid.y, fills[i].height), grid.z};
    }
    engine.stream().launch(engine.kernels().fillTexels, grid, kBlockSize, fills);
}

}  // namespace

void writeTexels(Engine& engine, const Image& image, const Box& box, TexelForm form, std::span<const std::byte> rows) {
    const pipeline::Format format = image.shape().format;
    const ptrdiff_t rowBytes = ptrdiff_t{box.width} * layoutOf(format).bytes;
    const HostTexels staged = {engine.stage(rows.size()), rowBytes, rowBytes * box.height};
    std::memcpy(staged.data, rows.data(), rows.size());
    copyBetween(engine, viewOf(staged, format), viewOf(image, box), box, format, image.shape().samples, form);
}

// The GPU packs each part while the one before is taken away.
void readTexels(Engine& engine, const Image& image, const Box& box, TexelForm form,
                FunctionRef<void(std::span<const std::byte>)> receive) {
    constexpr size_t kPartBytes = Workspace::kStagingBytes / 4;
    const size_t rowBytes = size_t{bytesOf(form, image.shape().format)} * box.width;
    const size_t half = std::min(kPartBytes, (rowBytes * box.height * box.layers + 255) / 256 * 256);
    std::byte* const halves = engine.stage(2 * half);
    std::span<std::byte> packing;
    pipeline::forEachPart(box, rowBytes, kPartBytes, [&](const Box& part) {
        const size_t layerBytes = rowBytes * part.height;
        const std::span next(packing.data() == halves ? halves + half : halves, layerBytes * part.layers);
        const Ticket packed = engine.currentTicket() - 1;
        readTexelsOnDevice(engine, image, part,
                           {next.data(), static_cast<ptrdiff_t>(rowBytes), static_cast<ptrdiff_t>(layerBytes), form});
        engine.signal();
        if (!packing.empty()) {
            engine.waitFor(packed);
            receive(packing);
        }
        packing = next;
    });
    engine.finish();
    receive(packing);
}

void readTexelsOnDevice(Engine& engine, const Image& image, const Box& box, const HostTexels& to) {
    const pipeline::Format format = image.shape().format;
    if (to.form == TexelForm::Stored || to.form == TexelForm::BlueFirst)
        return copyBetween(engine, viewOf(image, box), viewOf(to, format), box, format, 1, to.form);
    const bool normalizes = to.form == TexelForm::DepthAsFloat && format.encoding != pipeline::Encoding::Float;
    const TexelPacking packing = {bytesOf(to.form, format), normalizes ? layoutOf(format).fields[0].bits : 0u};
    Box words = box;
    words.width = static_cast<int32_t>(divideUp(box.width * packing.bytes, 4));
    engine.stream().launch(engine.kernels().packTexels, gridOver(words), kBlockSize, viewOf(image, box),
                           viewOf(to, format), static_cast<uint32_t>(box.width), packing);
}

void copyTexels(Engine& engine, const Image& source, const Box& from, const Image& destination, const Box& to) {
    copyBetween(engine, viewOf(source, from), viewOf(destination, to), from, source.shape().format,
                source.shape().samples, TexelForm::Stored);
}

void resolveTexels(Engine& engine, const pipeline::Resolve& resolve) {
    const Box from = boxOf(resolve.area, resolve.sourceLayer), to = boxOf(resolve.area, resolve.destinationLayer);
    engine.stream().launch(engine.kernels().resolveTexels, gridOver(from), kBlockSize, viewOf(*resolve.source, from),
                           viewOf(*resolve.destination, to), static_cast<uint32_t>(from.width),
                           resolve.averages ? resolve.source->shape().samples : uint32_t{1});
}

void clearPlanes(Engine& engine, std::span<const PlaneClear> clears) {
    std::vector<const PlaneClear*> waiting;
    for (const PlaneClear& clear : clears) {
        const auto overlaps = [&](const PlaneClear* other) {
            return other->image == clear.image && other->plane == clear.plane && !(other->area & clear.area).empty();
        };
        if (waiting.size() == std::tuple_size_v<Fills> || std::ranges::any_of(waiting, overlaps))
            fillAtOnce(engine, std::exchange(waiting, {}));
        if (!clearIfLargeAndWhole(engine, clear)) waiting.push_back(&clear);
    }
    fillAtOnce(engine, waiting);
}

}  // namespace tessera::cuda
