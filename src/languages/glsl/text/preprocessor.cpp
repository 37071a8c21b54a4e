// Obeys directives, and feeds the lines between them to macro expansion.
#include "languages/glsl/text/preprocessor.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

#include "languages/glsl/text/condition.h"
#include "languages/glsl/text/lexer.h"
#include "languages/glsl/text/macros.h"

namespace tessera::glsl {
namespace {

constexpr uint16_t kDesktopVersions[] = {110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460};
constexpr uint16_t kEsVersions[] = {100, 300, 310, 320};
// What brings each of those to the desktop.
constexpr ExtensionSet kEsBridges[] = {extension::kEs2Compatibility, extension::kEs3Compatibility,
                                       extension::kEs31Compatibility, extension::kEs32Compatibility};

bool sameDefinition(const Macro& a, const Macro& b) {
    const auto samePiece = [&](const Macro::Piece& x, const Macro::Piece& y) {
        const bool sameSpacing = &x == a.body.data() || x.token.afterSpace == y.token.afterSpace;
        return x.token.name == y.token.name && x.token.is(y.token.punctuator) && sameSpacing;
    };
    return a.kind == b.kind &&
           std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(), b.parameters.end()) &&
           std::equal(a.body.begin(), a.body.end(), b.body.begin(), b.body.end(), samePiece);
}

bool isSupported(const Language& language, const Options& options) {
    const auto isListed = [&](std::span<const uint16_t> versions) {
        return std::find(versions.begin(), versions.end(), language.version) != versions.end();
    };
    if (!(language.es ? isListed(kEsVersions) : isListed(kDesktopVersions))) return false;
    if (language.es == (options.api == Api::Es)) return language.version <= options.maxVersion;
    return language.es &&
           (options.extensions & kEsBridges[std::ranges::find(kEsVersions, language.version) - kEsVersions]) != 0;
}

class Preprocessor {
public:
    Preprocessor(std::span<const std::string_view> strings, Stage stage, const Options& options, Inclusion inclusion,
                 NameTable& names, Diagnostics& diagnostics)
        : options_(options),
          diagnostics_(diagnostics),
          inclusion_(inclusion),
          source_(strings, names, diagnostics),
          macros_{names, diagnostics, inclusion.paths} {
        language_.stage = stage;
        language_.es = options.api == Api::Es;
        language_.version = language_.es ? 100 : 110;
    }

    PreprocessedText run() {
        const auto readText = [this] { return nextTextToken(); };
        FunctionRef<Token()> source = readText;
        Expansion expansion(macros_, source);
        do {
            result_.tokens.push_back(expansion.next());
            macros_.count(1, result_.tokens.back().location);
        } while (result_.tokens.back().kind != TokenKind::End);
        if (!conditionals_.empty()) diagnostics_.fail(conditionals_.back().location, "this conditional has no #endif");
        return std::move(result_);
    }

private:
    struct Conditional {
        Location location;
        bool active = false;
        bool decided = false;  // no later branch may be taken
        bool inSkippedText = false, hadElse = false;
    };

    struct IncludedString {
        Lexer lexer;
        std::string_view location;
    };

    Lexer& lexer() { return included_.empty() ? source_ : included_.back().lexer; }
    bool skipping() const { return !conditionals_.empty() && !conditionals_.back().active; }

    Token nextTextToken() {
        for (;;) {
            const Token token = lexer().next();
            if (std::exchange(atLineStart_, token.endsLine()) && token.is("#")) {
                readDirective();
            } else if (token.kind == TokenKind::End && !included_.empty()) {
                included_.pop_back();
            } else if (token.kind == TokenKind::End || (token.kind != TokenKind::Newline && !skipping())) {
                begin();
                sawCode_ = true;
                braces_ += token.is("{") ? 1 : token.is("}") ? -1 : 0;
                return token;
            }
        }
    }

    void readDirective() {
        directive_ = lexer().next();
        const bool takesPath = directive_.isIdentifier() && directive_.name->text == "include";
        line_.clear();
        for (end_ = directive_; !end_.endsLine();) {
            end_ = takesPath && line_.empty() ? lexer().nextPath() : lexer().next();
            macros_.count(1, end_.location);
            if (!end_.endsLine()) line_.push_back(end_);
        }
        atLineStart_ = true;
        if (directive_.endsLine()) return;
        try {
            obey(directive_.isIdentifier() ? directive_.name->text : "");
        } catch (const Rejected&) {
            begin();
        }
    }

