// OpenGL ES converts little: it lists which client formats and framebuffers may fill which internal formats.
#pragma once

#include "gl/pixel/pixel_layout.h"

namespace tessera::gl {

// The extensions for S3TC, RGTC and BPTC let the driver compress, but ETC and ASTC are only ever given as blocks.
inline bool esTakesTexels(const InternalFormat& format) { return format.compression < pipeline::Compression::Etc2Rgb; }

// The format of an image that is specified with these pixels. Null if ES does not allow the combination.
const InternalFormat* effectiveEsFormat(const InternalFormat& requested, ClientFormat client);

// Whether a colour buffer has all the components of the format, and of the same class.
bool esCanCopy(pipeline::Format source, const InternalFormat& format);
// The format of an image that glCopyTexImage specifies. Null if the component sizes do not suit it.
const InternalFormat* effectiveEsCopyFormat(const InternalFormat& requested, pipeline::Format source);

// Whether glReadPixels may return a colour buffer's pixels in this form.
bool esCanRead(pipeline::Format source, ClientFormat client);

}  // namespace tessera::gl
