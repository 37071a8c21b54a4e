// Generates the variants of a shader.
#include "inspect/trace/instrument.h"

#include <algorithm>
#include <bit>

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

// The varyings that carry a Key from stage to stage. A program that needs even these has its instances confused.
constexpr unsigned kKeyComponent = pipeline::varying::kCount - 3;

static_assert(kRecordWords == 8);

Int inputAt(unsigned component) { return ir::input({static_cast<uint16_t>(component)}); }
Int selected(size_t offset) { return ir::uniform(Selector::kBlock, static_cast<uint32_t>(offset)); }
Int codeOf(Event::Kind kind, uint32_t index) { return static_cast<uint32_t>(kind) << 24 | index; }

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
          origins_(code, out_),
          event_(codeOf(Event::Kind::Count, 0)) {}

    pipeline::ShaderSource run() {
        if (purpose_ == Purpose::Story) recordInputs();
        for (ir::Value i = 0; i < code_.source.code.code.size(); ++i) purpose_ == Purpose::Plain ? pass(i) : probe(i);
        if (purpose_ == Purpose::Story) recordOutputs();
        purpose_ == Purpose::Plain ? finishPlain() : finishProbe();

        pipeline::ShaderSource result = code_.source;
        result.code = ir::optimize(out_.finish());
        if (!needsKeyVaryings()) std::fill_n(&result.layout.inputModes[kKeyComponent], 3, kFlat);
        if (purpose_ == Purpose::Plain) return result;
        result.layout.broadcastColor = false;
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

    bool needsKeyVaryings() const { return ((usage_.inputs | usage_.outputs) >> kKeyComponent).any(); }

    KeyWords key() const {
        const auto handed = [&](unsigned word) { return needsKeyVaryings() ? Int(0) : inputAt(kKeyComponent + word); };
        if (stage_ == Stage::Vertex)
            return {systemValue(SystemValue::InstanceId), systemValue(SystemValue::VertexId), 0};
        if (stage_ == Stage::Geometry) return {handed(0), systemValue(SystemValue::PrimitiveIdIn), count_.get()};
        return {handed(0), select(handed(2) != 0, handed(1), inputAt(pipeline::varying::kPrimitiveId)), handed(2)};
    }

    Bool isOutOfRange() const {
        return precedes(key(), offsetof(Selector, begin)) | !precedes(key(), offsetof(Selector, end));
    }

    // ---- Plain

    void passKey(unsigned words) const {
        for (unsigned i = 0; i < words && !needsKeyVaryings(); ++i) ir::output(kKeyComponent + i, key()[i]);
    }

    void pass(ir::Value at) {
        const ir::Instruction& instruction = code_.source.code.code[at];
        if (instruction.op == Op::EmitVertex) {
            count_.set(count_.get() + 1);
            passKey(3);
        }
        if (!glsl::Marker::of(instruction)) out_.copy(at);
    }

    void finishPlain() const {
        if (stage_ == Stage::Vertex) passKey(1);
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
        } else if (purpose_ == Purpose::Faults && code_.checkedOutputs[instruction.immediate]) {
            const Int origin = origins_.of(instruction.operands[0], at);
            record(Event::Kind::NonFinite, instruction.immediate, {value, origin},
                   isNonFinite(value) & (origin != Origins::kIgnored));
        }
    }

    void probe(ir::Value at) {
        const ir::Instruction& instruction = code_.source.code.code[at];
        switch (instruction.op) {
        case Op::Output: return probeOutput(at, instruction);
        case Op::EmitVertex:
        case Op::EndPrimitive: return;
        case Op::Discard:
            if (purpose_ == Purpose::Story) record(Event::Kind::Discard, at, {});
            return discarded_.set(Bool(true));
        default: break;
        }
        const ir::Value copied = out_.copy(at);
        // A shader may rely on its discard to end a loop.
        if (instruction.op == Op::Loop && hasDiscarded(at)) ir::Region{copied}.exitIf(discarded_.get());
        if (purpose_ != Purpose::Faults) return;
        origins_.follow(at);
        if (const unsigned texture = ir::samplerOf(instruction); instruction.op == Op::Texture && texture < 64) {
            const Int bits = selected(offsetof(Selector, textures) + texture / 32 * sizeof(uint32_t));
            record(Event::Kind::Sample, at, {}, (bits & 1u << texture % 32) != 0);
        }
    }

    bool hasDiscarded(ir::Value before) const {
        return std::ranges::count(std::span(code_.source.code.code).first(before), Op::Discard, &ir::Instruction::op) !=
               0;
    }

    void finishProbe() const {
        Bool matters = purpose_ == Purpose::Story ? Bool(true) : count_.get() != 0;
        if (purpose_ == Purpose::Faults) matters = matters & !discarded_.get();
        const KeyWords who = key();
        const Int code = select(matters, event_.get(), Int(0));
        const Int first = select(code == codeOf(Event::Kind::Count, 0), count_.get(), words_[0].get());
        const std::array<Int, kRecordWords> record = {
            who[0],          who[1],         stage_ == Stage::Fragment ? who[2] : Int(0), code, first, words_[1].get(),
            words_[2].get(), words_[3].get()};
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
    ir::Variable<Bool> discarded_;
    std::array<ir::Variable<Int>, pipeline::fragment_output::kCount> outputs_;
    Word4 pending_;  // of the marker in hand
};

}  // namespace

StageCode::StageCode(pipeline::ShaderSource code, const glsl::Trace* markers)
    : source(std::move(code)), trace(markers) {}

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
    case SiteKind::LastPrint: return purpose != Purpose::Faults;
    default: return purpose == Purpose::Story;
    }
}

bool StageCode::hasEvents(Purpose purpose) const {
    return std::ranges::any_of(source.code.code, [&](const ir::Instruction& instruction) {
        const std::optional<glsl::Marker> marker = glsl::Marker::of(instruction);
        return marker ? isEvent(marker->site, purpose) : purpose == Purpose::Faults && instruction.op == Op::Output;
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

}  // namespace tessera::inspect