    void obey(std::string_view name) {
        if (name == "version" && !skipping()) return version();
        begin();
        if (name == "if" || name == "ifdef" || name == "ifndef") return openConditional(name);
        if (name == "elif" || name == "else" || name == "endif") return continueConditional(name);
        if (skipping()) return;
        if (name == "define") return define();
        if (name == "undef") return undefine();
        if (name == "extension") return extension();
        if (name == "include") return include();
        if (name == "line") return line();
        if (name == "pragma") return pragma();
        if (name == "error") diagnostics_.fail(directive_.location, "#error {}", restOfLine());
        diagnostics_.fail(directive_.location, "{} is not a preprocessor directive", directive_.describe());
    }

    const Token& operand(size_t index) const { return index < line_.size() ? line_[index] : end_; }

    const Token& expect(bool found, size_t index, std::string_view what) {
        const Token& token = operand(index);
        if (!found) diagnostics_.fail(token.location, "expected {}, but found {}", what, token.describe());
        return token;
    }

    Name* expectName(size_t index, std::string_view what) {
        return expect(operand(index).isIdentifier(), index, what).name;
    }
    void expectEnd(size_t index) { expect(index >= line_.size(), index, "the end of the line"); }

    std::string restOfLine() const {
        std::string rest;
        for (const Token& token : line_) rest += (token.afterSpace && !rest.empty() ? " " : "") + token.spelling();
        return rest;
    }

    // ---- Version and extensions

    void version() {
        const Location at = directive_.location;
        diagnostics_.require(result_.languages.empty(), at, "#version must come before everything but comments");
        expect(operand(0).kind == TokenKind::Number, 0, "a version number");
        const std::optional<Number> number = parseNumber(line_[0].name->text);
        const std::string_view profile = line_.size() > 1 ? expectName(1, "a profile")->text : "";
        expectEnd(2);

        Language language = language_;
        const bool isPlain = number && number->scalar == Scalar::Int && number->isDecimal && number->bits < kNever;
        language.version = isPlain ? static_cast<uint16_t>(number->bits) : 0;
        language.es = language.version == 100 || profile == "es";
        const bool hasProfiles = !language.es && language.version >= 150;
        const bool knownProfile = profile.empty() || (profile == "es" && language.version != 100) ||
                                  (hasProfiles && (profile == "core" || profile == "compatibility"));
        if (!knownProfile || !isSupported(language, options_)) {
            diagnostics_.check(false, at, "'#version {}' is not supported; this context's highest is '#version {}{}'",
                               restOfLine(), options_.maxVersion,
                               options_.api == Api::Es && options_.maxVersion > 100 ? " es" : "");
            throw Abandoned();
        }
        diagnostics_.check(profile != "compatibility" || options_.api == Api::Compatibility, at,
                           "the compatibility profile needs a compatibility context");
        language.compatibility =
            hasProfiles ? profile == "compatibility" : language.version < 140 || options_.api == Api::Compatibility;
        language_ = language;
        begin();
    }

    bool offers(const Extension& each) const {
        return (options_.extensions & each.bit()) != 0 && language_.hasInCore(each.languages);
    }

    // Fixes the version, at the first thing that is not a #version.
    void begin() {
        if (!result_.languages.empty()) return;
        // Programs older than #extension rely on rectangle textures without asking.
        language_.enabled = language_.es ? 0 : options_.extensions & extension::kTextureRectangle;
        result_.languages.push_back({0, language_});

        macros_.names.intern("__LINE__")->macro = arena_.make(Macro{Macro::Kind::Line, true});
        macros_.names.intern("__FILE__")->macro = arena_.make(Macro{Macro::Kind::File, true});
        macros_.names.intern("__VERSION__")->macro = numberMacro(language_.version);
        const Macro* one = numberMacro(1);
        const auto predefine = [&](bool defined, std::string_view name) {
            if (defined) macros_.names.intern(name)->macro = one;
        };
        const bool hasProfiles = !language_.es && language_.version >= 150;
        predefine(language_.es, "GL_ES");
        predefine(language_.has({130, 100}), "GL_FRAGMENT_PRECISION_HIGH");
        predefine(hasProfiles, "GL_core_profile");
        predefine(hasProfiles && language_.compatibility, "GL_compatibility_profile");
        for (const Extension& each : kExtensions) predefine(offers(each), each.name);
    }

    const Macro* numberMacro(uint32_t value) {
        const Macro::Piece* body = arena_.make(Macro::Piece{macros_.number(value, {})});
        return arena_.make(Macro{.predefined = true, .body = {body, 1}});
    }

