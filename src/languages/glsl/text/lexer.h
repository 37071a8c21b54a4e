// Splits source strings into preprocessing tokens. Comments and line continuations end here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "languages/glsl/text/token.h"

namespace tessera::glsl {

class Lexer {
public:
    Lexer(std::span<const std::string_view> strings, NameTable& names, Diagnostics& diagnostics);
    Token next();
    // Reads <path> as one string.
    Token nextPath();
    // For #line, once its newline has been read.
    void renumber(uint32_t line, std::optional<uint32_t> string);

private:
    // Where the joined text hides the start of a string or of a continued line.
    struct Seam {
        size_t offset;
        bool startsString;
    };

    void append(std::string_view string);
    Location locate();
    bool skipSpace();
    void skipBlockComment();
    void passNewline();
    size_t wordLength() const;
    size_t numberLength() const;
    size_t stringLength() const;
    size_t punctuatorLength() const;
    // The text ends in a null character, which no rule reads past.
    char at(size_t ahead) const { return text_[position_ + ahead]; }

    NameTable& names_;
    Diagnostics& diagnostics_;
    std::string text_;
    std::vector<Seam> seams_;
    size_t position_ = 0, lineStart_ = 0, nextSeam_ = 0;
    uint32_t line_ = 1, string_ = 0;
};

struct Number {
    Scalar scalar = Scalar::Int;
    uint64_t bits = 0;  // an integer too large for them saturates
    bool hasSuffix = false, isDecimal = true;
};

std::optional<Number> parseNumber(std::string_view spelling);

}  // namespace tessera::glsl
