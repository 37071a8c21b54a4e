// Parses a program's statements and writes their IR in the same pass, which a language without branches allows.
#include "languages/arb/assemble.h"

#include <algorithm>

#include "ir/math.h"
#include "ir/optimize.h"
#include "ir/shader_ops.h"
#include "languages/arb/instructions.h"
#include "languages/arb/registers.h"
#include "shader/attribute_slots.h"
#include "shader/fog.h"
#include "support/text.h"

namespace tessera::arb {
namespace {

using ir::Float;
using ir::Float4;
using pipeline::Stage;
using pipeline::TextureKind;
namespace varying = pipeline::varying;

struct OptionRow {
    std::string_view name;
    Stages stages;
    bool Options::*flag;
};

constexpr OptionRow kOptions[] = {
    {"ARB_position_invariant", Stages::Vertex, &Options::positionInvariant},
    {"ARB_draw_buffers", Stages::Fragment, &Options::drawBuffers},
    {"ARB_fog_exp", Stages::Fragment, &Options::exponentialFog},
    {"ARB_fog_exp2", Stages::Fragment, &Options::squaredFog},
    {"ARB_fog_linear", Stages::Fragment, &Options::linearFog},
    {"ARB_fragment_coord_origin_upper_left", Stages::Fragment, &Options::originUpperLeft},
    {"ARB_fragment_coord_pixel_center_integer", Stages::Fragment, &Options::integerPixelCenters},
    {"ARB_fragment_program_shadow", Stages::Fragment, &Options::shadow},
    {"ARB_precision_hint_fastest", Stages::Fragment, &Options::fastest},
    {"ARB_precision_hint_nicest", Stages::Fragment, &Options::nicest},
};

struct TextureTarget {
    std::string_view name;
    TextureKind kind;
    uint8_t dimensions;
    bool shadow = false;
};

constexpr TextureTarget kTextureTargets[] = {
    {"1D", TextureKind::Line, 1},
    {"2D", TextureKind::Plane, 2},
    {"3D", TextureKind::Volume, 3},
    {"CUBE", TextureKind::Cube, 3},
    {"RECT", TextureKind::Rectangle, 2},
    {"SHADOW1D", TextureKind::Line, 1, true},
    {"SHADOW2D", TextureKind::Plane, 2, true},
    {"SHADOWRECT", TextureKind::Rectangle, 2, true},
};

// The other counts cannot pass their limits before the count of all instructions does.
constexpr std::pair<uint32_t Counts::*, std::string_view> kLimitedCounts[] = {
    {&Counts::instructions, "instructions"}, {&Counts::temporaries, "temporaries"},
    {&Counts::parameters, "parameters"},     {&Counts::addressRegisters, "address registers"},
    {&Counts::attributes, "attributes"},
};

// Finds lines and columns of positions that never decrease.
class LineCounter {
public:
    explicit LineCounter(std::string_view source) : source_(source) {}

    std::pair<size_t, size_t> locate(size_t position) {
        for (; scanned_ < position; ++scanned_) {
            if (source_[scanned_] != '\n') continue;
            ++line_;
            lineStart_ = scanned_ + 1;
        }
        return {line_, position - lineStart_ + 1};
    }

private:
    std::string_view source_;
    size_t scanned_ = 0, line_ = 1, lineStart_ = 0;
};

class Assembler {
public:
    Assembler(std::string_view source, size_t start, const Target& target)
        : target_(target), lines_(source), tokens_(source, start), registers_(tokens_, target, options_) {}

    Program run() {
        program_.counts.textureIndirections = target_.stage == Stage::Fragment ? 1 : 0;
        while (tokens_.accept("OPTION")) parseOption();
        while (!tokens_.accept("END")) parseStatement();
        if (options_.positionInvariant) transformPosition();
        if (options_.linearFog || options_.exponentialFog || options_.squaredFog) applyFog();
        for (uint32_t component = 0; component < varying::kCount; ++component) {
            if (const Float value = registers_.outputs()[component]; value.present()) ir::output(component, value);
        }
        finishShader();
        program_.constants = registers_.finish();
        return std::move(program_);
    }

private:
    void parseOption() {
        const Token& name = tokens_.word("the name of an option");
        const auto* option = std::find_if(std::begin(kOptions), std::end(kOptions), [&](const OptionRow& row) {
            return row.name == name.spelling && includes(row.stages, target_.stage);
        });
        if (option == std::end(kOptions)) reject(name, text("this kind of program has no option {}", name.spelling));
        options_.*option->flag = true;
        if ((options_.fastest && options_.nicest) ||
            options_.linearFog + options_.exponentialFog + options_.squaredFog > 1)
            reject(name, text("{} contradicts an earlier option", name.spelling));
        tokens_.expect(";");
    }

