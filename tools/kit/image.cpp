// Paints, loads, saves and uploads images.
#include "tools/kit/image.h"

#include <stb_easy_font.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "tools/tessera/output.h"

namespace kit {

void Image::paste(const Image& other, ivec2 corner) {
    const ivec2 first = glm::max(corner, 0), end = glm::min(corner + other.size, size);
    for (int y = first.y; y < end.y; ++y) {
        for (int x = first.x; x < end.x; ++x)
            at({x, y}) = other.pixels[static_cast<size_t>(y - corner.y) * other.size.x + x - corner.x];
    }
}

std::vector<uint8_t> Image::topDownRgb() const {
    std::vector<uint8_t> bytes(3 * pixels.size());
    uint8_t* next = bytes.data();
    for (size_t row = size.y; row-- > 0;) {
        for (int x = 0; x < size.x; ++x) next = std::copy_n(&pixels[row * size.x + x].r, 3, next);
    }
    return bytes;
}

Image paint(ivec2 size, const std::function<vec3(vec2)>& color) {
    Image image(size);
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x)
            image.at({x, y}) = {glm::clamp(color((vec2(x, y) + 0.5f) / vec2(size)), 0.0f, 1.0f) * 255.0f + 0.5f, 255};
    }
    return image;
}

Image lettering(std::string text, int scale) {
    // The font draws with rectangles, in coordinates that run downwards. A letter has about a dozen.
    struct Stroke {
        vec4 topLeft, topRight, bottomRight, bottomLeft;
    };
    std::vector<Stroke> strokes(32 * text.size());
    const auto capacity = static_cast<int>(strokes.size() * sizeof(Stroke));
    strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(), capacity));

    Image image(scale * ivec2(stb_easy_font_width(text.data()), stb_easy_font_height(text.data())));
    for (const Stroke& stroke : strokes) {
        const ivec2 first = scale * ivec2(stroke.topLeft), end = scale * ivec2(stroke.bottomRight);
        image.paste(Image(end - first, Pixel(255)), {first.x, image.size.y - end.y});
    }
    return image;
}

Image loadImage(const std::string& path) {
    ivec2 size;
    stbi_set_flip_vertically_on_load(true);
    const std::unique_ptr<void, void (*)(void*)> bytes(stbi_load(path.c_str(), &size.x, &size.y, nullptr, 4),
                                                       stbi_image_free);
    if (!bytes) throw std::runtime_error("cannot read " + path + ": " + stbi_failure_reason());
    Image image(size);
    std::copy_n(static_cast<const Pixel*>(bytes.get()), image.pixels.size(), image.pixels.begin());
    return image;
}

void savePng(const Image& image, const std::string& path) {
    std::string file;
    const auto append = [](void* bytes, void* more, int count) {
        static_cast<std::string*>(bytes)->append(static_cast<const char*>(more), count);
    };
    if (!stbi_write_png_to_func(append, &file, image.size.x, image.size.y, 3, image.topDownRgb().data(), 0))
        throw std::bad_alloc();
    tessera::tool::replaceFile(path, file);
}

Image readFramebuffer(ivec2 size) {
    Image image(size);
    glReadPixels(0, 0, size.x, size.y, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
    return image;
}

void uploadImage(GLenum target, const Image& image) {
    glTexImage2D(target, 0, GL_RGBA, image.size.x, image.size.y, 0, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
}

GLuint createTexture(GLenum target, GLint wrap, bool mipmapped) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, mipmapped ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, wrap);
    return texture;
}

GLuint mipmappedTexture(const Image& image, GLint wrap) {
    const GLuint texture = createTexture(GL_TEXTURE_2D, wrap, true);
    uploadImage(GL_TEXTURE_2D, image);
    glGenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

}  // namespace kit
