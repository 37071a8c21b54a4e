// Shaders beyond each bound are refused with a message, and those just inside compile, all in little memory.
#include "languages/glsl/bounds.h"

#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>

#include "glsl/harness.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

// The promise is for optimised code. Without optimisation, and more so under a sanitizer, frames are much larger.
#if defined(NDEBUG) && defined(__OPTIMIZE__)
constexpr size_t kStackBytes = 256 << 10;
constexpr rlim_t kMemoryBytes = 1 << 30;
#else
constexpr size_t kStackBytes = 2 << 20;
constexpr rlim_t kMemoryBytes = RLIM_INFINITY;
#endif

// Each $ in the piece becomes its number, and each @ the next.
std::string repeat(std::string_view piece, size_t count) {
    std::string result;
    for (size_t i = 0; i < count; ++i) {
        for (const char c : piece)
            result += c == '$' ? std::to_string(i) : c == '@' ? std::to_string(i + 1) : std::string(1, c);
    }
    return result;
}

std::string inMain(const std::string& body, const std::string& globals = "") {
    return "#version 330\nin float x; in int n;\n" + globals + "\nvoid main() { float y = x; " + body +
           " gl_PointSize = y; }";
}

Built buildOnSmallStack(const std::string& source) {
    struct Job {
        const std::string& source;
        Built built = {};
    } job = {source};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_t thread = {};
    const auto run = [](void* given) -> void* {
        auto& own = *static_cast<Job*>(given);
        own.built = build({vertex(own.source)});
        return nullptr;
    };
    if (pthread_create(&thread, &attributes, run, &job) == 0) pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    return std::move(job.built);
}

struct Excess {
    const char* name;
    const Bound* bound;  // null if it must compile
    std::string (*source)();
};

constexpr size_t kDeep = 20000, kAllowed = kNestingBound.most - 8;

