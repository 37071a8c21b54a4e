// #include: how paths are searched, and how a search ends when it cannot succeed.
#include <gtest/gtest.h>

#include "glsl/harness.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

constexpr std::string_view kHeader = "#version 330\n#extension GL_ARB_shading_language_include : require\n";

std::string logOf(std::string_view source, const Includes& includes) {
    return infoLog(compile(std::array{kHeader, source}, pipeline::Stage::Vertex, {}, includes).diagnostics);
}

TEST(Include, SearchesBesideTheIncluderOnlyForQuotes) {
    const Includes includes = {{{"/lib/quoted", "#include \"which\""},
                                {"/lib/angled", "#include <which>"},
                                {"/lib/which", "#error beside"},
                                {"/second/which", "\n#error searched"}},
                               {"/first", "/second"}};
    EXPECT_EQ(logOf("#include \"/lib/quoted\"", includes), "which:1(2): error: #error beside\n");
    EXPECT_EQ(logOf("#include <../lib/./angled>", includes), "which:2(2): error: #error searched\n");
}

TEST(Include, ResumesTheIncludersNumbering) {
    EXPECT_EQ(logOf("#include </a>\n#error", {{{"/a", "\n\n#line 9 __FILE__\n#error"}}}),
              "/a:9(2): error: #error \n1:2(2): error: #error \n");
}

TEST(Include, EndsOnAnyTree) {
    Includes includes = {{{"/cycle", "#include </cycle>"},
                          {"/guarded", "#ifndef G\n#define G\n#include </guarded>\n#endif"},
                          {"/d/40", ""}}};
    for (int i = 0; i < 40; ++i) includes.strings[text("/d/{}", i)] = text("#include \"{0}\"\n#include \"{0}\"", i + 1);
    EXPECT_EQ(logOf("#include </guarded>", includes), "");
    for (const auto& [path, cause] : {std::pair{"/cycle", "includes itself"},
                                      {"/d/0", "exceeds the limit"},
                                      {"/d", "is none itself"},
                                      {"/none", "no named string"},
                                      {"/d//0", "not a valid path"}})
        EXPECT_NE(logOf(text("#include <{}>", path), includes).find(cause), std::string::npos) << path;
}

TEST(Include, GathersOnlyWhatTheShaderReaches) {
    const NamedStrings tree = {{"/a", "#include </b>\n#if 0\n#include </c>\n#endif"}, {"/b", ""}, {"/c", ""}};
    const std::string_view strings[] = {kHeader, "#include <a>"};
    const Includes gathered = gatherIncludes(strings, pipeline::Stage::Vertex, {}, tree, {""});
    EXPECT_EQ(gathered.strings, (NamedStrings{*tree.find("/a"), *tree.find("/b")}));
}

}  // namespace
}  // namespace tessera::glsl
