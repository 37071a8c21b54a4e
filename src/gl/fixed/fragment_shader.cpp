// Generates the fixed-function fragment stage: texture environments, colour sum and fog.
#include "gl/fixed/fragment_shader.h"

#include <utility>

#include "ir/math.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

using ir::Float;
using ir::Float4;
using pipeline::TextureKind;
namespace varying = pipeline::varying;

// Clamping waits for the next use, where it is skipped if the value is known to lie in [0, 1]. The last is the
// device's.
struct Channel {
    Float value;
    bool bounded = false;
};

using Color = std::array<Channel, 4>;

Color colorOf(const Float4& values, bool bounded) {
    return {{{values[0], bounded}, {values[1], bounded}, {values[2], bounded}, {values[3], bounded}}};
}

unsigned dimensionsOf(TextureKind kind) {
    if (kind == TextureKind::Line) return 1;
    return kind == TextureKind::Volume || kind == TextureKind::Cube ? 3 : 2;
}

class FragmentGenerator {
public:
    explicit FragmentGenerator(const FragmentKey& key) : key_(key) {}

    GeneratedStage generate() {
        color_ = inputColor(varying::kColor);
        for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
            if (key_.units[unit].combines) color_ = environment(unit);
        if (key_.colorSum) addSecondaryColor();
        if (key_.fog != pipeline::FogMode::Off) addFog();
        for (unsigned i = 0; i < 4; ++i) ir::output(pipeline::fragment_output::kColor + i, color_[i].value);

        pipeline::ShaderSource source = {.stage = pipeline::Stage::Fragment, .layout = {.broadcastColor = true}};
        for (unsigned component = varying::kColor; component < varying::kBackColor; ++component)
            source.layout.inputModes[component].interpolation = pipeline::Interpolation::ShadeModel;
        GeneratedStage stage = {finishShader(builder_, std::move(source))};
        state_.addBlockTo(stage);
        return stage;
    }

private:
    Float use(const Channel& channel) const {
        return key_.clamps && !channel.bounded ? ir::saturate(channel.value) : channel.value;
    }

    Color inputColor(unsigned component) const { return colorOf(readInputs<4>(component), !key_.unboundedInputs); }

    Color texel(unsigned unit) {
        const FragmentKey::Unit& mode = key_.units[unit];
        const Float4 coordinates = readInputs<4>(varying::kTextureCoordinate + 4 * unit);
        const Float projection = mode.kind == TextureKind::Cube ? 1.0f : 1.0f / coordinates[3];
        ir::TextureRequest request = {.sampler = static_cast<uint8_t>(kFirstFixedTexture + unit)};
        for (unsigned i = 0; i < dimensionsOf(mode.kind); ++i) request.coordinates[i] = coordinates[i] * projection;
        if (mode.compares)
            request.reference = mode.kind == TextureKind::Cube ? coordinates[3] : coordinates[2] * projection;
        const ir::Word4 words = ir::texture(request);
        Float4 values;
        for (unsigned i = 0; i < 4; ++i) values[i] = ir::floatFromBits(words[i]);
        return colorOf(values, !mode.unbounded);
    }

    Color sourceColor(unsigned unit, CombineSource source) {
        switch (source) {
        case CombineSource::Texture: return texel(unit);
        case CombineSource::Constant: return colorOf(state_.vector<4>(text("gl_TextureEnvColor[{}]", unit)), false);
        case CombineSource::Primary: return inputColor(varying::kColor);
        case CombineSource::Previous: return color_;
        default: return texel(static_cast<unsigned>(source) - static_cast<unsigned>(CombineSource::Unit0));
        }
    }

    Float argument(unsigned unit, const Combiner& combiner, unsigned index, unsigned channel) {
        const CombineOperand operand = combiner.operands[index];
        const bool alpha = operand == CombineOperand::Alpha || operand == CombineOperand::OneMinusAlpha;
        const Float value = use(sourceColor(unit, combiner.sources[index])[alpha ? 3 : channel]);
        return operand == CombineOperand::Color || operand == CombineOperand::Alpha ? value : 1.0f - value;
    }

    Float dot3(unsigned unit, const Combiner& combiner) {
        std::array<Float, 3> a, b;
        for (unsigned i = 0; i < 3; ++i) {
            a[i] = argument(unit, combiner, 0, i) - 0.5f;
            b[i] = argument(unit, combiner, 1, i) - 0.5f;
        }
        return 4.0f * ir::dot(a, b);
    }

    Channel combine(unsigned unit, const Combiner& combiner, unsigned channel) {
        std::array<Float, 3> arguments;
        for (unsigned i = 0; i < combiner.arguments(); ++i) arguments[i] = argument(unit, combiner, i, channel);
        const auto [a, b, c] = arguments;
        Channel result;
        switch (combiner.op) {
        case CombineOp::Replace: result = {a, true}; break;
        case CombineOp::Modulate: result = {a * b, true}; break;
        case CombineOp::Interpolate: result = {ir::mix(b, a, c), true}; break;
        case CombineOp::Add: result = {a + b}; break;
        case CombineOp::AddSigned: result = {a + b - 0.5f}; break;
        case CombineOp::Subtract: result = {a - b}; break;
        case CombineOp::Dot3Rgb:
        case CombineOp::Dot3Rgba: result = {dot3(unit, combiner)}; break;
        }
        return combiner.scale == 1 ? result : Channel{result.value * static_cast<float>(combiner.scale)};
    }

    Color environment(unsigned unit) {
        const FragmentKey::Unit& mode = key_.units[unit];
        Color result;
        for (unsigned i = 0; i < 3; ++i) result[i] = combine(unit, mode.color, i);
        result[3] = mode.color.op == CombineOp::Dot3Rgba ? result[0] : combine(unit, mode.alpha, 3);
        return result;
    }

    void addSecondaryColor() {
        const Color secondary = inputColor(varying::kColor + 4);
        for (unsigned i = 0; i < 3; ++i) color_[i] = {use(color_[i]) + use(secondary[i])};
    }

    void addFog() {
        const Float factor =
            pipeline::fogVisibility(key_.fog, readInputs<1>(varying::kFog)[0], state_.scalar("gl_Fog.density"),
                                    state_.scalar("gl_Fog.end"), state_.scalar("gl_Fog.scale"));
        const Color fog = colorOf(state_.vector<4>("gl_Fog.color"), false);
        for (unsigned i = 0; i < 3; ++i) color_[i] = {ir::mix(use(fog[i]), use(color_[i]), factor), true};
    }

    const FragmentKey& key_;
    ir::Builder builder_{"fixed fragment"};
    StateReader state_{kFixedFragmentBlock};
    Color color_;
};

}  // namespace

GeneratedStage generateStage(const FragmentKey& key) { return FragmentGenerator(key).generate(); }

}  // namespace tessera::gl
