// Writes the markers of glsl/trace.h. Those of debugPrintfEXT are always there, and the others only in a traced link.
#include <algorithm>

#include "ir/passes/rewriter.h"
#include "ir/shader_ops.h"
#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/lower/lowering.h"
#include "languages/glsl/print_format.h"

namespace tessera::glsl {
namespace {

using ir::Bool;
using ir::Float;
using SiteKind = TraceSite::Kind;

// Where the specification leaves a function of single components undefined.
struct Domain {
    std::string_view function, complaint;
    Bool (*excludes)(Float x, Float y);
};

constexpr Domain kDomains[] = {
    {"pow", "pow({}, {}) is undefined: the base must be positive, or zero with a positive exponent",
     [](Float x, Float y) { return (x < 0.f) | ((x == 0.f) & (y <= 0.f)); }},
    {"sqrt", "sqrt({}) is undefined: the argument is negative", [](Float x, Float) { return x < 0.f; }},
    {"inversesqrt", "inversesqrt({}) is undefined: the argument must be positive",
     [](Float x, Float) { return x <= 0.f; }},
    {"log", "log({}) is undefined: the argument must be positive", [](Float x, Float) { return x <= 0.f; }},
    {"log2", "log2({}) is undefined: the argument must be positive", [](Float x, Float) { return x <= 0.f; }},
    {"asin", "asin({}) is undefined: the argument lies outside -1 to 1", [](Float x, Float) { return abs(x) > 1.f; }},
    {"acos", "acos({}) is undefined: the argument lies outside -1 to 1", [](Float x, Float) { return abs(x) > 1.f; }},
};

}  // namespace

std::string spell(Node node) {
    switch (node->kind) {
    case Expression::Kind::Variable: return std::string(node->variable->name);
    case Expression::Kind::Index: return text("{}[{}]", spell(node->operands[0]), spell(node->operands[1]));
    case Expression::Kind::Field: {
        const std::string base = spell(node->operands[0]);
        return text("{}{}{}", base, base.empty() ? "" : ".", node->operands[0]->type->fields[node->field].name);
    }
    case Expression::Kind::Swizzle: return text("{}.{}", spell(node->operands[0]), node->spelling);
    case Expression::Kind::Constant:
        if (node->type->isScalar() && node->type->isInteger()) return text("{}", node->words[0]);
        return node->spelling.empty() ? "..." : std::string(node->spelling);
    default: return "...";
    }
}

uint32_t Lowering::tracePlace(Location at) {
    std::vector<TracePlace>& places = linker_.trace.places;
    const uint64_t key = uint64_t{at.line} << 32 | uint32_t{at.string} << 16 | at.column;
    const auto [entry, isNew] = tracePlaces_.emplace(key, static_cast<uint32_t>(places.size()));
    if (isNew) places.push_back({at.string, at.line, at.column});
    return entry->second;
}

// A double is reported as a float.
void Lowering::mark(TraceSite site, std::span<const Component> words) {
    const Scalar given = site.scalar;
    if (given == Scalar::Double) site.scalar = Scalar::Float;
    std::vector<TraceSite>& sites = linker_.trace.sites;
    site.place = tracePlace(location_);
    site.words = static_cast<uint8_t>(words.size());
    for (uint32_t i = 0; i < words.size(); ++i) {
        const Component word = convert(words[i], given, given == Scalar::Bool ? Scalar::Int : site.scalar);
        ir::output(Marker{static_cast<uint32_t>(sites.size()), i}.component(), word);
    }
    sites.push_back(std::move(site));
}

// A site for each scalar, vector or column, up to a number that a person would read.
void Lowering::markValue(SiteKind kind, std::string name, const Type& type, const Components& value) {
    constexpr uint32_t kMostWords = 32;
    if (type.contains(Type::kOpaque)) return;
    const Components words = splitDoubles(value);
    forEachLeaf(std::move(name), type, Layout::Tight, [&](const Leaf& leaf) {
        const BasicType& basic = leaf.type.withoutArray().basic;
        for (uint32_t word = 0; word < leaf.type.components && leaf.offset + word < kMostWords;
             word += basic.columnWords()) {
            std::string part = leaf.name;
            if (leaf.type.isArray()) part += text("[{}]", word / basic.words());
            if (basic.columns > 1) part += text("[{}]", word / basic.columnWords() % basic.columns);
            const auto first = words.begin() + leaf.offset + word;
            mark({.kind = kind, .scalar = basic.scalar, .text = std::move(part)},
                 joinDoubles(*numericType(basic.scalar, basic.rows), {first, first + basic.columnWords()}));
        }
    });
}

void Lowering::markInputs() {
    for (const Variable& global : stage_.globals) {
        const std::optional<Place>& input = globals_[stage_.indexOf(global)];
        if (!input || !global.isInterface(StorageClass::In) || global.name == "gl_FragCoord") continue;
        locate(global.location);
        markValue(SiteKind::Input, std::string(global.linkName()), *global.type, read(*input));
    }
}

void Lowering::noteOutputs() {
    for (const auto& [global, word, component] : outputs_) {
        const Variable& variable = stage_.globals[global];
        forEachLeaf(std::string(variable.linkName()), *variable.type, Layout::Tight,
                    [&, word = word, component = component](const Leaf& leaf) {
                        if (word - leaf.offset < leaf.type.components && leaf.type.withoutArray().isOf(Scalar::Float))
                            linker_.trace.outputs.push_back(
                                {stage_.stage, component, leaf.name, variable.qualifiers.varying.patch});
                    });
    }
}

void Lowering::markIfUndefined(std::string_view function, std::span<const Operand> arguments) {
    if (arguments.empty() || !arguments[0].type->isOf(Scalar::Float)) return;
    if (function == "normalize") {
        const Components& vector = arguments[0].value;
        const TraceSite site = {.kind = SiteKind::Undefined,
                                .text = "normalize() is undefined: the vector has no length"};
        const Float square = dotProduct(vector.data(), 1, vector.data(), vector.size()).asFloat();
        return when(square == 0.f, [&] { mark(site, std::span(vector).first(1)); });
    }
    const Domain* domain = std::ranges::find(kDomains, function, &Domain::function);
    if (domain == std::end(kDomains)) return;
    for (size_t i = 0; i < arguments[0].value.size(); ++i) {
        const std::array<Component, 2> pair = {arguments[0].value[i], arguments.back().value[i]};
        when(domain->excludes(pair[0].asFloat(), pair[1].asFloat()),
             [&] { mark({.kind = SiteKind::Undefined, .text = std::string(domain->complaint)}, pair); });
    }
}

void Lowering::markIfOutOfRange(Node subscript, const Type& base, Component index) {
    locate(subscript->location);
    if (base.runtimeSized) return;  // the debugger checks the access to the buffer
    when(!lessUnsigned(index.asInt(), ir::Int(partCount(base))), [&] {
        const std::string complaint = text("the index {{}} is out of range: '{}' has elements 0 to {}",
                                           spell(subscript->operands[0]), partCount(base) - 1);
        mark({SiteKind::Subscript, subscript->operands[1]->type->basic.scalar, 1, 0, complaint}, {&index, 1});
    });
}

void Lowering::print(Node node) {
    const std::vector<Operand> arguments = operands(node);
    const Components nothing = {ir::Int(0)};
    linker_.reflection.prints = true;
    std::vector<PrintPiece> pieces = splitFormat(node->spelling);
    for (size_t i = 0; i < pieces.size(); ++i) {
        const bool isLast = i == arguments.size();
        mark({.kind = isLast ? SiteKind::LastPrint : SiteKind::Print,
              .scalar = isLast ? Scalar::Int : arguments[i].type->basic.scalar,
              .text = std::move(pieces[i].text),
              .conversion = std::string(pieces[i].conversion)},
             isLast ? nothing : arguments[i].value);
    }
}

void removeMarkers(ir::Function& function) {
    std::vector<ir::Value> kept;
    for (ir::Value i = 0; i < function.code.size(); ++i) {
        if (!Marker::of(function.code[i])) kept.push_back(i);
    }
    ir::rearrange(function, kept);
}

}  // namespace tessera::glsl
