// The conventional arrays of the compatibility profile: positions, normals, colours and the rest.
#include <algorithm>

#include "gl/buffer/bindings.h"
#include "gl/state/tables.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

namespace attribute = pipeline::attribute;
using namespace types;

struct ConventionalArray {
    unsigned slot;
    FormatRules rules;
    bool normalized;
    GLenum capability, size, type, stride, count, buffer, pointer;  // the names of its state
};

constexpr uint32_t kCoordinates = typeBits(Int16, Int32) | kReals | kPacked, kColors = kIntegers | kReals | kPacked;

// clang-format off
constexpr ConventionalArray
    kPositions = {kPositionArray, {kCoordinates, 2, 4}, false, GL_VERTEX_ARRAY,
        GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE, GL_VERTEX_ARRAY_STRIDE, GL_VERTEX_ARRAY_COUNT_EXT,
        GL_VERTEX_ARRAY_BUFFER_BINDING, GL_VERTEX_ARRAY_POINTER},
    kNormals = {attribute::kNormal, {kCoordinates | typeBits(Int8), 3, 3}, true, GL_NORMAL_ARRAY,
        GL_NONE, GL_NORMAL_ARRAY_TYPE, GL_NORMAL_ARRAY_STRIDE, GL_NORMAL_ARRAY_COUNT_EXT,
        GL_NORMAL_ARRAY_BUFFER_BINDING, GL_NORMAL_ARRAY_POINTER},
    kPrimaryColors = {attribute::kColor, {kColors, 3, 4, true}, true, GL_COLOR_ARRAY,
        GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE, GL_COLOR_ARRAY_STRIDE, GL_COLOR_ARRAY_COUNT_EXT,
        GL_COLOR_ARRAY_BUFFER_BINDING, GL_COLOR_ARRAY_POINTER},
    kSecondaryColors = {attribute::kSecondaryColor, {kColors, 3, 4, true}, true, GL_SECONDARY_COLOR_ARRAY,
        GL_SECONDARY_COLOR_ARRAY_SIZE, GL_SECONDARY_COLOR_ARRAY_TYPE, GL_SECONDARY_COLOR_ARRAY_STRIDE, GL_NONE,
        GL_SECONDARY_COLOR_ARRAY_BUFFER_BINDING, GL_SECONDARY_COLOR_ARRAY_POINTER},
    kFogCoordinates = {attribute::kFog, {kReals, 1, 1}, false, GL_FOG_COORD_ARRAY,
        GL_NONE, GL_FOG_COORD_ARRAY_TYPE, GL_FOG_COORD_ARRAY_STRIDE, GL_NONE,
        GL_FOG_COORD_ARRAY_BUFFER_BINDING, GL_FOG_COORD_ARRAY_POINTER},
    kEdgeFlags = {attribute::kEdgeFlag, {typeBits(Uint8), 1, 1}, false, GL_EDGE_FLAG_ARRAY,
        GL_NONE, GL_NONE, GL_EDGE_FLAG_ARRAY_STRIDE, GL_EDGE_FLAG_ARRAY_COUNT_EXT,
        GL_EDGE_FLAG_ARRAY_BUFFER_BINDING, GL_EDGE_FLAG_ARRAY_POINTER},
    kColorIndices = {attribute::kColorIndex, {typeBits(Uint8, Int16, Int32, Float, Double), 1, 1}, false, GL_INDEX_ARRAY,
        GL_NONE, GL_INDEX_ARRAY_TYPE, GL_INDEX_ARRAY_STRIDE, GL_INDEX_ARRAY_COUNT_EXT,
        GL_INDEX_ARRAY_BUFFER_BINDING, GL_INDEX_ARRAY_POINTER},
    kPointSizes = {attribute::kPointSize, {typeBits(Float), 1, 1}, false, GL_POINT_SIZE_ARRAY_OES,
        GL_NONE, GL_POINT_SIZE_ARRAY_TYPE_OES, GL_POINT_SIZE_ARRAY_STRIDE_OES, GL_NONE,
        GL_POINT_SIZE_ARRAY_BUFFER_BINDING_OES, GL_POINT_SIZE_ARRAY_POINTER_OES},
    kTextureCoordinates = {attribute::kTextureCoordinate, {kCoordinates, 1, 4}, false, GL_TEXTURE_COORD_ARRAY,
        GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_TYPE, GL_TEXTURE_COORD_ARRAY_STRIDE,
        GL_TEXTURE_COORD_ARRAY_COUNT_EXT, GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING, GL_TEXTURE_COORD_ARRAY_POINTER};
