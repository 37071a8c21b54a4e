// A recorded draw, with its kernels.
#pragma once

#include "cpu/buffer.h"
#include "cpu/program.h"
#include "cpu/tile.h"
#include "pipeline/recording/draw.h"

namespace tessera::cpu {

struct Draw : pipeline::Draw {
    const Program* program = nullptr;

    void run(KernelKind kind, const void* job, const void* targets = nullptr) const {
        program->kernel(kind, shaders).run(&bindings, job, targets);
    }
    bool isCancelled() const { return __atomic_load_n(bindings.cancelled, __ATOMIC_RELAXED) != 0; }
};

}  // namespace tessera::cpu
