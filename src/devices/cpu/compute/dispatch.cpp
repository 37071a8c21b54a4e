#include "devices/cpu/compute/dispatch.h"

#include "devices/cpu/kernels/jobs.h"
#include "support/arena.h"
#include "support/tasks/scheduler.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {
namespace {

struct GroupScratch {
    alignas(64) std::array<std::byte, pipeline::kMaxSharedBytes + 64> shared;
    Arena saved;
};

}  // namespace

void dispatch(const Draw& draw) {
    constexpr uint64_t kMostInvocationsOfItem = 8192, kItemsPerThread = 16, kMostSavedBytes = INT32_MAX;
    const uint32_t invocations = draw.computeShader()->source().layout.groupInvocations();
    const uint64_t savedBytes = draw.program->groupPlan(draw.shaders).savedWords() * inWholeVectors(invocations) * 4;
    if (savedBytes > kMostSavedBytes) throw std::bad_alloc();

    // An item is a run of groups in their order, which may go on in the next row.
    const uint64_t columns = draw.groups[0], rows = draw.groups[1], total = columns * rows * draw.groups[2];
    const uint64_t fewest = std::max(codegen::kMaxLanes / invocations, 1u);
    const uint64_t wanted =
        std::clamp(total / (kItemsPerThread * activeThreadCount()), fewest, kMostInvocationsOfItem / invocations);
    const uint64_t perItem = std::max(wanted, total >> 24);
    parallelFor((total + perItem - 1) / perItem, [&](size_t item) {
        GroupScratch& scratch = threadScratch<GroupScratch>();
        scratch.saved.reset();
        ComputeJob job = {.shared = scratch.shared.data(), .saved = scratch.saved.allocate(savedBytes + 64)};
        const uint64_t end = std::min(total, (item + 1) * perItem);
        for (uint64_t group = item * perItem; group < end && !draw.isCancelled(); group += job.count) {
            job.firstGroup = {static_cast<uint32_t>(group % columns), static_cast<uint32_t>(group / columns % rows),
                              static_cast<uint32_t>(group / columns / rows)};
            job.count = static_cast<uint32_t>(std::min({end - group, columns - job.firstGroup[0], wanted}));
            draw.run(KernelKind::Compute, &job);
        }
    });
}

}  // namespace tessera::cpu
