// The table of keywords.
#include "languages/glsl/text/keywords.h"

#include <algorithm>

#include "languages/glsl/diagnostics.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

using pipeline::TextureKind;
using enum pipeline::TextureKind;
using enum Scalar;

constexpr Availability kPrecisions = {130, 100};
constexpr Availability kLineArrays = {130, kNever, extension::kTextureArray};
constexpr Availability kPlaneArrays = {130, 300, extension::kTextureArray};
constexpr Availability kRectangles = {140, kNever, extension::kTextureRectangle};
constexpr Availability kMultisamples = {150, 310, extension::kTextureMultisample};
constexpr Availability kLayouts = {140, 300,
                                   extension::kExplicitAttribLocation | extension::kFragmentCoordConventions |
                                       extension::kUniformBufferObject | extension::k420Pack};

constexpr Keyword vector(std::string_view name, Scalar scalar, uint8_t rows, Availability available = kEverywhere) {
    return {name, Word::BasicType, available, {}, {scalar, rows}};
}

constexpr Keyword matrix(std::string_view name, uint8_t columns, uint8_t rows, Availability available = kSince120) {
    return {name, Word::BasicType, available, {}, {Float, rows, columns}};
}

constexpr Keyword sampler(std::string_view name, TextureKind kind, Availability available, Availability reserved = {}) {
    const Scalar scalar = name[0] == 'i' ? Int : name[0] == 'u' ? Uint : Float;
    return {name, Word::BasicType, available, reserved, {scalar, 1, 1, kind, name.ends_with("Shadow")}};
}

constexpr Keyword kMeaningful[] = {
    {"attribute", Word::Attribute, kBeforeEs300, kEverywhere},
    {"varying", Word::Varying, kBeforeEs300, kEverywhere},
    {"const", Word::Const, kEverywhere},
    {"uniform", Word::Uniform, kEverywhere},
    {"in", Word::In, kEverywhere},
    {"out", Word::Out, kEverywhere},
    {"inout", Word::InOut, kEverywhere},
    {"if", Word::If, kEverywhere},
    {"else", Word::Else, kEverywhere},
    {"for", Word::For, kEverywhere},
    {"while", Word::While, kEverywhere},
    {"do", Word::Do, kEverywhere},
    {"break", Word::Break, kEverywhere},
    {"continue", Word::Continue, kEverywhere},
    {"return", Word::Return, kEverywhere},
    {"discard", Word::Discard, kEverywhere},
    {"struct", Word::Struct, kEverywhere},
    {"void", Word::Void, kEverywhere},
    {"true", Word::True, kEverywhere},
    {"false", Word::False, kEverywhere},
    {"switch", Word::Switch, kSince130, kEverywhere},
    {"default", Word::Default, kSince130, kEverywhere},
    {"case", Word::Case, kSince130},
    {"centroid", Word::Centroid, kSince120},
    {"invariant", Word::Invariant, {120, 100}},
    {"flat", Word::Flat, kSince130, {130, 100}},
    {"smooth", Word::Smooth, kSince130},
    {"noperspective", Word::NoPerspective, {130, kNever, extension::kNoPerspective}, kSince130},
    {"layout", Word::Layout, kLayouts},
    {"precision", Word::Precision, kPrecisions, {120}},
    {"lowp", Word::LowPrecision, kPrecisions, {120}},
    {"mediump", Word::MediumPrecision, kPrecisions, {120}},
    {"highp", Word::HighPrecision, kPrecisions, {120}},

    vector("float", Float, 1),
    vector("vec2", Float, 2),
    vector("vec3", Float, 3),
    vector("vec4", Float, 4),
    vector("int", Int, 1),
    vector("ivec2", Int, 2),
    vector("ivec3", Int, 3),
    vector("ivec4", Int, 4),
    vector("uint", Uint, 1, kSince130),
    vector("uvec2", Uint, 2, kSince130),
    vector("uvec3", Uint, 3, kSince130),
    vector("uvec4", Uint, 4, kSince130),
    vector("bool", Bool, 1),
    vector("bvec2", Bool, 2),
    vector("bvec3", Bool, 3),
    vector("bvec4", Bool, 4),
    matrix("mat2", 2, 2, kEverywhere),
    matrix("mat3", 3, 3, kEverywhere),
    matrix("mat4", 4, 4, kEverywhere),
    matrix("mat2x2", 2, 2),
    matrix("mat2x3", 2, 3),
    matrix("mat2x4", 2, 4),
    matrix("mat3x2", 3, 2),
    matrix("mat3x3", 3, 3),
    matrix("mat3x4", 3, 4),
    matrix("mat4x2", 4, 2),
    matrix("mat4x3", 4, 3),
    matrix("mat4x4", 4, 4),

    sampler("sampler1D", Line, kDesktop, kEverywhere),
    sampler("isampler1D", Line, {130}, kSince130),
    sampler("usampler1D", Line, {130}, kSince130),
    sampler("sampler1DShadow", Line, kDesktop, kEverywhere),
    sampler("sampler2D", Plane, kEverywhere),
    sampler("isampler2D", Plane, kSince130),
    sampler("usampler2D", Plane, kSince130),
    sampler("sampler2DShadow", Plane, {110, 300}, kEverywhere),
    sampler("sampler3D", Volume, {110, 300, extension::kTexture3D}, kEverywhere),
    sampler("isampler3D", Volume, kSince130),
    sampler("usampler3D", Volume, kSince130),
    sampler("samplerCube", Cube, kEverywhere),
    sampler("isamplerCube", Cube, kSince130),
    sampler("usamplerCube", Cube, kSince130),
    sampler("samplerCubeShadow", Cube, kSince130),
    sampler("sampler1DArray", LineArray, kLineArrays, kSince130),
    sampler("isampler1DArray", LineArray, {130}, kSince130),
    sampler("usampler1DArray", LineArray, {130}, kSince130),
    sampler("sampler1DArrayShadow", LineArray, kLineArrays, kSince130),
    sampler("sampler2DArray", PlaneArray, kPlaneArrays),
    sampler("isampler2DArray", PlaneArray, kSince130),
    sampler("usampler2DArray", PlaneArray, kSince130),
    sampler("sampler2DArrayShadow", PlaneArray, kPlaneArrays),
    sampler("sampler2DRect", Rectangle, kRectangles, kEverywhere),
    sampler("isampler2DRect", Rectangle, {140}, {140, 300}),
    sampler("usampler2DRect", Rectangle, {140}, {140, 300}),
    sampler("sampler2DRectShadow", Rectangle, kRectangles, kEverywhere),
    sampler("samplerBuffer", Buffer, {140}, kSince130),
    sampler("isamplerBuffer", Buffer, {140}, {140, 300}),
    sampler("usamplerBuffer", Buffer, {140}, {140, 300}),
    sampler("sampler2DMS", Multisample, kMultisamples, {150, 300}),
    sampler("isampler2DMS", Multisample, kMultisamples, {150, 300}),
    sampler("usampler2DMS", Multisample, kMultisamples, {150, 300}),
    sampler("sampler2DMSArray", MultisampleArray, kMultisamples, {150, 300}),
    sampler("isampler2DMSArray", MultisampleArray, kMultisamples, {150, 300}),
    sampler("usampler2DMSArray", MultisampleArray, kMultisamples, {150, 300}),
};

