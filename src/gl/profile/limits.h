// Implementation limits of the state machine. The shading language's are in glsl::Limits.
#pragma once

#include "pipeline/resources/image.h"
#include "shader/attribute_slots.h"
#include "shader/module.h"

namespace tessera::gl {

constexpr unsigned kMaxVertexAttributes = pipeline::attribute::kGenericCount;
constexpr int kMaxVertexRelativeOffset = 2047, kMaxVertexStride = 2048;
constexpr unsigned kMaxDrawBuffers = pipeline::kMaxColorTargets, kMaxDualSourceDrawBuffers = 1;
constexpr unsigned kMaxTextureUnits = 160;  // combined image units
constexpr unsigned kMaxFixedTextureUnits = pipeline::kMaxTextureCoordinates;
constexpr unsigned kMaxUniformBufferBindings = 84, kUniformBufferAlignment = 16;
constexpr int kMaxViewportSize = pipeline::kMaxImageSize;
constexpr float kMaxPointSize = 1024, kMaxLineWidth = 255;

}  // namespace tessera::gl
