// What a compute shader learns about its place in a dispatch. A device decides which invocations share a vector.
#pragma once

#include "pipeline/stages/shader_host.h"

namespace tessera::pipeline {

// A device adds barriers, and shared memory that starts as zeros.
class ComputeHost : public ShaderHost {
public:
    ComputeHost(const Shader& shader, const Variant& variant, ir::Pointer bindings)
        : ShaderHost(shader, variant, bindings), size_(shader.source().layout.groupSize) {}

protected:
    // Below kMaxGroupInvocations.
    virtual ir::Int localIndex() = 0;
    virtual ir::Int groupId(unsigned axis) = 0;
    virtual ir::Int localId(unsigned axis) { return localIdOf(localIndex(), axis); }

    ir::Int localIdOf(ir::Int index, unsigned axis) const;

private:
    ir::Int input(ir::InputSlot /*slot*/) final { return 0; }
    ir::Int system(SystemValue value) final;

    std::array<uint16_t, 3> size_;
};

}  // namespace tessera::pipeline
