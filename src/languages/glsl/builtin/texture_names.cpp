// The table of texture functions. A name spells out what the function does.
#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/texture_shape.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

struct TextureNames {
    Availability available;
    std::string_view words;
};

constexpr TextureNames kTextureNames[] = {
    {{130, 300, extension::kCubeMapArray}, "texture textureLod textureGrad textureSize "},
    {kSince130,
     "textureOffset textureLodOffset textureGradOffset textureProj textureProjOffset textureProjLod "
     "textureProjLodOffset textureProjGrad textureProjGradOffset texelFetch texelFetchOffset "},
    {{400, 310, extension::named("ARB_texture_gather") | extension::kGpuShader5}, "textureGather textureGatherOffset "},
    {kGpuShader5, "textureGatherOffsets "},
    {{400, kNever, extension::named("ARB_texture_query_lod")}, "textureQueryLod "},
    {{.extensions = extension::named("ARB_texture_query_lod")}, "textureQueryLOD "},
    {{430, kNever, extension::named("ARB_texture_query_levels")}, "textureQueryLevels "},
    {kSampleCounts, "textureSamples "},
    {kDesktop,
     "texture1D texture1DLod texture1DProj texture1DProjLod shadow1D shadow1DLod shadow1DProj shadow1DProjLod "
     "shadow2D shadow2DLod shadow2DProj shadow2DProjLod "},
    {{.extensions = extension::kTextureLod},
     "texture1DGradARB texture1DProjGradARB texture2DGradARB texture2DProjGradARB texture3DGradARB "
     "texture3DProjGradARB textureCubeGradARB shadow1DGradARB shadow1DProjGradARB shadow2DGradARB "
     "shadow2DProjGradARB texture2DRectGradARB texture2DRectProjGradARB shadow2DRectGradARB "
     "shadow2DRectProjGradARB "},
    {kBeforeEs300, "texture2D texture2DLod texture2DProj texture2DProjLod textureCube textureCubeLod "},
    {{.extensions = extension::kTextureLodEs},
     "texture2DLodEXT texture2DGradEXT texture2DProjLodEXT texture2DProjGradEXT textureCubeLodEXT "
     "textureCubeGradEXT "},
    {{110, kNever, extension::named("OES_texture_3D")}, "texture3D texture3DLod texture3DProj texture3DProjLod "},
    {{140, kNever, extension::kTextureRectangle}, "texture2DRect texture2DRectProj shadow2DRect shadow2DRectProj "},
    {{.extensions = extension::kTextureArray | extension::kGpuShader4},
     "texture1DArray texture1DArrayLod texture2DArray texture2DArrayLod shadow1DArray shadow1DArrayLod "
     "shadow2DArray "},
    {{.extensions = extension::kGpuShader4},
     "shadow1DArrayGrad shadow1DArrayGradOffset shadow1DArrayLodOffset shadow1DArrayOffset shadow1DGrad "
     "shadow1DGradOffset shadow1DLodOffset shadow1DOffset shadow1DProjGrad shadow1DProjGradOffset "
     "shadow1DProjLodOffset shadow1DProjOffset shadow2DArrayGrad shadow2DArrayGradOffset shadow2DArrayOffset "
     "shadow2DGrad shadow2DGradOffset shadow2DLodOffset shadow2DOffset shadow2DProjGrad shadow2DProjGradOffset "
     "shadow2DProjLodOffset shadow2DProjOffset shadow2DRectGrad shadow2DRectGradOffset shadow2DRectOffset "
     "shadow2DRectProjGrad shadow2DRectProjGradOffset shadow2DRectProjOffset shadowCube shadowCubeGrad "
     "texelFetch1D texelFetch1DArray texelFetch1DArrayOffset texelFetch1DOffset texelFetch2D texelFetch2DArray "
     "texelFetch2DArrayOffset texelFetch2DOffset texelFetch2DRect texelFetch2DRectOffset texelFetch3D "
     "texelFetch3DOffset texelFetchBuffer texture1DArrayGrad texture1DArrayGradOffset texture1DArrayLodOffset "
     "texture1DArrayOffset texture1DGrad texture1DGradOffset texture1DLodOffset texture1DOffset texture1DProjGrad "
     "texture1DProjGradOffset texture1DProjLodOffset texture1DProjOffset texture2DArrayGrad "
     "texture2DArrayGradOffset texture2DArrayLodOffset texture2DArrayOffset texture2DGrad texture2DGradOffset "
     "texture2DLodOffset texture2DOffset texture2DProjGrad texture2DProjGradOffset texture2DProjLodOffset "
     "texture2DProjOffset texture2DRectGrad texture2DRectGradOffset texture2DRectOffset texture2DRectProjGrad "
     "texture2DRectProjGradOffset texture2DRectProjOffset texture3DGrad texture3DGradOffset texture3DLodOffset "
     "texture3DOffset texture3DProjGrad texture3DProjGradOffset texture3DProjLodOffset texture3DProjOffset "
     "textureCubeGrad textureSize1D textureSize1DArray textureSize2D textureSize2DArray textureSize2DRect "
     "textureSize3D textureSizeBuffer textureSizeCube "},
};

constexpr TextureFunction describeTextureFunction(std::string_view name, const TextureNames& group) {
    using enum ir::TextureOp;
    constexpr std::pair<std::string_view, ir::TextureOp> kOperations[] = {
        {"Fetch", Fetch},    {"Size", Size},       {"Gather", Gather}, {"Levels", Levels},
        {"Query", QueryLod}, {"Grad", SampleGrad}, {"Lod", SampleLod}, {"Samples", Samples}};
    TextureFunction function = {.name = name, .available = group.available, .only = kindSpeltIn(name)};
    if (name.starts_with("shadow")) function.form |= TextureFunction::kWideShadow;
    for (size_t i = 0; i < name.size(); ++i) {
        if (name[i] < 'F' || name[i] > 'S') continue;
        const std::string_view rest = name.substr(i);
        if (rest.starts_with("Proj")) function.form |= TextureFunction::kProjective;
        if (rest.starts_with("Offset")) function.form |= TextureFunction::kOffset;
        if (rest == "Offsets") function.form |= TextureFunction::kFourOffsets;
        for (const auto& [word, op] : kOperations) {
            if (word[0] == name[i] && rest.starts_with(word) && (function.op == Sample || op == Levels))
                function.op = op;
        }
    }
    return function;
}

constexpr auto kTextureRows = rowsOfWords<countWords(kTextureNames)>(kTextureNames, describeTextureFunction);
constexpr auto kTextureFunctions = sortedByName(kTextureRows);

}  // namespace

std::span<const TextureFunction> textureFunctions() { return kTextureFunctions; }
std::span<const TextureFunction> textureFunctionsNamed(std::string_view name) {
    return rowsNamed(kTextureFunctions, name);
}

}  // namespace tessera::glsl
