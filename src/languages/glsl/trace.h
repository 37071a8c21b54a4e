// Code that reports on itself. A marker is a run of Output instructions beyond the pipeline's components, one for each
// word of a site. Optimisation keeps markers where they are, and a debugger replaces them before a device sees them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "languages/glsl/reflection.h"

namespace tessera::glsl {

struct TracePlace {
    uint32_t string = 0, line = 0, column = 0;
};

struct TraceSite {
    enum class Kind : uint8_t {
        Input,       // of a fragment; `text` is its name
        Assignment,  // in a fragment shader; `text` is the target
        Undefined,   // reached only with operands that GLSL rules out; `text` is a pattern for them
        Subscript,   // reached only with an index out of range; likewise
        Print,       // one PrintPiece of a debugPrintfEXT
        LastPrint,
    };

    Kind kind = Kind::Input;
    Scalar scalar = Scalar::Float;
    uint8_t words = 1;   // up to four
    uint32_t place = 0;  // index into Trace::places
    std::string text, conversion;
};

// An output that holds a float.
struct TraceOutput {
    pipeline::Stage stage = pipeline::Stage::Vertex;
    uint32_t component = 0;
    std::string name;
    bool patch = false;  // the component is one of pipeline::patch
};

struct Trace {
    std::vector<TracePlace> places = {TracePlace()};  // the line of an instruction's position is an index into these
    std::vector<TraceSite> sites;
    std::vector<TraceOutput> outputs;
};

struct Marker {
    static constexpr uint32_t kFirstComponent = 1024;
    uint32_t site = 0, word = 0;

    uint32_t component() const { return kFirstComponent + 4 * site + word; }
    static std::optional<Marker> of(const ir::Instruction& instruction) {
        if (instruction.op != ir::Op::Output || instruction.immediate < kFirstComponent) return std::nullopt;
        return Marker{(instruction.immediate - kFirstComponent) / 4, instruction.immediate % 4};
    }
};

// What only the markers needed stays in the code, and so counts as used.
void removeMarkers(ir::Function& function);

}  // namespace tessera::glsl
