#include "cuda/queue.h"

#include "support/deadline.h"
#include "support/scope_exit.h"
#include "support/settings.h"

namespace tessera::cuda {
namespace {

using pipeline::Access;
using pipeline::Box;

// Copying a larger buffer takes longer than ending a pass early.
constexpr size_t kLargestCopiedBuffer = 64 << 10;

bool isEmpty(const Box& box) { return box.width <= 0 || box.height <= 0 || box.layers <= 0; }

}  // namespace

Queue::Queue(pipeline::Device& device, Workshop& workshop)
    : workshop_(workshop),
      engine_(workshop.engine),
      pass_(workshop.programs, workshop.renderer.records()),
      recorder_(pass_, engine_.cancelFlag()),
      transients_(device, *this) {}

void Queue::lose(const std::string& reason) {
    if (!std::exchange(lost_, true) && onLoss) onLoss(reason);
}

template <class Work>
void Queue::guarded(const Work& work) {
    try {
        work();
    } catch (const Error& error) {
        lose(std::string("the GPU failed: ") + error.what());
    }
    if (*abandoned_ && !lost_) lose(Deadline::reason());
}

void Queue::onGpu(FunctionRef<void()> work) {
    guarded([&] {
        const Engine::Turn turn(engine_);
        work();
    });
}

void Queue::submit() {
    if (!pass_.isOpen()) return;
    // A pass that runs out of memory is dropped, and the queue stays usable.
    const ScopeExit close([&] { pass_.close(); });
    if (lost_) return;
    onGpu([&] {
        const ScopeExit report([&] { engine_.reportTo(abandoned_); });
        workshop_.renderer.render(pass_);
    });
}

void Queue::submitIfUsed(const pipeline::Resource& resource) {
    if (pass_.uses(resource)) submit();
}

// A client may read a persistent map without asking first.
void Queue::noteDeviceWrite(pipeline::Buffer& buffer, ByteRange range) {
    Storage& storage = Buffer::of(buffer).storage();
    storage.noteDeviceWrite(range);
    if (storage.isPinned()) guarded([&] { storage.updateHost(); });
}

void Queue::draw(const pipeline::DrawState& state, pipeline::Changes changes, const pipeline::DrawCall& call) {
    transients_.noteDraw();
    if (lost_ || debugging(DebugFlag::Null)) return;
    // A draw that writes buffers runs alone, so no recorded draw ever has to be waited for to read one.
    const pipeline::CaptureState& capture = state.capture;
    if (capture.vertices != nullptr) submit();
    guarded([&] {
        while (!recorder_.record(state, changes, call)) submit();
    });
    if (capture.vertices != nullptr || pass_.isOverBudget()) submit();
    for (unsigned i = 0; capture.vertices != nullptr && i < pipeline::kMaxCaptureBuffers; ++i) {
        const pipeline::BufferRange& range = capture.buffers[i];
        if (capture.strides[i] == 0 || range.buffer == nullptr) continue;
        const auto [offset, size] = range.buffer->intersect(range.offset, range.size);
        noteDeviceWrite(*range.buffer, {offset, offset + size});
    }
}

void Queue::clear(const pipeline::Framebuffer& framebuffer, const pipeline::Clear& clear) {
    submit();
    onGpu([&] { workshop_.transfers.clear(framebuffer, clear); });
}

pipeline::Transient Queue::allocateTransient(size_t bytes) {
    if (transients_.isOverBudget()) submit();
    return transients_.allocate(bytes, pass_.isOpen());
}

std::byte* Queue::access(pipeline::Buffer& anyBuffer, size_t offset, size_t size, Access access) {
    Buffer& buffer = Buffer::of(anyBuffer);
    guarded([&] { buffer.storage().updateHost(); });
    if (access == Access::Read) return buffer.storage().host() + offset;
    // Programs append to a buffer between draws, and those cannot depend on what had never been written.
    if (access != Access::Unsynchronized && offset < buffer.storage().writtenEnd() && pass_.reads(buffer)) {
        if (!buffer.storage().canMove() || buffer.size() > kLargestCopiedBuffer) {
            submit();
        } else {
            buffer.moveToCopy(engine_);
            recorder_.forget();
        }
    }
    Storage& storage = buffer.storage();
    if (access == Access::Pinned) storage.pin({offset, offset + size});
    storage.noteHostWrite({offset, offset + size});
    if (storage.isExported()) unpublished_.insert(buffer.share());
    return storage.host() + offset;
}

void Queue::write(pipeline::Image& image, const Box& box, const pipeline::HostTexels& source) {
    submitIfUsed(image);
    if (!isEmpty(box)) onGpu([&] { workshop_.transfers.write(image, box, source); });
}

void Queue::read(pipeline::Image& image, const Box& box, const pipeline::HostTexels& destination) {
    submitIfUsed(image);
    if (!isEmpty(box)) onGpu([&] { workshop_.transfers.read(image, box, destination); });
}

void Queue::readInto(pipeline::Image& image, const Box& box, pipeline::Buffer& buffer, size_t offset,
                     pipeline::HostTexels layout) {
    const pipeline::TexelLayout texel = layoutOf(image.shape().format);
    const bool aligned = (offset | layout.rowStride | layout.layerStride) % texel.elementBytes() == 0;
    if (!aligned || isEmpty(box)) return pipeline::Queue::readInto(image, box, buffer, offset, layout);

    submitIfUsed(image);
    submitIfUsed(buffer);
    Storage& storage = Buffer::of(buffer).storage();
    onGpu([&] {
        storage.noteUse();
        storage.updateDevice();
        layout.data = storage.device() + offset;
        workshop_.transfers.readOnDevice(image, box, layout);
    });
    ByteRange range = {offset, offset + size_t{texel.bytes} * box.width};
    for (const ptrdiff_t reach : {layout.rowStride * (box.height - 1), layout.layerStride * (box.layers - 1)})
        (reach < 0 ? range.begin : range.end) += reach;
    noteDeviceWrite(buffer, range);
}

void Queue::copy(pipeline::Image& source, const Box& from, pipeline::Image& destination, const Box& to) {
    submitIfUsed(source);
    submitIfUsed(destination);
    if (!isEmpty(from)) onGpu([&] { workshop_.transfers.copy(source, from, destination, to); });
}

uint64_t Queue::read(pipeline::Counter& counter) {
    submitIfUsed(counter);
    uint64_t value = 0;
    onGpu([&] { engine_.download(&value, Counter::addressOf(&counter), sizeof value); });
    return value;
}

void Queue::finish() {
    submit();
    onGpu([&] {
        for (const std::shared_ptr<Storage>& storage : std::exchange(unpublished_, {})) {
            storage->noteUse();
            storage->updateDevice();
        }
        engine_.finish();
    });
}

uint64_t Queue::deviceAddress(pipeline::Buffer& buffer) {
    const std::shared_ptr<Storage> storage = Buffer::of(buffer).share();
    unpublished_.insert(storage);
    finish();
    storage->markExported();
    return addressOf(storage->device());
}

}  // namespace tessera::cuda
