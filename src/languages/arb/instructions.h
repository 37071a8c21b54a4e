// The instruction set of both kinds of program: each instruction's syntax, and its meaning as IR.
#pragma once

#include <array>
#include <string_view>

#include "ir/typed.h"
#include "shader/module.h"

namespace tessera::arb {

// The kinds of program in which something exists.
enum class Stages : uint8_t { Vertex, Fragment, Both };

constexpr bool includes(Stages stages, pipeline::Stage stage) {
    return stages != (stage == pipeline::Stage::Vertex ? Stages::Fragment : Stages::Vertex);
}

enum class Form : uint8_t {
    Vector,       // destination, vectors
    Scalar,       // destination, scalars
    Swizzle,      // destination, register, four selectors
    Sample,       // destination, vector, unit, target
    LoadAddress,  // address register, scalar
    Kill,         // vector
};

// A scalar operand is in all four components.
using Operands = std::array<ir::Float4, 3>;

struct Opcode {
    std::string_view name;
    Stages stages;
    Form form;
    uint8_t operands;
    // The result. For Form::Sample, the coordinates and, if there is one, the bias.
    ir::Float4 (*evaluate)(const Operands&);
};

struct Mnemonic {
    const Opcode* opcode = nullptr;  // null if the word is not an instruction
    bool saturates = false;
};

Mnemonic findMnemonic(std::string_view word, pipeline::Stage stage);

}  // namespace tessera::arb