    void parseStatement() {
        const Token& start = tokens_.peek();
        const auto [line, column] = lines_.locate(start.position);
        builder_.setPosition({static_cast<uint32_t>(line & 0xfffff), static_cast<uint32_t>(column & 0xfff)});
        if (!registers_.parseDeclaration()) parseInstruction();
        tokens_.expect(";");

        registers_.count(program_.counts);
        for (const auto& [count, name] : kLimitedCounts) {
            if (program_.counts.*count > kLimits.*count)
                reject(start, text("the program has more than {} {}", kLimits.*count, name));
        }
    }

    void parseInstruction() {
        const auto [opcode, saturates] = findMnemonic(tokens_.peek().spelling, target_.stage);
        if (!opcode) tokens_.expected("an instruction, a declaration or END");
        tokens_.take();
        ++program_.counts.instructions;
        if (opcode->form == Form::Kill) return parseKill();
        if (opcode->form == Form::LoadAddress) return parseLoadAddress(*opcode);

        const Destination destination = registers_.parseDestination();
        Float4 result = opcode->form == Form::Sample ? parseSample(*opcode, destination.temporary)
                                                     : parseArithmetic(*opcode, destination.temporary);
        if (saturates) {
            for (Float& channel : result) channel = ir::saturate(channel);
        }
        registers_.write(destination, result);
        if (destination.temporary) destination.temporary->writtenIn = program_.counts.textureIndirections;
    }

    Float4 parseArithmetic(const Opcode& opcode, Temporary* destination) {
        const auto touch = [&](Temporary* temporary) {
            if (temporary) temporary->computedWithIn = program_.counts.textureIndirections;
        };
        Operands operands;
        for (size_t i = 0; i < opcode.operands; ++i) {
            tokens_.expect(",");
            const Source source = opcode.form == Form::Swizzle  ? registers_.parseExtendedSwizzle()
                                  : opcode.form == Form::Scalar ? registers_.parseScalar()
                                                                : registers_.parseVector();
            operands[i] = source.value;
            touch(source.temporary);
        }
        touch(destination);
        ++program_.counts.arithmeticInstructions;
        return opcode.evaluate(operands);
    }

    void parseLoadAddress(const Opcode& opcode) {
        AddressRegister& address = registers_.parseAddress();
        tokens_.expect(",");
        address.value = ir::truncToInt(opcode.evaluate({registers_.parseScalar().value})[0]);
    }

    void parseKill() {
        const Source source = registers_.parseVector();
        countTextureInstruction(source.temporary, nullptr);
        ir::Bool kills(false);
        for (const Float channel : source.value) kills = kills | (channel < 0.0f);
        ir::when(kills, [] { ir::discard(); });
    }

    Float4 parseSample(const Opcode& opcode, const Temporary* destination) {
        tokens_.expect(",");
        const Source source = registers_.parseVector();
        countTextureInstruction(source.temporary, destination);
        tokens_.expect(",");
        const uint32_t unit = parseTextureUnit();
        tokens_.expect(",");
        const TextureTarget& target = parseTextureTarget(unit);

        const Float4 coordinates = opcode.evaluate({source.value});
        ir::TextureRequest request;
        request.sampler = static_cast<uint8_t>(target_.firstTexture + unit);
        std::copy_n(coordinates.begin(), target.dimensions, request.coordinates.begin());
        if (target.shadow) request.reference = coordinates[2];
        request.lod = coordinates[3];
        const ir::Word4 texel = ir::texture(request);
        Float4 result;
        std::transform(texel.begin(), texel.end(), result.begin(), ir::floatFromBits);
        return result;
    }

    uint32_t parseTextureUnit() {
        tokens_.expect("texture");
        if (!tokens_.accept("[")) return 0;
        const uint32_t unit = tokens_.integerBelow(kTextureUnits);
        tokens_.expect("]");
        return unit;
    }

