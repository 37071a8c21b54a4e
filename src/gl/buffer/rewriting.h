// Buffers that a program writes between the draws that read them. Each such write would end the pass and wait for it,
// or move the whole buffer. So for a while after one, small draws copy what they read, as they do from client memory,
// and leave the buffer free to be written.
#pragma once

#include <span>

#include "gl/buffer/buffer.h"

namespace tessera::gl {

// Before the host writes from this offset on, in order with the draws.
void noteWrite(Context& context, Buffer& buffer, size_t offset);

inline bool isRewritten(const Buffer& buffer) { return buffer.copiesLeft != 0; }

// A range for the next draw to copy. Empty if the draw is to read the buffer itself.
std::span<const std::byte> rangeToCopy(Context& context, Buffer& buffer, uint64_t offset, uint64_t size);

}  // namespace tessera::gl
