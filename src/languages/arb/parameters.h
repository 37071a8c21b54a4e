// Program parameters: their place in the constant block, and their count against the limit.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/typed.h"
#include "languages/arb/assemble.h"

namespace tessera::arb {

// One constant vector.
struct Parameter {
    enum class Kind : uint8_t { Literal, Environment, Local, State };
    Kind kind = Kind::Literal;
    uint32_t index = 0;
    // For State, the parts of the vector in order, such as "gl_Point.size 0 0 1". A part is 0, 1, one float of a
    // state value, or "NAME:FIRST:COUNT".
    std::string recipe;
    std::array<float, 4> literal = {};

    auto operator<=>(const Parameter&) const = default;
};

struct ParameterArray {
    std::vector<Parameter> elements;
    std::optional<uint32_t> start;  // in the block, once relative addressing has needed it in one piece
};

// Gives a parameter room in the block when it is first read. Literals stay in the code.
class ParameterBlock {
public:
    explicit ParameterBlock(uint32_t block) : block_(block) {}

    void declare(const Parameter& parameter) { declared_.insert(parameter); }
    // Fails if a state vector would then be in more than one element of all such arrays.
    bool makeAddressable(ParameterArray& array);

    ir::Float4 read(const Parameter& parameter);
    ir::Float4 read(const ParameterArray& addressable, ir::Int index) const;  // zero out of range

    uint32_t count() const { return static_cast<uint32_t>(declared_.size()) + repeatedLiterals_; }
    Constants finish() { return std::move(constants_); }

private:
    uint32_t append(const Parameter& parameter);
    void appendState(std::string_view recipe);
    ir::Float4 load(ir::Int byteOffset) const;

    uint32_t block_;
    Constants constants_;
    std::set<Parameter> declared_, addressable_;
    std::map<Parameter, uint32_t> places_;
    uint32_t repeatedLiterals_ = 0;
};

// Removes the text up to the first separator, and the separator.
std::string_view takeUntil(std::string_view& rest, char separator);
// Of a table's own text, which is known to hold a number.
uint32_t toInteger(std::string_view digits);

}  // namespace tessera::arb