    const TextureTarget& parseTextureTarget(uint32_t unit) {
        const Token& name = tokens_.peek();
        const auto* target = std::find_if(std::begin(kTextureTargets), std::end(kTextureTargets),
                                          [&](const TextureTarget& row) { return row.name == name.spelling; });
        if (target == std::end(kTextureTargets)) tokens_.expected("a texture target");
        if (target->shadow && !options_.shadow)
            reject(name, text("{} needs the option ARB_fragment_program_shadow", name.spelling));
        tokens_.take();

        std::vector<Sampler>& samplers = program_.samplers;
        const auto earlier = std::find_if(samplers.begin(), samplers.end(), [&](auto s) { return s.unit == unit; });
        if (earlier == samplers.end()) {
            samplers.push_back({unit, target->kind, target->shadow});
        } else if (earlier->kind != target->kind || earlier->shadow != target->shadow) {
            reject(name, text("texture unit {} is already sampled with another target", unit));
        }
        return *target;
    }

    void countTextureInstruction(const Temporary* source, const Temporary* destination) {
        uint32_t& indirection = program_.counts.textureIndirections;
        if ((source && source->writtenIn == indirection) || (destination && destination->computedWithIn == indirection))
            ++indirection;
        ++program_.counts.textureInstructions;
    }

    // The same operations as in fixed function and in ftransform().
    void transformPosition() {
        const Float4 vertex = Attribute{4 * pipeline::attribute::kPosition}.read();
        for (uint32_t row = 0; row < 4; ++row) {
            const auto transformed = [&](std::string_view matrix) {
                return ir::dot(registers_.read(matrixRow(matrix, "", row)), vertex);
            };
            registers_.outputs()[varying::kPosition + row] = transformed("gl_ModelViewProjectionMatrix");
            registers_.outputs()[varying::kClipVertex + row] = transformed("gl_ModelViewMatrix");
        }
    }

    void applyFog() {
        const Float distance = Attribute{varying::kFog, Attribute::Shape::Scalar}.read()[0];
        const auto [density, end, scale, unused] =
            registers_.read(stateParameter("gl_Fog.density gl_Fog.end gl_Fog.scale 0"));
        using pipeline::FogMode;
        const FogMode mode = options_.linearFog ? FogMode::Linear : options_.squaredFog ? FogMode::Exp2 : FogMode::Exp;
        const Float visibility = pipeline::fogVisibility(mode, distance, density, end, scale);
        const Float4 fogColor = registers_.read(stateParameter("gl_Fog.color:0:4"));
        for (uint32_t component = 0; component < 4 * pipeline::kMaxColorTargets; ++component) {
            Float& color = registers_.outputs()[pipeline::fragment_output::kColor + component];
            if (color.present() && component % 4 != 3)
                color = ir::mix(fogColor[component % 4], ir::saturate(color), visibility);
        }
    }

    void finishShader() {
        pipeline::ShaderSource& shader = program_.shader;
        shader.stage = target_.stage;
        shader.code = ir::optimize(builder_.finish());
        if (target_.stage != Stage::Fragment) return;
        shader.layout.broadcastColor = !options_.drawBuffers;
        shader.layout.originUpperLeft = options_.originUpperLeft;
        shader.layout.integerPixelCenters = options_.integerPixelCenters;
        for (uint32_t component = varying::kColor; component < varying::kBackColor; ++component)
            shader.layout.inputModes[component].interpolation = pipeline::Interpolation::ShadeModel;
    }

    ir::Builder builder_{"assembly program"};
    Target target_;
    LineCounter lines_;
    Tokens tokens_;
    Options options_;
    Registers registers_;
    Program program_;
};

}  // namespace

Program assemble(std::string_view source, const Target& target) {
    try {
        const std::string_view header = target.stage == Stage::Vertex ? "!!ARBvp1.0" : "!!ARBfp1.0";
        if (!source.starts_with(header)) throw LoadError{0, text("the program must begin with {}", header)};
        return Assembler(source, header.size(), target).run();
    } catch (LoadError& error) {
        const auto [line, column] = LineCounter(source).locate(error.position);
        error.message = text("line {}, column {}: {}", line, column, error.message);
        throw;
    }
}

}  // namespace tessera::arb
