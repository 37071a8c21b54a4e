// The kinds of instructions whose immediate the linker reads or replaces.
#pragma once

#include "ir/function.h"

namespace tessera::glsl {

// Whether the low byte of its immediate is one of the draw's textures.
inline bool usesTexture(ir::Op op) {
    return op == ir::Op::Texture || op == ir::Op::ReadImage || op == ir::Op::WriteImage;
}
// Whether its immediate names a word of a global, for the linker to replace.
inline bool readsInput(ir::Op op) { return op == ir::Op::Input || op == ir::Op::InputOf || op == ir::Op::InputAt; }
// Whether the low byte of its immediate is one of the draw's blocks, or shared memory.
inline bool accessesBuffer(ir::Op op) {
    return op == ir::Op::BufferSize || op == ir::Op::ReadBuffer || op == ir::Op::WriteBuffer ||
           op == ir::Op::ModifyBuffer;
}

}  // namespace tessera::glsl
