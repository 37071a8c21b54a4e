// Most dispatches are one launch. One is cut into boxes of groups where the scratch cannot hold all their large arrays
// at once, or where it is so long that the server must be able to give it up.
#include "devices/cuda/compute/dispatch.h"

#include "devices/cuda/compute/compute_kernel.h"
#include "support/scope_exit.h"

namespace tessera::cuda {

void launchDispatch(Engine& engine, Pass& pass) {
    constexpr size_t kMostThreads = 1 << 28;
    const Draw& draw = pass.draws().front();
    const BlockShape shape(*draw.computeShader());
    const ShaderKernel& kernel = draw.program->kernel(Phase::Compute, draw.shaders);
    const Grid all = {divideUp(draw.groups[0], shape.groups), draw.groups[1], draw.groups[2]};

    const size_t arrayBytesPerBlock = size_t{4} * kernel.arrayWords * shape.threads;
    const auto most = static_cast<uint32_t>(arrayBytesPerBlock != 0 ? Workspace::kMostArrayBytes / arrayBytesPerBlock
                                                                    : kMostThreads / shape.threads);
    const Grid step = {std::clamp(most, 1u, all.x), std::clamp(most / all.x, 1u, all.y),
                       std::clamp(most / all.x / all.y, 1u, all.z)};
    Workspace::Scratch& scratch = engine.workspace().scratches[0];
    const ScopeExit noteUse([&] {
        pass.block().lastUse = engine.currentTicket();
        if (arrayBytesPerBlock != 0) scratch.lastUse = engine.currentTicket();
    });
    const std::byte* const arrays =
        engine.grow(scratch, arrayBytesPerBlock * step.x * step.y * step.z, engine.stream());
    const pipeline::Bindings* const bindings = pass.onDevice(pass.copy(draw.bindings));
    engine.upload(pass.block().device.data(), pass.records().data(), pass.records().size());

    Ticket earlier = 0;
    for (uint32_t z = 0; z < all.z; z += step.z) {
        for (uint32_t y = 0; y < all.y; y += step.y) {
            for (uint32_t x = 0; x < all.x; x += step.x) {
                if (draw.isCancelled()) return;
                const Grid grid = {std::min(step.x, all.x - x), std::min(step.y, all.y - y),
                                   std::min(step.z, all.z - z)};
                const ComputeJob job = {{x * shape.groups, y, z}, draw.groups[0]};
                engine.stream().launch(kernel.handle, grid, shape.threads, bindings, job, arrays);
                if (x + y + z == 0) continue;
                // The host stays no more than a launch ahead.
                engine.waitFor(std::exchange(earlier, engine.currentTicket()));
                engine.signal();
            }
        }
    }
}

}  // namespace tessera::cuda
