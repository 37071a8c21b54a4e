// tessera check: compiles and links shader files on the driver, with its warnings about likely mistakes turned on.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "commands.h"
#include "findings.h"
#include "headless.h"
#include "tools/project/compiler.h"
#include "tools/project/shadertoy.h"

namespace tessera::tool {
namespace {

namespace fs = std::filesystem;

// The tabs of a Shadertoy project go together, and a compute shader is never linked with another stage.
std::map<std::pair<fs::path, int>, std::vector<std::string>> groupIntoProjects(const CheckOptions& options) {
    enum Kind : uint8_t { kStages, kCompute, kShadertoy };
    std::map<std::pair<fs::path, int>, std::vector<std::string>> projects;
    std::vector<std::string> files;
    std::set<GLenum> stages;
    for (const std::string& path : options.files) {
        if (const std::optional<fs::path> project = findShadertoyProject(path)) {
            projects[{*project, kShadertoy}] = {path};
        } else {
            stages.insert(stageOf(files.emplace_back(path)));
        }
    }
    const bool isOneProgram = options.together || stages.size() == files.size();
    for (const std::string& path : files) {
        const fs::path stem = isOneProgram ? "" : withoutGlsl(path).replace_extension();
        projects[{stem, stageOf(path) == GL_COMPUTE_SHADER ? kCompute : kStages}].push_back(path);
    }
    return projects;
}

// With --together, the parts of a compute shader are one program too.
void joinComputeShaders(std::vector<Pass>& passes) {
    while (passes.size() > 1 && passes[0].role == Pass::Role::Compute) {
        passes[0].shaders.push_back(std::move(passes[1].shaders[0]));
        passes.erase(passes.begin() + 1);
    }
}

// Passes share their files, so each thing is said once, and a uniform is unused only if no pass uses it.
std::vector<Diagnostic> checkProject(const Headless& driver, Project& project) {
    const Compiler compiler(project, [&](const char* name) { return driver.glFunction<void>(name); });
    std::vector<Diagnostic> all, distinct;
    std::map<std::string, ptrdiff_t> passesWithFile;
    for (Pass& pass : project.passes) {
        compiler.findCubeChannels(pass);
        std::ranges::move(compiler.build(pass, compiler.textsOf(pass)).diagnostics, std::back_inserter(all));
        for (const Shader& shader : pass.shaders) ++passesWithFile[project.sources.files[shader.file].path];
    }
    for (const Diagnostic& each : all) {
        const auto passes = passesWithFile.try_emplace(each.file, std::ssize(project.passes)).first->second;
        const bool isUsedElsewhere = each.message.ends_with("is never used") && std::ranges::count(all, each) < passes;
        // A stage may be checked without the others.
        const bool isExpected = each.message.starts_with("the program has no ");
        if (!isUsedElsewhere && !isExpected && std::ranges::count(distinct, each) == 0) distinct.push_back(each);
    }
    return distinct;
}

std::string asSarif(std::span<const Diagnostic> diagnostics) {
    std::vector<Finding> findings;
    for (const Diagnostic& each : diagnostics) {
        findings.push_back({each.isError() ? "fault" : "hint", "compile-" + each.severity, each.file, each.line,
                            each.column, each.message});
    }
    return findingsAsSarif(findings);
}

}  // namespace

int check(const CheckOptions& options) {
    const auto groups = groupIntoProjects(options);
    applyDriverEnvironment({});
    setenv("TESSERA_DEBUG", "lint", 1);
    const Headless driver;

    ProjectOptions projectOptions = options.project;
    if (options.es) projectOptions.version = "100";
    std::vector<Diagnostic> diagnostics;
    std::optional<Api> current;
    for (const auto& [name, paths] : groups) {
        Inputs inputs;
        Project project(paths, projectOptions, inputs);
        joinComputeShaders(project.passes);
        const Api api = project.passes[0].shaders[0].isEs ? Api::Es : Api::Compatibility;
        if (std::exchange(current, api) != api) driver.makeContext(api);
        std::ranges::move(checkProject(driver, project), std::back_inserter(diagnostics));
    }
    const auto format = options.sarif ? asSarif : options.json ? asJson : asText;
    std::fputs(format(diagnostics).c_str(), stdout);
    return std::ranges::any_of(diagnostics, &Diagnostic::isError) ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace tessera::tool
