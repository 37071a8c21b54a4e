// The commands for lights, materials and fog.
#include <bit>

#include "gl/fixed/fixed_state.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {
namespace {

constexpr MaterialMask bothFaces(MaterialProperty property) { return 3 << materialIndex(property, kFront); }

LightSource& lightNamed(Context& context, GLenum light) {
    requireEnum(light - GL_LIGHT0 < kMaxLights, light, "light");
    return context.fixed->lighting.lights[light - GL_LIGHT0];
}

float numberUpTo(float limit, Parameter parameter, const char* role) {
    const float number = parameter.asFloat();
    require(number >= 0 && number <= limit, GL_INVALID_VALUE, "the {} {} is not between 0 and {}", role, number, limit);
    return number;
}

float nonNegative(Parameter parameter, const char* role) {
    const float number = parameter.asFloat();
    require(number >= 0, GL_INVALID_VALUE, "the {} {} is negative", role, number);
    return number;
}

}  // namespace

LightingState::LightingState() : colorMaterialValues(materialValuesNamed(colorMaterialFace, colorMaterialMode)) {
    lights[0].diffuse = lights[0].specular = {1, 1, 1, 1};
    // In the order of MaterialProperty.
    constexpr Vector4 kInitial[] = {{0, 0, 0, 1}, {0.2f, 0.2f, 0.2f, 1}, {0.8f, 0.8f, 0.8f, 1}, {0, 0, 0, 1},
                                    {},           {0, 1, 1, 0}};
    for (unsigned index = 0; index < kMaterialValues; ++index) materials[index] = kInitial[index / 2];
}

void Light(Context& context, GLenum light, GLenum pname, Parameter parameter) {
    LightSource& source = lightNamed(context, light);
    const Matrix& modelview = context.fixed->modelview.top;
    switch (pname) {
    case GL_AMBIENT: source.ambient = parameter.asColor(); break;
    case GL_DIFFUSE: source.diffuse = parameter.asColor(); break;
    case GL_SPECULAR: source.specular = parameter.asColor(); break;
    case GL_POSITION: source.position = modelview * parameter.asVector(); break;
    case GL_SPOT_DIRECTION: {
        const Vector4 direction = modelview * parameter.asVector(3);
        source.spotDirection = {direction[0], direction[1], direction[2]};
        break;
    }
    case GL_SPOT_EXPONENT: source.spotExponent = numberUpTo(kMaxSpotExponent, parameter, "exponent"); break;
    case GL_SPOT_CUTOFF:
        source.spotCutoff = parameter.asFloat() == kNoSpotCutoff ? kNoSpotCutoff : numberUpTo(90, parameter, "cutoff");
        break;
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION:
        source.attenuation[pname - GL_CONSTANT_ATTENUATION] = nonNegative(parameter, "attenuation");
        break;
    default: failEnum(pname, "light parameter");
    }
    markChanged(context, StateGroup::Lights);
    context.markDirty(dirty::kFixedVertex);
}

Value GetLight(Context& context, GLenum light, GLenum pname) {
    const LightSource& source = lightNamed(context, light);
    switch (pname) {
    case GL_AMBIENT: return Value::normalized(source.ambient);
    case GL_DIFFUSE: return Value::normalized(source.diffuse);
    case GL_SPECULAR: return Value::normalized(source.specular);
    case GL_POSITION: return source.position;
    case GL_SPOT_DIRECTION: return source.spotDirection;
    case GL_SPOT_EXPONENT: return source.spotExponent;
    case GL_SPOT_CUTOFF: return source.spotCutoff;
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION: return source.attenuation[pname - GL_CONSTANT_ATTENUATION];
    default: failEnum(pname, "light parameter");
    }
}

void LightModel(Context& context, GLenum pname, Parameter parameter) {
    LightingState& lighting = context.fixed->lighting;
    switch (pname) {
    case GL_LIGHT_MODEL_AMBIENT: lighting.ambient = parameter.asColor(); break;
    case GL_LIGHT_MODEL_LOCAL_VIEWER: lighting.localViewer = parameter.asBool(); break;
    case GL_LIGHT_MODEL_TWO_SIDE: lighting.twoSided = parameter.asBool(); break;
    case GL_LIGHT_MODEL_COLOR_CONTROL: {
        const GLenum control = parameter.asEnum();
        requireEnum(isOneOf(control, GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR), control, "colour control");
        lighting.colorControl = control;
        break;
    }
    default: failEnum(pname, "light model parameter");
    }
    markChanged(context, StateGroup::Lights);
    context.markDirty(dirty::kFixedVertex | dirty::kFixedFragment | dirty::kRaster);
}