    void extension() {
        const Location at = operand(0).location;
        const std::string_view name = expectName(0, "an extension's name")->text;
        expect(operand(1).is(":"), 1, "':'");
        const std::string_view behavior = operand(2).isIdentifier() ? operand(2).name->text : "";
        const bool demands = behavior == "require" || behavior == "enable";
        expect(demands || behavior == "warn" || behavior == "disable", 2, "require, enable, warn or disable");
        expectEnd(3);
        diagnostics_.require(!sawCode_ || !language_.has({kNever, 300}), at, "#extension must come before any code");
        if (sawCode_) diagnostics_.warn(at, "#extension should come before any code");
        diagnostics_.require(name != "all" || !demands, at, "'all' goes only with warn or disable");

        ExtensionSet named = 0;
        for (const Extension& each : kExtensions) {
            named |= offers(each) && (name == "all" || name == each.name) ? each.bit() : 0;
        }
        if (named == 0 && name != "all") {
            diagnostics_.require(behavior != "require", at, "{} is not supported in {}", name, language_.name());
            diagnostics_.warn(at, "{} is not supported in {}", name, language_.name());
        }
        if (name != "all" && (named & extension::kAndroidPack) != 0) named |= extension::kInAndroidPack;
        language_.enabled = behavior == "disable" ? language_.enabled & ~named : language_.enabled | named;
        language_.warned = behavior == "warn" ? language_.warned | named : language_.warned & ~named;
        language_.compatibility |= (language_.enabled & extension::kCompatibility) != 0;
        result_.languages.push_back({result_.tokens.size(), language_});
    }

    void pragma() {
        std::string words;
        for (const Token& token : line_) words += token.spelling();
        const bool isSwitch = words.starts_with("debug(") || words.starts_with("optimize(");
        diagnostics_.require(!isSwitch || braces_ == 0 || language_.es, directive_.location,
                             "this #pragma belongs outside functions");
        if (words != "STDGLinvariant(all)" || !language_.has({120, 100})) return;
        diagnostics_.require(language_.stage != Stage::Fragment || !language_.has({kNever, 300}), directive_.location,
                             "a fragment shader cannot make all its outputs invariant");
        language_.allInvariant = true;
        result_.languages.push_back({result_.tokens.size(), language_});
    }

    void line() {
        DirectiveExpression expression(macros_, line_, end_.location, true);
        const auto readNumber = [&] {
            const int64_t value = expression.evaluate();
            diagnostics_.require(value >= 0 && value <= std::numeric_limits<int32_t>::max(), directive_.location,
                                 "{} is out of range for #line", value);
            return static_cast<uint32_t>(value);
        };
        const uint32_t number = readNumber();
        std::optional<uint32_t> string;
        if (expression.next().kind == TokenKind::String) {
            string = numberOfPath(readPath(expression.advance()));
        } else if (!expression.atEnd()) {
            string = readNumber();
        }
        expression.expectEnd();
        // Older versions number the directive's own line.
        lexer().renumber(language_.has({330, 100}) ? number : number + 1, string);
    }

    // ---- Named strings

    std::string_view readPath(const Token& token) {
        diagnostics_.require((language_.enabled & extension::kInclude) != 0, directive_.location,
                             "a path needs '#extension GL_ARB_shading_language_include : require'");
        diagnostics_.require(token.kind == TokenKind::String, token.location,
                             "expected a path in quotes or angle brackets, but found {}", token.describe());
        const std::string_view path = token.name->text.substr(1, token.name->text.size() - 2);
        diagnostics_.require(isValidPath(path), token.location, "'{}' is not a valid path", path);
        return path;
    }

    uint32_t numberOfPath(std::string_view path) {
        const auto [entry, isNew] = pathNumbers_.emplace(path, kFirstPathNumber - inclusion_.paths.size());
        if (isNew) inclusion_.paths.push_back(path);
        diagnostics_.enforce(kPathBound, inclusion_.paths.size(), directive_.location);
        return entry->second;
    }

    void include() {
        DirectiveExpression operands(macros_, line_, end_.location, true);
        const Token token = operands.advance();
        const std::string_view path = readPath(token);
        operands.expectEnd();
        const bool searchesBeside = token.name->text.starts_with('"') && !included_.empty();
        const auto& [location, contents] =
            inclusion_.tree.find(path, searchesBeside ? included_.back().location : "", diagnostics_, token.location);
        // A guard may end a cycle, so only the depth shows that none does.
        if (included_.size() == kIncludeDepthBound.most) {
            diagnostics_.check(std::ranges::count(included_, location, &IncludedString::location) == 0, token.location,
                               "'{}' includes itself without end", location);
        }
        diagnostics_.enforce(kIncludeDepthBound, included_.size() + 1, token.location);
        const std::string_view strings[] = {contents};
        included_.push_back({Lexer(strings, macros_.names, diagnostics_), location});
        lexer().renumber(1, numberOfPath(path));
    }

    // ---- Conditionals

