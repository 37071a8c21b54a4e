// Turns targets into colours, and those into PNG.
#include "inspect/report/picture.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "inspect/wording.h"
#include "support/function_ref.h"
#include "support/text.h"

namespace tessera::inspect {
namespace {

using Rgb = std::array<uint8_t, 3>;

std::string base64(std::span<const uint8_t> bytes) {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string digits;
    for (size_t i = 0; i < bytes.size(); i += 3) {
        const size_t count = std::min<size_t>(3, bytes.size() - i);
        uint32_t group = 0;
        for (size_t k = 0; k < 3; ++k) group = group << 8 | (k < count ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; ++k) digits += k <= count ? kDigits[group >> (18 - 6 * k) & 63] : '=';
    }
    return digits;
}

std::string encode(const Snapshot& snapshot, FunctionRef<Rgb(size_t)> colorAt) {
    std::vector<Rgb> rows;
    for (size_t y = snapshot.height; y-- > 0;) {
        for (size_t x = 0; x < snapshot.width; ++x) rows.push_back(colorAt(y * snapshot.width + x));
    }
    int size = 0;
    const std::unique_ptr<uint8_t, void (*)(void*)> png(
        stbi_write_png_to_mem(rows.data()->data(), 0, static_cast<int>(snapshot.width),
                              static_cast<int>(snapshot.height), 3, &size),
        std::free);
    return png ? base64({png.get(), static_cast<size_t>(size)}) : "";
}

uint8_t toByte(float value) { return static_cast<uint8_t>(std::rint(std::clamp(value, 0.0f, 1.0f) * 255)); }

}  // namespace

Snapshot::Snapshot(Replayer& replayer, const pipeline::Attachment& target, Pixel corner, uint32_t side)
    : isDepth(target.format.hasDepth()) {
    const float step = std::max(static_cast<float>(std::max(corner.x, corner.y)) / static_cast<float>(side), 1.0f);
    width = std::max(static_cast<uint32_t>(static_cast<float>(corner.x) / step), 1u);
    height = std::max(static_cast<uint32_t>(static_cast<float>(corner.y) / step), 1u);
    const bool isInteger = target.format.isInteger();
    for (const pipeline::ColorBits& bits :
         replayer.gather(target, {0, 0, step, width, height}, !isInteger && !isDepth && target.format != kOneByte)) {
        std::array<float, 4>& texel = texels.emplace_back(std::bit_cast<std::array<float, 4>>(bits));
        // Integers are often identifiers, which scattered colours tell apart.
        for (size_t i = 0; i < 3 && isInteger; ++i) texel[i] = static_cast<float>(bits[i] * 0x9e3779b1u >> 24) / 255;
    }
}

Picture pictureOf(const Snapshot& snapshot, const Snapshot* before) {
    if (snapshot.texels.empty()) return {};
    float lowest = 1, highest = 0;
    for (const auto& texel : snapshot.texels) {
        if (texel[0] <= 0 || texel[0] >= 1) continue;
        lowest = std::min(lowest, texel[0]);
        highest = std::max(highest, texel[0]);
    }
    const auto colorOf = [&](const std::array<float, 4>& texel) -> Rgb {
        if (std::isnan(texel[0] + texel[1] + texel[2])) return {255, 0, 255};
        if (!snapshot.isDepth) return {toByte(texel[0]), toByte(texel[1]), toByte(texel[2])};
        const bool isCleared = texel[0] <= 0 || texel[0] >= 1;
        const uint8_t grey = isCleared ? 0 : toByte(1 - 0.8f * (texel[0] - lowest) / std::max(highest - lowest, 1e-9f));
        return {grey, grey, grey};
    };
    Picture picture = {encode(snapshot, [&](size_t i) {
        const Rgb color = colorOf(snapshot.texels[i]);
        if (!before || std::bit_cast<pipeline::ColorBits>(before->texels[i]) !=
                           std::bit_cast<pipeline::ColorBits>(snapshot.texels[i]))
            return color;
        const auto grey = static_cast<uint8_t>(24 + (color[0] + 2 * color[1] + color[2]) / 64 * 4);
        return Rgb{grey, grey, grey};
    })};
    if (snapshot.isDepth && lowest <= highest)
        picture.caption = text("{} (white) to {}", spellFloat(lowest), spellFloat(highest));
    return picture;
}

Picture overdrawPicture(const Snapshot& counts) {
    size_t most = 0;
    std::string png = encode(counts, [&](size_t i) {
        const size_t count = toByte(counts.texels[i][0]);
        most = std::max(most, count);
        const uint32_t color = kOverdrawColors[std::min(count, kOverdrawColors.size() - 1)];
        return Rgb{static_cast<uint8_t>(color >> 16), static_cast<uint8_t>(color >> 8), static_cast<uint8_t>(color)};
    });
    return {std::move(png), text("up to {}{} a pixel", counted(most, "fragment"), most == 255 ? " or more" : "")};
}

}  // namespace tessera::inspect
