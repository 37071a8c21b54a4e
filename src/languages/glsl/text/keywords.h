// The keywords and reserved words of every version.
#pragma once

#include <string_view>

#include "languages/glsl/diagnostics.h"
#include "languages/glsl/language.h"

namespace tessera::glsl {

enum class Word : uint8_t {
    None,
    Reserved,
    BasicType,
    Void,
    Unsigned,
    Struct,
    True,
    False,
    If,
    Else,
    Switch,
    Case,
    Default,
    For,
    While,
    Do,
    Break,
    Continue,
    Return,
    Discard,
    Precision,
    // Qualifiers from here on.
    Invariant,
    Precise,
    Layout,
    Smooth,
    Flat,
    NoPerspective,
    Centroid,
    Sample,
    Patch,
    Coherent,  // these five in the order of MemoryQualifier
    Volatile,
    Restrict,
    ReadOnly,
    WriteOnly,
    Subroutine,
    Const,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    In,
    Out,
    InOut,
    LowPrecision,
    MediumPrecision,
    HighPrecision,
};

struct Keyword {
    std::string_view name;
    Word word = Word::Reserved;
    Availability available;
    Availability reserved;  // where it is not available. Elsewhere it is an ordinary name
    BasicType type;

    Word meaningIn(const Language& language) const {
        if (language.has(available)) return word;
        return language.has(reserved) ? Word::Reserved : Word::None;
    }
};

const Keyword* findKeyword(std::string_view name);
void suggestKeywords(const Language& language, Suggestion& suggestion);

}  // namespace tessera::glsl
