#include "pipeline/stages/compute_stage.h"

#include <bit>

namespace tessera::pipeline {
namespace {

// Exact while neither number exceeds kMaxGroupInvocations.
ir::Int divideSmall(ir::Int number, uint32_t divisor) {
    constexpr uint32_t kBits = 21;
    if (std::has_single_bit(divisor)) return number >> std::countr_zero(divisor);
    return number * (((1u << kBits) + divisor - 1) / divisor) >> kBits;
}

}  // namespace

ir::Int ComputeHost::localIdOf(ir::Int index, unsigned axis) const {
    if (size_[axis] == 1) return 0;
    uint32_t below = 1, above = 1;
    for (unsigned other = 0; other < size_.size(); ++other) (other < axis ? below : above) *= size_[other];
    const ir::Int steps = divideSmall(index, below);
    return above == size_[axis] ? steps : steps - divideSmall(steps, size_[axis]) * uint32_t{size_[axis]};
}

ir::Int ComputeHost::system(SystemValue value) {
    switch (value) {
    case SystemValue::LocalIdX: return localId(0);
    case SystemValue::LocalIdY: return localId(1);
    case SystemValue::LocalIdZ: return localId(2);
    case SystemValue::LocalIndex: return localIndex();
    case SystemValue::GroupIdX: return groupId(0);
    case SystemValue::GroupIdY: return groupId(1);
    case SystemValue::GroupIdZ: return groupId(2);
    default: return 0;
    }
}

}  // namespace tessera::pipeline
