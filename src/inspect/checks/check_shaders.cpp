// Finds the faults that occur while shaders run. Each is taken out of the probe once it is reported, and the draw runs
// again until it has no other.
#include <algorithm>
#include <bit>

#include "inspect/checks/check.h"
#include "inspect/trace/events.h"
#include "inspect/wording.h"
#include "ir/shader_ops.h"

namespace tessera::inspect {
namespace {

using ir::Op;
using pipeline::Stage;

const glsl::Uniform* uniformRead(const TracedProgram& program, const ir::Function& code, const ir::Instruction& read) {
    const ir::Instruction& offset = code.code[read.operands[0]];
    const glsl::Uniform* found = nullptr;
    for (const glsl::Uniform& uniform : program.reflection().uniforms) {
        const bool mayHold = static_cast<uint32_t>(uniform.block + 1) == read.immediate && !uniform.type.hasTexture() &&
                             !uniform.type.isCounter() && offset.op == Op::Constant &&
                             uniform.offset <= offset.immediate;
        if (mayHold && (!found || uniform.offset > found->offset)) found = &uniform;
    }
    return found;
}

class StageCheck {
public:
    StageCheck(const Draw& draw, Stage stage, Findings& findings)
        : draw_(draw), findings_(findings), probe_(draw, stage, Purpose::Faults), code_(probe_.code()) {
        if (code_.trace) watchIncompleteTextures();
    }

    // Tells whether it has ever put out a NaN or an infinity.
    bool run(bool isFedNonFinite) {
        while (code_.hasEvents(Purpose::Faults)) {
            const std::vector<Invocation> found = probe_.find(1);
            if (found.empty()) break;
            const Event event = probe_.event(found[0], 0);
            const std::string when = text("{}, {}", draw_.when(), probe_.whereIs(found[0]));
            if (event.kind == Event::Kind::Marker) {
                reportMarker(event, when);
            } else if (event.kind == Event::Kind::Sample) {
                reportSample(code_.source.code.code[event.index], when);
            } else if (event.kind == Event::Kind::Outside) {
                reportAccess(event, when);
            } else if (event.kind == Event::Kind::NonFinite) {
                reportNonFinite(event, when, isFedNonFinite);
            } else {
                break;
            }
        }
        return !code_.ignoredOrigins.empty();
    }

private:
    struct Incomplete {
        std::string sampler, fault;
    };

    // Shaders often skip a sampler that has no texture, so only a read counts.
    void watchIncompleteTextures() {
        const gl::ObservedProgram& linked = draw_.linked();
        for (const glsl::Uniform& uniform : draw_.program()->reflection().uniforms) {
            const int index = uniform.type.isSampler() ? linked.uniformIndex(uniform.name) : -1;
            for (uint32_t i = 0; index >= 0 && i < std::max(uniform.arraySize, 1u); ++i) {
                const unsigned sampler = linked.reflection().uniforms[index].sampler + i;
                if (draw_.state.textures[sampler].mode.kind != pipeline::TextureKind::None) continue;
                const Incomplete entry = {uniform.arraySize != 0 ? text("{}[{}]", uniform.name, i) : uniform.name,
                                          draw_.context.textureFault(linked.textureOf(sampler))};
                if (draw_.notes->incompleteSamplers.contains(entry.sampler)) continue;
                incomplete_[uniform.sampler + i] = entry;
                probe_.watchTexture(uniform.sampler + i, true);
            }
        }
    }

    void reportMarker(const Event& event, const std::string& when) {
        const glsl::TraceSite& site = code_.trace->sites[event.index];
        findings_.add(probe_.spotAt(site.place), describeMarker(site, event), when);
        code_.ignoreSitesAt(site.place);
    }

    void reportAccess(const Event& event, const std::string& when) {
        const uint32_t place = code_.placeOf(code_.source.code.code[event.index]);
        findings_.add(probe_.spotAt(place), probe_.describeAccess(event), when);
        code_.ignoreSitesAt(place);
    }

    void reportSample(const ir::Instruction& instruction, const std::string& when) {
        const unsigned texture = ir::samplerOf(instruction);
        const auto& [sampler, fault] = incomplete_[texture];
        findings_.add(probe_.spotAt(code_.placeOf(instruction)), text("'{}' reads black, since {}", sampler, fault),
                      when);
        draw_.notes->incompleteSamplers.insert(sampler);
        probe_.watchTexture(texture, false);
    }

