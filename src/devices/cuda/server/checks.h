// What the server makes sure of before the pipeline sees a client's state. Together with the bounds that generated code
// checks, this keeps every access inside that client's own objects. Each throws a protocol::Violation.
#pragma once

#include "devices/cuda/protocol/packing.h"
#include "pipeline/commands/clear.h"
#include "pipeline/device.h"

namespace tessera::cuda::server {

using protocol::expect;

// Without reading it as its type, which only valid values may be.
template <class Byte>
bool isAtMost(const Byte& value, Byte last) {
    static_assert(sizeof(Byte) == 1);
    return std::to_integer<uint8_t>(protocol::bytesOf(value)[0]) <= static_cast<uint8_t>(last);
}

template <class... Flags>
bool areBools(const Flags&... flags) {
    return (isAtMost<bool>(flags, true) && ...);
}

void check(const pipeline::ImageShape& shape);
void check(const pipeline::Box& box, const pipeline::Image& image);
void check(pipeline::TexelForm form, pipeline::Format format, bool isRead);
void check(const pipeline::PlaneClear& clear);
void check(const pipeline::Resolve& resolve);

void check(const pipeline::Framebuffer& framebuffer);
void check(const pipeline::Viewport& viewport);
void check(const pipeline::RasterState& raster);
void check(const pipeline::OutputState& output);
void check(const pipeline::CaptureState& capture);
void check(const pipeline::AttributeMode& mode);
void check(pipeline::LayerRange layers, const pipeline::Image& image);
void check(const pipeline::TextureBinding& binding);

// Whether what is bound suits the way in which the shaders use it.
void checkImages(const pipeline::DrawState& state);
void checkUniformBlocks(const pipeline::DrawState& state);

}  // namespace tessera::cuda::server
