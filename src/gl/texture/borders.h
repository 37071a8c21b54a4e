// Border texels. They live in a frame beside their image, so that attachments, copies and mipmaps see the image alone.
#pragma once

#include "gl/pixel/image_transfer.h"
#include "gl/texture/targets.h"
#include "support/function_ref.h"

namespace tessera::gl {

// For a new image of this level. Cube faces that share their storage share a frame too.
std::shared_ptr<pipeline::Image> frameFor(Context& context, const Texture& texture, int32_t level,
                                          const StoredImage& image);

// Visits the part of a box that lies in the level's frame, if there is one, then the part that lies in its storage, and
// then its parts in the copies that draws sample.
void writeEachStorage(const TextureLevel& level, Offset offset, Extent size,
                      FunctionRef<void(pipeline::Image&, const Overlap&)> visit);

// For any other change to its texels.
void outdateBorders(Context& context, const TextureLevel& level);

// Fills a level's border with the nearest texels of the border of the level before it.
void downsampleBorder(Context& context, const TextureLevel& level);

// If the binding's wrap modes reach the border of its complete texture, gives it a copy of the mipmap that has both.
void bindBorders(Context& context, Texture& texture, pipeline::TextureBinding& binding);

}  // namespace tessera::gl
