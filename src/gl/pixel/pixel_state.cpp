// glPixelStore, glPixelTransfer and the pixel maps, with their queries.
#include "gl/pixel/pixel_state.h"

#include <bit>
#include <cstring>
#include <limits>
#include <variant>

#include "gl/context.h"
#include "gl/pixel/pixel_run.h"

namespace tessera::gl {
namespace {

using Setting = std::variant<std::monostate, bool*, int32_t*, float*>;

Setting findStoreSetting(PixelState& state, GLenum name) {
    switch (name) {
    case GL_PACK_SWAP_BYTES: return &state.pack.swapBytes;
    case GL_PACK_LSB_FIRST: return &state.pack.lsbFirst;
    case GL_PACK_ROW_LENGTH: return &state.pack.rowLength;
    case GL_PACK_IMAGE_HEIGHT: return &state.pack.imageHeight;
    case GL_PACK_SKIP_PIXELS: return &state.pack.skipPixels;
    case GL_PACK_SKIP_ROWS: return &state.pack.skipRows;
    case GL_PACK_SKIP_IMAGES: return &state.pack.skipImages;
    case GL_PACK_ALIGNMENT: return &state.pack.alignment;
    case GL_PACK_COMPRESSED_BLOCK_WIDTH: return &state.pack.blockWidth;
    case GL_PACK_COMPRESSED_BLOCK_HEIGHT: return &state.pack.blockHeight;
    case GL_PACK_COMPRESSED_BLOCK_DEPTH: return &state.pack.blockDepth;
    case GL_PACK_COMPRESSED_BLOCK_SIZE: return &state.pack.blockBytes;
    case GL_UNPACK_SWAP_BYTES: return &state.unpack.swapBytes;
    case GL_UNPACK_LSB_FIRST: return &state.unpack.lsbFirst;
    case GL_UNPACK_ROW_LENGTH: return &state.unpack.rowLength;
    case GL_UNPACK_IMAGE_HEIGHT: return &state.unpack.imageHeight;
    case GL_UNPACK_SKIP_PIXELS: return &state.unpack.skipPixels;
    case GL_UNPACK_SKIP_ROWS: return &state.unpack.skipRows;
    case GL_UNPACK_SKIP_IMAGES: return &state.unpack.skipImages;
    case GL_UNPACK_ALIGNMENT: return &state.unpack.alignment;
    case GL_UNPACK_COMPRESSED_BLOCK_WIDTH: return &state.unpack.blockWidth;
    case GL_UNPACK_COMPRESSED_BLOCK_HEIGHT: return &state.unpack.blockHeight;
    case GL_UNPACK_COMPRESSED_BLOCK_DEPTH: return &state.unpack.blockDepth;
    case GL_UNPACK_COMPRESSED_BLOCK_SIZE: return &state.unpack.blockBytes;
    default: return {};
    }
}

Setting findTransferSetting(PixelTransferMode& mode, GLenum name) {
    switch (name) {
    case GL_MAP_COLOR: return &mode.mapColor;
    case GL_MAP_STENCIL: return &mode.mapStencil;
    case GL_INDEX_SHIFT: return &mode.indexShift;
    case GL_INDEX_OFFSET: return &mode.indexOffset;
    case GL_RED_SCALE: return &mode.scale[0];
    case GL_GREEN_SCALE: return &mode.scale[1];
    case GL_BLUE_SCALE: return &mode.scale[2];
    case GL_ALPHA_SCALE: return &mode.scale[3];
    case GL_DEPTH_SCALE: return &mode.depthScale;
    case GL_RED_BIAS: return &mode.bias[0];
    case GL_GREEN_BIAS: return &mode.bias[1];
    case GL_BLUE_BIAS: return &mode.bias[2];
    case GL_ALPHA_BIAS: return &mode.bias[3];
    case GL_DEPTH_BIAS: return &mode.depthBias;
    default: return {};
    }
}

bool exists(const Setting& setting) { return !std::holds_alternative<std::monostate>(setting); }

void assign(const Setting& setting, Parameter value) {
    if (bool* const* flag = std::get_if<bool*>(&setting)) **flag = value.asBool();
    if (int32_t* const* integer = std::get_if<int32_t*>(&setting)) **integer = value.asInt();
    if (float* const* real = std::get_if<float*>(&setting)) **real = value.asFloat();
}

Value valueOf(const Setting& setting) {
    if (bool* const* flag = std::get_if<bool*>(&setting)) return **flag;
    if (int32_t* const* integer = std::get_if<int32_t*>(&setting)) return **integer;
    if (float* const* real = std::get_if<float*>(&setting)) return **real;
    return {};
}

std::vector<double>& mapNamed(Context& context, GLenum name) {
    requireEnum(name - GL_PIXEL_MAP_I_TO_I < kPixelMapCount, name, "pixel map");
    return context.pixel->maps[name - GL_PIXEL_MAP_I_TO_I].values;
}

// The others hold colour components, which integers stand for as fractions of their range.
bool holdsIndices(GLenum map) { return isOneOf(map, GL_PIXEL_MAP_I_TO_I, GL_PIXEL_MAP_S_TO_S); }

template <class T>
void setMap(Context& context, GLenum name, GLsizei size, const T* values) {
    std::vector<double>& map = mapNamed(context, name);
    require(size >= 1 && size <= kMaxPixelMapSize, GL_INVALID_VALUE, "a pixel map cannot have {} entries", size);
    const auto count = static_cast<size_t>(size);
    require(name > GL_PIXEL_MAP_I_TO_A || std::has_single_bit(count), GL_INVALID_VALUE,
            "the size of a map of indices must be a power of two, not {}", size);
    const std::byte* source = unpackBytes(context, values, count * sizeof(T), sizeof(T));
    if (!source) return;
    constexpr double kOne = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1;
    map.resize(count);
    for (size_t i = 0; i < count; ++i) {
        T value;
        std::memcpy(&value, source + i * sizeof(T), sizeof(T));
        map[i] = holdsIndices(name) ? value : clampToUnit(value / kOne);
    }
}

template <class T>
void getMap(Context& context, GLenum name, int64_t capacity, T* values) {
    const std::vector<double>& map = mapNamed(context, name);
    std::byte* destination = packBytes(context, values, map.size() * sizeof(T), capacity, sizeof(T));
    const FieldType integerType = holdsIndices(name) ? FieldType::Uint : FieldType::Unorm;
    const Field field = {0, 8 * sizeof(T), std::is_integral_v<T> ? integerType : FieldType::Float};
    for (size_t i = 0; i < map.size() && destination; ++i) {
        const uint32_t bits = encodeValue(field, map[i]);
        std::memcpy(destination + i * sizeof(T), &bits, sizeof(T));
    }
}

}  // namespace

void PixelStore(Context& context, GLenum pname, Parameter parameter) {
    const Setting setting = findStoreSetting(*context.pixel, pname);
    requireEnum(exists(setting) && context.knows(pname), pname, "pixel store parameter");
    const GLint value = parameter.asInt();
    require(value >= 0 || std::holds_alternative<bool*>(setting), GL_INVALID_VALUE, "{} cannot be {}", Enum{pname},
            value);
    require(!isOneOf(pname, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT) || isOneOf(static_cast<GLenum>(value), 1, 2, 4, 8),
            GL_INVALID_VALUE, "the alignment must be 1, 2, 4 or 8, not {}", value);
    assign(setting, parameter);
}

void PixelTransfer(Context& context, GLenum pname, Parameter parameter) {
    const Setting setting = findTransferSetting(context.pixel->transfer, pname);
    requireEnum(exists(setting), pname, "pixel transfer parameter");
    assign(setting, parameter);
}

Value queryPixelState(Context& context, GLenum name) {
    PixelState& state = *context.pixel;
    if (name == GL_MAX_PIXEL_MAP_TABLE) return kMaxPixelMapSize;
    if (const GLenum map = name - GL_PIXEL_MAP_I_TO_I_SIZE; map < kPixelMapCount) return state.maps[map].values.size();
    const Setting setting = findStoreSetting(state, name);
    return valueOf(exists(setting) ? setting : findTransferSetting(state.transfer, name));
}

void PixelMapfv(Context& context, GLenum map, GLsizei mapsize, const GLfloat* values) {
    setMap(context, map, mapsize, values);
}

void PixelMapuiv(Context& context, GLenum map, GLsizei mapsize, const GLuint* values) {
    setMap(context, map, mapsize, values);
}

void PixelMapusv(Context& context, GLenum map, GLsizei mapsize, const GLushort* values) {
    setMap(context, map, mapsize, values);
}

void GetPixelMapfv(Context& context, GLenum map, GLfloat* values) { getMap(context, map, kUnbounded, values); }

void GetPixelMapuiv(Context& context, GLenum map, GLuint* values) { getMap(context, map, kUnbounded, values); }

void GetPixelMapusv(Context& context, GLenum map, GLushort* values) { getMap(context, map, kUnbounded, values); }

void GetnPixelMapfv(Context& context, GLenum map, GLsizei bufSize, GLfloat* values) {
    getMap(context, map, bufSize, values);
}

void GetnPixelMapuiv(Context& context, GLenum map, GLsizei bufSize, GLuint* values) {
    getMap(context, map, bufSize, values);
}

void GetnPixelMapusv(Context& context, GLenum map, GLsizei bufSize, GLushort* values) {
    getMap(context, map, bufSize, values);
}

}  // namespace tessera::gl
