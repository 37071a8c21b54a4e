// Copies of the buffers and images that a draw's shaders write. An experiment writes to those, so its shaders do all
// that the program's would, atomics included, and the program sees none of it.
#pragma once

#include <map>

#include "pipeline/commands/queue.h"

namespace tessera::inspect {

bool writesMemory(const pipeline::DrawState& state);

class StandIns {
public:
    // Copies what the state's shaders may write, as it is now, and binds the copies wherever those shaders would see
    // the originals. `ownBlock` is the debugger's, and stays.
    StandIns(pipeline::Device& device, pipeline::Queue& queue, pipeline::DrawState& state, unsigned ownBlock);

private:
    void copyWritten(const pipeline::Shader& shader, const pipeline::DrawState& state, unsigned ownBlock);
    void copy(const pipeline::BufferRange& range);
    void copy(pipeline::Image& image);
    void redirect(pipeline::BufferRange& range);
    void redirect(pipeline::TextureBinding& binding);

    pipeline::Device& device_;
    pipeline::Queue& queue_;
    std::map<const pipeline::Buffer*, std::shared_ptr<pipeline::Buffer>> buffers_;
    std::map<const pipeline::Image*, std::shared_ptr<pipeline::Image>> images_;
    std::vector<std::shared_ptr<pipeline::MipChain>> chains_;
};

}  // namespace tessera::inspect
