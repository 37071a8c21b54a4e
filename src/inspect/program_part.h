// One program's part in a draw with a program pipeline. GL numbers the blocks and textures of its programs one after
// another. A part is the same draw with this program's first, and the others' far behind them, so that it can be
// traced and described as if it were alone.
#pragma once

#include "gl/observer.h"

namespace tessera::inspect {

class ProgramPart {
public:
    using Programs = std::span<const gl::ObservedProgram* const>;

    // Whether there are enough numbers for any of them to be moved apart.
    static bool hasRoom(Programs programs);

    ProgramPart(const pipeline::DrawState& whole, Programs programs, size_t own);
    const pipeline::DrawState& state() const { return state_; }

private:
    pipeline::DrawState state_;
    std::vector<std::shared_ptr<pipeline::Shader>> shaders_;
};

}  // namespace tessera::inspect
