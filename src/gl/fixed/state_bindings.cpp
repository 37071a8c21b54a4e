// The table of built-in state values, and their gathering into constant blocks.
#include "gl/fixed/state_bindings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string>

#include "gl/fixed/fixed_state.h"
#include "gl/state/render_state.h"

namespace tessera::gl {
namespace {

// What a row of the table reads from. `variant` is a face, a coordinate or a form of a matrix.
struct Source {
    const Context& context;
    const FixedState& fixed;
    unsigned index, variant;

    const LightSource& light() const { return fixed.lighting.lights[index]; }
    const CoordinateGeneration& generation() const { return fixed.texturing.units[index].generation[variant]; }
    const PointState& point() const { return context.render->point; }
    Vector4 material(MaterialProperty property) const {
        return materialValue(context, materialIndex(property, variant));
    }
};

// Up to sixteen floats.
struct Floats {
    template <class T>
    requires(sizeof(T) <= sizeof(Matrix)) Floats(const T& value) { std::memcpy(bytes.data(), &value, sizeof(T)); }
    Floats(double value) : Floats(static_cast<float>(value)) {}
    std::array<std::byte, sizeof(Matrix)> bytes;
};

constexpr unsigned kInverse = 1, kTranspose = 2;

Floats form(Matrix matrix, unsigned variant) {
    if (variant & kInverse) matrix = inverse(matrix);
    return variant & kTranspose ? transposed(matrix) : matrix;
}

Vector4 lightProduct(const Vector4& light, const Vector4& material) {
    return {light[0] * material[0], light[1] * material[1], light[2] * material[2], material[3]};
}

Floats sceneColor(const Source& s) {
    Vector4 color = lightProduct(s.fixed.lighting.ambient, s.material(MaterialProperty::Ambient));
    const Vector4 emission = s.material(MaterialProperty::Emission);
    for (unsigned i = 0; i < 3; ++i) color[i] += emission[i];
    color[3] = s.material(MaterialProperty::Diffuse)[3];
    return color;
}

Floats halfVector(const Source& s) {
    const Vector4& position = s.light().position;
    const Vector3 toLight = normalized({position[0], position[1], position[2]});
    const Vector3 half = normalized({toLight[0], toLight[1], toLight[2] + 1});
    return Vector4{half[0], half[1], half[2], 1};
}

Floats normalScale(const Source& s) {
    const auto [x, y, z] = normalMatrix(s.fixed.modelview.top)[2];
    const float length = std::sqrt(x * x + y * y + z * z);
    return length > 0 ? 1 / length : 1.0f;
}

// The words that may replace the "*" of a name, in the order of their variant numbers.
using Variants = std::array<std::string_view, 4>;
constexpr Variants kForms = {"", "Inverse", "Transpose", "InverseTranspose"}, kFaces = {"Front", "Back"},
                   kCoordinates = {"S", "T", "R", "Q"};

constexpr uint32_t bit(StateGroup group) { return 1u << static_cast<unsigned>(group); }
constexpr uint32_t kModelview = bit(StateGroup::Modelview), kProjection = bit(StateGroup::Projection),
                   kMatrices = bit(StateGroup::OtherMatrices), kLights = bit(StateGroup::Lights),
                   kMaterial = bit(StateGroup::Material), kEnvironment = bit(StateGroup::Environment),
                   kPolled = bit(StateGroup::Polled);

struct BuiltInValue {
    std::string_view name;
    uint8_t floats;
    uint32_t groups;
    Floats (*read)(const Source&);
    const Variants* variants = nullptr;
};

// Every "[]" takes an index below this.
constexpr unsigned kElements = 8;
static_assert(kElements == kMaxLights && kElements == kMaxFixedTextureUnits && kElements == kMaxProgramMatrices &&
              kElements == pipeline::kMaxClipDistances);

using S = const Source&;
using enum MaterialProperty;

// clang-format off
constexpr BuiltInValue kValues[] = {
    {"gl_ModelViewMatrix*", 16, kModelview, [](S s) { return form(s.fixed.modelview.top, s.variant); }, &kForms},
    {"gl_ProjectionMatrix*", 16, kProjection, [](S s) { return form(s.fixed.projection.top, s.variant); }, &kForms},
    {"gl_ModelViewProjectionMatrix*", 16, kModelview | kProjection,
     [](S s) { return form(s.fixed.projection.top * s.fixed.modelview.top, s.variant); }, &kForms},
    {"gl_TextureMatrix*[]", 16, kMatrices,
     [](S s) { return form(s.fixed.textureMatrices[s.index].top, s.variant); }, &kForms},
    {"gl_ProgramMatrix*[]", 16, kMatrices,
     [](S s) { return form(s.fixed.programMatrices[s.index].top, s.variant); }, &kForms},
    {"gl_NormalMatrix", 9, kModelview, [](S s) { return Floats(normalMatrix(s.fixed.modelview.top)); }},
    {"gl_NormalScale", 1, kModelview, normalScale},
    {"gl_ClipPlane[]", 4, kEnvironment, [](S s) { return Floats(s.fixed.transform.clipPlanes[s.index]); }},

    {"gl_DepthRange.near", 1, kPolled, [](S s) { return Floats(s.context.render->viewports[0].near); }},
    {"gl_DepthRange.far", 1, kPolled, [](S s) { return Floats(s.context.render->viewports[0].far); }},
    {"gl_DepthRange.diff", 1, kPolled,
     [](S s) { return Floats(s.context.render->viewports[0].far - s.context.render->viewports[0].near); }},
    {"gl_Point.size", 1, kPolled, [](S s) { return Floats(s.point().size); }},
    {"gl_Point.sizeMin", 1, kPolled, [](S s) { return Floats(s.point().minSize); }},
    {"gl_Point.sizeMax", 1, kPolled, [](S s) { return Floats(s.point().maxSize); }},
    {"gl_Point.fadeThresholdSize", 1, kPolled, [](S s) { return Floats(s.point().fadeThreshold); }},
    {"gl_Point.distanceConstantAttenuation", 1, kPolled, [](S s) { return Floats(s.point().attenuation[0]); }},
    {"gl_Point.distanceLinearAttenuation", 1, kPolled, [](S s) { return Floats(s.point().attenuation[1]); }},
    {"gl_Point.distanceQuadraticAttenuation", 1, kPolled, [](S s) { return Floats(s.point().attenuation[2]); }},

    {"gl_*Material.emission", 4, kMaterial, [](S s) { return Floats(s.material(Emission)); }, &kFaces},
    {"gl_*Material.ambient", 4, kMaterial, [](S s) { return Floats(s.material(Ambient)); }, &kFaces},
    {"gl_*Material.diffuse", 4, kMaterial, [](S s) { return Floats(s.material(Diffuse)); }, &kFaces},
    {"gl_*Material.specular", 4, kMaterial, [](S s) { return Floats(s.material(Specular)); }, &kFaces},
    {"gl_*Material.shininess", 1, kMaterial, [](S s) { return Floats(s.material(Shininess)); }, &kFaces},

    {"gl_LightSource[].ambient", 4, kLights, [](S s) { return Floats(s.light().ambient); }},
    {"gl_LightSource[].diffuse", 4, kLights, [](S s) { return Floats(s.light().diffuse); }},
    {"gl_LightSource[].specular", 4, kLights, [](S s) { return Floats(s.light().specular); }},
    {"gl_LightSource[].position", 4, kLights, [](S s) { return Floats(s.light().position); }},
    {"gl_LightSource[].halfVector", 4, kLights, halfVector},
    {"gl_LightSource[].spotDirection", 3, kLights, [](S s) { return Floats(s.light().spotDirection); }},
    {"gl_LightSource[].spotExponent", 1, kLights, [](S s) { return Floats(s.light().spotExponent); }},
    {"gl_LightSource[].spotCutoff", 1, kLights, [](S s) { return Floats(s.light().spotCutoff); }},
    {"gl_LightSource[].spotCosCutoff", 1, kLights, [](S s) { return Floats(sineCosine(s.light().spotCutoff).cosine); }},
    {"gl_LightSource[].constantAttenuation", 1, kLights, [](S s) { return Floats(s.light().attenuation[0]); }},
    {"gl_LightSource[].linearAttenuation", 1, kLights, [](S s) { return Floats(s.light().attenuation[1]); }},
    {"gl_LightSource[].quadraticAttenuation", 1, kLights, [](S s) { return Floats(s.light().attenuation[2]); }},
    {"gl_LightModel.ambient", 4, kLights, [](S s) { return Floats(s.fixed.lighting.ambient); }},
    {"gl_*LightModelProduct.sceneColor", 4, kLights | kMaterial, sceneColor, &kFaces},
    {"gl_*LightProduct[].ambient", 4, kLights | kMaterial,
     [](S s) { return Floats(lightProduct(s.light().ambient, s.material(Ambient))); }, &kFaces},
    {"gl_*LightProduct[].diffuse", 4, kLights | kMaterial,
     [](S s) { return Floats(lightProduct(s.light().diffuse, s.material(Diffuse))); }, &kFaces},
    {"gl_*LightProduct[].specular", 4, kLights | kMaterial,
     [](S s) { return Floats(lightProduct(s.light().specular, s.material(Specular))); }, &kFaces},

    {"gl_TextureEnvColor[]", 4, kEnvironment, [](S s) { return Floats(s.fixed.texturing.environments[s.index].constant); }},
    {"gl_EyePlane*[]", 4, kEnvironment,
     [](S s) { return Floats(s.generation().eyePlane); }, &kCoordinates},
    {"gl_ObjectPlane*[]", 4, kEnvironment,
     [](S s) { return Floats(s.generation().objectPlane); }, &kCoordinates},
    {"gl_Fog.color", 4, kEnvironment, [](S s) { return Floats(s.fixed.fog.color); }},
    {"gl_Fog.density", 1, kEnvironment, [](S s) { return Floats(s.fixed.fog.density); }},
    {"gl_Fog.start", 1, kEnvironment, [](S s) { return Floats(s.fixed.fog.start); }},
    {"gl_Fog.end", 1, kEnvironment, [](S s) { return Floats(s.fixed.fog.end); }},
    {"gl_Fog.scale", 1, kEnvironment, [](S s) { return Floats(1 / (s.fixed.fog.end - s.fixed.fog.start)); }},
};
// clang-format on

// The variant of the value that has this name, or -1.
int matchVariant(const BuiltInValue& value, std::string_view name) {
    if (!value.variants) return value.name == name ? 0 : -1;
    const size_t star = value.name.find('*');
    if (name.size() + 1 < value.name.size() || !name.starts_with(value.name.substr(0, star)) ||
        !name.ends_with(value.name.substr(star + 1)))
        return -1;
    const std::string_view word = name.substr(star, name.size() + 1 - value.name.size());
    if (word.empty()) return value.variants->front().empty() ? 0 : -1;
    const auto* found = std::find(value.variants->begin(), value.variants->end(), word);
    return found == value.variants->end() ? -1 : static_cast<int>(found - value.variants->begin());
}

uint32_t groupsChangedSince(const FixedState& fixed, uint64_t time) {
    if (time == fixed.clock) return kPolled;
    if ((time ^ fixed.clock) >> FixedState::kClockBits != 0) return ~0u;
    uint32_t groups = kPolled;
    for (unsigned group = 0; group < kStateGroups; ++group)
        if (fixed.changedAt[group] > time) groups |= 1u << group;
    return groups;
}

}  // namespace

unsigned StateBindings::bind(std::string_view name, uint32_t offset, uint32_t arraySize) {
    std::string pattern(name);
    unsigned first = 0;
    if (const size_t open = name.find('['), close = name.find(']'); open < close && close != name.npos) {
        std::from_chars(name.data() + open + 1, name.data() + close, first);
        pattern.erase(open + 1, close - open - 1);
    }
    if (arraySize != 0) pattern += "[]";
    const unsigned count = std::max(arraySize, 1u);
    if (first >= kElements || count > kElements - first) return 0;

    for (const BuiltInValue& value : kValues) {
        const int variant = matchVariant(value, pattern);
        if (variant < 0) continue;
        for (unsigned i = 0; i < count; ++i)
            bindings_.push_back({offset + 4 * value.floats * i, static_cast<uint8_t>(&value - kValues),
                                 static_cast<uint8_t>(first + i), static_cast<uint8_t>(variant)});
        groups_ |= value.groups;
        gatheredAt_ = 0;
        return value.floats * count;
    }
    return 0;
}

bool StateBindings::gather(const Context& context, std::byte* block) {
    const FixedState& fixed = *context.fixed;
    const uint32_t changed = groupsChangedSince(fixed, gatheredAt_) & groups_;
    gatheredAt_ = fixed.clock;
    if (changed == 0) return false;

    bool wrote = false;
    for (const Binding& binding : bindings_) {
        const BuiltInValue& value = kValues[binding.value];
        if ((value.groups & changed) == 0) continue;
        const Floats floats = value.read({context, fixed, binding.index, binding.variant});
        const size_t size = sizeof(float) * value.floats;
        if (!wrote && std::memcmp(block + binding.offset, floats.bytes.data(), size) == 0) continue;
        std::memcpy(block + binding.offset, floats.bytes.data(), size);
        wrote = true;
    }
    return wrote;
}

}  // namespace tessera::gl
