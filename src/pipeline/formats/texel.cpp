// The texel rules over IR values.
#include "pipeline/formats/texel.h"

#include "pipeline/formats/texel_rules.h"

namespace tessera::pipeline {

using IrCodec = rules::Codec<ir::Int, ir::Float>;

TexelWords encodeTexel(Format format, const ir::Word4& color) { return IrCodec(format).encode(color); }
ir::Word4 decodeTexel(Format format, const TexelWords& texel) { return IrCodec(format).decode(texel); }

}  // namespace tessera::pipeline