// clang-format on

constexpr std::array kArrays = {kPositions,      kNormals,   kPrimaryColors, kTextureCoordinates, kSecondaryColors,
                                kFogCoordinates, kEdgeFlags, kColorIndices,  kPointSizes};

// The arrays of glInterleavedArrays in the order in which they lie, with 0 components for those that are absent.
struct InterleavedLayout {
    GLint textureCoordinates, colors;
    GLenum colorType;
    GLint normals, positions;
};

// From GL_V2F to GL_T4F_C4F_N3F_V4F.
constexpr std::array<InterleavedLayout, 14> kInterleavedLayouts = {{
    {0, 0, GL_FLOAT, 0, 2},
    {0, 0, GL_FLOAT, 0, 3},
    {0, 4, GL_UNSIGNED_BYTE, 0, 2},
    {0, 4, GL_UNSIGNED_BYTE, 0, 3},
    {0, 3, GL_FLOAT, 0, 3},
    {0, 0, GL_FLOAT, 3, 3},
    {0, 4, GL_FLOAT, 3, 3},
    {2, 0, GL_FLOAT, 0, 3},
    {4, 0, GL_FLOAT, 0, 4},
    {2, 4, GL_UNSIGNED_BYTE, 0, 3},
    {2, 3, GL_FLOAT, 0, 3},
    {2, 0, GL_FLOAT, 3, 3},
    {2, 4, GL_FLOAT, 3, 3},
    {4, 4, GL_FLOAT, 3, 4},
}};

unsigned slotOf(const Context& context, const ConventionalArray& array) {
    return array.slot + (array.slot == attribute::kTextureCoordinate ? context.vertex->clientActiveTexture : 0);
}

void point(Context& context, const ConventionalArray& array, GLint size, GLenum type, GLsizei stride,
           const void* pointer) {
    FormatRules rules = array.rules;
    if (context.isEs1()) rules.types |= typeBits(Int8, Fixed);
    setPointer(context, slotOf(context, array), makeFormat(context, rules, size, type, array.normalized), stride,
               pointer);
}

Capability capabilityOf(Context& context, const ConventionalArray& array) {
    const uint32_t sizesPoints = array.slot == attribute::kPointSize ? dirty::kFixedVertex | dirty::kRaster : 0;
    return {context.vertex->array->enabled, 1u << slotOf(context, array), dirty::kAttributes | sizesPoints};
}

Capability clientCapability(Context& context, GLenum name) {
    const Capability capability = findVertexCapability(context, name);
    requireEnum(
        capability && context.knows(name) && !isOneOf(name, GL_PRIMITIVE_RESTART, GL_PRIMITIVE_RESTART_FIXED_INDEX),
        name, "client capability");
    return capability;
}

}  // namespace

void VertexPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kPositions, size, type, stride, pointer);
}

void NormalPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kNormals, 3, type, stride, pointer);
}

void ColorPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kPrimaryColors, size, type, stride, pointer);
}

void SecondaryColorPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kSecondaryColors, size, type, stride, pointer);
}

void FogCoordPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kFogCoordinates, 1, type, stride, pointer);
}

void EdgeFlagPointer(Context& context, GLsizei stride, const void* pointer) {
    point(context, kEdgeFlags, 1, GL_UNSIGNED_BYTE, stride, pointer);
}

void IndexPointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kColorIndices, 1, type, stride, pointer);
}

void TexCoordPointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kTextureCoordinates, size, type, stride, pointer);
}

void PointSizePointerOES(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    point(context, kPointSizes, 1, type, stride, pointer);
}

bool hasPointSizeArray(const Context& context) {
    return context.isEs1() && (context.vertex->array->enabled >> attribute::kPointSize & 1) != 0;
}

