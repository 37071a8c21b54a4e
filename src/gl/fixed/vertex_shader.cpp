// Generates the fixed-function vertex stage. Arithmetic on state alone is written as it comes: the compiler moves it
// out of the vertex loop.
#include "gl/fixed/vertex_shader.h"

#include <limits>

#include "ir/math.h"
#include "shader/attribute_slots.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

using ir::Float;
using ir::Float4;
using Float3 = std::array<Float, 3>;
namespace attribute = pipeline::attribute;
namespace varying = pipeline::varying;

Float3 xyz(const Float4& v) { return {v[0], v[1], v[2]}; }
Float3 operator-(const Float3& a, const Float3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
Float3 operator*(const Float3& v, Float factor) { return {v[0] * factor, v[1] * factor, v[2] * factor}; }

// The bias keeps a zero vector finite, and is lost in the rounding of any other.
Float squaredLength(const Float3& v) {
    return ir::fma(v[2], v[2], ir::fma(v[1], v[1], ir::fma(v[0], v[0], std::numeric_limits<float>::min())));
}

Float3 normalize(const Float3& v) { return v * ir::inverseSqrt(squaredLength(v)); }

// A negative base counts as zero, and zero to the power of zero is one.
Float lightingPower(Float base, Float exponent) {
    return ir::select(base > 0.0f, ir::pow(base, exponent), ir::select(exponent == 0.0f, Float(1.0f), Float(0.0f)));
}

// A sum of products that starts with no term at all.
struct ColorSum {
    Float3 total;

    void add(const Float3& color, const Float3& factor) {
        for (unsigned i = 0; i < 3; ++i)
            total[i] = total[i].present() ? ir::fma(color[i], factor[i], total[i]) : color[i] * factor[i];
    }
    void add(const Float3& color, Float factor) { add(color, Float3{factor, factor, factor}); }
    void add(const ColorSum& other, const Float3& factor) {
        if (other.total[0].present()) add(other.total, factor);
    }
};

template <size_t N>
std::array<Float, N> transform(const std::array<Float, N * N>& matrix, const std::array<Float, N>& vector) {
    std::array<Float, N> product;
    for (size_t i = 0; i < N; ++i) {
        std::array<Float, N> row;
        for (size_t column = 0; column < N; ++column) row[column] = matrix[N * column + i];
        product[i] = ir::dot(row, vector);
    }
    return product;
}

void write(unsigned firstComponent, const Float4& values, unsigned mask = 0xf) {
    for (unsigned i = 0; i < 4; ++i)
        if (mask >> i & 1) ir::output(firstComponent + i, values[i]);
}

class VertexGenerator {
public:
    explicit VertexGenerator(const VertexKey& key) : key_(key) {}

    GeneratedStage generate() {
        write(varying::kPosition, transform(object_.vector<16>("gl_ModelViewProjectionMatrix"), position()));
        if (key_.clipVertex) write(varying::kClipVertex, eyePosition());
        if (key_.pointSize) ir::output(varying::kPointSize, pointSize());
        if (key_.fogOutput) ir::output(varying::kFog, fogCoordinate());
        if (key_.lighting)
            writeLitColors();
        else
            writeColors(varying::kColor, input(attribute::kColor), xyz(input(attribute::kSecondaryColor)));
        for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
            if (const unsigned mask = key_.units[unit].outputs)
                write(varying::kTextureCoordinate + 4 * unit, textureCoordinates(unit), mask);

        GeneratedStage stage = {finishShader(builder_, {.stage = pipeline::Stage::Vertex})};
        object_.addBlockTo(stage);
        scene_.addBlockTo(stage);
        return stage;
    }

private:
    // How one light reaches the vertex, whichever way it faces.
    struct Incidence {
        std::string light;
        Float3 direction;
        Float strength;  // absent if it is one
    };

    // The builder shares equal instructions, so these may be called for every use.
    static Float4 input(unsigned slot) { return readInputs<4>(4 * slot); }
    static Float4 position() { return input(attribute::kPosition); }

    Float4 eyePosition() {
        Float4 eye = transform(object_.vector<16>("gl_ModelViewMatrix"), position());
        if (!key_.projectiveModelview) eye[3] = position()[3];
        return eye;
    }

    Float3 eyePoint() {
        const Float4 eye = eyePosition();
        return xyz(eye) * (1.0f / eye[3]);
    }

    Float3 eyeNormal() {
        std::array<Float, 9> matrix = object_.vector<9>("gl_NormalMatrix");
        if (key_.normalScaling == NormalScaling::Rescale)
            for (Float& element : matrix) element = element * object_.scalar("gl_NormalScale");
        const Float3 normal = transform(matrix, xyz(input(attribute::kNormal)));
        return key_.normalScaling == NormalScaling::Normalize ? normalize(normal) : normal;
    }

    Float fogCoordinate() { return key_.fogFromCoordinate ? input(attribute::kFog)[0] : ir::abs(eyePosition()[2]); }

    Float quadratic(Float distance, const std::string& constant, const std::string& linear, const std::string& square) {
        return ir::fma(ir::fma(scene_.scalar(square), distance, scene_.scalar(linear)), distance,
                       scene_.scalar(constant));
    }

    Float pointSize() {
        const Float size = key_.pointSizeArray ? input(attribute::kPointSize)[0] : scene_.scalar("gl_Point.size");
        if (!key_.attenuatedPoints) return size;
        return size * ir::inverseSqrt(
                          quadratic(ir::sqrt(squaredLength(eyePoint())), "gl_Point.distanceConstantAttenuation",
                                    "gl_Point.distanceLinearAttenuation", "gl_Point.distanceQuadraticAttenuation"));
    }

    Float3 reflection() {
        const Float3 incident = normalize(xyz(eyePosition())), normal = eyeNormal();
        return incident - normal * (2.0f * ir::dot(normal, incident));
    }

    Float generatedCoordinate(unsigned unit, unsigned coordinate) {
        const auto plane = [&](const char* space) {
            return scene_.vector<4>(text("gl_{}Plane{}[{}]", space, "STRQ"[coordinate], unit));
        };
        switch (key_.units[unit].generation[coordinate]) {
        case TexGenMode::ObjectLinear: return ir::dot(plane("Object"), position());
        case TexGenMode::EyeLinear: return ir::dot(plane("Eye"), eyePosition());
        case TexGenMode::SphereMap: {
            const Float3 r = reflection();
            return ir::fma(r[coordinate], 0.5f * ir::inverseSqrt(squaredLength({r[0], r[1], r[2] + 1.0f})), 0.5f);
        }
        case TexGenMode::ReflectionMap: return reflection()[coordinate];
        case TexGenMode::NormalMap: return eyeNormal()[coordinate];
        case TexGenMode::Off: break;
        }
        return input(attribute::kTextureCoordinate + unit)[coordinate];
    }

    Float4 textureCoordinates(unsigned unit) {
        Float4 coordinates;
        for (unsigned i = 0; i < 4; ++i) coordinates[i] = generatedCoordinate(unit, i);
        const MatrixShape shape = key_.units[unit].matrix;
        if (shape == MatrixShape::Identity) return coordinates;
        Float4 transformed = transform(scene_.vector<16>(text("gl_TextureMatrix[{}]", unit)), coordinates);
        if (shape == MatrixShape::Affine) transformed[3] = coordinates[3];
        return transformed;
    }

    void writeColors(unsigned firstComponent, const Float4& primary, const Float3& secondary) const {
        write(firstComponent, primary, key_.colorOutputs & 0xf);
        // An output that is not written reads as (0, 0, 0, 1), and costs nothing.
        if (secondary[0].present())
            write(firstComponent + 4, {secondary[0], secondary[1], secondary[2]}, key_.colorOutputs >> 4 & 7);
    }

    Float4 material(MaterialProperty property, unsigned face) {
        constexpr const char* kNames[] = {"emission", "ambient", "diffuse", "specular", "shininess"};
        const unsigned index = materialIndex(property, face);
        if (key_.materialFromColor >> index & 1) return input(attribute::kColor);
        if (key_.materialFromAttributes >> index & 1) return input(kFirstMaterialSlot + index);
        const std::string name = text("gl_{}Material.{}", face == kFront ? "Front" : "Back", kNames[index / 2]);
        return property == MaterialProperty::Shininess ? Float4{object_.scalar(name)} : object_.vector<4>(name);
    }

    Incidence incidence(unsigned index) {
        const VertexKey::Light& mode = key_.lights[index];
        const std::string light = text("gl_LightSource[{}].", index);
        const Float4 place = scene_.vector<4>(light + "position");
        const Float3 toLight = mode.positional ? xyz(place) * (1.0f / place[3]) - eyePoint() : xyz(place);
        const Float3 direction = normalize(toLight);
        Float strength;
        if (mode.attenuated)
            strength = 1.0f / quadratic(ir::sqrt(squaredLength(toLight)), light + "constantAttenuation",
                                        light + "linearAttenuation", light + "quadraticAttenuation");
        if (mode.spot) {
            const Float cosine = ir::dot(direction, normalize(scene_.vector<3>(light + "spotDirection")) * -1.0f);
            const Float falloff =
                mode.spotFalloff ? lightingPower(cosine, scene_.scalar(light + "spotExponent")) : 1.0f;
            strength = ir::select(cosine >= scene_.scalar(light + "spotCosCutoff"),
                                  mode.attenuated ? strength * falloff : falloff, 0.0f);
        }
        return {light, direction, strength};
    }

    // The power is the dearest part of lighting, so a dull material and vertices in shadow jump over it.
    Float highlight(const Incidence& incidence, const Float3& normal, ir::Bool lit, unsigned face) {
        const Float4 reflectance = material(MaterialProperty::Specular, face);
        const Float3 color = scene_.vector<3>(incidence.light + "specular");
        const ir::Bool shines = (reflectance[0] * color[0] != 0.0f) | (reflectance[1] * color[1] != 0.0f) |
                                (reflectance[2] * color[2] != 0.0f);
        const Float3& toLight = incidence.direction;
        const Float3 halfway =
            key_.localViewer ? toLight - normalize(eyePoint()) : Float3{toLight[0], toLight[1], toLight[2] + 1.0f};
        const Float shininess = material(MaterialProperty::Shininess, face)[0];
        const ir::Variable<Float> result(0.0f);
        ir::when(shines & lit, [&] { result.set(lightingPower(ir::dot(normal, normalize(halfway)), shininess)); });
        return result.get();
    }

    void writeLitFace(unsigned face, const std::vector<Incidence>& incidences) {
        const Float3 normal = face == kFront ? eyeNormal() : eyeNormal() * -1.0f;
        // Light that is the same for all vertices is summed first, and so only once for the draw.
        ColorSum ambient = {scene_.vector<3>("gl_LightModel.ambient")}, diffuse, specular;
        for (const Incidence& incidence : incidences)
            if (!incidence.strength.present()) ambient.add(scene_.vector<3>(incidence.light + "ambient"), 1.0f);
        for (const Incidence& incidence : incidences) {
            const Float strength = incidence.strength.present() ? incidence.strength : 1.0f;
            if (incidence.strength.present()) ambient.add(scene_.vector<3>(incidence.light + "ambient"), strength);
            const Float cosine = ir::dot(normal, incidence.direction);
            diffuse.add(scene_.vector<3>(incidence.light + "diffuse"), ir::max(cosine, 0.0f) * strength);
            specular.add(scene_.vector<3>(incidence.light + "specular"),
                         highlight(incidence, normal, cosine > 0.0f, face) * strength);
        }

        const Float4 diffuseMaterial = material(MaterialProperty::Diffuse, face);
        ColorSum primary = {xyz(material(MaterialProperty::Emission, face))}, secondary;
        primary.add(ambient, xyz(material(MaterialProperty::Ambient, face)));
        primary.add(diffuse, xyz(diffuseMaterial));
        (key_.separateSpecular ? secondary : primary).add(specular, xyz(material(MaterialProperty::Specular, face)));
        writeColors(face == kFront ? varying::kColor : varying::kBackColor,
                    {primary.total[0], primary.total[1], primary.total[2], diffuseMaterial[3]}, secondary.total);
    }

    void writeLitColors() {
        std::vector<Incidence> incidences;
        for (unsigned light = 0; light < kMaxLights; ++light)
            if (key_.lights[light].enabled) incidences.push_back(incidence(light));
        writeLitFace(kFront, incidences);
        if (key_.twoSided) writeLitFace(kBack, incidences);
    }

    const VertexKey& key_;
    ir::Builder builder_{"fixed vertex"};
    StateReader object_{kFixedObjectBlock}, scene_{kFixedSceneBlock};
};

}  // namespace

GeneratedStage generateStage(const VertexKey& key) { return VertexGenerator(key).generate(); }

}  // namespace tessera::gl
