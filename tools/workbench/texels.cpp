#include "tools/workbench/texels.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <png.h>
#include <stb_image.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>
#include <stdexcept>

namespace tessera::workbench {
namespace {

constexpr int kLargestSide = 16384;
constexpr const char* kExrChannels[] = {"R", "G", "B", "A"};

size_t countOf(ivec2 size) { return size_t{4} * size.x * size.y; }

// Before anything is allocated for it.
void requireFit(int64_t width, int64_t height) {
    if (std::max(width, height) > kLargestSide)
        throw std::runtime_error("it is too large for a texture, whose sides end at " + std::to_string(kLargestSide));
}

Texels decodeExr(std::string_view bytes) {
    Imf::StdISStream stream;
    stream.str(std::string(bytes));
    Imf::InputFile file(stream);
    const Imath::Box2i window = file.header().dataWindow();
    requireFit(int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1);
    const ivec2 size = {window.size().x + 1, window.size().y + 1};
    std::vector<float> values(countOf(size));
    const Imf::ChannelList& channels = file.header().channels();
    const bool isGrey = !channels.findChannel("R") && channels.begin() != channels.end();
    const char* grey = !isGrey ? "" : channels.findChannel("Y") ? "Y" : channels.begin().name();
    Imf::FrameBuffer slices;
    for (int i = 0; i < 4; ++i) {
        slices.insert(
            isGrey && i == 0 ? grey : kExrChannels[i],
            Imf::Slice::Make(Imf::FLOAT, &values[i], window, sizeof(vec4), sizeof(vec4) * size.x, 1, 1, i == 3));
    }
    file.setFrameBuffer(slices);
    file.readPixels(window.min.y, window.max.y);
    for (size_t i = 0; isGrey && i < values.size(); i += 4) values[i + 1] = values[i + 2] = values[i];
    return {size, std::move(values)};
}

template <class Value>
Texels decodeWith(Value* (*load)(const stbi_uc*, int, int*, int*, int*, int), std::span<const stbi_uc> bytes) {
    ivec2 size;
    stbi_set_flip_vertically_on_load(false);
    const std::unique_ptr<Value, void (*)(void*)> values(
        load(bytes.data(), static_cast<int>(bytes.size()), &size.x, &size.y, nullptr, 4), stbi_image_free);
    if (!values) throw std::runtime_error(stbi_failure_reason());
    return {size, std::vector(values.get(), values.get() + countOf(size))};
}

Texels decodeWithStb(std::span<const stbi_uc> bytes) {
    const auto length = static_cast<int>(bytes.size());
    if (ivec2 size; stbi_info_from_memory(bytes.data(), length, &size.x, &size.y, nullptr)) requireFit(size.x, size.y);
    if (stbi_is_hdr_from_memory(bytes.data(), length)) return decodeWith(stbi_loadf_from_memory, bytes);
    if (stbi_is_16_bit_from_memory(bytes.data(), length)) return decodeWith(stbi_load_16_from_memory, bytes);
    return decodeWith(stbi_load_from_memory, bytes);
}

}  // namespace

vec4 Texels::at(ivec2 place) const {
    return std::visit(
        [&]<class Value>(const std::vector<Value>& all) {
            const Value* texel = &all[4 * (static_cast<size_t>(place.y) * size.x + place.x)];
            const float one = std::is_integral_v<Value> ? std::numeric_limits<Value>::max() : 1;
            return vec4(texel[0], texel[1], texel[2], texel[3]) / one;
        },
        values);
}

const void* Texels::data() const {
    return std::visit([](const auto& all) -> const void* { return all.data(); }, values);
}

GLenum Texels::type() const {
    return std::array<GLenum, 3>{GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_FLOAT}[values.index()];
}

GLenum Texels::format(bool isSrgb) const {
    return isSrgb && type() != GL_FLOAT ? GL_SRGB8_ALPHA8
                                        : std::array<GLenum, 3>{GL_RGBA8, GL_RGBA16, GL_RGBA32F}[values.index()];
}

void Texels::flip() {
    const auto swapRows = [&](auto& all) {
        const ptrdiff_t length = ptrdiff_t{4} * size.x;
        for (ptrdiff_t row = 0; row < size.y / 2; ++row)
            std::swap_ranges(all.begin() + row * length, all.begin() + (row + 1) * length,
                             all.end() - (row + 1) * length);
    };
    std::visit(swapRows, values);
}

std::string readBytes(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    for (char block[1 << 16]; file.read(block, sizeof block).gcount() > 0;) {
        if (bytes.append(block, file.gcount()).size() > size_t{1} << 30)
            throw std::runtime_error("cannot read " + path + ": a picture's file may have at most 1 GiB");
    }
    if (!file.eof()) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
    return bytes;
}

Texels decodeTexels(std::string_view bytes, const std::string& name) {
    try {
        if (bytes.starts_with("v/1\x01")) return decodeExr(bytes);
        return decodeWithStb({reinterpret_cast<const stbi_uc*>(bytes.data()), bytes.size()});
    } catch (const std::exception& error) {
        throw std::runtime_error("cannot read " + name + ": " + error.what());
    }
}

Texels readFloats(ivec2 size) {
    std::vector<float> values(countOf(size));
    glReadPixels(0, 0, size.x, size.y, GL_RGBA, GL_FLOAT, values.data());
    Texels texels = {size, std::move(values)};
    texels.flip();
    return texels;
}

std::string encodeDeepPng(const Texels& texels) {
    struct Writer {
        png_structp png = png_create_write_struct(
            PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* cause) { throw std::runtime_error(cause); },
            nullptr);
        png_infop info = png_create_info_struct(png);
        ~Writer() { png_destroy_write_struct(&png, &info); }
    } writer;
    std::string file;
    const auto append = [](png_structp png, png_bytep bytes, size_t count) {
        static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), count);
    };
    png_set_write_fn(writer.png, &file, append, [](png_structp) {});
    png_set_IHDR(writer.png, writer.info, texels.size.x, texels.size.y, 16, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(writer.png, writer.info);
    std::vector<png_byte> row(size_t{6} * texels.size.x);
    for (int y = 0; y < texels.size.y; ++y) {
        for (int i = 0; i < 3 * texels.size.x; ++i) {
            const double value = texels.at({i / 3, y})[i % 3];
            png_save_uint_16(&row[size_t{2} * i], value > 0 ? std::lround(std::min(value, 1.0) * 65535) : 0);
        }
        png_write_row(writer.png, row.data());
    }
    png_write_end(writer.png, nullptr);
    return file;
}

std::string encodeExr(const Texels& texels) {
    Imf::Header header(texels.size.x, texels.size.y);
    Imf::FrameBuffer slices;
    for (int i = 0; i < 4; ++i) {
        header.channels().insert(kExrChannels[i], Imf::Channel(Imf::FLOAT));
        slices.insert(kExrChannels[i],
                      Imf::Slice::Make(Imf::FLOAT, static_cast<const float*>(texels.data()) + i, header.dataWindow(),
                                       sizeof(vec4), sizeof(vec4) * texels.size.x));
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);  // which is whole only once this is gone
        file.setFrameBuffer(slices);
        file.writePixels(texels.size.y);
    }
    return stream.str();
}

}  // namespace tessera::workbench
