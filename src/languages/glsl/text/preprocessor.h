// The preprocessor: source strings to the tokens that the parser reads.
#pragma once

#include <span>
#include <vector>

#include "languages/glsl/language.h"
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

PreprocessedText preprocess(std::span<const std::string_view> strings, Stage stage, const Options& options,
                            NameTable& names, Diagnostics& diagnostics);

}  // namespace tessera::glsl
