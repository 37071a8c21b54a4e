// Paletted textures, which become plain ones as they are uploaded.
#include <bit>
#include <cstring>

#include "gl/es1/es1.h"
#include "gl/pixel/pixel_state.h"

namespace tessera::gl {
namespace {

struct PaletteEntry {
    GLenum format, type;
    size_t bytes;
};

// In the order of the enumerants, which have all five with 4 bits to an index, and then with 8.
constexpr std::array<PaletteEntry, 5> kPaletteEntries = {{
    {GL_RGB, GL_UNSIGNED_BYTE, 3},
    {GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, 2},
    {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, 2},
    {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, 2},
}};

size_t sideOfLevel(GLsizei side, int level) { return side == 0 ? 0 : std::max(side >> level, 1); }

}  // namespace

void palettedImage(Context& context, GLenum target, GLint level, GLenum format, PalettedSize size, GLsizei bytes,
                   const void* data) {
    const size_t number = format - GL_PALETTE4_RGB8_OES, bits = number < kPaletteEntries.size() ? 4 : 8;
    const PaletteEntry& entry = kPaletteEntries[number % kPaletteEntries.size()];
    const auto longest = std::max<uint32_t>(size.width, size.height);
    require(longest <= pipeline::kMaxImageSize && size.border == 0, GL_INVALID_VALUE,
            "no paletted image is {} by {} with a border of {}", size.width, size.height, size.border);
    const auto mostLevels = static_cast<int>(std::bit_width(longest | 1));
    require(level <= 0 && level > -mostLevels, GL_INVALID_VALUE, "the level {} is not from {} to 0", level,
            1 - mostLevels);

    const auto indexBytes = [&](int each) {
        return (sideOfLevel(size.width, each) * sideOfLevel(size.height, each) * bits + 7) / 8;
    };
    size_t needed = entry.bytes << bits;
    for (int each = 0; each <= -level; ++each) needed += indexBytes(each);
    require(std::cmp_equal(bytes, needed), GL_INVALID_VALUE, "the image has {} bytes, and not {}", needed, bytes);

    const auto* const palette = static_cast<const uint8_t*>(data);
    const auto alignment = static_cast<size_t>(context.pixel->unpack.alignment);
    size_t first = entry.bytes << bits;
    for (int each = 0; each <= -level; first += indexBytes(each++)) {
        const size_t width = sideOfLevel(size.width, each), height = sideOfLevel(size.height, each);
        const size_t rowBytes = (width * entry.bytes + alignment - 1) / alignment * alignment;
        std::vector<uint8_t> texels(palette ? rowBytes * height : 0);
        for (size_t i = 0; palette && i < width * height; ++i) {
            const unsigned index = bits == 8 ? palette[first + i] : palette[first + i / 2] >> (i % 2 == 0 ? 4 : 0) & 15;
            std::memcpy(&texels[i / width * rowBytes + i % width * entry.bytes], palette + index * entry.bytes,
                        entry.bytes);
        }
        TexImage2D(context, target, each, static_cast<GLint>(entry.format), static_cast<GLsizei>(width),
                   static_cast<GLsizei>(height), 0, entry.format, entry.type, texels.empty() ? nullptr : texels.data());
    }
}

}  // namespace tessera::gl
