// Builds programs from text, and runs their vertex shaders without a device.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>
#include <string>
#include <vector>

#include "codegen/compile.h"
#include "ir/typed.h"
#include "languages/glsl/compiler.h"
#include "support/float_mode.h"

namespace tessera::glsl {

struct Source {
    pipeline::Stage stage;
    std::string text;
};

inline Source vertex(std::string text) { return {pipeline::Stage::Vertex, std::move(text)}; }
inline Source geometry(std::string text) { return {pipeline::Stage::Geometry, std::move(text)}; }
inline Source fragment(std::string text) { return {pipeline::Stage::Fragment, std::move(text)}; }

struct Built {
    std::optional<Program> program;
    std::string log;
};

inline Built build(const std::vector<Source>& sources, LinkRequest request = {}, const Options& options = {},
                   const Includes& includes = {}) {
    Built built;
    for (const Source& source : sources) {
        const std::string_view strings[] = {source.text};
        const CompileResult compiled = compile(strings, source.stage, options, includes);
        built.log += infoLog(compiled.diagnostics);
        if (!compiled.shader) return built;
        request.shaders.push_back(compiled.shader);
    }
    LinkResult linked = link(request, options);
    return {std::move(linked.program), built.log + infoLog(linked.diagnostics)};
}

// Words by component, then by vertex.
using Vertices = std::array<std::array<uint32_t, codegen::kMaxLanes>, pipeline::varying::kCount>;

// Uniforms have their initial values.
inline Vertices runVertexShader(const Program& program, const codegen::Target& target, const Vertices& inputs) {
    std::vector<uint32_t> uniforms = program.reflection.defaultBlock;
    const auto end = static_cast<uint32_t>(4 * uniforms.size());
    uniforms.resize(uniforms.size() + 4);

    ir::Builder builder;
    builder.inlineFunction(program.stages[0]->code, [&](const ir::Instruction& instruction) {
        const ir::At row = {sizeof(inputs[0]) * instruction.immediate};
        const auto operand = ir::as<ir::Int>(instruction.operands[0]);
        switch (instruction.op) {
        case ir::Op::Input: return ir::loadLanes(ir::parameter(0), row).id;
        case ir::Op::Output: ir::storeLanes(ir::parameter(1), operand, {}, row); return ir::kNoValue;
        case ir::Op::Uniform:
            return ir::load(ir::parameter(2), minUnsigned(operand, end), {.memory = ir::Memory::Anytime}).id;
        default: return builder.emit(instruction);
        }
    });
    const auto kernel = target.compile(builder.finish());
    const FloatModeScope floatMode;
    Vertices outputs = {};
    for (unsigned first = 0; first < codegen::kMaxLanes; first += target.lanes()) {
        kernel->run(&inputs[0][first], &outputs[0][first], uniforms.data());
    }
    return outputs;
}

}  // namespace tessera::glsl
