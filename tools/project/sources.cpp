// Follows #include, and leaves every other directive to the compiler. The result has a #line at each change of file,
// with the file's name in a comment, from which the driver's debugger takes it.
//
// A file is included once, as in glslViewer. Conditions are not evaluated here, so a file is left out only if it stood
// in a branch that is still open; otherwise a guard of our own lets the compiler decide. The two ways in which C
// programmers repeat a file on purpose still work: inside braces, and several times from one file.
#include "tools/project/sources.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>
#include <stdexcept>

namespace tessera::tool {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostLevels = 64;

// With the lines that a backslash or a block comment joins to it.
struct LogicalLine {
    std::string_view text;
    std::string code;  // without comments
    unsigned lines = 0;
};

LogicalLine takeLine(std::string_view& rest) {
    enum class In : uint8_t { Code, LineComment, BlockComment } in = In::Code;
    LogicalLine line;
    size_t at = 0;
    for (bool ended = false; !ended && at < rest.size(); ++at) {
        const std::string_view pair = rest.substr(at, 2);
        if (rest[at] == '\n' || rest[at] == '\r') {
            ended = in != In::BlockComment && (at == 0 || rest[at - 1] != '\\');
            at += pair == "\r\n" ? 1 : 0;
            ++line.lines;
        } else if (in == In::Code && (pair == "//" || pair == "/*")) {
            in = rest[++at] == '/' ? In::LineComment : In::BlockComment;
            line.code += ' ';
        } else if (in == In::BlockComment && pair == "*/") {
            in = In::Code;
            ++at;
        } else if (in == In::Code) {
            line.code += rest[at];
        }
    }
    line.text = rest.substr(0, at);
    rest.remove_prefix(at);
    return line;
}

struct Directive {
    std::string name, operands;
};

// Its name is empty if the line is no directive. glslViewer's "#pragma include" is an #include.
Directive directiveOf(const LogicalLine& line) {
    std::istringstream stream(line.code);
    Directive directive;
    if ((stream >> std::ws).get() != '#') return directive;
    do {
        directive.name.clear();
        for (stream >> std::ws; std::isalpha(stream.peek());) directive.name += static_cast<char>(stream.get());
    } while (directive.name == "pragma" && (stream >> std::ws).peek() == 'i');
    std::getline(stream >> std::ws, directive.operands);
    return directive;
}

bool isIncludeExtension(const Directive& directive) {
    return directive.name == "extension" &&
           std::ranges::any_of(std::array{"GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive",
                                          "GL_ARB_shading_language_include"},
                               [&](const char* name) { return directive.operands.starts_with(name); });
}

bool isPragmaOnce(const Directive& directive) {
    return directive.name == "pragma" && directive.operands.starts_with("once");
}

class Expander {
public:
    Expander(Sources& sources, Shader& shader) : sources_(sources), shader_(shader) {}

    // Sets the shader's head and version, and returns the number of lines that the head took from the file.
    unsigned readVersion(const std::string& fallback, bool replaces) {
        const std::string original = sources_.files[shader_.file].text, text = withoutMark(original);
        std::string_view rest = text;
        LogicalLine line;
        unsigned lines = 0;
        while (!rest.empty() && line.code.find_first_not_of(" \t") == std::string::npos) {
            line = takeLine(rest);
            lines += std::max(line.lines, 1u);
        }
        const Directive first = directiveOf(line);
        const bool isOwn = first.name == "version" && !replaces;
        if (isOwn) shader_.head = text.substr(0, text.size() - rest.size());
        if (!isOwn && !fallback.empty()) shader_.head = "#version " + fallback;
        if (!shader_.head.empty() && !shader_.head.ends_with('\n')) shader_.head += '\n';
        // Whoever leaves the version to the driver wants to hear of a byte-order mark too.
        if (fallback.empty()) shader_.head.insert(0, original.substr(0, original.size() - text.size()));

        std::string profile;
        std::istringstream(isOwn ? first.operands : fallback) >> shader_.version >> profile;
        shader_.isEs = shader_.version == 100 || profile == "es";
        keepsVersions_ = !replaces;
        return isOwn ? lines : 0;
    }