void InterleavedArrays(Context& context, GLenum format, GLsizei stride, const void* pointer) {
    require(stride >= 0, GL_INVALID_VALUE, "the stride {} is negative", stride);
    requireEnum(format - GL_V2F < kInterleavedLayouts.size(), format, "interleaved format");
    const InterleavedLayout& layout = kInterleavedLayouts[format - GL_V2F];
    const auto bytes = [](GLint size, GLenum type) { return type == GL_FLOAT ? 4 * size : size; };
    if (stride == 0) {
        stride = bytes(layout.textureCoordinates + layout.normals + layout.positions, GL_FLOAT) +
                 bytes(layout.colors, layout.colorType);
    }

    auto position = reinterpret_cast<uintptr_t>(pointer);
    const auto place = [&](const ConventionalArray& array, GLint size, GLenum type) {
        if (size != 0) point(context, array, size, type, stride, reinterpret_cast<const void*>(position));
        capabilityOf(context, array).set(context, size != 0);
        // Without a buffer, a null pointer means no array, and so for every member.
        if (pointer != nullptr || context.buffer->array) position += bytes(size, type);
    };
    place(kTextureCoordinates, layout.textureCoordinates, GL_FLOAT);
    place(kPrimaryColors, layout.colors, layout.colorType);
    place(kNormals, layout.normals, GL_FLOAT);
    place(kPositions, layout.positions, GL_FLOAT);
    for (const auto& absent : {kSecondaryColors, kFogCoordinates, kEdgeFlags, kColorIndices})
        place(absent, 0, GL_FLOAT);
}

void EnableClientState(Context& context, GLenum array) { clientCapability(context, array).set(context, true); }
void DisableClientState(Context& context, GLenum array) { clientCapability(context, array).set(context, false); }

void ClientActiveTexture(Context& context, GLenum texture) {
    requireEnum(texture - GL_TEXTURE0 < kMaxFixedTextureUnits, texture, "texture coordinate set");
    context.vertex->clientActiveTexture = texture - GL_TEXTURE0;
}

void LockArraysEXT(Context& context, GLint first, GLsizei count) {
    VertexState& state = *context.vertex;
    require(first >= 0 && count > 0, GL_INVALID_VALUE, "{} elements from {} is not a range", count, first);
    require(state.lockedCount == 0, GL_INVALID_OPERATION, "the arrays are already locked");
    state.lockedFirst = first;
    state.lockedCount = count;
}

void UnlockArraysEXT(Context& context) {
    VertexState& state = *context.vertex;
    require(state.lockedCount != 0, GL_INVALID_OPERATION, "the arrays are not locked");
    state.lockedFirst = state.lockedCount = 0;
}

Capability findVertexCapability(Context& context, GLenum name) {
    for (const ConventionalArray& array : kArrays) {
        if (array.capability == name) return context.isCompatibility() ? capabilityOf(context, array) : Capability();
    }
    switch (name) {
    case GL_PRIMITIVE_RESTART:
    case GL_PRIMITIVE_RESTART_NV: return {context.vertex->restart.enabled, 0};
    case GL_PRIMITIVE_RESTART_FIXED_INDEX: return {context.vertex->restart.fixedIndex, 0};
    default: return {};
    }
}

Value queryConventionalArray(Context& context, GLenum name) {
    if (name == GL_NONE) return {};
    const VertexArray& object = *context.vertex->array;
    for (const ConventionalArray& names : kArrays) {
        const AttributeArray& array = object.arrays[slotOf(context, names)];
        if (name == names.size) return array.format.size;
        if (name == names.type) return array.format.type;
        if (name == names.stride) return array.stride;
        if (name == names.count) return 0;
        if (name == names.buffer) return Value::mask(nameOf(object.bindings[array.binding].buffer));
    }
    return {};
}

std::optional<const void*> findArrayPointer(Context& context, GLenum name) {
    for (const ConventionalArray& array : kArrays) {
        if (array.pointer == name) return context.vertex->array->arrays[slotOf(context, array)].pointer;
    }
    return std::nullopt;
}

}  // namespace tessera::gl
