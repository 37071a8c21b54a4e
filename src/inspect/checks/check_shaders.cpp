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
using enum Finding::Kind;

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
    StageCheck(const Draw& draw, Stage stage, Findings& findings, Sightings& sightings)
        : draw_(draw),
          findings_(findings),
          sightings_(sightings),
          probe_(draw, stage, Purpose::Faults),
          code_(probe_.code()) {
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
        const bool isFaulty = !code_.ignoredOrigins.empty();
        if (isFragment() && isFaulty) lookForNans();
        if (isFragment()) lookForTextures();
        return isFaulty;
    }

private:
    struct Incomplete {
        std::string sampler, fault;
        std::string message() const { return text("'{}' reads black, since {}", sampler, fault); }
    };

    bool isFragment() const { return code_.source.stage == Stage::Fragment; }
    std::string placeOf(std::string_view what) const { return text("{} in code {}", what, code_.serial); }
    std::string placeOf(const ir::Instruction& origin) const {
        return placeOf(text("NaN from {}", code_.placeOf(origin)));
    }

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
                incomplete_[uniform.sampler + i] = entry;
                probe_.watchTexture(uniform.sampler + i, !code_.incompleteReads.contains(uniform.sampler + i));
            }
        }
    }

    void reportMarker(const Event& event, const std::string& when) {
        const glsl::TraceSite& site = code_.trace->sites[event.index];
        findings_.add(site.kind == glsl::TraceSite::Kind::Subscript ? IndexOutOfRange : UndefinedOperation,
                      probe_.spotAt(site.place), describeMarker(site, event), when);
        code_.ignoreSitesAt(site.place);
    }

    void reportAccess(const Event& event, const std::string& when) {
        const uint32_t place = code_.placeOf(code_.source.code.code[event.index]);
        findings_.add(AccessOutOfRange, probe_.spotAt(place), probe_.describeAccess(event), when);
        code_.ignoreSitesAt(place);
    }

    // Only of a fragment shader can it be told whether a read is seen.
    void reportSample(const ir::Instruction& instruction, const std::string& when) {
        const unsigned texture = ir::samplerOf(instruction);
        const Incomplete& read = incomplete_[texture];
        const uint32_t place = code_.incompleteReads[texture] = code_.placeOf(instruction);
        probe_.watchTexture(texture, false);
        if (!isFragment()) return findings_.add(IncompleteTexture, probe_.spotAt(place), read.message(), when);
        sightings_.addUnlessSeen(placeOf(read.sampler),
                                 findings_.describe(UnseenTexture, probe_.spotAt(place), read.message(), when));
    }

    Pixel firstOf(const Pixels& pixels) const {
        const uint32_t width = draw_.state.framebuffer.width;
        return {static_cast<int32_t>(pixels.indices[0] % width), static_cast<int32_t>(pixels.indices[0] / width)};
    }

    std::string whenAt(Pixel pixel) const { return text("{}, pixel {},{}", draw_.when(), pixel.x, pixel.y); }

    void lookForTextures() {
        for (const auto& [texture, place] : code_.incompleteReads) {
            const auto read = incomplete_.find(texture);
            if (read == incomplete_.end() || findings_.isKnown(placeOf(read->second.sampler))) continue;
            Probe mended(draw_, Stage::Fragment, Purpose::Mended);
            Pixels pixels = pixelsChangedBy(draw_, mended, [&] { mended.watchTexture(read->first, true); });
            if (pixels.indices.empty()) continue;
            Finding fault = findings_.describe(IncompleteTexture, probe_.spotAt(place), read->second.message(),
                                               whenAt(firstOf(pixels)));
            sightings_.watch(draw_, std::move(pixels), placeOf(read->second.sampler), std::move(fault));
        }
    }

    // One origin of a draw is watched. Those that have their fault, or that the user ignores, make way for the next.
    void lookForNans() {
        for (Probe nans(draw_, Stage::Fragment, Purpose::Nans); nans.hasFragments();) {
            Probe mended(draw_, Stage::Fragment, Purpose::Mended);
            Pixels pixels = pixelsChangedBy(draw_, mended, [&] { mended.mendNans(); });
            if (pixels.indices.empty()) return;
            const std::vector<Invocation> fragments = nans.fragmentsAt(firstOf(pixels), 1);
            const Event event = fragments.empty() ? Event() : nans.event(fragments[0], 0);
            if (event.kind != Event::Kind::NonFinite) return;
            const ir::Instruction& origin = code_.source.code.code[event.words[1]];
            Finding fault = describeNonFinite(NanPixel, event, whenAt(firstOf(pixels)));
            if (fault.isIgnored && findings_.isNew(placeOf(origin))) findings_.add(fault);
            if (!findings_.isKnown(placeOf(origin)))
                return sightings_.watch(draw_, std::move(pixels), placeOf(origin), std::move(fault));
            code_.settleOrigin(origin);
        }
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
        Finding hint = describeNonFinite(NonFiniteOutput, event, when);
        isFragment() ? sightings_.addUnlessSeen(placeOf(origin), std::move(hint)) : findings_.add(hint);
    }

    Finding describeNonFinite(Finding::Kind kind, const Event& event, const std::string& when) const {
        const ir::Instruction& origin = code_.source.code.code[event.words[1]];
        const Spot spot = spotOf(origin);
        return findings_.describe(
            kind, spot,
            text("{} reaches {}, and comes from {}", spellFloat(std::bit_cast<float>(event.words[0])),
                 outputName(event.index), describeOrigin(origin, spot)),
            when);
    }

    const Draw& draw_;
    Findings& findings_;
    Sightings& sightings_;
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

void checkShaders(const Draw& draw, Findings& findings, Sightings& sightings) {
    bool nonFinite = false;
    for (unsigned index = 0; index < pipeline::kStageCount; ++index) {
        const auto stage = static_cast<Stage>(index);
        if (!draw.state.shaders[index]) continue;
        if (stage == Stage::Fragment && !needsFragmentShader(draw.state)) continue;
        nonFinite |= StageCheck(draw.at(stage), stage, findings, sightings).run(nonFinite);
    }
}

}  // namespace tessera::inspect
