// Compiles a program's texts again, and relates the result to the first link.
#include "inspect/trace/traced_program.h"

#include <algorithm>
#include <bit>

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

}  // namespace

TracedProgram::TracedProgram(const gl::ObservedProgram& original) : name(original.name()) {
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
        if (auto shader = glsl::compile(strings, source.stage, options).shader) shaders_.push_back(std::move(shader));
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
        if (auto& source = linked_.stages[i])
            stages_[i] = std::make_unique<StageCode>(std::move(*source), &linked_.trace);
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
            if (output.stage == stage.source.stage && read[output.component])
                stage.checkedOutputs.set(output.component);
        }
        const ir::Function essence = essenceOf(stage.source.code, read);
        read = builtIns;
        if (stage.source.stage == pipeline::Stage::Fragment) {
            for (const auto& captured : linked_.reflection.capturedComponents) read.set(captured.component);
        }
        std::set<uint32_t> places;
        for (const ir::Instruction& instruction : essence.code) {
            places.insert(stage.placeOf(instruction));
            if (instruction.op == ir::Op::Input)
                read.set(std::bit_cast<ir::InputSlot>(instruction.immediate).component);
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
    const pipeline::ComponentSet& fed = state.shaders[0]->usage().inputs;
    for (unsigned slot = 0; slot < pipeline::kMaxAttributes; ++slot) {
        const bool isFed = (fed >> size_t{4} * slot & pipeline::ComponentSet(0xf)).any();
        if (!isFed && static_cast<int>(slot) != state.raster.edgeFlagAttribute) state.attributes[slot] = {};
    }
    const std::vector textures(state.textures.begin(), state.textures.begin() + original.reflection().samplerCount);
    std::fill_n(state.textures.begin(), reflection().samplerCount,
                pipeline::TextureBinding{{.format = pipeline::kRgba32Float}});

    words = reflection().defaultBlock;
    for (const glsl::Uniform& uniform : reflection().uniforms) {
        const int index = original.uniformIndex(uniform.name);
        if (uniform.block >= 0 || index < 0) continue;
        const glsl::Uniform& source = original.reflection().uniforms[index];
        const uint32_t elements = std::max(uniform.arraySize, 1u);
        if (uniform.type.isSampler()) {
            std::copy_n(&textures[source.sampler], elements, &state.textures[uniform.sampler]);
        } else {
            std::copy_n(&original.defaultBlock()[source.offset / 4], elements * uniform.type.components(),
                        &words[uniform.offset / 4]);
        }
    }
    state.constants[0] = {std::as_bytes(std::span(words))};
}

}  // namespace tessera::inspect
