// Rewrites a shader so that it hands out what happens inside it, using nothing but ordinary outputs.
//
// An invocation passes a sequence of events. A probing variant counts them and outputs a Record of the one that the
// Selector names, so a whole sequence takes a run for each event. Every device can do that, and its own code computes
// the values.
#pragma once

#include <compare>
#include <set>

#include "ir/typed.h"
#include "languages/glsl/trace.h"
#include "shader/module.h"

namespace tessera::inspect {

// Tells a draw's invocations apart, in their order. `number` is the vertex or primitive, and `ordinal` counts what a
// geometry shader has made of that.
struct Key {
    uint32_t instance = 0, number = 0, ordinal = 0;

    Key next() const { return {instance, number, ordinal + 1}; }
    auto operator<=>(const Key&) const = default;
};

struct Event {
    enum class Kind : uint8_t {
        None,       // the invocation is of no interest
        Count,      // of the events, in the first word, when the one that was asked for does not exist
        Marker,     // `index` is the TraceSite
        FragCoord,  // the first event of a story
        Input,      // `index` is the slot, in a shader without markers
        Output,     // `index` is the slot
        Discard,    // `index` is the instruction, as in the next
        Sample,     // of one of Selector::textures
        NonFinite,  // `index` is the output's component; the words are the value and the instruction that made it
    };

    uint32_t index : 24 = 0;
    Kind kind : 8 = Kind::None;
    pipeline::ColorBits words = {};
};

// A fragment shader writes it to two targets, and the other stages to the first generic varyings.
struct Record {
    Key key;
    Event event;
};
constexpr unsigned kRecordWords = sizeof(Record) / 4;
constexpr unsigned kMarkTarget = 2;  // a probing fragment shader writes 1.0 here

// The constant block of every variant.
struct Selector {
    static constexpr unsigned kBlock = 43;  // between the last uniform block and those of fixed function
    static constexpr uint32_t kCount = ~0u;

    uint32_t event = kCount;
    Key begin, end = {~0u, ~0u, ~0u};       // other fragments are discarded
    std::array<uint32_t, 2> textures = {};  // a bit each
};

inline ir::Int systemValue(pipeline::SystemValue value) {
    return ir::as<ir::Int>(ir::Builder::current().emit({ir::Op::System, ir::Type::Word, static_cast<uint32_t>(value)}));
}

enum class Purpose : uint8_t {
    Plain,   // does what the shader does, and passes on the Key
    Faults,  // these two select only the invocations that have an event
    Prints,
    Story,
};

class StageCode {
public:
    StageCode(pipeline::ShaderSource code, const glsl::Trace* markers);

    pipeline::Shader* variant(Purpose purpose);
    bool hasEvents(Purpose purpose) const;
    // So that a fault is found only once.
    void ignoreSitesAt(uint32_t place);
    void ignoreOrigin(const ir::Instruction& origin);

    uint32_t placeOf(const ir::Instruction& instruction) const { return trace ? instruction.position.line : 0; }
    bool isEvent(uint32_t site, Purpose purpose) const;

    const pipeline::ShaderSource source;
    const glsl::Trace* const trace;  // null unless it is GLSL with markers
    pipeline::ComponentSet checkedOutputs;
    std::set<uint32_t> ignoredSites, ignoredOrigins;  // by place

private:
    std::array<std::shared_ptr<pipeline::Shader>, 4> variants_;
};

}  // namespace tessera::inspect
