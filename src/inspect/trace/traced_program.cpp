// Compiles a program's texts again, and relates the result to the first link.
#include "inspect/trace/traced_program.h"

#include <algorithm>
#include <bit>

#include "inspect/trace/accesses.h"
#include "inspect/wording.h"
#include "ir/optimize.h"
#include "ir/passes/rewriter.h"
#include "languages/glsl/ast.h"

namespace tessera::inspect {
namespace {

// What the application's link would keep of the code, if only these outputs are read.
ir::Function essenceOf(ir::Function code, const pipeline::ComponentSet& read) {
    std::vector<ir::Value> kept;
    for (ir::Value i = 0; i < code.code.size(); ++i) {
        const ir::Instruction& instruction = code.code[i];
        if (instruction.op != ir::Op::Output || (!glsl::Marker::of(instruction) && read[instruction.immediate]))
            kept.push_back(i);
    }
    ir::rearrange(code, kept);
    return ir::optimize(code);
}

// The draw's blocks from 1 on. Buffers of atomic counters have no names, and go by their bindings.
std::vector<std::string> blockNamesOf(const glsl::Reflection& reflection) {
    std::vector<std::string> names;
    for (const glsl::UniformBlock& block : reflection.blocks) names.push_back("uniform " + block.name);
    for (const glsl::UniformBlock& block : reflection.storageBlocks) names.push_back("buffer " + block.name);
    for (const glsl::UniformBlock& block : reflection.counterBuffers) names.push_back(text("{}", block.binding));
    return names;
}

void adaptBlocks(const glsl::Reflection& from, const glsl::Reflection& to, pipeline::DrawState& state) {
    const auto blocks = state.constants;
    const std::vector<std::string> known = blockNamesOf(from);
    for (size_t next = 1; const std::string& name : blockNamesOf(to)) {
        const auto found = std::ranges::find(known, name);
        state.constants[next++] =
            found != known.end() ? blocks[1 + (found - known.begin())] : pipeline::ConstantBlock();
    }
}

void adaptSubroutines(const glsl::StageSubroutines& from, std::span<const uint32_t> fromWords,
                      const glsl::StageSubroutines& to, std::span<uint32_t> toWords) {
    for (const glsl::SubroutineUniform& uniform : to.uniforms) {
        const auto source = std::ranges::find(from.uniforms, uniform.name, &glsl::Resource::name);
        if (source != from.uniforms.end())
            std::copy_n(&fromWords[source->firstWord], uniform.elements(), &toWords[uniform.firstWord]);
    }
}

}  // namespace

TracedProgram::TracedProgram(const gl::ObservedProgram& original, const glsl::Reflection* producer)
    : name(original.name()) {
    glsl::Options options = original.compilerOptions();
    options.trace = true;

    // Empty strings go before each shader's own, so that a string's number is unique in the program.
    std::vector<std::string_view> padding;
    for (gl::ObservedProgram::Source& source : original.sources()) {
        std::vector<std::string>& own = source.strings;
        listings.emplace_back(source.name, source.stage, own);
        std::vector<std::string_view> strings = padding;
        strings.insert(strings.end(), own.begin(), own.end());
        padding.resize(strings.size());
        if (auto shader = glsl::compile(strings, source.stage, options, source.includes).shader)
            shaders_.push_back(std::move(shader));
    }
    if (shaders_.size() != listings.size()) return;

    glsl::LinkRequest request = original.linkRequest();
    request.shaders = shaders_;
    for (const glsl::Attribute& attribute : original.reflection().attributes) {
        if (attribute.location >= 0)
            request.attributes.push_back({attribute.name, static_cast<uint32_t>(attribute.location)});
    }
    glsl::LinkResult result = glsl::link(request, options);
    if (!result.program) {
        logLine(text("{} is too large to be traced line by line: {}", name, result.diagnostics.back().cause));
        return;
    }
    linked_ = std::move(*result.program);
    for (size_t i = 0; i < stages_.size(); ++i) {
        auto& source = linked_.stages[i];
        if (!source) continue;
        if (producer) glsl::connectInputs(*std::exchange(producer, nullptr), reflection(), *source);
        stages_[i] = std::make_unique<StageCode>(std::move(*source), &linked_.trace);
    }
    for (const glsl::Uniform& uniform : reflection().uniforms) {
        for (const std::unique_ptr<StageCode>& stage : stages_) {
            if (stage && uniform.type.isImage())
                std::fill_n(&stage->imageKinds[uniform.sampler], uniform.elements(), uniform.type.texture);
        }
    }
    findWhatMatters();
}

// Markers keep code alive that the application's link drops. GL feeds it nothing, so its faults would be false.
void TracedProgram::findWhatMatters() {
    const pipeline::ComponentSet everything = pipeline::ComponentSet().set();
    const pipeline::ComponentSet builtIns = everything >> (pipeline::varying::kCount - pipeline::varying::kGeneric);
    pipeline::ComponentSet read = everything;
    for (size_t i = stages_.size(); i-- > 0;) {
        if (!stages_[i]) continue;
        StageCode& stage = *stages_[i];
        for (const glsl::TraceOutput& output : linked_.trace.outputs) {
            if (output.stage == stage.source.stage && (output.patch || read[output.component]))
                stage.checkedOutputs.insert(output.component + (output.patch ? kPatchOutput : 0));
        }
        const ir::Function essence = essenceOf(stage.source.code, read);
        read = builtIns;
        if (stage.source.stage == pipeline::Stage::Fragment) {
            for (const auto& captured : linked_.reflection.capturedComponents) read.set(captured.component);
        }
        std::set<uint32_t> places;
        for (const ir::Instruction& instruction : essence.code) {
            places.insert(stage.placeOf(instruction));
            if (instruction.op == ir::Op::Input || instruction.op == ir::Op::InputOf ||
                instruction.op == ir::Op::InputAt)
                read.set(std::bit_cast<ir::InputSlot>(instruction.immediate).component);
        }
        for (const ir::Instruction& instruction : stage.source.code.code) {
            if (isBoundedAccess(instruction) && !places.contains(stage.placeOf(instruction)))
                stage.ignoreSitesAt(stage.placeOf(instruction));
        }
        for (const glsl::TraceSite& site : linked_.trace.sites) {
            if (site.kind == glsl::TraceSite::Kind::Undefined && !places.contains(site.place))
                stage.ignoreSitesAt(site.place);
        }
    }
}

Spot TracedProgram::spotAt(uint32_t place) const {
    const glsl::TracePlace& at = linked_.trace.places[place];
    return spotAt({at.line, static_cast<uint16_t>(at.string), static_cast<uint16_t>(at.column)});
}

Spot TracedProgram::spotOf(const glsl::Variable* declaration) const {
    return declaration ? spotAt(declaration->location) : Spot();
}

Spot TracedProgram::spotAt(glsl::Location location) const {
    size_t string = location.string;
    for (const Listing& listing : listings) {
        if (string >= listing.strings.size()) {
            string -= listing.strings.size();
            continue;
        }
        const std::vector<SourceLine>& lines = listing.strings[string];
        if (location.line == 0 || location.line > lines.size()) break;
        return {&listing, &lines[location.line - 1], location.column};
    }
    return {};
}

std::vector<const glsl::Variable*> TracedProgram::declaredUniforms() const {
    std::vector<const glsl::Variable*> uniforms;
    for (const auto& shader : shaders_) {
        for (const glsl::Variable* global : shader->globals) {
            if (global->isInterface(glsl::StorageClass::Uniform)) uniforms.push_back(global);
        }
    }
    return uniforms;
}

const glsl::Variable* TracedProgram::declarationOf(std::string_view uniform) const {
    const std::string_view root = uniform.substr(0, uniform.find_first_of(".["));
    const glsl::Variable* found = nullptr;
    for (const glsl::Variable* each : declaredUniforms()) {
        if (each->linkName() == root && (!found || each->initializer)) found = each;
    }
    return found;
}

void TracedProgram::adapt(const gl::ObservedProgram& original, pipeline::DrawState& state,
                          std::vector<uint32_t>& words) const {
    // What the application's shaders do not use is stale.
    const uint32_t fed = state.shaders[0] ? state.shaders[0]->usage().attributes : 0;
    for (unsigned slot = 0; slot < pipeline::kMaxAttributes; ++slot) {
        if ((fed >> slot & 1) == 0 && static_cast<int>(slot) != state.raster.edgeFlagAttribute)
            state.attributes[slot] = {};
    }
    const std::vector textures(state.textures.begin(), state.textures.begin() + original.reflection().samplerCount);
    std::fill_n(state.textures.begin(), reflection().samplerCount,
                pipeline::TextureBinding{{.format = pipeline::kRgba32Float}});

    words = reflection().defaultBlock;
    for (const glsl::Uniform& uniform : reflection().uniforms) {
        const int index = original.uniformIndex(uniform.name);
        if (uniform.block >= 0 || uniform.type.isCounter() || index < 0) continue;
        const glsl::Uniform& source = original.reflection().uniforms[index];
        const uint32_t elements = uniform.elements();
        if (uniform.type.hasTexture()) {
            std::copy_n(&textures[source.sampler], elements, &state.textures[uniform.sampler]);
        } else {
            std::copy_n(&original.defaultBlock()[source.offset / 4], elements * uniform.type.words(),
                        &words[uniform.offset / 4]);
        }
    }
    for (size_t i = 0; i < pipeline::kStageCount; ++i)
        adaptSubroutines(original.reflection().subroutines[i], original.defaultBlock(), reflection().subroutines[i],
                         words);
    adaptBlocks(original.reflection(), reflection(), state);
    state.constants[0] = {std::as_bytes(std::span(words))};
}

}  // namespace tessera::inspect