    void expand(unsigned file, unsigned skippedLines = 0) {
        const std::string text = withoutMark(sources_.files[file].text);
        std::string_view rest = text;
        open_.push_back({file});
        while (open_.back().line <= skippedLines) open_.back().line += std::max(takeLine(rest).lines, 1u);
        markLine();
        while (!rest.empty()) {
            const LogicalLine line = takeLine(rest);
            const bool needsMark = obey(line);
            open_.back().line += line.lines;
            if (needsMark) markLine();
        }
        open_.pop_back();
    }

private:
    struct OpenFile {
        unsigned file = 0, line = 1;
        bool isGuarded = false;
        std::set<unsigned> included;
    };
    using Branches = std::vector<unsigned>;

    void emit(std::string_view text) {
        shader_.body += text;
        if (!text.ends_with('\n')) shader_.body += '\n';
        if (shader_.body.size() > kMostShaderBytes + (kMostShaderBytes >> 3))
            throw std::runtime_error(sources_.files[shader_.file].path + ": with its includes, " + tooMuchSource());
    }

    void markLine() {
        const OpenFile& current = open_.back();
        std::string name = sources_.files[current.file].path;
        std::ranges::replace_if(
            name, [](unsigned char c) { return c < ' ' || c == '\\'; }, '?');
        // Before GLSL 3.30, the desktop language numbered the directive itself.
        const unsigned number = current.line - (shader_.isEs || shader_.version >= 330 ? 0 : 1);
        emit("#line " + std::to_string(number) + " " + std::to_string(current.file) + " // " + name);
    }

    // True if the compiler may have lost count of the lines.
    bool obey(const LogicalLine& line) {
        const Directive directive = directiveOf(line);
        const std::string& name = directive.name;
        if (name == "include") {
            include(directive.operands);
            return true;
        }
        if (name == "line" && renumber(directive.operands, line.lines)) return true;
        if (isPragmaOnce(directive)) onceOnly_.insert(open_.back().file);
        if (isPragmaOnce(directive) || isIncludeExtension(directive)) return true;
        if (name == "version" && (open_.size() > 1 || !keepsVersions_)) return true;

        emit(line.text);
        if (name.empty()) braces_ += std::ranges::count(line.code, '{') - std::ranges::count(line.code, '}');
        if (name == "ifndef" || name == "if") open_.back().isGuarded = true;
        if (name.starts_with("if")) branches_.push_back(++branchCount_);
        const bool endsBranch = (name == "elif" || name == "else" || name == "endif") && !branches_.empty();
        if (!endsBranch) return false;
        const bool hadMarks = lastInclude_ >= branches_.back();
        branches_.back() = ++branchCount_;
        if (hadMarks) lastInclude_ = branchCount_;
        if (name == "endif") branches_.pop_back();
        return hadMarks;
    }

    // The file's own #line keeps its line number, but the string number is ours.
    bool renumber(const std::string& operands, unsigned lines) {
        unsigned number = 0;
        if (!(std::istringstream(operands) >> number) || number < lines) return false;
        open_.back().line = number + (shader_.isEs || shader_.version >= 330 ? 0 : 1) - lines;
        lastInclude_ = branchCount_;
        return true;
    }

    void include(const std::string& operands) {
        lastInclude_ = branchCount_;
        const size_t end = operands.find(operands.starts_with('<') ? '>' : '"', 1);
        if ((!operands.starts_with('<') && !operands.starts_with('"')) || end == std::string::npos)
            return fail("#include needs a file's name, in quotes or angle brackets");
        std::string name = operands.substr(1, end - 1), searched;
        std::ranges::replace(name, '\\', '/');
        for (const fs::path& folder : foldersToSearch()) {
            const std::string path = (folder / name).lexically_normal();
            sources_.inputs.insert(path);
            std::error_code missing;
            if (fs::is_regular_file(path, missing)) return includeFile(sources_.read(path));
            // A folder that is a link has another parent than its name says.
            if (fs::is_regular_file(folder / name, missing)) return includeFile(sources_.read(folder / name));
            searched += (searched.empty() ? "" : ", ") + (folder.empty() ? "." : folder.string());
        }
        fail("cannot find '" + name + "' in " + searched + "; -I adds a folder");
    }

