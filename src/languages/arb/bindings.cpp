// The tables of bindings, and the matcher for their patterns.
//
// A pattern is a list of steps. "a|b" is one of these words, after a dot unless it is the first; "a=X" captures X in
// place of the word. "[N]" is an index below N. A step that ends in "?" may be absent, and then captures its first
// word, or 0. What was captured fills in a row's "{0}", "{1}"... counting only steps with a choice.
#include "languages/arb/bindings.h"

#include <algorithm>
#include <span>

#include "ir/shader_ops.h"
#include "languages/arb/instructions.h"
#include "shader/attribute_slots.h"
#include "support/text.h"

namespace tessera::arb {
namespace {

using pipeline::Stage;
using Shape = Attribute::Shape;
namespace attribute = pipeline::attribute;
namespace varying = pipeline::varying;
namespace fragment_output = pipeline::fragment_output;

template <class Meaning>
struct Row {
    Stages stages;
    std::string_view pattern;
    Meaning meaning;
};

// A captured number moves an attribute or a result on by that many slots.
constexpr Row<Attribute> kAttributes[] = {
    {Stages::Vertex, "vertex position", {4 * attribute::kPosition}},
    {Stages::Vertex, "vertex attrib [16]", {0}},
    {Stages::Vertex, "vertex normal", {4 * attribute::kNormal, Shape::Direction, 2}},
    {Stages::Vertex, "vertex color primary=0|secondary=1?", {4 * attribute::kColor, Shape::Vector, 3}},
    {Stages::Vertex, "vertex fogcoord", {4 * attribute::kFog, Shape::Scalar, 5}},
    {Stages::Vertex, "vertex texcoord [8]?", {4 * attribute::kTextureCoordinate, Shape::Vector, 8}},
    {Stages::Fragment, "fragment position", {varying::kPosition, Shape::WindowPosition}},
    {Stages::Fragment, "fragment color primary=0|secondary=1?", {varying::kColor}},
    {Stages::Fragment, "fragment fogcoord", {varying::kFog, Shape::Scalar}},
    {Stages::Fragment, "fragment texcoord [8]?", {varying::kTextureCoordinate}},
};

constexpr Row<Result> kResults[] = {
    {Stages::Vertex, "result position", {varying::kPosition}},
    {Stages::Vertex, "result color front=0|back=2? primary=0|secondary=1?", {varying::kColor}},
    {Stages::Vertex, "result fogcoord", {varying::kFog, 0, 1}},
    {Stages::Vertex, "result pointsize", {varying::kPointSize, 0, 1}},
    {Stages::Vertex, "result texcoord [8]?", {varying::kTextureCoordinate}},
    {Stages::Fragment, "result depth", {fragment_output::kDepth, 2, 1}},
    {Stages::Fragment, "result color", {fragment_output::kColor}},
    {Stages::Fragment, "result color [8]", {fragment_output::kColor}},  // last, as it needs ARB_draw_buffers
};

// The meaning is a Parameter's recipe.
constexpr Row<std::string_view> kStateVectors[] = {
    {Stages::Both, "state material front=Front|back=Back? ambient|diffuse|specular|emission", "gl_{0}Material.{1}:0:4"},
    {Stages::Both, "state material front=Front|back=Back? shininess", "gl_{0}Material.shininess 0 0 1"},
    {Stages::Both, "state light [8] ambient|diffuse|specular|position", "gl_LightSource[{0}].{1}:0:4"},
    {Stages::Both, "state light [8] attenuation",
     "gl_LightSource[{0}].constantAttenuation gl_LightSource[{0}].linearAttenuation "
     "gl_LightSource[{0}].quadraticAttenuation gl_LightSource[{0}].spotExponent"},
    {Stages::Both, "state light [8] spot direction",
     "gl_LightSource[{0}].spotDirection:0:3 gl_LightSource[{0}].spotCosCutoff"},
    {Stages::Both, "state light [8] half", "gl_LightSource[{0}].halfVector:0:3 1"},
    {Stages::Both, "state lightmodel ambient", "gl_LightModel.ambient:0:4"},
    {Stages::Both, "state lightmodel front=Front|back=Back? scenecolor",
     "gl_{0}LightModelProduct.sceneColor:0:3 gl_{0}Material.diffuse:3:1"},
    {Stages::Both, "state lightprod [8] front=Front|back=Back? ambient|diffuse|specular",
     "gl_{1}LightProduct[{0}].{2}:0:3 gl_{1}Material.{2}:3:1"},
    {Stages::Both, "state fog color", "gl_Fog.color:0:4"},
    {Stages::Both, "state fog params", "gl_Fog.density gl_Fog.start gl_Fog.end gl_Fog.scale"},
    {Stages::Vertex, "state texgen [8]? eye=Eye|object=Object s=S|t=T|r=R|q=Q", "gl_{1}Plane{2}[{0}]:0:4"},
    {Stages::Vertex, "state clip [8] plane", "gl_ClipPlane[{0}]:0:4"},
    {Stages::Vertex, "state point size", "gl_Point.size gl_Point.sizeMin gl_Point.sizeMax gl_Point.fadeThresholdSize"},
    {Stages::Vertex, "state point attenuation",
     "gl_Point.distanceConstantAttenuation gl_Point.distanceLinearAttenuation "
     "gl_Point.distanceQuadraticAttenuation 1"},
    {Stages::Fragment, "state texenv [8]? color", "gl_TextureEnvColor[{0}]:0:4"},
    {Stages::Fragment, "state depth range", "gl_DepthRange.near gl_DepthRange.far gl_DepthRange.diff 1"},
};

// The meaning is a name and its subscript.
constexpr Row<std::string_view> kStateMatrices[] = {
    {Stages::Both, "state matrix modelview [1]?", "gl_ModelViewMatrix"},
    {Stages::Both, "state matrix projection", "gl_ProjectionMatrix"},
    {Stages::Both, "state matrix mvp", "gl_ModelViewProjectionMatrix"},
    {Stages::Both, "state matrix texture [8]?", "gl_TextureMatrix [{0}]"},
    {Stages::Both, "state matrix program [8]", "gl_ProgramMatrix [{0}]"},
};

struct Captures {
    std::array<std::string_view, 3> values;
    size_t count = 0;

