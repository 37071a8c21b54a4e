// Runs the front end on one shader.
#include "languages/glsl/compiler.h"
#include "languages/glsl/lint.h"
#include "languages/glsl/syntax/parser.h"
#include "support/float_mode.h"

namespace tessera::glsl {

CompileResult compile(std::span<const std::string_view> strings, Stage stage, const Options& options) {
    const FloatModeScope floatMode;
    auto shader = std::make_shared<Shader>();
    shader->language.stage = stage;
    Unit unit(*shader, options.limits);
    attempt([&] {
        const PreprocessedText text = preprocess(strings, stage, options, unit.names, unit);
        Parser(unit, text).parseShader();
        if (options.lint && !unit.failed()) lintShader(*shader, unit);
    });
    return {unit.failed() ? nullptr : std::move(shader), unit.take()};
}

}  // namespace tessera::glsl
