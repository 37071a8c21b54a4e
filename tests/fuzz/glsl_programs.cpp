// Valid shaders with divergent loops, jumps, calls and subscripts. Every target must give the interpreter's bits, and
// so must the same shader with its constants hidden in uniforms, which checks folding, unrolling and array splitting.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "choices.h"
#include "glsl/harness.h"

namespace tessera::fuzz {
namespace {

// The grammar. After a $, I is an int, F a float, D a double, V a vec3, B a bool, S a statement, L one in a loop, K a
// constant, and X a subscript, whose comma keeps it from being a constant expression that is out of range. The first
// rules of each kind do not recurse. A product in a sum is fused unless it is constant, so those have a variable
// factor.
struct Rules {
    char kind;
    size_t leaves;
    std::vector<std::string_view> texts;
};

const Rules kGrammar[] = {
    {'X', 1, {"n & 1", "(0, $I)"}},
    {'K', 6, {"K0", "K1", "K2", "K3", "K5", "K9"}},
    {'I',
     5,
     {"i",
      "j",
      "n",
      "$K",
      "s.count",
      "($I + $I)",
      "($I - $I)",
      "($I * $I)",
      "($I / $I)",
      "($I % $I)",
      "($I & 3)",
      "($I ^ $I)",
      "($I << $I)",
      "($I >> $I)",
      "int(uint($I) / uint($I))",
      "min($I, $I)",
      "abs($I)",
      "int($F)",
      "int($B)",
      "($B ? $I : $I)",
      "list[$X]",
      "table[$X]",
      "(i++)",
      "(j -= $I)",
      "pairs[$X].count",
      "grid[$X][$X]",
      "findMSB($I)",
      "bitCount($I)",
      "mix($I, $I, $B)",
      "bitfieldExtract($I, $I & 15, $K)",
      "int($D)"}},
    {'D',
     2,
     {"d.y", "double($K)", "double($F)", "double($I)", "($D + $D)", "($D * $D)", "floor($D)", "d[$X]",
      "($B ? $D : $D)"}},
    {'F',
     4,
     {"x",
      "y",
      "v.y",
      "float($K)",
      "($F + $F)",
      "float($F * $F)",
      "($F - x * $F)",
      "($F * y + $F)",
      "($F / $F)",
      "float($I)",
      "float($D)",
      "ldexp($F, $I)",
      "sin($F)",
      "exp2($F)",
      "sqrt(abs($F))",
      "fract($F)",
      "floor($F)",
      "clamp($F, -4.0, 4.0)",
      "mix($F, $F, 0.25)",
      "dot($V, $V)",
      "$V[$X]",
      "($B ? $F : $F)"}},
    {'V',
     2,
     {"v", "s.point", "vec3($F, $F, $I)", "($V + v * $F)", "vec3($V * $F)", "$V.zxx", "(m * $V)", "m[$X]",
      "cross($V, $V)", "pairs[$X].point"}},
    {'B',
     2,
     {"b", "(n > $K)", "($I < $I)", "($I == $I)", "($F <= $F)", "!$B", "($B && $B)", "($B || $B)", "($B ^^ $B)",
      "(s == pairs[$X])", "anyInvocation($B)", "allInvocationsEqual($B)"}},
    {'S',
     2,
     {"i += n;",
      "j ^= i;",
      "i = $I;",
      "x = $F;",
      "y += $F;",
      "b = $B;",
      "v.zx = $V.xy;",
      "v[$X] = $F;",
      "m[$X] = $V;",
      "d[$X] = $D;",
      "grid[$X][$X] = $I;",
      "grid[$X] = grid[$X];",
      "imulExtended($I, $I, i, j);",
      "list[$X] = $I;",
      "pairs[$X] = Pair($I, $V);",
      "s = pairs[$X];",
      "{ $S $S }",
      "{ $S $S $S }",
      "{ int j = $I; $S }",
      "if ($B) { $S }",
      "if ($B) { $S } else { $S }",
      "if ($B) return i;",
      "j += CALL($I, y);",
      "for (int k = 0; k < $K; ++k) { list[k] += i; $L $L }",
      "for (int k = n & 3; k > 0; k--) { $L i += k; }",
      "{ int k = 0; do { $L $L } while (++k < 3 && $B); }",
      "switch ($I & 3) { case 0: $S case 2: $S break; default: $S }"}},
    {'L',
     1,
     {"j += k;", "$S", "if ($B) break;", "if ($B) continue;", "if ($B) { $L $L } else { $L }",
      "switch (k) { case 1: $L default: $L }"}},
};

constexpr std::string_view kGlobals = R"(
layout(location = 0) in int n; layout(location = 1, component = 2) in float x0; struct Pair { int count; vec3 point; }; const int table[7] = int[](4, -1, 0, 2, 77, 1, 3);
int list[5]; Pair pairs[2], s; mat3 m = mat3(1, 2, 3, -1, 0.5, 0, 0, 0, 2); vec3 v = vec3(x0, 1, n); float x = x0; bool b;
int grid[2][3]; dvec2 d = dvec2(n, 0.1lf);
int none(int i, inout float y) { return i; }
)";

constexpr std::string_view kMain = R"(
void main() { float y = 0.5; int sum = second(n, y); for (int k = 0; k < 5; ++k) sum = sum * 31 + list[k];
  sum += s.count + 7 * pairs[0].count + 11 * pairs[1].count + int(b) + grid[0][2] + 3 * grid[1][0] + int(d.x - d.y);
  gl_Position = vec4(v + m * s.point + pairs[0].point - pairs[1].point, x + y); gl_PointSize = float(sum & 0xffffff); })";