struct ReservedWords {
    Availability reserved;
    std::string_view words;  // a space follows each
};

constexpr ReservedWords kReserved[] = {
    {kEverywhere,
     "asm class union enum typedef template this goto inline noinline volatile public static extern external "
     "interface long short double half fixed unsigned input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 "
     "fvec4 sampler3DRect sizeof cast namespace using "},
    {kBeforeEs300, "packed "},
    {{130, 100}, "superp "},
    {{130}, "row_major "},
    {kSince130,
     "common partition active filter image1D iimage1D uimage1D image2D iimage2D uimage2D image3D iimage3D uimage3D "
     "imageCube iimageCube uimageCube image1DArray iimage1DArray uimage1DArray image2DArray iimage2DArray "
     "uimage2DArray imageBuffer iimageBuffer uimageBuffer "},
    {{130}, "image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow "},
    {{420, 300}, "coherent restrict readonly writeonly resource atomic_uint patch sample subroutine "},
};

constexpr size_t kReservedCount = [] {
    size_t count = 0;
    for (const ReservedWords& row : kReserved) count += std::count(row.words.begin(), row.words.end(), ' ');
    return count;
}();

constexpr auto kKeywords = [] {
    Keyword all[std::size(kMeaningful) + kReservedCount] = {};
    Keyword* next = std::copy(std::begin(kMeaningful), std::end(kMeaningful), all);
    for (const ReservedWords& row : kReserved) {
        for (std::string_view rest = row.words; !rest.empty();) {
            *next++ = {takeUntil(rest, ' '), Word::Reserved, {}, row.reserved};
        }
    }
    return sortedByName(all);
}();

}  // namespace

const Keyword* findKeyword(std::string_view name) {
    const std::span<const Keyword> rows = rowsNamed(kKeywords, name);
    return rows.empty() ? nullptr : rows.data();
}

void suggestKeywords(const Language& language, Suggestion& suggestion) {
    for (const Keyword& keyword : kKeywords) {
        if (language.has(keyword.available)) suggestion.consider(keyword.name);
    }
}

}  // namespace tessera::glsl
