// A recorded draw, with its kernels.
#pragma once

#include "devices/cpu/buffer.h"
#include "devices/cpu/program.h"
#include "devices/cpu/tiles/tile.h"
#include "pipeline/commands/draw.h"

namespace tessera::cpu {

struct Draw : pipeline::Draw {
    const Program* program = nullptr;

    void run(KernelKind kind, const void* job, const void* targets = nullptr) const {
        program->kernel(kind, shaders).run(&bindings, job, targets);
    }
};

}  // namespace tessera::cpu
