// The extensions that #extension can name. Each has the bit of its row.
#pragma once

#include <string_view>

#include "languages/glsl/compiler.h"

namespace tessera::glsl {

constexpr uint16_t kNever = 1000;

// A feature is there from a version of each language on, or wherever one of the extensions is enabled.
struct Availability {
    uint16_t desktop = kNever, es = kNever;
    ExtensionSet extensions = 0;
    bool compatibilityOnly = false;
    uint16_t removedFromEs = kNever;
};

constexpr Availability kEverywhere = {110, 100};
constexpr Availability kDesktop = {110};
constexpr Availability kEs100Only = {.es = 100, .removedFromEs = 300};
constexpr Availability kEs100 = {.es = 100}, kEs300 = {.es = 300}, kEs310 = {.es = 310};

struct Extension {
    std::string_view name;
    Availability languages = kDesktop;

    constexpr ExtensionSet bit() const;
};

inline constexpr Extension kExtensions[] = {
    {"GL_AMD_vertex_shader_layer"},
    {"GL_AMD_vertex_shader_viewport_index"},
    {"GL_ANDROID_extension_pack_es31a", kEs310},
    {"GL_ARB_ES2_compatibility", {}},
    {"GL_ARB_ES3_1_compatibility"},
    {"GL_ARB_ES3_2_compatibility"},
    {"GL_ARB_ES3_compatibility", {}},
    {"GL_ARB_arrays_of_arrays"},
    {"GL_ARB_compatibility"},
    {"GL_ARB_compute_shader"},
    {"GL_ARB_conservative_depth"},
    {"GL_ARB_cull_distance", {130}},
    {"GL_ARB_derivative_control"},
    {"GL_ARB_draw_buffers"},
    {"GL_ARB_draw_instanced"},
    {"GL_ARB_enhanced_layouts", {140}},
    {"GL_ARB_explicit_attrib_location"},
    {"GL_ARB_explicit_uniform_location"},
    {"GL_ARB_fragment_coord_conventions"},
    {"GL_ARB_fragment_layer_viewport"},
    {"GL_ARB_gpu_shader5"},
    {"GL_ARB_gpu_shader_fp64"},
    {"GL_ARB_sample_shading"},
    {"GL_ARB_separate_shader_objects"},
    {"GL_ARB_shader_atomic_counter_ops"},
    {"GL_ARB_shader_atomic_counters"},
    {"GL_ARB_shader_bit_encoding"},
    {"GL_ARB_shader_draw_parameters"},
    {"GL_ARB_shader_group_vote"},
    {"GL_ARB_shader_image_load_store"},
    {"GL_ARB_shader_image_size"},
    {"GL_ARB_shader_precision"},
    {"GL_ARB_shader_stencil_export"},
    {"GL_ARB_shader_storage_buffer_object"},
    {"GL_ARB_shader_subroutine"},
    {"GL_ARB_shader_texture_image_samples"},
    {"GL_ARB_shader_texture_lod"},
    {"GL_ARB_shader_viewport_layer_array"},
    {"GL_ARB_shading_language_420pack"},
    {"GL_ARB_shading_language_include"},
    {"GL_ARB_shading_language_packing"},
    {"GL_ARB_tessellation_shader"},
    {"GL_ARB_texture_cube_map_array"},
    {"GL_ARB_texture_gather"},
    {"GL_ARB_texture_multisample"},
    {"GL_ARB_texture_query_levels"},
    {"GL_ARB_texture_query_lod"},
    {"GL_ARB_texture_rectangle"},
    {"GL_ARB_uniform_buffer_object"},
    {"GL_ARB_vertex_attrib_64bit"},
    {"GL_ARB_viewport_array"},
    {"GL_EXT_blend_func_extended", kEs100},
    {"GL_EXT_clip_cull_distance", kEs300},
    {"GL_EXT_debug_printf", kEverywhere},
    {"GL_EXT_draw_buffers", kEs100},
    {"GL_EXT_draw_instanced", kEs100},
    {"GL_EXT_frag_depth", kEs100Only},
    {"GL_EXT_geometry_point_size", kEs310},
    {"GL_EXT_geometry_shader", kEs310},
    {"GL_EXT_gpu_shader4"},
    {"GL_EXT_gpu_shader5", kEs310},
    {"GL_EXT_primitive_bounding_box", kEs310},
    {"GL_EXT_separate_shader_objects", kEs100},
    {"GL_EXT_shader_framebuffer_fetch", kEverywhere},
    {"GL_EXT_shader_implicit_conversions", kEs310},
    {"GL_EXT_shader_integer_mix", {130, 300}},
    {"GL_EXT_shader_io_blocks", kEs310},
    {"GL_EXT_shader_texture_lod", kEs100Only},
    {"GL_EXT_tessellation_point_size", kEs310},
    {"GL_EXT_tessellation_shader", kEs310},
    {"GL_EXT_texture_array"},
    {"GL_EXT_texture_buffer", kEs310},
    {"GL_EXT_texture_cube_map_array", kEs310},
    {"GL_EXT_texture_shadow_lod", {130, 300}},
    {"GL_KHR_blend_equation_advanced", kEverywhere},
    {"GL_NV_image_formats", kEs310},
    {"GL_NV_shader_noperspective_interpolation", kEs300},
    {"GL_OES_EGL_image_external", kEs100},
    {"GL_OES_EGL_image_external_essl3", kEs300},
    {"GL_OES_geometry_point_size", kEs310},
    {"GL_OES_geometry_shader", kEs310},
    {"GL_OES_gpu_shader5", kEs310},
    {"GL_OES_primitive_bounding_box", kEs310},
    {"GL_OES_sample_variables", kEs300},
    {"GL_OES_shader_image_atomic", kEs310},
    {"GL_OES_shader_io_blocks", kEs310},
    {"GL_OES_shader_multisample_interpolation", kEs300},
    {"GL_OES_standard_derivatives", kEs100},
    {"GL_OES_tessellation_point_size", kEs310},
    {"GL_OES_tessellation_shader", kEs310},
    {"GL_OES_texture_3D", kEs100Only},
    {"GL_OES_texture_buffer", kEs310},
    {"GL_OES_texture_cube_map_array", kEs310},
    {"GL_OES_texture_storage_multisample_2d_array", kEs310},
    {"GL_OES_viewport_array", kEs310},
};

constexpr ExtensionSet Extension::bit() const { return ExtensionSet{1} << (this - kExtensions); }

namespace extension {

// Those whose names end like this, so that a name without its vendor covers the twins.
consteval ExtensionSet named(std::string_view ending) {
    ExtensionSet set = 0;
    for (const Extension& each : kExtensions) set |= each.name.ends_with(ending) ? each.bit() : 0;
    return set != 0 ? set : throw "no such extension";
}

constexpr ExtensionSet k420Pack = named("ARB_shading_language_420pack");
constexpr ExtensionSet kAdvancedBlending = named("KHR_blend_equation_advanced");
constexpr ExtensionSet kAndroidPack = named("ANDROID_extension_pack_es31a");
constexpr ExtensionSet kArraysOfArrays = named("ARB_arrays_of_arrays");
constexpr ExtensionSet kAtomicCounters = named("ARB_shader_atomic_counters");
constexpr ExtensionSet kBitEncoding = named("ARB_shader_bit_encoding");
constexpr ExtensionSet kClipCullDistance = named("EXT_clip_cull_distance");
constexpr ExtensionSet kCompatibility = named("ARB_compatibility");
constexpr ExtensionSet kCompute = named("ARB_compute_shader");
constexpr ExtensionSet kCubeMapArray = named("texture_cube_map_array");
constexpr ExtensionSet kDebugPrintf = named("EXT_debug_printf");  // no context lists it, and all have it
constexpr ExtensionSet kDrawInstanced = named("ARB_draw_instanced");
constexpr ExtensionSet kDualSource = named("EXT_blend_func_extended");
constexpr ExtensionSet kEnhancedLayouts = named("ARB_enhanced_layouts");
constexpr ExtensionSet kEs2Compatibility = named("ARB_ES2_compatibility");
constexpr ExtensionSet kEs3Compatibility = named("ARB_ES3_compatibility");
constexpr ExtensionSet kEs31Compatibility = named("ARB_ES3_1_compatibility");
constexpr ExtensionSet kEs32Compatibility = named("ARB_ES3_2_compatibility");
constexpr ExtensionSet kExplicitAttribLocation = named("ARB_explicit_attrib_location");
constexpr ExtensionSet kExplicitUniformLocation = named("ARB_explicit_uniform_location");
constexpr ExtensionSet kFragmentCoordConventions = named("ARB_fragment_coord_conventions");
constexpr ExtensionSet kFramebufferFetch = named("EXT_shader_framebuffer_fetch");
constexpr ExtensionSet kGeometry = named("geometry_shader");
constexpr ExtensionSet kGpuShader4 = named("EXT_gpu_shader4");
constexpr ExtensionSet kGpuShader5 = named("gpu_shader5");
constexpr ExtensionSet kGpuShader5Desktop = named("ARB_gpu_shader5");
constexpr ExtensionSet kImageLoadStore = named("ARB_shader_image_load_store");
constexpr ExtensionSet kImplicitConversions = named("EXT_shader_implicit_conversions");
constexpr ExtensionSet kInclude = named("ARB_shading_language_include");
constexpr ExtensionSet kPacking = named("ARB_shading_language_packing");
constexpr ExtensionSet kSeparateShaders = named("separate_shader_objects");
constexpr ExtensionSet kStorageBuffers = named("ARB_shader_storage_buffer_object");
constexpr ExtensionSet kTessellation = named("tessellation_shader");
constexpr ExtensionSet kTextureArray = named("EXT_texture_array");
constexpr ExtensionSet kTextureBuffer = named("texture_buffer");
constexpr ExtensionSet kTextureLod = named("ARB_shader_texture_lod");
constexpr ExtensionSet kTextureLodEs = named("EXT_shader_texture_lod");
constexpr ExtensionSet kTextureMultisample = named("ARB_texture_multisample");
constexpr ExtensionSet kTextureRectangle = named("ARB_texture_rectangle");
constexpr ExtensionSet kUniformBufferObject = named("ARB_uniform_buffer_object");

constexpr ExtensionSet kInAndroidPack =
    kAdvancedBlending | named("OES_sample_variables") | named("OES_shader_image_atomic") |
    named("OES_shader_multisample_interpolation") | named("OES_texture_storage_multisample_2d_array") |
    named("EXT_geometry_shader") | named("EXT_gpu_shader5") | named("EXT_primitive_bounding_box") |
    named("EXT_shader_io_blocks") | named("EXT_tessellation_shader") | named("EXT_texture_buffer") |
    named("EXT_texture_cube_map_array");

}  // namespace extension

}  // namespace tessera::glsl
