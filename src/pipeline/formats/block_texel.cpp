#include "pipeline/formats/block_texel.h"

#include "pipeline/formats/codecs/s3tc_rules.h"
#include "pipeline/formats/codecs/scheme.h"

namespace tessera::pipeline {

ir::Int texelOfBlock(Compression compression, const TexelWords& block, ir::Int number) {
    using ir::Int;
    using Rules = rules::S3tc<Int>;
    const codecs::Scheme& scheme = codecs::schemeOf(compression);
    const Int inHalf = number & 7;
    Int texel = 0;
    if (scheme.color != codecs::ColorPart::None) {
        const size_t first = size_t{2} * scheme.channelParts();
        texel = Rules::color(block[first], block[first + 1] >> (number + number) & 3, scheme.holes);
        if (scheme.channelParts() != 0) texel = texel & 0xffffff;
    }
    for (size_t part = 0; part < scheme.channelParts(); ++part) {
        const Int low = block[2 * part], high = block[2 * part + 1];
        // The indices of each half of the block fill 24 bits.
        const Int value =
            scheme.channel == codecs::ChannelPart::DxtAlpha
                ? Rules::explicitAlpha(select(number < 8, low, high) >> (inHalf << 2))
                : Rules::value(low, select(number < 8, low >> 16 | high << 16, high >> 8) >> inHalf * 3 & 7,
                               scheme.isSigned());
        texel = texel | value << static_cast<uint32_t>(8 * (scheme.firstChannel() + part));
    }
    return texel;
}

}  // namespace tessera::pipeline