    bool condition() {
        DirectiveExpression expression(macros_, line_, end_.location, language_.es);
        const bool holds = expression.evaluate() != 0;
        expression.expectEnd();
        return holds;
    }

    void openConditional(std::string_view name) {
        const bool skipped = skipping();
        Conditional& conditional = conditionals_.emplace_back(Conditional{directive_.location, false, true, skipped});
        if (skipped) return;
        const bool holds =
            name == "if" ? condition() : (expectName(0, "a macro's name")->macro != nullptr) == (name == "ifdef");
        conditional.active = conditional.decided = holds;
        if (name != "if") expectEnd(1);
    }

    void continueConditional(std::string_view name) {
        diagnostics_.require(!conditionals_.empty(), directive_.location, "#{} has no #if", name);
        Conditional& conditional = conditionals_.back();
        const bool skipped = conditional.inSkippedText;
        if (name == "endif") {
            conditionals_.pop_back();
        } else {
            diagnostics_.require(!conditional.hadElse, directive_.location, "#{} follows #else", name);
            conditional.hadElse = name == "else";
            conditional.active = !conditional.decided && (name == "else" || condition());
            conditional.decided |= conditional.active;
        }
        if (name != "elif" && !skipped) expectEnd(0);
    }

    // ---- Macros

    Name* macroName(bool mayBePredefined = false) {
        Name* name = expectName(0, "a macro's name");
        const Location at = line_[0].location;
        diagnostics_.require(mayBePredefined || !name->macro || !name->macro->predefined, at,
                             "macro '{}' is predefined", name->text);
        diagnostics_.require(!name->text.starts_with("GL_") && name->text != "defined", at,
                             "the macro name '{}' is reserved", name->text);
        return name;
    }

    // Returns where the body starts.
    size_t readParameters(std::vector<Name*>& parameters) {
        if (operand(2).is(")")) return 3;
        for (size_t next = 2;; next += 2) {
            parameters.push_back(expectName(next, "a parameter's name"));
            if (operand(next + 1).is(")")) return next + 2;
            expect(operand(next + 1).is(","), next + 1, "',' or ')'");
        }
    }

    void define() {
        Name* name = macroName();
        const Location at = line_[0].location;
        const bool isFunction = operand(1).is("(") && !operand(1).afterSpace;
        std::vector<Name*> parameters;
        const size_t bodyStart = isFunction ? readParameters(parameters) : 1;

        std::unordered_map<const Name*, int> numbers;
        for (const Name* parameter : parameters) {
            const bool isNew = numbers.emplace(parameter, static_cast<int>(numbers.size())).second;
            diagnostics_.require(isNew, at, "macro '{}' has two parameters named '{}'", name->text, parameter->text);
        }
        std::vector<Macro::Piece> body;
        for (const Token& token : std::span(line_).subspan(bodyStart)) {
            const auto number = numbers.find(token.name);
            body.push_back({token, number == numbers.end() ? -1 : number->second});
            diagnostics_.require(!isFunction || !token.is("#"), token.location, "GLSL has no strings for '#' to make");
            if (!token.is("##")) continue;
            diagnostics_.require(!language_.es, token.location, "GLSL ES has no '##'");
            diagnostics_.require(body.size() > 1 && &token != &line_.back(), token.location,
                                 "'##' needs a token on each side");
        }
        const Macro macro = {isFunction ? Macro::Kind::Function : Macro::Kind::Object, false, arena_.copy(parameters),
                             arena_.copy(body)};
        diagnostics_.require(!name->macro || sameDefinition(*name->macro, macro), at,
                             "macro '{}' already has another definition", name->text);
        name->macro = arena_.make(macro);
    }

    void undefine() {
        macroName(!language_.es)->macro = nullptr;
        expectEnd(1);
    }

    const Options& options_;
    Diagnostics& diagnostics_;
    Inclusion inclusion_;
    Lexer source_;
    std::vector<IncludedString> included_;  // the innermost last
    std::unordered_map<std::string_view, uint32_t> pathNumbers_;
    MacroContext macros_;
    Arena arena_;
    Language language_;
    PreprocessedText result_;
    std::vector<Conditional> conditionals_;
    bool atLineStart_ = true, sawCode_ = false;
    int braces_ = 0;

    // The directive in hand: its name, its operands and its newline.
    Token directive_;
    std::vector<Token> line_;
    Token end_;
};

}  // namespace

PreprocessedText preprocess(std::span<const std::string_view> strings, Stage stage, const Options& options,
                            Inclusion inclusion, NameTable& names, Diagnostics& diagnostics) {
    return Preprocessor(strings, stage, options, inclusion, names, diagnostics).run();
}

}  // namespace tessera::glsl
