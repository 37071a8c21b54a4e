// Which internal formats may stand for each other, in views, copies and image units.
#pragma once

#include "gl/pixel/internal_format.h"

namespace tessera::gl {

// Of a texel without its padding, or of a block.
unsigned storedBitsOf(const InternalFormat& format);

// GL_VIEW_CLASS_32_BITS... or GL_NONE for a format that is compatible only with itself.
GLenum viewClassOf(const InternalFormat& format);
bool sharesViewClass(const InternalFormat& a, const InternalFormat& b);

// GL_IMAGE_CLASS_4_X_8... for a format that image units take.
GLenum imageClassOf(const InternalFormat& format);

}  // namespace tessera::gl
