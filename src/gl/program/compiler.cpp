// The GLSL compiler's settings for a context, and where its results go.
#include "gl/program/compiler.h"

#include "gl/debug/debug.h"
#include "gl/draw/capture.h"
#include "gl/observer.h"
#include "gl/program/executable.h"
#include "gl/program/program_state.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

uint16_t languageVersion(const Context& context) {
    if (context.isEs()) return context.version >= 30 ? 300 : 100;
    if (context.version >= 33) return 330;
    return static_cast<uint16_t>(context.version >= 30 ? 130 + 10 * (context.version - 30) : 120);
}

void report(Context& context, std::span<const glsl::Diagnostic> diagnostics, std::string& log) {
    for (const glsl::Diagnostic& diagnostic : diagnostics) {
        const std::string line = glsl::infoLog({&diagnostic, 1});
        log += line;
        const std::string_view message = std::string_view(line).substr(0, line.find_last_not_of('\n') + 1);
        const bool isError = diagnostic.severity == glsl::Severity::Error;
        const GLenum type = isError ? GL_DEBUG_TYPE_ERROR : GL_DEBUG_TYPE_OTHER;
        const GLenum severity = isError ? GL_DEBUG_SEVERITY_HIGH : GL_DEBUG_SEVERITY_LOW;
        sendDebugMessage(context, {GL_DEBUG_SOURCE_SHADER_COMPILER, type, severity}, message);
        if (debugging(DebugFlag::Shaders)) logLine(message);
        if (Observer* watcher = observer(); watcher && isError) watcher->failed(text("GLSL {}", message));
    }
}

void printSource(const ShaderText& source) {
    constexpr const char* kStageNames[] = {"vertex", "geometry", "fragment"};
    std::string listing = text("compiling a {} shader:\n", kStageNames[static_cast<size_t>(source.stage)]);
    for (const std::string& string : source.strings) listing += string;
    logLine(listing);
}

}  // namespace

const glsl::Options& compilerOptions(Context& context) {
    std::optional<glsl::Options>& options = context.program->compilerOptions;
    if (!options) {
        const glsl::Api desktopApi = context.isCore() ? glsl::Api::Core : glsl::Api::Compatibility;
        options = {context.isEs() ? glsl::Api::Es : desktopApi, languageVersion(context),
                   glsl::findExtensions([&](std::string_view name) { return context.advertises(name); })};
        options->lint = debugging(DebugFlag::Lint);
    }
    return *options;
}

std::shared_ptr<const glsl::Shader> compileText(Context& context, const ShaderText& source, std::string& log) {
    if (debugging(DebugFlag::Shaders)) printSource(source);
    const std::vector<std::string_view> strings(source.strings.begin(), source.strings.end());
    glsl::CompileResult result = glsl::compile(strings, source.stage, compilerOptions(context));
    report(context, result.diagnostics, log);
    return std::move(result.shader);
}

void unlinkProgram(Context& context, Program& program) {
    require(!isCapturedFrom(context, program), GL_INVALID_OPERATION, "transform feedback is using program {}",
            program.name);
    program.linked = program.validated = false;
    program.log.clear();
    if (program.users == 0) program.executable = nullptr;
}

void linkProgram(Context& context, Program& program, LinkInputs inputs, CompiledShaders shaders) {
    if (debugging(DebugFlag::Shaders)) logLine(text("linking program {}", program.name));
    glsl::LinkResult result = glsl::link(
        {std::move(shaders), inputs.attributes, inputs.outputs, inputs.capturedVaryings, inputs.captureSeparately},
        compilerOptions(context));
    if (result.program) {
        program.executable = std::make_shared<Executable>(std::move(*result.program), std::move(inputs));
        if (program.executable->reflection.prints) wakeObserver();
        program.linked = true;
        program.retrievable = program.retrievableAfterLink;
        if (context.program->current.get() == &program) context.markDirty(dirty::kProgram);
    }
    report(context, result.diagnostics, program.log);
}

void refuseLink(Context& context, Program& program, std::string cause) {
    const glsl::Diagnostic diagnostic = {.cause = std::move(cause)};
    report(context, {&diagnostic, 1}, program.log);
}

}  // namespace tessera::gl
