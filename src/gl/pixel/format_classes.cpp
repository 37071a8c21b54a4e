#include "gl/pixel/format_classes.h"

#include "gl/pixel/pixel_layout.h"

namespace tessera::gl {
namespace {

GLenum compressedViewClass(pipeline::Compression compression) {
    using enum pipeline::Compression;
    switch (compression) {
    case Dxt1Rgb: return GL_VIEW_CLASS_S3TC_DXT1_RGB;
    case Dxt1Rgba: return GL_VIEW_CLASS_S3TC_DXT1_RGBA;
    case Dxt3: return GL_VIEW_CLASS_S3TC_DXT3_RGBA;
    case Dxt5: return GL_VIEW_CLASS_S3TC_DXT5_RGBA;
    case RgtcRed:
    case RgtcSignedRed: return GL_VIEW_CLASS_RGTC1_RED;
    case RgtcRg:
    case RgtcSignedRg: return GL_VIEW_CLASS_RGTC2_RG;
    case Bc6:
    case Bc6Signed: return GL_VIEW_CLASS_BPTC_FLOAT;
    case Bc7: return GL_VIEW_CLASS_BPTC_UNORM;
    case Etc2Rgb: return GL_VIEW_CLASS_ETC2_RGB;
    case Etc2PunchThrough: return GL_VIEW_CLASS_ETC2_RGBA;
    case Etc2Rgba: return GL_VIEW_CLASS_ETC2_EAC_RGBA;
    case EacRed:
    case EacSignedRed: return GL_VIEW_CLASS_EAC_R11;
    case EacRg:
    case EacSignedRg: return GL_VIEW_CLASS_EAC_RG11;
    default: return GL_VIEW_CLASS_ASTC_4x4_RGBA + pipeline::astcFootprintOf(compression);
    }
}

}  // namespace

unsigned storedBitsOf(const InternalFormat& format) {
    if (format.isCompressed()) return 8 * format.block().bytes;
    const PixelLayout layout = imageLayout(format.storage);
    return 8u * layout.bytes - layout.padding.bits;
}

GLenum viewClassOf(const InternalFormat& format) {
    if (format.isCompressed()) return compressedViewClass(format.compression);
    if (!format.has(InternalFormat::kReinterpretable)) return GL_NONE;
    switch (storedBitsOf(format)) {
    case 8: return GL_VIEW_CLASS_8_BITS;
    case 16: return GL_VIEW_CLASS_16_BITS;
    case 24: return GL_VIEW_CLASS_24_BITS;
    case 32: return GL_VIEW_CLASS_32_BITS;
    case 48: return GL_VIEW_CLASS_48_BITS;
    case 64: return GL_VIEW_CLASS_64_BITS;
    case 96: return GL_VIEW_CLASS_96_BITS;
    default: return GL_VIEW_CLASS_128_BITS;
    }
}

bool sharesViewClass(const InternalFormat& a, const InternalFormat& b) {
    return a.name == b.name || (viewClassOf(a) != GL_NONE && viewClassOf(a) == viewClassOf(b));
}

GLenum imageClassOf(const InternalFormat& format) {
    const auto byChannels = [channels = format.storage.channels](GLenum one, GLenum two, GLenum four) {
        return channels == pipeline::Channels::R ? one : channels == pipeline::Channels::Rg ? two : four;
    };
    using enum pipeline::Packing;
    switch (format.storage.packing) {
    case Bits8: return byChannels(GL_IMAGE_CLASS_1_X_8, GL_IMAGE_CLASS_2_X_8, GL_IMAGE_CLASS_4_X_8);
    case Bits16: return byChannels(GL_IMAGE_CLASS_1_X_16, GL_IMAGE_CLASS_2_X_16, GL_IMAGE_CLASS_4_X_16);
    case Bits32: return byChannels(GL_IMAGE_CLASS_1_X_32, GL_IMAGE_CLASS_2_X_32, GL_IMAGE_CLASS_4_X_32);
    case Bits111110: return GL_IMAGE_CLASS_11_11_10;
    case Bits1010102: return GL_IMAGE_CLASS_10_10_10_2;
    default: return GL_NONE;
    }
}

}  // namespace tessera::gl