constexpr Excess kCases[] = {
    {"Source", &kSourceBound, [] { return std::string(kSourceBound.most + 1, ' '); }},
    {"Name", &kNameBound, [] { return std::string(kNameBound.most + 1, 'a'); }},
    {"MacroGrowth", &kTokenBound, [] { return repeat("#define A$ A@ A@\n", 40) + "A0"; }},
    {"PasteGrowth", &kNameBound,
     [] { return "#define P(a) a##a\n#define Q(a) P(a)\n" + repeat("Q(", 40) + "x" + repeat(")", 40); }},
    {"MacroArguments", &kNestingBound, [] { return "#define F(a) a\n" + repeat("F(", 1000) + repeat(")", 1000); }},
    {"Condition", &kNestingBound, [] { return "#if " + repeat("(-", kDeep); }},
    {"Parentheses", &kNestingBound, [] { return inMain(repeat("(", kDeep)); }},
    {"Arguments", &kNestingBound, [] { return inMain(repeat("vec2(sin(", kDeep)); }},
    {"Signs", &kNestingBound, [] { return inMain(repeat("- ", kDeep)); }},
    {"Swizzles", &kNestingBound, [] { return inMain("vec2(x)" + repeat(".yx", kDeep) + ";"); }},
    {"Braces", &kNestingBound, [] { return inMain(repeat("for (;;) {", kDeep)); }},
    {"Structures", &kNestingBound, [] { return "struct S0 { int a; };" + repeat("struct S@ { S$ a; };", 1000); }},
    {"Members", &kMemberBound, [] { return "struct S {" + repeat("int a$;", kDeep); }},
    {"Overloads", &kOverloadBound, [] { return repeat("void f(int[@]);", 1100).insert(0, "#version 120\n"); }},
    {"Array", &kTypeSizeBound, [] { return inMain("mat4 a[0x7fffffff]; y = a[n][0][0];"); }},
    {"ImpliedArray", &kTypeSizeBound, [] { return inMain("float a[]; a[0x7ffffffe] = 1;"); }},
    {"StructureGrowth", &kTypeSizeBound,
     [] { return "struct S0 { int a; };" + repeat("struct S@ { S$ a, b; };", 40) + "S40 a; void f() { a; }"; }},
    {"Globals", &kGlobalBound, [] { return repeat("float a$[100000]; void f$() { a$[0]; }", 100); }},
    {"Uniforms", &kUniformBound, [] { return inMain(repeat("a$[n];", 4), repeat("uniform float a$[100000];", 4)); }},
    {"Constants", &kConstantBound,
     [] {
         return inMain(repeat("c13 == c13;", 1000),
                       "struct S0 { mat4 a; }; const S0 c0 = S0(mat4(1));" +
                           repeat("struct S@ { S$ a, b; }; const S@ c@ = S@(c$, c$);", 13));
     }},
    {"Variables", &kVariableBound, [] { return inMain("float a[100000]; y = a[n];"); }},
    {"Inlining", &kInliningBound,
     [] { return inMain("f40();", "void f0() {}" + repeat("void f@() { f$(); f$(); }", 40)); }},
    {"InlinedCode", &kInliningBound,
     [] {
         return inMain("y = f40(y);",
                       "float f0(float a) { return sin(a); }" + repeat("float f@(float a) { return f$(f$(a)); }", 40));
     }},
    {"Calls", &kInlinedNestingBound,
     [] { return inMain("f9000();", "void f0() {}" + repeat("void f@() { if (x > $) return; f$(); }", 9000)); }},

    {"UnusedVariables", nullptr,
     [] {
         return inMain("S b[9999];", "struct S { mat4 m[9999]; };" + repeat("uniform S u$[9999]; out S o$;", 1000));
     }},
    {"DeepExpression", nullptr,
     [] { return inMain("y = " + repeat("abs(", kAllowed) + "x" + repeat(")", kAllowed) + ";"); }},
    {"DeepBranches", nullptr,
     [] { return inMain(repeat("if (y > $) { y = fract(y);", kAllowed) + repeat("}", kAllowed)); }},
    {"DeepCalls", nullptr,
     [] { return inMain("y = f100();", "float f0() { return x; }" + repeat("float f@() { return f$(); }", 100)); }},
    {"LongSum", nullptr, [] { return inMain("y = x" + repeat(" + x * $", kDeep) + ";"); }},
    {"LongElseIf", nullptr, [] { return inMain(repeat("if (n == $) y = x * $; else ", 2000) + ";"); }},
    {"LongSwitch", nullptr, [] { return inMain("switch (n) {" + repeat("case $: y *= $; break;", 2000) + "}"); }},
    {"LongMacroChain", nullptr,
     [] { return inMain("y = A0;", repeat("#define A$ A@\n", kDeep) + text("#define A{} x", kDeep)); }},
    {"LargeTable", nullptr,
     [] { return inMain("y = k[n].y;", "const vec2 k[] = vec2[](" + repeat("vec2($, -$), ", 10000) + "vec2(0));"); }},
};

class Bounds : public testing::TestWithParam<const Excess*> {};

TEST_P(Bounds, Hold) {
    const Excess& excess = *GetParam();
    rlimit before = {};
    getrlimit(RLIMIT_AS, &before);
    const rlimit capped = {std::min(kMemoryBytes, before.rlim_cur), before.rlim_max};
    setrlimit(RLIMIT_AS, &capped);
    const Built built = buildOnSmallStack(excess.source());
    setrlimit(RLIMIT_AS, &before);
    EXPECT_EQ(built.program.has_value(), excess.bound == nullptr) << built.log;
    if (!excess.bound) return;
    EXPECT_TRUE(built.log.ends_with(text("the limit of {} {}\n", excess.bound->most, excess.bound->what))) << built.log;
}

std::vector<const Excess*> allCases() {
    std::vector<const Excess*> all;
    for (const Excess& each : kCases) all.push_back(&each);
    return all;
}

INSTANTIATE_TEST_SUITE_P(Glsl, Bounds, testing::ValuesIn(allCases()),
                         [](const auto& test) { return test.param->name; });

}  // namespace
}  // namespace tessera::glsl