    std::string outputName(uint32_t component) const {
        const Stage stage = code_.source.stage;
        if (!code_.trace)
            return text("the {} of {}", stage == Stage::Fragment ? "colour" : "position", draw_.shaderNames());
        const auto found = std::ranges::find_if(code_.trace->outputs, [&](const glsl::TraceOutput& output) {
            return output.stage == stage && output.component + (output.patch ? kPatchOutput : 0) == component;
        });
        return text("the output '{}'", found->name);
    }

    std::string describeOrigin(const ir::Instruction& origin, const Spot& spot) const {
        switch (origin.op) {
        case Op::Input:
        case Op::InputOf:
        case Op::InputAt:
            if (code_.source.stage == Stage::Vertex)
                return spot ? text("the attribute '{}'", spot.token()) : "an attribute";
            return spot ? text("the input '{}'", spot.token()) : "an input";
        case Op::Uniform: {
            if (!code_.trace) return "a matrix or another parameter";
            const glsl::Uniform* uniform = uniformRead(*draw_.program(), code_.source.code, origin);
            return uniform ? text("the uniform '{}'", uniform->name) : "a uniform";
        }
        case Op::Extract: return "a texture";
        case Op::ReadBuffer: return "a storage buffer";
        case Op::ReadTarget: return "the framebuffer";
        case Op::ReadOutput: return "another output";
        case Op::Output:
        case Op::WriteOutput:
        case Op::Set:
        case Op::SetElement: return "a constant expression";
        default: break;
        }
        const std::string token = spot ? spot.token() : "";
        if (token.starts_with('/')) return "this division";
        return token.empty() ? "its arithmetic" : text("this '{}'", token);
    }

    // Reading a variable or a constant has no place of its own.
    Spot spotOf(const ir::Instruction& origin) const {
        if (!code_.trace || origin.op == Op::Output || origin.op == Op::WriteOutput) return {};
        const TracedProgram& program = *draw_.program();
        const glsl::Uniform* uniform =
            origin.op == Op::Uniform ? uniformRead(program, code_.source.code, origin) : nullptr;
        const Spot declared = uniform ? program.spotOf(program.declarationOf(uniform->name)) : Spot();
        return declared ? declared : program.spotAt(code_.placeOf(origin));
    }

    void reportNonFinite(const Event& event, const std::string& when, bool isFedNonFinite) {
        const ir::Instruction& origin = code_.source.code.code[event.words[1]];
        code_.ignoreOrigin(origin);
        const bool isInput = origin.op == Op::Input || origin.op == Op::InputOf || origin.op == Op::InputAt;
        if (isInput && isFedNonFinite) return;
        const Spot spot = spotOf(origin);
        findings_.add(spot,
                      text("{} reaches {}, and comes from {}", spellFloat(std::bit_cast<float>(event.words[0])),
                           outputName(event.index), describeOrigin(origin, spot)),
                      when);
    }

    const Draw& draw_;
    Findings& findings_;
    Probe probe_;
    StageCode& code_;
    std::map<unsigned, Incomplete> incomplete_;  // by texture
};

// Depth-only passes often keep a shader whose inputs nobody has set up.
bool needsFragmentShader(const pipeline::DrawState& state) {
    const pipeline::ShaderUsage& usage = state.shaders[kFragment]->usage();
    bool writes = usage.discards || usage.writesMemory() || usage.outputs[pipeline::fragment_output::kDepth] ||
                  usage.outputs[pipeline::fragment_output::kStencil];
    for (size_t i = 0; i < pipeline::kMaxColorTargets; ++i)
        writes |= state.framebuffer.colors[i].image && state.output.colors[i].writeMask != 0;
    return writes && !state.raster.discard;
}

}  // namespace

void checkShaders(const Draw& draw, Findings& findings) {
    bool nonFinite = false;
    for (unsigned index = 0; index < pipeline::kStageCount; ++index) {
        const auto stage = static_cast<Stage>(index);
        if (!draw.state.shaders[index]) continue;
        if (stage == Stage::Fragment && !needsFragmentShader(draw.state)) continue;
        nonFinite |= StageCheck(draw.at(stage), stage, findings).run(nonFinite);
    }
}

}  // namespace tessera::inspect
