// tessera check: compiles and links shader files on the driver, with its warnings about likely mistakes turned on.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "commands.h"
#include "conventions.h"
#include "findings.h"
#include "headless.h"

namespace tessera::tool {
namespace {

namespace fs = std::filesystem;

// A compute shader is never linked with another stage.
using ProgramName = std::pair<fs::path, bool>;

std::map<ProgramName, std::vector<ShaderFile>> groupIntoPrograms(const CheckOptions& options) {
    std::set<GLenum> stages;
    for (const std::string& path : options.files) stages.insert(stageOf(path));
    const bool isOneProgram = options.together || stages.size() == options.files.size();
    std::map<ProgramName, std::vector<ShaderFile>> programs;
    for (const std::string& path : options.files) {
        const fs::path stem = isOneProgram ? "" : withoutGlsl(path).replace_extension();
        programs[{stem, stageOf(path) == GL_COMPUTE_SHADER}].push_back(readFile(path));
    }
    return programs;
}

bool isEs(ShaderFile file, bool byDefault) {
    if (adoptShadertoy(stageOf(file.path), file.text)) return true;
    std::istringstream lines(withoutMark(file.text));
    for (std::string line; std::getline(lines, line);) {
        unsigned version = 0;
        char profile = 0;
        if (std::sscanf(line.c_str(), " # version %u %c", &version, &profile) > 0)
            return version == 100 || profile == 'e';
    }
    return byDefault;
}

// Empty strings go before the text, so that the linker's messages number each file by its index.
std::vector<Finding> attach(const Headless& driver, GLuint program, const ShaderFile& file, size_t index) {
    std::string text = file.text;
    if (adoptShadertoy(stageOf(file.path), text))
        text = kShadertoyHeader + ("#line 1\n" + withoutMark(text)) + kShadertoyMain;
    std::vector<const char*> strings(index + 1, text.c_str());
    std::vector<GLint> lengths(index + 1, 0);
    lengths.back() = static_cast<GLint>(text.size());
    const GLuint shader = GL(driver, glCreateShader)(stageOf(file.path));
    GL(driver, glShaderSource)(shader, static_cast<GLsizei>(strings.size()), strings.data(), lengths.data());
    GL(driver, glCompileShader)(shader);
    GL(driver, glAttachShader)(program, shader);
    return parseInfoLog(infoLog(shader, GL(driver, glGetShaderiv), GL(driver, glGetShaderInfoLog)), {&file, 1});
}

bool hasError(const std::vector<Finding>& findings) {
    return std::any_of(findings.begin(), findings.end(), std::mem_fn(&Finding::isError));
}

std::vector<Finding> checkProgram(const Headless& driver, const std::vector<ShaderFile>& files) {
    std::vector<Finding> findings;
    const GLuint program = GL(driver, glCreateProgram)();
    for (size_t i = 0; i < files.size(); ++i) {
        for (Finding& finding : attach(driver, program, files[i], i)) findings.push_back(std::move(finding));
    }
    if (hasError(findings)) return findings;
    GL(driver, glLinkProgram)(program);
    for (Finding& finding :
         parseInfoLog(infoLog(program, GL(driver, glGetProgramiv), GL(driver, glGetProgramInfoLog)), files)) {
        // A stage may be checked without the others.
        const bool isOfAddedCode = finding.line == 0 && finding.column != 0 && !finding.isError();
        if (!finding.message.starts_with("the program has no ") && !isOfAddedCode)
            findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace

int check(const CheckOptions& options) {
    const auto programs = groupIntoPrograms(options);
    applyDriverEnvironment({});
    setenv("TESSERA_DEBUG", "lint", 1);
    const Headless driver;

    std::vector<Finding> findings;
    std::optional<Api> current;
    for (const auto& [name, files] : programs) {
        const Api api = isEs(files[0], options.es) ? Api::Es : Api::Compatibility;
        if (std::exchange(current, api) != api) driver.makeContext(api);
        for (Finding& finding : checkProgram(driver, files)) findings.push_back(std::move(finding));
    }
    std::fputs((options.json ? asJson(findings) : asText(findings)).c_str(), stdout);
    return hasError(findings) ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace tessera::tool
