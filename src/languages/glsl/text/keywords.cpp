// The table of keywords.
#include "languages/glsl/text/keywords.h"

#include <algorithm>

#include "languages/glsl/builtin/texture_shape.h"
#include "languages/glsl/diagnostics.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

using enum Scalar;

constexpr Availability kPrecisions = {130, 100};
constexpr Availability kLayouts = {
    140, 300,
    extension::kExplicitAttribLocation | extension::kFragmentCoordConventions | extension::kUniformBufferObject |
        extension::k420Pack | extension::kSeparateShaders | extension::kAtomicCounters | extension::kImageLoadStore |
        extension::kAdvancedBlending | extension::kCompute | kConservativeDepth.extensions};
constexpr Availability kMemoryQualifiers = {420, 310, extension::kImageLoadStore | extension::kStorageBuffers};
constexpr Availability kReservedByEs300 = {420, 300};
constexpr ExtensionSet kExternalImages = extension::named("image_external") | extension::named("image_external_essl3");
constexpr ExtensionSet kShader4 = extension::kGpuShader4;

constexpr Keyword vector(std::string_view name, Scalar scalar, uint8_t rows, Availability available = kEverywhere) {
    return {name, Word::BasicType, available, {}, {scalar, rows}};
}

constexpr Keyword matrix(std::string_view name, uint8_t columns, uint8_t rows, Availability available = kSince120) {
    return {name, Word::BasicType, available, {}, {Float, rows, columns}};
}

constexpr Keyword ofDoubles(std::string_view name, uint8_t rows, uint8_t columns = 1) {
    return {name, Word::BasicType, kDoubles, columns == 1 ? kEverywhere : Availability(), {Double, rows, columns}};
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
    {"centroid", Word::Centroid, {120, 300, kShader4}},
    {"invariant", Word::Invariant, {120, 100}},
    {"flat", Word::Flat, kIntegers, {130, 100}},
    {"smooth", Word::Smooth, kSince130},
    {"noperspective",
     Word::NoPerspective,
     {130, kNever, extension::named("NV_shader_noperspective_interpolation") | kShader4},
     kSince130},
    {"layout", Word::Layout, kLayouts},
    {"precision", Word::Precision, kPrecisions, {120}},
    {"lowp", Word::LowPrecision, kPrecisions, {120}},
    {"mediump", Word::MediumPrecision, kPrecisions, {120}},
    {"highp", Word::HighPrecision, kPrecisions, {120}},
    {"precise", Word::Precise, kGpuShader5, {kNever, 310}},
    {"sample", Word::Sample, kSampleInterpolation, kReservedByEs300},
    {"patch", Word::Patch, kTessellationShaders, kReservedByEs300},
    {"subroutine", Word::Subroutine, kSubroutines, kReservedByEs300},
    {"buffer", Word::Buffer, kStorageBlocks},
    {"shared", Word::Shared, kComputeShaders},
    {"coherent", Word::Coherent, kMemoryQualifiers, kReservedByEs300},
    {"volatile", Word::Volatile, kMemoryQualifiers, kEverywhere},
    {"restrict", Word::Restrict, kMemoryQualifiers, kReservedByEs300},
    {"readonly", Word::ReadOnly, kMemoryQualifiers, kReservedByEs300},
    {"writeonly", Word::WriteOnly, kMemoryQualifiers, kReservedByEs300},
    {"unsigned", Word::Unsigned, {.extensions = kShader4}, kEverywhere},
    {"atomic_uint", Word::BasicType, kAtomicCounters, kReservedByEs300, kCounterType},
    {"samplerExternalOES", Word::BasicType, {.extensions = kExternalImages}, {}, kExternalSamplerType},

    vector("float", Float, 1),
    vector("vec2", Float, 2),
    vector("vec3", Float, 3),
    vector("vec4", Float, 4),
    vector("int", Int, 1),
    vector("ivec2", Int, 2),
    vector("ivec3", Int, 3),
    vector("ivec4", Int, 4),
    vector("uint", Uint, 1, kSince130),
    vector("uvec2", Uint, 2, kIntegers),
    vector("uvec3", Uint, 3, kIntegers),
    vector("uvec4", Uint, 4, kIntegers),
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
    ofDoubles("double", 1),
    ofDoubles("dvec2", 2),
    ofDoubles("dvec3", 3),
    ofDoubles("dvec4", 4),
    ofDoubles("dmat2", 2, 2),
    ofDoubles("dmat3", 3, 3),
    ofDoubles("dmat4", 4, 4),
    ofDoubles("dmat2x2", 2, 2),
    ofDoubles("dmat2x3", 3, 2),
    ofDoubles("dmat2x4", 4, 2),
    ofDoubles("dmat3x2", 2, 3),
    ofDoubles("dmat3x3", 3, 3),
    ofDoubles("dmat3x4", 4, 3),
    ofDoubles("dmat4x2", 2, 4),
    ofDoubles("dmat4x3", 3, 4),
    ofDoubles("dmat4x4", 4, 4),
};

