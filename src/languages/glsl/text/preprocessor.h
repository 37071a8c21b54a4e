// The preprocessor: source strings to the tokens that the parser reads.
#pragma once

#include <span>
#include <vector>

#include "languages/glsl/language.h"
#include "languages/glsl/text/includes.h"
#include "languages/glsl/text/token.h"

namespace tessera::glsl {

// The language from one token on. #extension changes it.
struct LanguageChange {
    size_t token = 0;
    Language language;
};

struct PreprocessedText {
    std::vector<Token> tokens;  // the last is End
    std::vector<LanguageChange> languages;
};

struct Inclusion {
    IncludeTree& tree;
    std::vector<std::string_view>& paths;  // gets those that #include and #line name
};

PreprocessedText preprocess(std::span<const std::string_view> strings, Stage stage, const Options& options,
                            Inclusion inclusion, NameTable& names, Diagnostics& diagnostics);

}  // namespace tessera::glsl
