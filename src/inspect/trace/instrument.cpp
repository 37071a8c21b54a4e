// Generates the variants of a shader.
#include "inspect/trace/instrument.h"

#include <algorithm>
#include <bit>

#include "inspect/trace/accesses.h"
#include "inspect/trace/origins.h"
#include "ir/optimize.h"
#include "ir/shader_ops.h"

namespace tessera::inspect {
namespace {

using ir::Bool;
using ir::Int;
using ir::Op;
using ir::Word4;
using pipeline::Stage;
using pipeline::SystemValue;
using SiteKind = glsl::TraceSite::Kind;
using KeyWords = std::array<Int, 3>;

// The varyings that carry a Key from stage to stage. No language has a name for them.
constexpr unsigned kKeyComponent = pipeline::varying::kViewportIndex + 1;
static_assert(kKeyComponent + 3 <= pipeline::varying::kCount);

static_assert(kRecordWords == 8);

Int inputAt(unsigned component) { return ir::input({static_cast<uint16_t>(component)}); }
Int selected(size_t offset) { return ir::uniform(Selector::kBlock, static_cast<uint32_t>(offset)); }
Int codeOf(Event::Kind kind, uint32_t index) { return static_cast<uint32_t>(kind) << 24 | index; }

Bool isWatched(unsigned texture) {
    return (selected(offsetof(Selector, textures) + texture / 32 * sizeof(uint32_t)) & 1u << texture % 32) != 0;
}

Bool isNan(Int bits) { return (bits & 0x7fffffff) > 0x7f800000; }

Bool precedes(const KeyWords& key, size_t bound) {
    Bool less(false);
    for (size_t i = key.size(); i-- > 0;) {
        const Int limit = selected(bound + 4 * i);
        less = select(key[i] == limit, less, lessUnsigned(key[i], limit));
    }
    return less;
}

class Instrumenter {
public:
    Instrumenter(const StageCode& code, Purpose purpose)
        : code_(code),
          purpose_(purpose),
          stage_(code.source.stage),
          usage_(pipeline::Shader(withoutMarkers(code.source)).usage()),
          out_(code.source.code),
          origins_(code, purpose == Purpose::Faults ? code.ignoredOrigins : code.settledOrigins, out_),
          event_(codeOf(Event::Kind::Count, 0)) {}

    pipeline::ShaderSource run() {
        if (tellsOfFragment()) recordInputs();
        for (ir::Value i = 0; i < code_.source.code.code.size(); ++i) draws() ? pass(i) : probe(i);
        if (tellsOfFragment()) recordOutputs();
        draws() ? finishPlain() : finishProbe();

        pipeline::ShaderSource result = code_.source;
        result.code = ir::optimize(out_.finish());
        std::fill_n(&result.layout.inputModes[kKeyComponent], 3, kFlat);
        result.layout.earlyTests = false;  // or fragments that are not selected would write their depth
        if (draws() || listsRecords(stage_)) return result;
        result.layout.broadcastColor = false;
        result.layout.cullMask = 0;
        result.layout.outputTopology = pipeline::Topology::Points;
        result.layout.maxOutputVertices = stage_ == Stage::Geometry ? 1 : 0;
        return result;
    }

private:
    static constexpr pipeline::VaryingMode kFlat = {pipeline::Interpolation::Flat};

    static pipeline::ShaderSource withoutMarkers(pipeline::ShaderSource source) {
        glsl::removeMarkers(source.code);
        return source;
    }

    bool draws() const { return purpose_ == Purpose::Plain || purpose_ == Purpose::Mended; }
    bool followsOrigins() const { return purpose_ == Purpose::Faults || purpose_ == Purpose::Nans; }
    bool tellsOfFragment() const { return purpose_ == Purpose::Story && stage_ == Stage::Fragment; }

    KeyWords key() const {
        using enum SystemValue;
        const auto handed = [](unsigned word) { return inputAt(kKeyComponent + word); };
        const auto pair = [](Int high, Int low) { return high << 16 | low; };
        const auto fixed = [](SystemValue value) {
            return truncToInt(floatFromBits(systemValue(value)) * 65535.f + 0.5f);
        };
        switch (stage_) {
        case Stage::Vertex: return {systemValue(InstanceId), systemValue(VertexId), 0};
        case Stage::TessControl:
            return {ir::inputOf(kKeyComponent, 0), systemValue(PrimitiveIdIn), pair(systemValue(InvocationId), 0)};
        case Stage::TessEvaluation:
            return {ir::inputOf(kKeyComponent, 0), systemValue(PrimitiveIdIn),
                    pair(fixed(TessCoordV), fixed(TessCoordU))};
        case Stage::Geometry:
            return {handed(0), systemValue(PrimitiveIdIn),
                    pair(systemValue(InvocationId), purpose_ == Purpose::Plain ? count_.get() : Int(0))};
        case Stage::Compute:
            return {pair(systemValue(GroupIdZ), systemValue(GroupIdY)), systemValue(GroupIdX), systemValue(LocalIndex)};
        case Stage::Fragment: break;
        }
        return {handed(0), select(handed(2) != 0, handed(1), inputAt(pipeline::varying::kPrimitiveId)), handed(2)};
    }

