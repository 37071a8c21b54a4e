// Runs the front end on one shader.
#include "languages/glsl/compiler.h"
#include "languages/glsl/lint.h"
#include "languages/glsl/syntax/parser.h"
#include "support/float_mode.h"

namespace tessera::glsl {

CompileResult compile(std::span<const std::string_view> strings, Stage stage, const Options& options,
                      const Includes& includes) {
    const FloatModeScope floatMode;
    auto shader = std::make_shared<Shader>();
    shader->language.stage = stage;
    Unit unit(*shader, options.limits);
    attempt([&] {
        IncludeTree tree(includes.strings, includes.searchPaths);
        const PreprocessedText text = preprocess(strings, stage, options, {tree, shader->paths}, unit.names, unit);
        Parser(unit, text).parseShader();
        if (options.lint && !unit.failed()) lintShader(*shader, unit);
    });
    std::vector<Diagnostic> diagnostics = unit.take();
    for (Diagnostic& each : diagnostics) each.path = pathNumbered(shader->paths, each.string);
    return {unit.failed() ? nullptr : std::move(shader), std::move(diagnostics)};
}

Includes gatherIncludes(std::span<const std::string_view> strings, Stage stage, const Options& options,
                        const NamedStrings& tree, std::vector<std::string> searchPaths) {
    Includes includes = {{}, std::move(searchPaths)};
    IncludeTree recording(tree, includes.searchPaths, &includes.strings);
    Arena arena;
    NameTable names(arena);
    Diagnostics unheard;
    std::vector<std::string_view> paths;
    attempt([&] { preprocess(strings, stage, options, {recording, paths}, names, unheard); });
    return includes;
}

}  // namespace tessera::glsl
