// The GLSL compiler's settings for a context, and where its results go.
#include "gl/program/compiler.h"

#include "gl/debug/debug.h"
#include "gl/debug/debug_state.h"
#include "gl/draw/capture.h"
#include "gl/observer.h"
#include "gl/program/executable.h"
#include "gl/program/program_state.h"
#include "support/settings.h"
#include "support/tasks/scheduler.h"
#include "support/text.h"

namespace tessera::gl {

// It touches no context, so any thread can run it.
class CompilerTask : public Task {
public:
    explicit CompilerTask(const glsl::Options& options) : options_(options) {}

    // Throws what the work threw.
    void finish() {
        waitFor(*this);
        if (failure_) std::rethrow_exception(failure_);
    }

    bool hasFailed() const { return isDone() && failure_; }

protected:
    glsl::Options options_;

private:
    virtual void work() = 0;
    void run() noexcept final {
        try {
            work();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    std::exception_ptr failure_;
};

class Compilation final : public CompilerTask {
public:
    Compilation(const glsl::Options& options, std::shared_ptr<const ShaderText> text)
        : CompilerTask(options), source(std::move(text)) {}

    const std::shared_ptr<const ShaderText> source;
    glsl::CompileResult result;

private:
    void work() override {
        const std::vector<std::string_view> strings(source->strings.begin(), source->strings.end());
        result = source->module.empty()
                     ? glsl::compile(strings, source->stage, options_, source->includes)
                     : spirv::compile(source->module, source->stage, source->specialization, options_);
    }
};

class Link final : public CompilerTask {
public:
    Link(const glsl::Options& options, LinkInputs inputs, std::vector<LinkedShader> shaders)
        : CompilerTask(options), inputs_(std::move(inputs)), shaders_(std::move(shaders)) {}

    std::shared_ptr<Executable> executable;  // null after an error
    std::vector<glsl::Diagnostic> diagnostics;
    std::shared_ptr<const Link> earlier;  // which is alike, and runs first

    bool isLike(const Link& other) const {
        const auto choices = [](const LinkInputs& inputs) {
            return std::tie(inputs.attributes, inputs.outputs, inputs.capturedVaryings, inputs.captureSeparately,
                            inputs.separable);
        };
        return choices(inputs_) == choices(other.inputs_) &&
               std::ranges::equal(shaders_, other.shaders_, {}, &LinkedShader::compilation, &LinkedShader::compilation);
    }

private:
    void work() override {
        const std::shared_ptr<const Link> alike = std::move(earlier);
        std::vector<std::shared_ptr<const glsl::Shader>> compiled;
        LinkInputs inputs = inputs_;
        inputs.texts.clear();
        for (const LinkedShader& shader : shaders_) {
            if (!accepts(shader)) return;
            compiled.push_back(shader.compilation->result.shader);
            inputs.texts.push_back(shader.compilation->source);
        }
        if (alike != nullptr && alike->executable != nullptr) {
            linkerDiagnostics_ = alike->linkerDiagnostics_;
            executable = std::make_shared<Executable>(*alike->executable, std::move(inputs));
        } else {
            glsl::LinkResult result = glsl::link({std::move(compiled), inputs.attributes, inputs.outputs,
                                                  inputs.capturedVaryings, inputs.captureSeparately, inputs.separable},
                                                 options_);
            linkerDiagnostics_ = std::move(result.diagnostics);
            if (result.program)
                executable = std::make_shared<Executable>(std::move(*result.program), std::move(inputs));
        }
        diagnostics.insert(diagnostics.end(), linkerDiagnostics_.begin(), linkerDiagnostics_.end());
    }

    bool accepts(const LinkedShader& shader) {
        if (shader.name == 0) {
            const auto& own = shader.compilation->result.diagnostics;
            diagnostics.insert(diagnostics.end(), own.begin(), own.end());
        }
        if (shader.compilation != nullptr && shader.compilation->result.shader != nullptr) return true;
        diagnostics.push_back({.cause = shader.name == 0
                                            ? "the program holds a shader that this context cannot compile"
                                            : text("shader {} has not been compiled successfully", shader.name)});
        return false;
    }

    const LinkInputs inputs_;
    const std::vector<LinkedShader> shaders_;
    std::vector<glsl::Diagnostic> linkerDiagnostics_;
};

namespace {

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
        if (Observer* watcher = observer(); watcher && isError)
            watcher->failed(Observer::Failure::Compile, text("GLSL {}", message));
    }
}

void printSource(const ShaderText& source) {
    constexpr const char* kStageNames[] = {
        "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"};
    std::string listing = text("compiling a {} shader:\n", kStageNames[static_cast<size_t>(source.stage)]);
    for (const std::string& string : source.strings) listing += string;
    logLine(listing);
}

// Whoever listens for diagnostics expects them during the call that causes them.
bool compilesInBackground(const Context& context) {
    return context.program->compilerThreads != 0 && !context.debug->enabled && observer() == nullptr &&
           !debugging(DebugFlag::Shaders) && context.queue->isAsynchronous();
}

void start(Context& context, const std::shared_ptr<Task>& task, bool isLong, const TaskList& prerequisites = {}) {
    constexpr size_t kMostUnfinished = 1024;
    std::deque<std::weak_ptr<Task>>& started = context.program->compilerTasks;
    for (; !started.empty(); started.pop_front()) {
        const std::shared_ptr<Task> oldest = started.front().lock();
        if (oldest == nullptr || oldest->isDone()) continue;
        if (started.size() < kMostUnfinished) break;
        waitFor(*oldest);
    }
    started.push_back(task);
    schedule(task, prerequisites);
    // One program of short shaders is done before a worker has woken. Asking whether it is complete still wakes one.
    constexpr size_t kTasksOfOneProgram = 3;
    if (compilesInBackground(context) && (isLong || started.size() > kTasksOfOneProgram)) wakeWorkers();
}

// These bound the memory that deleted shaders keep.
constexpr size_t kRecentLinks = 8, kLongestRecentText = 256 << 10;

size_t lengthOf(const ShaderText& source) {
    size_t length = source.module.size();
    for (const std::string& string : source.strings) length += string.size();
    for (const auto& [location, string] : source.includes.strings) length += string.size();
    return length;
}

template <class Work, class Matches>
std::shared_ptr<Work> takeIf(std::deque<std::shared_ptr<Work>>& recent, const Matches& matches) {
    const auto found =
        std::ranges::find_if(recent, [&](const auto& each) { return !each->hasFailed() && matches(*each); });
    if (found == recent.end()) return nullptr;
    std::shared_ptr<Work> work = std::move(*found);
    recent.erase(found);
    return work;
}

template <class Work>
void remember(std::deque<std::shared_ptr<Work>>& recent, std::shared_ptr<Work> work, size_t most) {
    if (recent.size() == most) recent.pop_back();
    recent.push_front(std::move(work));
}

}  // namespace

const glsl::Options& compilerOptions(Context& context) {
    std::optional<glsl::Options>& options = context.program->compilerOptions;
    if (!options) {
        const glsl::Api desktopApi = context.isCore() ? glsl::Api::Core : glsl::Api::Compatibility;
        // The ES languages keep their extensions on the desktop.
        const Profile es(Api::Es);
        const auto offers = [&](std::string_view name) { return context.advertises(name) || es.advertises(name); };
        options = {context.isEs() ? glsl::Api::Es : desktopApi, context.languageVersion(),
                   glsl::findExtensions(offers)};
        options->lint = debugging(DebugFlag::Lint);
    }
    return *options;
}

std::shared_ptr<Compilation> startCompile(Context& context, std::shared_ptr<const ShaderText> source) {
    if (debugging(DebugFlag::Shaders)) printSource(*source);
    auto& recent = context.program->recentCompilations;
    std::shared_ptr<Compilation> compilation =
        takeIf(recent, [&](const Compilation& each) { return *each.source == *source; });
    const size_t length = lengthOf(*source);
    if (compilation == nullptr) {
        constexpr size_t kLongText = 2000;
        compilation = std::make_shared<Compilation>(compilerOptions(context), std::move(source));
        start(context, compilation, length > kLongText);
    }
    if (length <= kLongestRecentText) remember(recent, compilation, 2 * kRecentLinks);
    return compilation;
}

std::shared_ptr<const ShaderText> withIncludes(Context& context, std::shared_ptr<const ShaderText> source,
                                               std::vector<std::string> searchPaths) {
    const glsl::NamedStrings& tree = context.shared->program->namedStrings;
    if (source == nullptr || tree.empty()) return source;
    const std::vector<std::string_view> strings(source->strings.begin(), source->strings.end());
    const auto whole = std::make_shared<ShaderText>(*source);
    whole->includes =
        glsl::gatherIncludes(strings, source->stage, compilerOptions(context), tree, std::move(searchPaths));
    return whole;
}

void compileShader(Context& context, ShaderObject& shader, std::vector<std::string> searchPaths) {
    require(shader.binary == nullptr, GL_INVALID_OPERATION, "shader {} holds SPIR-V, and needs glSpecializeShader",
            shader.name);
    shader.compiledText = withIncludes(context, shader.text, std::move(searchPaths));
    shader.compilation = shader.text ? startCompile(context, shader.compiledText) : nullptr;
    shader.log = shader.text ? "" : "error: the shader has no source\n";
    shader.compiled = false;
    shader.isCompiling = shader.text != nullptr;
    if (!compilesInBackground(context)) finishCompile(context, shader);
}

void specializeShader(Context& context, ShaderObject& shader, std::shared_ptr<const ShaderText> source) {
    shader.compiledText = std::move(source);
    shader.compilation = startCompile(context, shader.compiledText);
    shader.isCompiling = true;
    if (!compilesInBackground(context)) finishCompile(context, shader);
}

void finishCompile(Context& context, ShaderObject& shader) {
    if (!std::exchange(shader.isCompiling, false)) return;
    const std::shared_ptr<Compilation> compilation = shader.compilation;
    compilation->finish();
    shader.compiled = compilation->result.shader != nullptr;
    report(context, compilation->result.diagnostics, shader.log);
}

bool isComplete(const ShaderObject& shader) { return !shader.isCompiling || waitFor(*shader.compilation, {}); }
bool isComplete(const Program& program) { return program.link == nullptr || waitFor(*program.link, {}); }

void unlinkProgram(Context& context, Program& program) {
    require(!isCapturedFrom(context, program), GL_INVALID_OPERATION, "transform feedback is using program {}",
            program.name);
    program.link = nullptr;
    program.linked = program.validated = false;
    program.log.clear();
    if (program.users == 0) program.executable = nullptr;
}

void linkProgram(Context& context, Program& program, LinkInputs inputs, std::vector<LinkedShader> shaders) {
    if (debugging(DebugFlag::Shaders)) logLine(text("linking program {}", program.name));
    TaskList prerequisites;
    size_t length = 0;
    for (const LinkedShader& shader : shaders) {
        if (shader.compilation == nullptr) continue;
        prerequisites.push_back(shader.compilation);
        length += lengthOf(*shader.compilation->source);
    }
    const auto link = std::make_shared<Link>(compilerOptions(context), std::move(inputs), std::move(shaders));
    auto& recent = context.program->recentLinks;
    if (const std::shared_ptr<Link> alike = takeIf(recent, [&](const Link& each) { return each.isLike(*link); })) {
        link->earlier = alike;
        prerequisites.push_back(alike);
    }
    start(context, link, false, prerequisites);
    if (length <= kLongestRecentText) remember(recent, link, kRecentLinks);
    program.link = link;
    // Draws do not ask about the program that is in use.
    if (!compilesInBackground(context) || program.users != 0) finishLink(context, program);
}

void finishLink(Context& context, Program& program) {
    const std::shared_ptr<Link> link = std::exchange(program.link, nullptr);
    if (link == nullptr) return;
    link->finish();
    if (link->executable != nullptr) {
        program.executable = link->executable;
        if (program.executable->reflection.prints) wakeObserver();
        program.linked = true;
        program.retrievable = program.retrievableAfterLink;
        if (program.users != 0) context.markDirty(dirty::kProgram);
    }
    report(context, link->diagnostics, program.log);
}

void refuseLink(Context& context, Program& program, std::string cause) {
    const glsl::Diagnostic diagnostic = {.cause = std::move(cause)};
    report(context, {&diagnostic, 1}, program.log);
}

}  // namespace tessera::gl