    Bool isOutOfRange() const {
        return precedes(key(), offsetof(Selector, begin)) | !precedes(key(), offsetof(Selector, end));
    }

    // ---- Plain

    void passKey(unsigned words) const {
        for (unsigned i = 0; i < words; ++i) ir::output(kKeyComponent + i, key()[i]);
    }

    void pass(ir::Value at) {
        const ir::Instruction& instruction = code_.source.code.code[at];
        if (instruction.op == Op::EmitVertex) {
            count_.set(count_.get() + 1);
            passKey(3);
        }
        if (glsl::Marker::of(instruction)) return;
        purpose_ == Purpose::Mended ? mend(at) : void(out_.copy(at));
    }

    // A NaN is stored as black, and an incomplete texture reads opaque black, so the other values are far from that.
    void mend(ir::Value at) {
        const ir::Instruction& instruction = code_.source.code.code[at];
        if (instruction.op == Op::Output && code_.checkedOutputs.contains(instruction.immediate)) {
            const Int value = ir::as<Int>(out_.translate(instruction.operands[0]));
            const Bool mends = (selected(offsetof(Selector, mendsNans)) != 0) & isNan(value) &
                               (origins_.of(instruction.operands[0], at) != Origins::kIgnored);
            return ir::output(instruction.immediate, select(mends, ir::Float(1.0f), floatFromBits(value)));
        }
        const Int value = ir::as<Int>(out_.copy(at));
        origins_.follow(at);
        if (instruction.op != Op::Extract) return;
        const ir::Instruction& read = code_.source.code.code[instruction.operands[0]];
        if (read.op != Op::Texture || ir::decodeTexture(read).op == ir::TextureOp::Size) return;
        const ir::Float other(instruction.immediate == 3 ? 0.25f : 1.0f);
        out_.replace(at, select(isWatched(ir::samplerOf(read)), other, floatFromBits(value)).id);
    }

    void finishPlain() const {
        if (stage_ == Stage::Vertex || stage_ == Stage::TessEvaluation) passKey(1);
        if (stage_ == Stage::TessControl) {
            const Int instance = key()[0];
            ir::writeOutput(kKeyComponent, instance, systemValue(SystemValue::InvocationId));
        }
        if (stage_ == Stage::Fragment) when(isOutOfRange(), [] { ir::discard(); });
    }

    // ---- Probing

    void record(Event::Kind kind, uint32_t index, const Word4& words, Bool happens = Bool(true)) const {
        const Bool counts = happens & !discarded_.get();
        const Bool chosen = counts & (count_.get() == selected(offsetof(Selector, event)));
        event_.set(select(chosen, codeOf(kind, index), event_.get()));
        for (size_t i = 0; i < words.size(); ++i) {
            if (words[i].present()) words_[i].set(select(chosen, words[i], words_[i].get()));
        }
        count_.set(count_.get() + select(counts, Int(1), Int(0)));
    }

    void recordInputs() const {
        record(Event::Kind::FragCoord, 0,
               {systemValue(SystemValue::FragCoordX), systemValue(SystemValue::FragCoordY),
                systemValue(SystemValue::FragCoordZ), systemValue(SystemValue::FragCoordW)});
        for (unsigned slot = 0; 4 * slot < pipeline::varying::kCount && !code_.trace; ++slot) {
            Word4 words;
            for (unsigned i = 0; i < 4; ++i) {
                if (usage_.inputs[4 * slot + i]) words[i] = inputAt(4 * slot + i);
            }
            if (std::ranges::any_of(words, &Int::present)) record(Event::Kind::Input, slot, words);
        }
    }

    void recordOutputs() const {
        for (unsigned slot = 0; 4 * slot < pipeline::fragment_output::kCount; ++slot) {
            Word4 words;
            for (unsigned i = 0; i < 4; ++i) {
                if (usage_.outputs[4 * slot + i]) words[i] = outputs_[4 * slot + i].get();
            }
            if (std::ranges::any_of(words, &Int::present)) record(Event::Kind::Output, slot, words);
        }
    }