    void add(std::string_view value) { values[count++] = value; }
    uint32_t sum() const { return toInteger(values[0]) + toInteger(values[1]); }
    std::string fill(std::string_view pattern) const {
        return formatArguments(pattern, fmt::make_format_args(values[0], values[1], values[2]));
    }
};

// What a choice among words captures, or nothing if `word` is not among them.
std::string_view capturedBy(std::string_view choices, std::string_view word) {
    while (!choices.empty()) {
        std::string_view choice = takeUntil(choices, '|');
        const std::string_view spelling = takeUntil(choice, '=');
        if (spelling == word) return choice.empty() ? spelling : choice;
    }
    return {};
}

bool matchIndex(Tokens& tokens, uint32_t limit, bool optional, Captures& captures) {
    constexpr std::string_view kNumbers[] = {"0", "1", "2",  "3",  "4",  "5",  "6",  "7",
                                             "8", "9", "10", "11", "12", "13", "14", "15"};
    const bool present = tokens.accept("[");
    captures.add(kNumbers[present ? tokens.integerBelow(limit) : 0]);
    if (present) tokens.expect("]");
    return present || optional;
}

bool matchWord(Tokens& tokens, std::string_view choices, bool optional, Captures& captures) {
    std::string_view captured = tokens.peek().spelling == "." ? capturedBy(choices, tokens.peek(1).spelling) : "";
    if (!captured.empty()) {
        tokens.take();
        tokens.take();
    } else if (optional) {
        captured = capturedBy(choices, choices.substr(0, choices.find_first_of("=|")));
    } else {
        return false;
    }
    if (choices.find('|') != std::string_view::npos) captures.add(captured);
    return true;
}

bool match(Tokens& tokens, std::string_view pattern, Captures& captures) {
    if (!tokens.accept(takeUntil(pattern, ' '))) return false;
    while (!pattern.empty()) {
        std::string_view step = takeUntil(pattern, ' ');
        const bool optional = step.ends_with('?');
        if (optional) step.remove_suffix(1);
        const bool matched = step.starts_with('[') ? matchIndex(tokens, toInteger(step.substr(1)), optional, captures)
                                                   : matchWord(tokens, step, optional, captures);
        if (!matched) return false;
    }
    return true;
}

// The row that matches the most tokens.
template <class Meaning>
std::pair<Meaning, Captures> parse(Tokens& tokens, Stage stage, std::span<const Row<Meaning>> rows,
                                   std::string_view what) {
    const size_t start = tokens.mark();
    size_t end = start, farthest = start;
    std::pair<Meaning, Captures> best;
    for (const Row<Meaning>& row : rows) {
        tokens.rewind(start);
        Captures captures;
        if (includes(row.stages, stage) && match(tokens, row.pattern, captures) && tokens.mark() > end) {
            end = tokens.mark();
            best = {row.meaning, captures};
        }
        farthest = std::max(farthest, tokens.mark());
    }
    tokens.rewind(end > start ? end : farthest);
    if (end > start) return best;
    tokens.accept(".");
    tokens.expected(what);
}

struct Range {
    uint32_t first = 0, last = 0;
};

Range parseRange(Tokens& tokens, uint32_t limit, Place place) {
    tokens.expect("[");
    const Token& start = tokens.peek();
    Range range;
    range.first = tokens.integerBelow(limit);
    range.last = place == Place::ArrayElement && tokens.accept("..") ? tokens.integerBelow(limit) : range.first;
    if (range.last < range.first) reject(start, text("the range {}..{} runs backwards", range.first, range.last));
    tokens.expect("]");
    return range;
}

std::vector<Parameter> parseMatrixRows(Tokens& tokens, Stage stage, Place place) {
    auto [pattern, captures] = parse<std::string_view>(tokens, stage, kStateMatrices, "the name of a matrix");
    std::string matrix(takeUntil(pattern, ' '));
    const std::string subscript = captures.fill(pattern);

    Captures modifier;
    matchWord(tokens, "inverse=Inverse|transpose=Transpose|invtrans=InverseTranspose", false, modifier);
    matrix += modifier.values[0];

    Range rows = {0, 3};
    if (matchWord(tokens, "row", false, modifier)) {
        rows = parseRange(tokens, 4, place);
    } else if (place != Place::ArrayElement) {
        tokens.expected("'.row', as only an array can hold a whole matrix");
    }
    std::vector<Parameter> parameters;
    for (uint32_t row = rows.first; row <= rows.last; ++row) parameters.push_back(matrixRow(matrix, subscript, row));
    return parameters;
}

std::vector<Parameter> parseProgramParameters(Tokens& tokens, Place place) {
    tokens.expect(".");
    const bool local = tokens.accept("local");
    if (!local && !tokens.accept("env")) tokens.expected("'env' or 'local'");
    const Range range = parseRange(tokens, local ? kLocalParameters : kEnvironmentParameters, place);
    std::vector<Parameter> parameters;
    for (uint32_t index = range.first; index <= range.last; ++index)
        parameters.push_back({local ? Parameter::Kind::Local : Parameter::Kind::Environment, index});
    return parameters;
}

float parseSignedNumber(Tokens& tokens) { return tokens.negated() ? -tokens.number() : tokens.number(); }

Parameter parseLiteral(Tokens& tokens) {
    Parameter parameter = {.literal = {0, 0, 0, 1}};
    if (!tokens.accept("{")) {
        parameter.literal.fill(parseSignedNumber(tokens));
        return parameter;
    }
    size_t count = 0;
    do {
        parameter.literal[count++] = parseSignedNumber(tokens);
    } while (count < 4 && tokens.accept(","));
    tokens.expect("}");
    return parameter;
}

}  // namespace

ir::Float4 Attribute::read() const {
    ir::Float4 value = {0.0f, 0.0f, 0.0f, 1.0f};
    const uint32_t channels = shape == Shape::Scalar ? 1 : shape == Shape::Direction ? 3 : 4;
    for (uint32_t i = 0; i < channels; ++i) {
        const uint32_t windowValue = static_cast<uint32_t>(pipeline::SystemValue::FragCoordX) + i;
        value[i] = shape == Shape::WindowPosition
                       ? ir::as<ir::Float>(ir::Builder::current().emit({ir::Op::System, ir::Type::Word, windowValue}))
                       : ir::floatFromBits(ir::input({static_cast<uint16_t>(component + i)}));
    }
    return value;
}

Attribute parseAttribute(Tokens& tokens, Stage stage) {
    auto [found, captures] = parse<Attribute>(tokens, stage, kAttributes, "an attribute of this kind of program");
    found.component += 4 * captures.sum();
    if (found.genericAlias >= 0) found.genericAlias += static_cast<int32_t>(captures.sum());
    return found;
}

Result parseResult(Tokens& tokens, Stage stage, bool hasDrawBuffers) {
    const auto rows = std::span(kResults).first(std::size(kResults) - (hasDrawBuffers ? 0 : 1));
    auto [found, captures] = parse<Result>(tokens, stage, rows, "a result of this kind of program");
    found.component += 4 * captures.sum();
    return found;
}

bool startsParameter(const Tokens& tokens) {
    const std::string_view first = tokens.peek().spelling;
    return tokens.isNumber() || first == "{" || first == "state" || first == "program";
}

std::vector<Parameter> parseParameters(Tokens& tokens, Stage stage, Place place) {
    if (tokens.accept("program")) return parseProgramParameters(tokens, place);
    if (tokens.peek().spelling != "state") return {parseLiteral(tokens)};
    if (tokens.peek(2).spelling == "matrix") return parseMatrixRows(tokens, stage, place);
    const auto [recipe, captures] =
        parse<std::string_view>(tokens, stage, kStateVectors, "state that this kind of program can read");
    return {stateParameter(captures.fill(recipe))};
}

Parameter stateParameter(std::string recipe) { return {Parameter::Kind::State, 0, std::move(recipe)}; }

// A row is a column of the transpose, and columns are contiguous.
Parameter matrixRow(std::string_view matrix, std::string_view subscript, uint32_t row) {
    constexpr std::string_view kTranspose = "Transpose";
    const bool transposed = matrix.ends_with(kTranspose);
    if (transposed) matrix.remove_suffix(kTranspose.size());
    return stateParameter(text("{}{}{}:{}:4", matrix, transposed ? "" : kTranspose, subscript, 4 * row));
}

}  // namespace tessera::arb
