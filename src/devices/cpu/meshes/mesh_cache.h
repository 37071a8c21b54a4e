// Decides which draws get a mesh, and keeps those for all contexts within one budget.
#pragma once

#include "devices/cpu/meshes/mesh.h"

namespace tessera::cpu {

// The buffers that one pass reads.
class PassBuffers {
public:
    // It tells them of the pass.
    explicit PassBuffers(std::span<pipeline::BufferMemory* const> buffers);
    // The one that has this address, if any.
    BufferMemory* at(const std::byte* address) const;
    bool hasLasting() const { return hasLasting_; }

private:
    std::vector<BufferMemory*> sorted_;
    bool hasLasting_ = false;
};

enum class MeshNeed : uint8_t {
    IfWorthwhile,  // the geometry is large enough, and has shown that it lasts
    Now,
};

// Null if the draw cannot have one, or is better off without. Safe from any thread.
std::shared_ptr<const Mesh> findMesh(const Draw& draw, const PassBuffers& buffers, MeshNeed need);

// Frees the meshes of buffers that have changed or are gone.
void dropStaleMeshes();

}  // namespace tessera::cpu