    void probeOutput(ir::Value at, const ir::Instruction& instruction) {
        const Int value = ir::as<Int>(out_.translate(instruction.operands[0]));
        if (const std::optional<glsl::Marker> marker = glsl::Marker::of(instruction)) {
            pending_[marker->word] = value;
            if (marker->word + 1 < code_.trace->sites[marker->site].words) return;
            const Word4 words = std::exchange(pending_, {});
            if (code_.isEvent(marker->site, purpose_)) record(Event::Kind::Marker, marker->site, words);
        } else if (purpose_ == Purpose::Story) {
            outputs_[instruction.immediate].set(value);
        } else {
            checkOutput(at, instruction.immediate);
        }
    }

    void checkOutput(ir::Value at, uint32_t component) {
        if (!followsOrigins() || !code_.checkedOutputs.contains(component)) return;
        const ir::Value written = code_.source.code.code[at].operands[0];
        const Int value = ir::as<Int>(out_.translate(written)), origin = origins_.of(written, at);
        const Bool isFault = purpose_ == Purpose::Nans ? isNan(value) : isNonFinite(value);
        record(Event::Kind::NonFinite, component, {value, origin}, isFault & (origin != Origins::kIgnored));
    }

    ir::Instruction translated(ir::Value at) {
        ir::Instruction instruction = code_.source.code.code[at];
        for (ir::Value& operand : instruction.operands) operand = out_.translate(operand);
        return instruction;
    }

    void probeAccess(ir::Value at) {
        const ir::Instruction access = translated(at);
        if (code_.checksAccess(access, purpose_)) {
            const AccessTest test = testAccess(access, code_.imageKinds);
            record(Event::Kind::Outside, at, test.words, test.isOutside);
        }
        if (purpose_ != Purpose::Story || stage_ != Stage::Compute || access.op != Op::WriteImage) return;
        const ir::ImageRequest request = ir::decodeImage(access);
        if (request.op != ir::ImageOp::Store || !request.coordinates[1].present()) return;
        Bool hits = request.coordinates[2].present() ? request.coordinates[2] == 0 : Bool(true);
        for (size_t axis = 0; axis < 2; ++axis)
            hits = hits & (request.coordinates[axis] == selected(offsetof(Selector, texel) + 4 * axis));
        record(Event::Kind::Store, request.image, request.value, hits);
        hasStored_.set(hasStored_.get() | hits);
    }

    Int fetchTarget(uint32_t component) const {
        const auto pixel = [](SystemValue axis) { return truncToInt(floatFromBits(systemValue(axis))); };
        const Int x = pixel(SystemValue::FragCoordX), y = pixel(SystemValue::FragCoordY);
        const Int row = code_.source.layout.originUpperLeft ? selected(offsetof(Selector, height)) - 1 - y : y;
        return ir::texture({.op = ir::TextureOp::Fetch,
                            .sampler = static_cast<uint8_t>(kFirstTargetTexture + component / 4),
                            .coordinates = {floatFromBits(x), floatFromBits(row)},
                            .lod = floatFromBits(systemValue(SystemValue::SampleId))})[component % 4];
    }

    void probe(ir::Value at) {
        const ir::Instruction& instruction = code_.source.code.code[at];
        switch (instruction.op) {
        case Op::Output: return probeOutput(at, instruction);
        case Op::WriteOutput: {
            const auto slot = std::bit_cast<ir::InputSlot>(instruction.immediate);
            checkOutput(at, slot.component + (slot.vertex == ir::InputSlot::kPatch ? kPatchOutput : 0));
            break;
        }
        case Op::ReadTarget: return out_.replace(at, fetchTarget(instruction.immediate).id);
        case Op::EmitVertex:
        case Op::EndPrimitive: return;
        case Op::Discard:
            if (purpose_ == Purpose::Story) record(Event::Kind::Discard, at, {});
            return discarded_.set(Bool(true));
        default: break;
        }
        if (isBoundedAccess(instruction)) probeAccess(at);
        const ir::Value copied = out_.copy(at);
        // A shader may rely on its discard to end a loop.
        if (instruction.op == Op::Loop && hasDiscarded(at)) ir::Region{copied}.exitIf(discarded_.get());
        if (followsOrigins()) origins_.follow(at);
        if (purpose_ == Purpose::Faults && instruction.op == Op::Texture)
            record(Event::Kind::Sample, at, {}, isWatched(ir::samplerOf(instruction)));
    }

    bool hasDiscarded(ir::Value before) const {
        return std::ranges::count(std::span(code_.source.code.code).first(before), Op::Discard, &ir::Instruction::op) !=
               0;
    }

    // A store beyond the list's end is dropped.
    static void append(const std::array<Int, kRecordWords>& record) {
        constexpr uint32_t kMostRecords = 1 << 25;  // so that no offset wraps around
        const Int index =
            ir::modifyBuffer(Selector::kBlock, ir::AtomicOp::Add, uint32_t{offsetof(RecordList, count)}, 1);
        const Int offset =
            select(lessUnsigned(index, Int(kMostRecords)), index, Int(kMostRecords)) * uint32_t{sizeof(Record)};
        for (uint32_t i = 0; i < kRecordWords; ++i)
            ir::writeBuffer(Selector::kBlock, offset + (uint32_t{sizeof(RecordList)} + 4 * i), record[i]);
    }