struct KeywordGroup {
    Availability available, reserved;
    std::string_view words;
};

// The samplers and images, whose names spell their types, and then the words that are only reserved.
constexpr KeywordGroup kGroups[] = {
    {kEverywhere, {}, "sampler2D samplerCube "},
    {kDesktop, kEverywhere, "sampler1D sampler1DShadow "},
    {{110, 300}, kEverywhere, "sampler2DShadow "},
    {{110, 300, extension::named("OES_texture_3D")}, kEverywhere, "sampler3D "},
    {kIntegers,
     {},
     "isampler2D usampler2D isampler3D usampler3D isamplerCube usamplerCube isampler2DArray usampler2DArray "
     "samplerCubeShadow "},
    {{130, kNever, kShader4}, kSince130, "isampler1D usampler1D isampler1DArray usampler1DArray "},
    {{130, kNever, extension::kTextureArray | kShader4}, kSince130, "sampler1DArray sampler1DArrayShadow "},
    {{130, 300, extension::kTextureArray | kShader4}, {}, "sampler2DArray sampler2DArrayShadow "},
    {{140, kNever, extension::kTextureRectangle}, kEverywhere, "sampler2DRect sampler2DRectShadow "},
    {{140, kNever, kShader4}, {140, 300}, "isampler2DRect usampler2DRect "},
    {{140, 320, extension::kTextureBuffer | kShader4}, kSince130, "samplerBuffer "},
    {{140, 320, extension::kTextureBuffer | kShader4}, {140, 300}, "isamplerBuffer usamplerBuffer "},
    {{150, 310, extension::kTextureMultisample}, {150, 300}, "sampler2DMS isampler2DMS usampler2DMS "},
    {{150, 320, extension::kTextureMultisample | extension::named("multisample_2d_array")},
     {150, 300},
     "sampler2DMSArray isampler2DMSArray usampler2DMSArray "},
    {{400, 320, extension::kCubeMapArray},
     {kNever, 310},
     "samplerCubeArray isamplerCubeArray usamplerCubeArray samplerCubeArrayShadow "},
    {kImages, kSince130,
     "image2D iimage2D uimage2D image3D iimage3D uimage3D imageCube iimageCube uimageCube image2DArray "
     "iimage2DArray uimage2DArray "},
    {kDesktopImages, kSince130, "image1D iimage1D uimage1D image1DArray iimage1DArray uimage1DArray "},
    {kDesktopImages,
     {kNever, 310},
     "image2DRect iimage2DRect uimage2DRect image2DMS iimage2DMS uimage2DMS image2DMSArray iimage2DMSArray "
     "uimage2DMSArray "},
    {{420, 320, extension::kImageLoadStore | extension::kTextureBuffer},
     kSince130,
     "imageBuffer iimageBuffer uimageBuffer "},
    {{420, 320,
      extension::kImageLoadStore | (extension::kCubeMapArray & ~extension::named("ARB_texture_cube_map_array"))},
     {kNever, 310},
     "imageCubeArray iimageCubeArray uimageCubeArray "},

    {{},
     kEverywhere,
     "asm class union enum typedef template this goto inline noinline public static extern external interface long "
     "short half fixed input output hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 sampler3DRect sizeof cast namespace using "},
    {{}, kBeforeEs300, "packed "},
    {{}, {130, 100}, "superp "},
    {{}, {130}, "row_major "},
    {{}, kSince130, "common partition active filter "},
    {{}, {130}, "image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow "},
    {{}, kReservedByEs300, "resource "},
};

constexpr Keyword describeKeyword(std::string_view name, const KeywordGroup& group) {
    if (group.available.desktop == kNever) return {name, Word::Reserved, {}, group.reserved};
    const bool isImage = name.starts_with("image") || name.substr(1).starts_with("image");
    const Scalar scalar = name[0] == 'u' ? Uint : name[0] == 'i' && name[1] != 'm' ? Int : Float;
    return {name, Word::BasicType, group.available, group.reserved,
            textureType(scalar, kindSpeltIn(name), name.ends_with("Shadow"), isImage)};
}

constexpr auto kGrouped = rowsOfWords<countWords(kGroups)>(kGroups, describeKeyword);
constexpr auto kKeywords = [] {
    std::array<Keyword, std::size(kMeaningful) + kGrouped.size()> all = {};
    std::ranges::copy(kGrouped, std::ranges::copy(kMeaningful, all.begin()).out);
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
