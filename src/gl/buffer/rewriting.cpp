#include "gl/buffer/rewriting.h"

#include "gl/observer.h"
#include "support/settings.h"

namespace tessera::gl {
namespace {

constexpr uint8_t kCopiesAfterWrite = 64;
// Copying this much takes a small part of the time that one more pass does.
constexpr uint64_t kLargestCopy = 8 << 10;

void setCopiesLeft(Context& context, Buffer& buffer, uint8_t count) {
    if (isRewritten(buffer) != (count != 0)) context.markDirty(dirty::kAttributes | dirty::kUniformBuffers);
    buffer.copiesLeft = count;
}

}  // namespace

void noteWrite(Context& context, Buffer& buffer, size_t offset) {
    if (!isRewritten(buffer) && !context.queue->openPassMayRead(*buffer.storage, offset)) return;
    if (observer() == nullptr && !debugging(DebugFlag::NoFastPaths)) setCopiesLeft(context, buffer, kCopiesAfterWrite);
}

std::span<const std::byte> rangeToCopy(Context& context, Buffer& buffer, uint64_t offset, uint64_t size) {
    if (!isRewritten(buffer)) return {};
    // Once a draw has the buffer itself, copies save nothing. Memory that others have the address of may change unseen.
    const bool copies = size != 0 && size <= kLargestCopy && offset <= buffer.size() &&
                        size <= buffer.size() - offset && !buffer.storage->memory()->isFixed();
    setCopiesLeft(context, buffer, copies ? buffer.copiesLeft - 1 : 0);
    if (!copies) return {};
    return {context.queue->access(*buffer.storage, offset, size, pipeline::Access::Read), size};
}

}  // namespace tessera::gl