    void finishProbe() const {
        Bool matters = purpose_ == Purpose::Story ? Bool(true) : count_.get() != 0;
        if (followsOrigins()) matters = matters & !discarded_.get();
        if (purpose_ == Purpose::Story && stage_ == Stage::Compute) matters = hasStored_.get();
        const KeyWords who = key();
        const Int code = select(matters, event_.get(), Int(0));
        const Int first = select(code == codeOf(Event::Kind::Count, 0), count_.get(), words_[0].get());
        const std::array<Int, kRecordWords> record = {who[0], who[1],          who[2],          code,
                                                      first,  words_[1].get(), words_[2].get(), words_[3].get()};
        if (listsRecords(stage_)) return when(matters & !isOutOfRange(), [&] { append(record); });
        const unsigned start = stage_ == Stage::Fragment ? 0 : pipeline::varying::kGeneric;
        for (unsigned i = 0; i < kRecordWords; ++i) ir::output(start + i, record[i]);

        if (stage_ == Stage::Geometry) when(matters, [] { ir::Builder::current().emit(Op::EmitVertex); });
        if (stage_ != Stage::Fragment) return;
        ir::output(4 * kMarkTarget, ir::Float(1.0f));
        when(isOutOfRange() | !matters, [] { ir::discard(); });
    }

    const StageCode& code_;
    const Purpose purpose_;
    const Stage stage_;
    const pipeline::ShaderUsage usage_;
    ir::Rewriter out_;
    Origins origins_;

    ir::Variable<Int> count_;  // of events, or in a plain geometry shader of vertices
    ir::Variable<Int> event_;
    std::array<ir::Variable<Int>, 4> words_;
    ir::Variable<Bool> discarded_, hasStored_;
    std::array<ir::Variable<Int>, pipeline::fragment_output::kCount> outputs_;
    Word4 pending_;  // of the marker in hand
};

}  // namespace

// Under the inspector's lock.
static uint64_t stageCodeCount = 0;

StageCode::StageCode(pipeline::ShaderSource code, const glsl::Trace* markers)
    : source(std::move(code)), trace(markers), serial(++stageCodeCount) {}

pipeline::Shader* StageCode::variant(Purpose purpose) {
    std::shared_ptr<pipeline::Shader>& shader = variants_[static_cast<size_t>(purpose)];
    if (!shader) shader = std::make_shared<pipeline::Shader>(Instrumenter(*this, purpose).run());
    return shader.get();
}

bool StageCode::isEvent(uint32_t site, Purpose purpose) const {
    const glsl::TraceSite& found = trace->sites[site];
    switch (found.kind) {
    case SiteKind::Undefined:
    case SiteKind::Subscript:
        return purpose == Purpose::Story || (purpose == Purpose::Faults && !ignoredSites.contains(found.place));
    case SiteKind::Print:
    case SiteKind::LastPrint: return purpose == Purpose::Prints || purpose == Purpose::Story;
    default: return purpose == Purpose::Story;
    }
}

bool StageCode::checksAccess(const ir::Instruction& instruction, Purpose purpose) const {
    return isBoundedAccess(instruction) &&
           (purpose == Purpose::Story || (purpose == Purpose::Faults && !ignoredSites.contains(placeOf(instruction))));
}

bool StageCode::hasEvents(Purpose purpose) const {
    return std::ranges::any_of(source.code.code, [&](const ir::Instruction& instruction) {
        const std::optional<glsl::Marker> marker = glsl::Marker::of(instruction);
        if (marker) return isEvent(marker->site, purpose);
        const Op op = instruction.op;
        return checksAccess(instruction, purpose) ||
               (purpose == Purpose::Faults && (op == Op::Output || op == Op::WriteOutput || op == Op::Texture));
    });
}

void StageCode::ignoreSitesAt(uint32_t place) {
    ignoredSites.insert(place);
    variants_[static_cast<size_t>(Purpose::Faults)] = nullptr;
}

void StageCode::ignoreOrigin(const ir::Instruction& origin) {
    ignoredOrigins.insert(placeOf(origin));
    variants_[static_cast<size_t>(Purpose::Faults)] = nullptr;
}

void StageCode::settleOrigin(const ir::Instruction& origin) {
    settledOrigins.insert(placeOf(origin));
    for (const Purpose purpose : {Purpose::Nans, Purpose::Mended}) variants_[static_cast<size_t>(purpose)] = nullptr;
}

}  // namespace tessera::inspect
