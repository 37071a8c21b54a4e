// What OpenGL ES 1.1 adds to the part of the compatibility profile that it keeps.
#pragma once

#include "gl/context.h"
#include "gl/value.h"

namespace tessera::gl {

// It comes before the other tables, and is empty in other APIs.
Value queryEs1State(Context& context, GLenum name);

inline bool isPaletted(GLenum format) { return format >= GL_PALETTE4_RGB8_OES && format <= GL_PALETTE8_RGB5_A1_OES; }

struct PalettedSize {
    GLsizei width, height;
    GLint border;
};

// For glCompressedTexImage2D. The data has the levels from 0 to -level.
void palettedImage(Context& context, GLenum target, GLint level, GLenum format, PalettedSize size, GLsizei bytes,
                   const void* data);

}  // namespace tessera::gl
