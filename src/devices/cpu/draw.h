// A recorded draw, with its kernels.
#pragma once

#include "devices/cpu/buffer.h"
#include "devices/cpu/program.h"
#include "devices/cpu/tiles/tile.h"
#include "pipeline/commands/draw.h"

namespace tessera::cpu {

class Mesh;
struct MarkTable;

struct Draw : pipeline::Draw {
    const Program* program = nullptr;
    // These two are set when its pass begins.
    const Mesh* mesh = nullptr;
    const MarkTable* marks = nullptr;  // if it samples an image that is drawn on demand

    const pipeline::PositionShader& position() const { return program->position(shaders); }

    void run(KernelKind kind, const void* job, const void* targets = nullptr) const {
        program->kernel(kind, shaders).run(&bindings, job, targets);
    }
};

}  // namespace tessera::cpu
