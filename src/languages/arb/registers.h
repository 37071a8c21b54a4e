// The registers of a program: their declarations, and how operands read and write them.
#pragma once

#include <bitset>
#include <deque>
#include <map>
#include <string_view>
#include <variant>

#include "languages/arb/bindings.h"

namespace tessera::arb {

// Programs have no branches, so a register is simply the IR values that were last written to it.
struct Temporary {
    ir::Float4 value = {0.0f, 0.0f, 0.0f, 0.0f};
    // The last texture indirection in which it was written, and in which an arithmetic instruction touched it.
    uint32_t writtenIn = 0, computedWithIn = 0;
};

struct AddressRegister {
    ir::Int value = 0;
};

using Register = std::variant<Temporary, AddressRegister, Attribute, Result, Parameter, ParameterArray>;

struct Source {
    ir::Float4 value;
    Temporary* temporary = nullptr;
};

struct Destination {
    Temporary* temporary = nullptr;
    Result result;  // if it is not a temporary
    std::bitset<4> mask = 0xf;
};

// What the OPTION statements asked for.
struct Options {
    bool positionInvariant = false, drawBuffers = false, shadow = false;
    bool originUpperLeft = false, integerPixelCenters = false;
    bool fastest = false, nicest = false;
    bool linearFog = false, exponentialFog = false, squaredFog = false;
};

// Parses from `tokens`, and writes to the current IR builder.
class Registers {
public:
    Registers(Tokens& tokens, const Target& target, const Options& options)
        : tokens_(tokens), stage_(target.stage), options_(options), parameters_(target.constantBlock) {}

    // Parses a naming statement up to its semicolon, if one is next.
    bool parseDeclaration();
    Source parseVector();
    Source parseScalar();
    Source parseExtendedSwizzle();
    Destination parseDestination();
    AddressRegister& parseAddress();

    void write(const Destination& destination, const ir::Float4& value);
    ir::Float4 read(const Parameter& parameter) { return parameters_.read(parameter); }
    // By component. Those that the program has not written are absent.
    std::array<ir::Float, pipeline::varying::kCount>& outputs() { return outputs_; }

    void count(Counts& counts) const;
    Constants finish() { return parameters_.finish(); }

private:
    bool isReserved(std::string_view word) const;
    const Token& parseNewName();
    Register& parseKnownName();
    void declare(const Token& name, Register value);
    void declareList(const Register& initial, uint32_t& count);
    void declareParameter();

    Attribute bindAttribute();
    Result bindResult();
    std::vector<Parameter> bindParameters(Place place);

    Source parseRegister();
    Source parseSource(bool isScalar);
    ir::Float4 parseElement(ParameterArray& array);
    std::string_view channelNames(const Token& letters) const;

    Tokens& tokens_;
    pipeline::Stage stage_;
    const Options& options_;
    ParameterBlock parameters_;
    std::deque<Register> registers_;
    std::map<std::string_view, Register*> names_;
    std::bitset<pipeline::kMaxAttributes> boundSlots_, aliasedSlots_;
    std::array<ir::Float, pipeline::varying::kCount> outputs_;
    uint32_t temporaries_ = 0, addressRegisters_ = 0;
    size_t arrayElements_ = 0;
};

}  // namespace tessera::arb
