#include "cpu/queue.h"

#include "cpu/transfer.h"
#include "support/deadline.h"
#include "support/settings.h"

namespace tessera::cpu {
namespace {

using pipeline::Access;

// Copying a larger buffer takes longer than ending a pass early.
constexpr size_t kLargestCopiedBuffer = 256 << 10;

}  // namespace

void Queue::draw(const pipeline::DrawState& state, pipeline::Changes changes, const pipeline::DrawCall& call) {
    transients_.noteDraw();
    if (cancelled_ != 0 || debugging(DebugFlag::Null)) return;
    // A draw that writes buffers runs alone, so no recorded draw ever has to be waited for to read one.
    const bool captures = state.capture.vertices != nullptr;
    if (captures) finish();
    while (!recorder_.record(state, changes, call)) finish();
    if (captures || pass_.isOverBudget()) finish();
}

void Queue::clear(const pipeline::Framebuffer& framebuffer, const pipeline::Clear& clear) {
    finish();
    clearFramebuffer(framebuffer, clear);
}

pipeline::Transient Queue::allocateTransient(size_t bytes) {
    if (transients_.isOverBudget()) finish();
    return transients_.allocate(bytes, pass_.isOpen());
}

std::byte* Queue::access(pipeline::Buffer& anyBuffer, size_t offset, size_t size, Access access) {
    Buffer& buffer = Buffer::of(anyBuffer);
    if (access == Access::Read) return buffer.data() + offset;
    if (access != Access::Unsynchronized && !buffer.isUnwrittenFrom(offset) && pass_.reads(buffer)) {
        if (buffer.isPinned() || buffer.size() > kLargestCopiedBuffer) {
            finish();
        } else {
            buffer.moveToCopy();
            recorder_.forget();
        }
    }
    if (access == Access::Pinned) buffer.pin();
    buffer.noteWriteUpTo(offset + size);
    return buffer.data() + offset;
}

void Queue::write(pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& source) {
    finishIfUsed(image);
    writeTexels(Image::of(image), box, source);
}

void Queue::read(pipeline::Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination) {
    finishIfUsed(image);
    readTexels(Image::of(image), box, destination);
}

void Queue::copy(pipeline::Image& source, const pipeline::Box& from, pipeline::Image& destination,
                 const pipeline::Box& to) {
    finishIfUsed(source);
    finishIfUsed(destination);
    copyTexels(Image::of(source), from, Image::of(destination), to);
}

uint64_t Queue::read(pipeline::Counter& counter) {
    finishIfUsed(counter);
    return Counter::of(&counter)->value();
}

void Queue::finishIfUsed(const pipeline::Resource& resource) {
    if (pass_.uses(resource)) finish();
}

void Queue::finish() {
    if (!pass_.isOpen()) return;
    // A pass that runs out of memory is dropped, and the queue stays usable.
    const std::unique_ptr<Pass, void (*)(Pass*)> closer(&pass_, [](Pass* pass) { pass->close(); });
    for (pipeline::Image* image : pass_.sampledImages()) Image::of(*image).prepareForSampling();
    if (cancelled_ != 0) return;
    {
        const Deadline deadline(cancelled_);
        renderer_.render(pass_.framebuffer(), pass_.draws());
    }
    if (cancelled_ != 0 && onLoss) onLoss(Deadline::reason());
}

}  // namespace tessera::cpu