    std::vector<fs::path> foldersToSearch() const {
        std::vector<fs::path> folders = {fs::path(sources_.files[open_.back().file].path).parent_path()};
        folders.insert(folders.end(), sources_.includeFolders.begin(), sources_.includeFolders.end());
        const fs::path outermost = fs::path(sources_.files[open_.front().file].path).parent_path();
        if (std::ranges::count(folders, outermost) == 0) folders.push_back(outermost);
        return folders;
    }

    void includeFile(unsigned file) {
        const std::string path = sources_.files[file].path;
        if (const auto cycle = std::ranges::find(open_, file, &OpenFile::file); cycle != open_.end()) {
            const auto endsIt = [&](const OpenFile& each) { return each.isGuarded || onceOnly_.contains(each.file); };
            if (std::none_of(cycle, open_.end(), endsIt))
                fail("the includes form a cycle: " + path + " is open already");
            return;
        }
        if (open_.size() == kMostLevels) return fail("includes may be nested " + std::to_string(kMostLevels) + " deep");

        const bool isRepeat = !open_.back().included.insert(file).second;
        if ((isRepeat || braces_ > 0) && !onceOnly_.contains(file)) return expand(file);
        const auto isOpen = [&](const Branches& earlier) {
            return earlier.size() <= branches_.size() && std::equal(earlier.begin(), earlier.end(), branches_.begin());
        };
        if (std::ranges::any_of(placed_[file], isOpen)) return;
        placed_[file].push_back(branches_);
        const std::string guard = "tessera_included_" + std::to_string(file);
        emit("#ifndef " + guard + "\n#define " + guard);
        expand(file);
        emit("#endif");
    }

    void fail(std::string message) {
        for (size_t i = open_.size() - 1; i-- > 0;)
            message +=
                "\n    included from " + sources_.files[open_[i].file].path + ":" + std::to_string(open_[i].line);
        markLine();
        emit("#error " + std::string(Sources::kProblem) + std::to_string(sources_.problems.size()));
        sources_.problems.push_back(std::move(message));
    }

    Sources& sources_;
    Shader& shader_;
    std::vector<OpenFile> open_;  // the innermost last
    Branches branches_;           // those of the open conditionals, numbered as they begin
    unsigned branchCount_ = 0, lastInclude_ = 0;
    std::map<unsigned, std::vector<Branches>> placed_;  // where each file has been included
    std::set<unsigned> onceOnly_;
    ptrdiff_t braces_ = 0;
    bool keepsVersions_ = true;
};

}  // namespace

unsigned Sources::read(const std::string& path) {
    inputs.insert(path);
    std::error_code missing;
    const fs::path identity = fs::canonical(path, missing);
    const auto known = std::ranges::find(files, identity, &ShaderFile::identity);
    if (!missing && known != files.end()) return static_cast<unsigned>(known - files.begin());
    ShaderFile file = readFile(path);
    file.identity = identity;
    return add(std::move(file));
}

unsigned Sources::add(ShaderFile file) {
    constexpr size_t kMostFiles = 4096;
    if (files.size() == kMostFiles)
        throw std::runtime_error(file.path + ": a project may have " + std::to_string(kMostFiles) + " shader files");
    files.push_back(std::move(file));
    return static_cast<unsigned>(files.size() - 1);
}

std::string Shader::text(const Defines& defines, const Defines& offers) const {
    std::string text = head;
    const auto define = [&](const auto& macro) { text += "#define " + macro.first + " " + macro.second + "\n"; };
    std::ranges::for_each(defines, define);
    for (const auto& offer : offers) {
        const std::string& name = offer.first;
        if (words->has(name) && !words->definesMacro(name) && !words->declares(name) && !defines.contains(name))
            define(offer);
    }
    return text + body;
}

Shader expandIncludes(Sources& sources, GLenum stage, const std::vector<unsigned>& files, const std::string& version,
                      bool replacesVersion) {
    Shader shader = {stage, files.back()};
    Expander expander(sources, shader);
    const unsigned headLines = expander.readVersion(version, replacesVersion);
    for (const unsigned file : files) expander.expand(file, headLines);
    shader.words = std::make_shared<Words>(shader.body);
    return shader;
}

Shader generatedShader(Sources& sources, GLenum stage, const std::string& name, const std::string& text) {
    return expandIncludes(sources, stage, {sources.add({name, text})}, "");
}

}  // namespace tessera::tool
