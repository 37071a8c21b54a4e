// Finds the faults that lie in what a draw is given, and in what becomes of it.
#include <algorithm>
#include <bit>
#include <cstring>

#include "inspect/checks/check.h"
#include "inspect/checks/funnel.h"
#include "inspect/stand_ins.h"
#include "inspect/wording.h"
#include "languages/glsl/ast.h"
#include "pipeline/stages/variant.h"
#include "pipeline/stages/vertex_fetch.h"

namespace tessera::inspect {
namespace {

using pipeline::DrawState;
using pipeline::TextureKind;
using enum Finding::Kind;

// Tells the places apart where one kind of finding may occur.
std::string placeOf(const Draw& draw, std::string_view kind) {
    std::string place(kind);
    for (const Draw& part : draw.byProgram()) place += text(", program {}", part.notes->serial);
    return place;
}

// ---- Uniforms

// Leaving one sampler or image on unit 0 is common, and means what it says.
bool sharesItsUnit(const gl::ObservedProgram& linked, const glsl::Uniform& sampler) {
    unsigned onFirstUnit = 0;
    for (unsigned i = 0; i < linked.reflection().samplerCount; ++i) {
        const auto [unit, kind, isImage] = linked.textureOf(i);
        onFirstUnit += kind != TextureKind::None && unit == 0 && isImage == sampler.type.isImage() ? 1 : 0;
    }
    return sampler.binding < 0 && onFirstUnit > 1;
}

void checkUniforms(const Draw& draw, Findings& findings) {
    if (std::exchange(draw.notes->uniformsChecked, true)) return;
    const gl::ObservedProgram& linked = draw.linked();
    for (unsigned i = 0; i < linked.reflection().uniforms.size(); ++i) {
        const glsl::Uniform& uniform = linked.reflection().uniforms[i];
        if (uniform.block >= 0 || uniform.stages == 0 || draw.notes->setUniforms.contains(i)) continue;
        const glsl::Variable* declaration = draw.program()->declarationOf(uniform.name);
        if (!declaration || declaration->builtin || declaration->initializer) continue;
        if (uniform.type.isCounter()) continue;
        if (uniform.type.hasTexture() && !sharesItsUnit(linked, uniform)) continue;
        findings.add(UnsetUniform, draw.program()->spotOf(declaration),
                     text("the uniform '{}' is used but was never set, so it {}", uniform.name,
                          uniform.type.isSampler() ? "reads texture unit 0, as another sampler does"
                          : uniform.type.isImage() ? "uses image unit 0, as another image does"
                                                   : "is zero"),
                     draw.when());
    }
}

void checkUniformBlocks(const Draw& draw, Findings& findings) {
    const gl::ObservedProgram& linked = draw.linked();
    for (size_t i = 0; i < linked.reflection().blocks.size(); ++i) {
        const glsl::UniformBlock& block = linked.reflection().blocks[i];
        const bool isRead = std::ranges::any_of(draw.state.shaders, [&](const auto& shader) {
            return shader && std::ranges::count(shader->usage().constantBlocks, i + 1) != 0;
        });
        if (!isRead || draw.state.constants[i + 1].range.buffer ||
            !findings.isNew(placeOf(draw, "block " + block.name)))
            continue;
        findings.add(UnboundBlock, draw.program()->spotOf(draw.program()->declarationOf(block.name)),
                     text("the uniform block '{}' is used, but no buffer is bound to its binding {}", block.name,
                          linked.bindingOf(i)),
                     draw.when());
    }
}

// ---- Vertices

// -1 if there is none.
int64_t highestVertex(const Draw& draw, Findings& findings) {
    const pipeline::DrawCall& call = draw.call;
    if (!call.indices) return int64_t{call.first} + call.count - 1;
    const size_t count = std::min<size_t>(call.count, (call.indices->size() - call.indexOffset) / call.indexBytes);
    if (count < call.count && findings.isNew(placeOf(draw, "indices"))) {
        findings.add(IndexOutOfRange, {},
                     text("the draw asks for {} indices, but the element buffer has only {} from that offset on",
                          call.count, count),
                     draw.when());
    }
    const std::byte* indices =
        draw.replayer.queue.access(*call.indices, call.indexOffset, count * call.indexBytes, pipeline::Access::Read);
    int64_t highest = -1;
    for (size_t i = 0; i < count; ++i) {
        uint32_t index = 0;
        std::memcpy(&index, indices + i * call.indexBytes, call.indexBytes);
        if (!call.restarts || index != call.restartIndex) highest = std::max(highest, int64_t{index} + call.baseVertex);
    }
    return highest;
}

void checkVertexRange(const Draw& draw, Findings& findings) {
    const int64_t vertex = highestVertex(draw, findings);
    const pipeline::ComponentSet& inputs = draw.state.shaders[0]->usage().inputs;
    for (unsigned slot = 0; slot < pipeline::kMaxAttributes; ++slot) {
        const pipeline::VertexAttribute& attribute = draw.state.attributes[slot];
        if ((inputs >> size_t{4} * slot & pipeline::ComponentSet(0xf)).none()) continue;
        if (attribute.mode.type == pipeline::AttributeType::Constant || !attribute.buffer) continue;
        const pipeline::AttributeStream stream =
            describeAttribute(attribute, {attribute.buffer->memory()->host(), attribute.buffer->size()});
        const int64_t element = attribute.divisor != 0
                                    ? int64_t{draw.call.baseInstance} + (draw.call.instances - 1) / attribute.divisor
                                    : vertex;
        const int64_t end = int64_t{stream.first} + stream.count;
        if (element < end || !findings.isNew(placeOf(draw, text("attribute {}", slot)))) continue;
        std::string name = text("{}", slot);
        const Draw& part = draw.at(pipeline::Stage::Vertex);
        for (const glsl::Attribute& each :
             part.notes ? std::span(part.linked().reflection().attributes) : std::span<const glsl::Attribute>()) {
            if (each.location == static_cast<int32_t>(slot)) name = text("'{}'", each.name);
        }
        findings.add(IndexOutOfRange, {},
                     text("the index {} is out of range: the buffer of attribute {} holds {}", element, name,
                          counted(end, "element")),
                     draw.when());
    }
}

// ---- Effects

bool writesStencil(const DrawState& state, pipeline::StencilOp pipeline::StencilMode::*when) {
    return state.output.stencilTest && state.framebuffer.stencil.image &&
           std::ranges::any_of(state.output.stencil, [&](const pipeline::StencilFace& face) {
               return face.writeMask != 0 && face.mode.*when != pipeline::StencilOp::Keep;
           });
}

bool writesColor(const DrawState& state) {
    const pipeline::Shader* shader = state.shaders[kFragment];
    for (unsigned i = 0; shader && i < pipeline::kMaxColorTargets; ++i) {
        const size_t slot = shader->source().layout.broadcastColor ? 0 : i;
        const bool isOutput = (shader->usage().outputs >> 4 * slot & pipeline::ComponentSet(0xf)).any();
        if (isOutput && state.framebuffer.colors[i].image && state.output.colors[i].writeMask != 0) return true;
    }
    return false;
}

bool storesWhatPasses(const DrawState& state) {
    return writesColor(state) || (state.output.depthWrite && state.framebuffer.depth.image) ||
           writesStencil(state, &pipeline::StencilMode::pass);
}

// Equal for draws with the same program and the same tests. Fixed function counts as one program.
Digest likenessOf(const Draw& draw) {
    const pipeline::RasterState& raster = draw.state.raster;
    const pipeline::DrawModes modes = modesOf(draw.state, kindOf(tessellatedTopology(draw.state, draw.call)));
    Digester digester;
    for (const Draw& part : draw.byProgram()) digester.add(part.notes->serial);
    digester.add(modes.tests).add(modes.fragment.rasterizes).add(modes.fragment.alphaTest);
    for (const pipeline::TargetMode& target : modes.fragment.targets)
        digester.add(target.color.writeMask).add(target.format);
    return digester.add(raster.scissor)
        .add(raster.cullFront)
        .add(raster.cullBack)
        .add(raster.frontIsClockwise)
        .finish();
}

struct Rejection {
    std::string stage, cause;
};

Rejection findRejection(const Draw& draw) {
    const DrawState& state = draw.state;
    if (state.raster.discard) return {"discard", "GL_RASTERIZER_DISCARD is enabled"};
    const PrimitiveCounts primitives = countPrimitives(draw.replayer, state, draw.call);
    if (primitives.assembled == 0) {
        if (state.shaders[kEvaluation] && draw.call.count >= state.patches.vertices && !state.shaders[kGeometry])
            return {"assembly", "tessellation discarded every patch, as it does if an outer level is not positive"};
        if (state.shaders[kGeometry]) return {"assembly", "the geometry shader emitted no whole primitive"};
        return {"assembly", text("primitive assembly cannot make {} of {}", nameOf(draw.call.topology),
                                 counted(draw.call.count, "vertex"))};
    }
    const std::string example = "The first position is " + spellValue(glsl::Scalar::Float, primitives.firstPosition);
    if (primitives.clipped == primitives.assembled)
        return {"clipping",
                text("clipping rejected all of its {}. {}", counted(primitives.assembled, "primitive"), example)};
    const SampleCounts samples = countStages(draw.replayer, state, draw.call);
    if (const pipeline::Viewport& view = state.raster.viewport; samples.covered == 0) {
        return {"coverage",
                text("rasterisation found no pixel inside its primitives. {}, and the viewport is {}x{} at {},{}",
                     example, view.width, view.height, view.x, view.y)};
    }
    const std::string stage = rejectingStage(samples, state);
    return {stage.substr(0, stage.find('(')), stage + " rejected all of its fragments"};
}

}  // namespace

void checkBindings(const Draw& draw, Findings& findings) {
    for (const Draw& part : draw.byProgram()) {
        checkUniforms(part, findings);
        checkUniformBlocks(part, findings);
    }
    if (!draw.isDispatch()) checkVertexRange(draw, findings);
}

void checkEffect(const Draw& draw, uint64_t passed, Findings& findings) {
    const DrawState& state = draw.state;
    if (!draw.isDispatch() && passed != 0 && writesColor(state)) {
        for (const std::string& fault : draw.context.fixedTextureFaults())
            if (findings.isNew(fault))
                findings.add(IncompleteTexture, {}, "texturing is off, since " + fault, draw.when());
    }
    const pipeline::QueryState& queries = state.queries;
    if (state.capture.vertices || queries.samplesPassed || queries.primitivesGenerated || queries.statistics) return;
    if (draw.isDispatch() || writesMemory(state)) return;
    if (std::ranges::any_of(state.furtherStreams,
                            [](const auto& each) { return each.vertices || each.primitivesGenerated; }))
        return;
    if (passed != 0 && storesWhatPasses(state)) return findings.addFruitfulDraw(likenessOf(draw));
    if (writesStencil(state, &pipeline::StencilMode::fail) || writesStencil(state, &pipeline::StencilMode::depthFail))
        return;
    const auto [stage, cause] = passed == 0 ? findRejection(draw)
                                            : Rejection{"masks",
                                                        "its fragments pass, but the write masks, the draw buffers or "
                                                        "the shader's outputs leave nothing to store"};
    findings.addEmptyDraw(stage == "assembly" ? Digest() : likenessOf(draw), placeOf(draw, stage),
                          text("a draw with {} wrote nothing: {}", draw.shaderNames(), cause), draw.when());
}

void explainMissingUniform(const TracedProgram& program, const gl::ObservedProgram& linked, std::string_view name,
                           std::string_view when, Findings& findings) {
    const std::string_view base = glsl::splitSubscript(name).base;
    const glsl::Variable* declaration = program.declarationOf(name);
    const int index = linked.uniformIndex(base);
    bool isDeclared = false;
    std::vector<std::string> declared;
    for (const glsl::Variable* each : program.declaredUniforms()) {
        forEachLeaf(std::string(each->name), *each->type, glsl::Layout::Tight, [&](const glsl::Leaf& leaf) {
            const uint32_t element = glsl::splitSubscript(name).element.value_or(0);
            isDeclared |= leaf.name == base && element < std::max(leaf.type.length, 1u);
            declared.push_back(leaf.name);
        });
    }
    glsl::Suggestion suggestion(name);
    for (const std::string& each : declared) suggestion.consider(each);

    std::string cause = text("{} never declares it{}", program.name, suggestion.hint());
    if (index >= 0 && linked.reflection().uniforms[index].block >= 0) {
        cause = "it is in a uniform block, which takes its values from a buffer";
    } else if (name.starts_with("gl_")) {
        cause = "built-in state has no location";
    } else if (isDeclared) {
        cause = "it is declared, but was removed as unused";
    }
    findings.add(MissingUniform, program.spotOf(declaration),
                 text("glGetUniformLocation gives -1 for '{}': {}", name, cause), std::string(when));
}

}  // namespace tessera::inspect
