// The table of extensions, and the words in which messages speak of languages.
#include "languages/glsl/language.h"

#include "support/text.h"

namespace tessera::glsl {
namespace {

constexpr Availability kEs100Only = {.es = 100, .removedFromEs = 300};

constexpr Extension kExtensions[] = {
    {"GL_ARB_ES2_compatibility", extension::kEs2Compatibility, {}},
    {"GL_ARB_ES3_compatibility", extension::kEs3Compatibility, {}},
    {"GL_ARB_compatibility", extension::kCompatibility, kDesktop},
    {"GL_ARB_draw_buffers", extension::kDrawBuffers, kDesktop},
    {"GL_ARB_draw_instanced", extension::kDrawInstanced, kDesktop},
    {"GL_ARB_explicit_attrib_location", extension::kExplicitAttribLocation, kDesktop},
    {"GL_ARB_explicit_uniform_location", extension::kExplicitUniformLocation, kDesktop},
    {"GL_ARB_fragment_coord_conventions", extension::kFragmentCoordConventions, kDesktop},
    {"GL_ARB_shader_bit_encoding", extension::kBitEncoding, kDesktop},
    {"GL_ARB_shader_texture_lod", extension::kTextureLod, kDesktop},
    {"GL_ARB_shading_language_420pack", extension::k420Pack, kDesktop},
    {"GL_ARB_shading_language_packing", extension::kPacking, kDesktop},
    {"GL_ARB_texture_multisample", extension::kTextureMultisample, kDesktop},
    {"GL_ARB_texture_rectangle", extension::kTextureRectangle, kDesktop},
    {"GL_ARB_uniform_buffer_object", extension::kUniformBufferObject, kDesktop},
    {"GL_EXT_blend_func_extended", extension::kDualSource, {.es = 100}},
    {"GL_EXT_debug_printf", extension::kDebugPrintf, kEverywhere},
    {"GL_EXT_draw_buffers", extension::kDrawBuffersEs, kEs100Only},
    {"GL_EXT_draw_instanced", extension::kDrawInstancedEs, kEs100Only},
    {"GL_EXT_frag_depth", extension::kFragDepth, kEs100Only},
    {"GL_EXT_shader_texture_lod", extension::kTextureLodEs, kEs100Only},
    {"GL_EXT_texture_array", extension::kTextureArray, kDesktop},
    {"GL_NV_shader_noperspective_interpolation", extension::kNoPerspective, {.es = 300}},
    {"GL_OES_standard_derivatives", extension::kStandardDerivatives, kEs100Only},
    {"GL_OES_texture_3D", extension::kTexture3D, kEs100Only},
};

std::string versionName(unsigned version, bool es) {
    return text("GLSL {}{}.{:02}", es ? "ES " : "", version / 100, version % 100);
}

}  // namespace

std::span<const Extension> knownExtensions() { return kExtensions; }

ExtensionSet findExtensions(FunctionRef<bool(std::string_view)> isAdvertised) {
    ExtensionSet found = extension::kDebugPrintf;
    for (const Extension& each : kExtensions) found |= isAdvertised(each.name) ? each.bit : 0;
    return found;
}

std::string_view stageName(Stage stage) {
    constexpr std::string_view kNames[] = {
        "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"};
    return kNames[static_cast<size_t>(stage)];
}

std::string Language::name() const { return versionName(version, es); }

std::string Language::explainAbsence(const Availability& feature) const {
    const unsigned since = es ? feature.es : feature.desktop;
    if (since <= version) return es ? text("was removed from {}", name()) : "needs the compatibility profile";
    std::string needs = since == kNever ? "" : versionName(since, es);
    for (const Extension& each : kExtensions) {
        if ((each.bit & feature.extensions) == 0 || !hasInCore(each.languages)) continue;
        needs += text("{}{}", needs.empty() ? "" : " or ", each.name);
    }
    return needs.empty() ? text("is not part of {}", name()) : text("needs {}, but this is {}", needs, name());
}

}  // namespace tessera::glsl