MaterialMask materialValuesNamed(GLenum face, GLenum name) {
    using enum MaterialProperty;
    requireEnum(isOneOf(face, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK), face, "face");
    const MaterialMask faces = face == GL_FRONT ? 0x5555 : face == GL_BACK ? 0xaaaa : 0xffff;
    switch (name) {
    case GL_EMISSION: return faces & bothFaces(Emission);
    case GL_AMBIENT: return faces & bothFaces(Ambient);
    case GL_DIFFUSE: return faces & bothFaces(Diffuse);
    case GL_AMBIENT_AND_DIFFUSE: return faces & (bothFaces(Ambient) | bothFaces(Diffuse));
    case GL_SPECULAR: return faces & bothFaces(Specular);
    case GL_SHININESS: return faces & bothFaces(Shininess);
    case GL_COLOR_INDEXES: return faces & bothFaces(ColorIndexes);
    default: failEnum(name, "material parameter");
    }
}

Vector4 materialArgument(GLenum name, Parameter parameter) {
    if (name == GL_SHININESS) return {numberUpTo(kMaxShininess, parameter, "shininess")};
    return name == GL_COLOR_INDEXES ? parameter.asVector(3) : parameter.asColor();
}

Vector4 materialValue(const Context& context, unsigned index) {
    const LightingState& lighting = context.fixed->lighting;
    if (lighting.trackedValues() >> index & 1)
        return std::bit_cast<Vector4>(context.vertex->current[pipeline::attribute::kColor].bits);
    return lighting.materials[index];
}

void settleColorMaterial(Context& context) {
    for (unsigned index = 0; index < kMaterialValues; ++index)
        context.fixed->lighting.materials[index] = materialValue(context, index);
    markChanged(context, StateGroup::Material);
}

Value GetMaterial(Context& context, GLenum face, GLenum pname) {
    requireEnum(face != GL_FRONT_AND_BACK, face, "face");
    requireEnum(pname != GL_AMBIENT_AND_DIFFUSE, pname, "material parameter");
    const Vector4 value = materialValue(context, std::countr_zero(materialValuesNamed(face, pname)));
    if (pname == GL_SHININESS) return value[0];
    return pname == GL_COLOR_INDEXES ? Value(Vector3{value[0], value[1], value[2]}) : Value::normalized(value);
}

void ColorMaterial(Context& context, GLenum face, GLenum mode) {
    requireEnum(!isOneOf(mode, GL_SHININESS, GL_COLOR_INDEXES), mode, "colour material mode");
    const MaterialMask values = materialValuesNamed(face, mode);
    settleColorMaterial(context);
    LightingState& lighting = context.fixed->lighting;
    lighting.colorMaterialFace = face;
    lighting.colorMaterialMode = mode;
    lighting.colorMaterialValues = values;
    context.markDirty(dirty::kFixedVertex);
}

void Fog(Context& context, GLenum pname, Parameter parameter) {
    FogState& fog = context.fixed->fog;
    const GLenum choice = parameter.asEnum();
    switch (pname) {
    case GL_FOG_MODE:
        requireEnum(isOneOf(choice, GL_LINEAR, GL_EXP, GL_EXP2), choice, "fog mode");
        fog.mode = choice;
        break;
    case GL_FOG_COORD_SRC:
        requireEnum(isOneOf(choice, GL_FOG_COORD, GL_FRAGMENT_DEPTH), choice, "fog coordinate source");
        fog.source = choice;
        break;
    case GL_FOG_COLOR: fog.color = parameter.asColor(); break;
    case GL_FOG_DENSITY: fog.density = nonNegative(parameter, "density"); break;
    case GL_FOG_START: fog.start = parameter.asFloat(); break;
    case GL_FOG_END: fog.end = parameter.asFloat(); break;
    case GL_FOG_INDEX: fog.index = parameter.asFloat(); break;
    default: failEnum(pname, "fog parameter");
    }
    markChanged(context, StateGroup::Environment);
    context.markDirty(dirty::kFixedVertex | dirty::kFixedFragment);
}

}  // namespace tessera::gl
