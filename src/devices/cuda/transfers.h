// The work on images that needs no shader. Boxes lie inside their images and are not empty, and the images have the
// planes that are touched.
#pragma once

#include <span>

#include "devices/cuda/image.h"
#include "pipeline/commands/clear.h"

namespace tessera::cuda {

// The rows are tightly packed, and fit the staging memory.
void writeTexels(Engine& engine, const Image& image, const pipeline::Box& box, pipeline::TexelForm form,
                 std::span<const std::byte> rows);
// Gives tightly packed rows, in order and several at a time.
void readTexels(Engine& engine, const Image& image, const pipeline::Box& box, pipeline::TexelForm form,
                FunctionRef<void(std::span<const std::byte> rows)> receive);
// To rows that kernels can reach. Unless the form is packed, their elements are aligned.
void readTexelsOnDevice(Engine& engine, const Image& image, const pipeline::Box& box, const pipeline::HostTexels& to);

void copyTexels(Engine& engine, const Image& source, const pipeline::Box& from, const Image& destination,
                const pipeline::Box& to);
void resolveTexels(Engine& engine, const pipeline::Resolve& resolve);
void clearPlanes(Engine& engine, std::span<const pipeline::PlaneClear> clears);

}  // namespace tessera::cuda
