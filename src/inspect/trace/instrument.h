// Rewrites a shader so that it hands out what happens inside it, using nothing but ordinary outputs and stores.
//
// An invocation passes a sequence of events. A probing variant counts them and outputs a Record of the one that the
// Selector names, so a whole sequence takes a run for each event. Every device can do that, and its own code computes
// the values.
#pragma once

#include <compare>
#include <map>
#include <set>

#include "ir/typed.h"
#include "languages/glsl/trace.h"
#include "shader/module.h"

namespace tessera::inspect {

// Tells a draw's invocations apart, in their order. Where a word has two parts, each has 16 bits.
//
//   Stage       instance            number                ordinal
//   vertex      instance            vertex
//   control     instance            patch                 invocation, 0
//   evaluation  instance            patch                 v, u
//   geometry    instance            primitive             invocation, 0
//   fragment    instance            primitive or patch    a geometry shader's invocation, and its count of vertices
//   compute     the group's z, y    the group's x         index in the group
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
        Outside,    // `index` is the instruction that accesses a buffer or an image; the words are an AccessTest's
        Store,      // of the words to Selector::texel; `index` is the image
    };

    uint32_t index : 24 = 0;
    Kind kind : 8 = Kind::None;
    pipeline::ColorBits words = {};
};

// A fragment shader writes it to two targets, vertex and geometry shaders to the first generic varyings, and the other
// stages to a RecordList.
struct Record {
    Key key;
    Event event;
};
constexpr unsigned kRecordWords = sizeof(Record) / 4;
constexpr unsigned kMarkTarget = 2;  // a probing fragment shader writes 1.0 here

// The constant block of every variant.
struct Selector {
    static constexpr unsigned kBlock = 195;  // between the last block of a GLSL program and those of fixed function
    static constexpr uint32_t kCount = ~0u;

    uint32_t event = kCount;
    Key begin, end = {~0u, ~0u, ~0u};  // other fragments are discarded, and other records left out of a list
    std::array<uint32_t, (pipeline::kMaxTextures + 31) / 32> textures = {};  // a bit each
    std::array<int32_t, 2> texel = {};                                       // that a compute shader's story is about
    uint32_t mendsNans = 0;
    uint32_t height = 0;  // of the framebuffer
};

// The selector's block, where the probed stage has no outputs that could be captured. Its records follow, in any order.
struct RecordList {
    Selector selector;
    uint32_t count = 0;  // with those that found no room
};

constexpr bool listsRecords(pipeline::Stage stage) {
    using enum pipeline::Stage;
    return stage == TessControl || stage == TessEvaluation || stage == Compute;
}

// A probing fragment shader has targets of its own, so it fetches the application's from these textures.
constexpr unsigned kFirstTargetTexture = pipeline::kMaxTextures - pipeline::kMaxColorTargets;
// Added to the component of an output that belongs to a patch.
constexpr unsigned kPatchOutput = pipeline::varying::kCount;

// As a shader declares them, by texture.
using ImageKinds = std::array<pipeline::TextureKind, pipeline::kMaxTextures>;

inline ir::Int systemValue(pipeline::SystemValue value) {
    return ir::as<ir::Int>(ir::Builder::current().emit({ir::Op::System, ir::Type::Word, static_cast<uint32_t>(value)}));
}

enum class Purpose : uint8_t {
    Plain,   // does what the shader does, and passes on the Key
    Mended,  // the same, but can give other values to NaN outputs and to reads of Selector::textures
    Faults,  // these three select only the invocations that have an event
    Nans,
    Prints,
    Story,  // of a compute shader, only those that store to the texel
};

class StageCode {
public:
    StageCode(pipeline::ShaderSource code, const glsl::Trace* markers);

    pipeline::Shader* variant(Purpose purpose);
    bool hasEvents(Purpose purpose) const;
    // So that a fault is found only once.
    void ignoreSitesAt(uint32_t place);
    void ignoreOrigin(const ir::Instruction& origin);
    // The same for Purpose::Nans and Purpose::Mended.
    void settleOrigin(const ir::Instruction& origin);

    uint32_t placeOf(const ir::Instruction& instruction) const { return trace ? instruction.position.line : 0; }
    bool isEvent(uint32_t site, Purpose purpose) const;
    bool checksAccess(const ir::Instruction& instruction, Purpose purpose) const;

    const pipeline::ShaderSource source;
    const glsl::Trace* const trace;  // null unless it is GLSL with markers
    std::set<uint32_t> checkedOutputs;
    ImageKinds imageKinds = {};
    std::set<uint32_t> ignoredSites, ignoredOrigins, settledOrigins;  // by place
    std::map<unsigned, uint32_t> incompleteReads;  // the place at which each texture was first read so
    const uint64_t serial;

private:
    std::array<std::shared_ptr<pipeline::Shader>, 6> variants_;
};

}  // namespace tessera::inspect