void expand(std::string_view rule, unsigned depth, Choices& choices, std::string& text) {
    for (size_t i = 0; i < rule.size(); ++i) {
        if (rule[i] != '$') {
            text += rule[i];
            continue;
        }
        const char kind = rule[++i];
        const Rules& rules = *std::find_if(std::begin(kGrammar), std::end(kGrammar),
                                           [&](const Rules& each) { return each.kind == kind; });
        expand(rules.texts[choices.below(depth == 0 ? rules.leaves : rules.texts.size())], depth - (depth > 0), choices,
               text);
    }
}

std::string generateFunctions(Choices& choices) {
    constexpr unsigned kDepth = 4;
    std::string text;
    expand(
        "#define CALL none\nint first(int i, inout float y) { int j = 1; $S $S return i + j; }\n#undef CALL\n#define "
        "CALL first\n"
        "int second(int i, inout float y) { int j = 2; $S $S $S $S $S $S return i ^ j; }",
        kDepth, choices, text);
    return text;
}

[[noreturn]] void report(const std::string& source, std::string_view fault) {
    std::fprintf(stderr, "\n%s\n%.*s\n", source.c_str(), static_cast<int>(fault.size()), fault.data());
    std::abort();
}

// The payloads of NaNs are outside the promise.
bool agree(const glsl::Vertices& a, const glsl::Vertices& b) {
    return std::equal(a.begin(), a.end(), b.begin(), [](const auto& first, const auto& second) {
        return std::equal(first.begin(), first.end(), second.begin(), [](uint32_t x, uint32_t y) {
            return x == y || (std::isnan(std::bit_cast<float>(x)) && std::isnan(std::bit_cast<float>(y)));
        });
    });
}

void compareRuns(Choices choices) {
    const std::string functions = generateFunctions(choices);
    glsl::Vertices inputs = {};
    for (uint32_t lane = 0; lane < codegen::kMaxLanes; ++lane) {
        inputs[0][lane] = lane - 2;
        inputs[6][lane] = std::bit_cast<uint32_t>(0.37f * static_cast<float>(lane * lane) - 9);
    }
    std::optional<glsl::Vertices> expected;
    for (const char* storage : {"uniform", "const"}) {
        const std::string source = std::string("#version 460\n") + storage +
                                   " int K0 = 0, K1 = 1, K2 = 2, K3 = 3, K5 = 5, K9 = 9;" + std::string(kGlobals) +
                                   functions + std::string(kMain);
        const glsl::Built built = glsl::build({glsl::vertex(source)}, {}, {.maxVersion = 460});
        if (!built.program) report(source, built.log);
        if (!expected) expected = runVertexShader(*built.program, *codegen::findTarget("interp"), inputs);
        for (const codegen::Target* target : codegen::availableTargets()) {
            if (!agree(*expected, runVertexShader(*built.program, *target, inputs))) report(source, target->name());
        }
    }
}

}  // namespace
}  // namespace tessera::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    tessera::fuzz::compareRuns(tessera::fuzz::Choices({data, size}));
    return 0;
}
