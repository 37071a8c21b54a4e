// Vertex and geometry shaders hand out their records through transform feedback. Fragment shaders draw them, where the
// last fragment hides the others, so a pixel's fragments are found from the last to the first.
#include "inspect/trace/probe.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "inspect/wording.h"

namespace tessera::inspect {
namespace {

using namespace pipeline;

// Without markers, only a position and the first colour are known to be floats.
StageCode& untracedStage(const Draw& draw, const Shader* shader) {
    static const auto& kNoShader =
        *new std::shared_ptr(std::make_shared<Shader>(ShaderSource{.stage = Stage::Fragment}));
    if (!shader) shader = kNoShader.get();
    const auto [entry, isNew] = draw.untraced.try_emplace(shader->identity(), shader->source(), nullptr);
    if (isNew && !(draw.notes && shader->source().stage == Stage::Fragment)) entry->second.checkedOutputs = 0xf;
    return entry->second;
}

}  // namespace

Probe::Probe(const Draw& draw, Stage stage, Purpose purpose)
    : draw_(draw), stage_(stage), purpose_(purpose), state_(draw.state) {
    const TracedProgram* program = draw.program();
    for (size_t i = 0; i < kStageCount; ++i) {
        const Shader* shader = draw.state.shaders[i];
        if (program) stages_[i] = program->stage(static_cast<Stage>(i));
        if (!stages_[i] && (shader || i == kFragment)) stages_[i] = &untracedStage(draw, shader);
    }
    if (std::ranges::any_of(stages_, [](const StageCode* each) { return each && each->trace; }))
        program->adapt(draw.linked(), state_, uniforms_);
    state_.constants[Selector::kBlock] = {std::as_bytes(std::span(&selector_, 1))};
    state_.capture = {};
    state_.queries = {};
}

DrawState Probe::only(Key begin, Key end) {
    selector_.begin = begin;
    selector_.end = end;
    DrawState state = state_;
    for (size_t i = 0; i < kStageCount; ++i)
        state.shaders[i] = stages_[i] ? stages_[i]->variant(Purpose::Plain) : nullptr;
    return state;
}

// The depth buffer stays, as polygon offset depends on its format.
DrawState Probe::probing() {
    DrawState state = state_;
    for (size_t i = 0; i < kStageCount; ++i) {
        const auto stage = static_cast<Stage>(i);
        const bool runs = stages_[i] && stage <= stage_;
        state.shaders[i] = runs ? stages_[i]->variant(stage == stage_ ? purpose_ : Purpose::Plain) : nullptr;
    }
    state.framebuffer.colors = {};
    state.output = {};
    return state;
}

std::span<const Record> Probe::captureRecords() {
    std::array<unsigned, kRecordWords> components;
    std::iota(components.begin(), components.end(), varying::kGeneric);
    DrawState state = probing();
    state.raster.discard = true;
    DrawCall call = draw_.call;
    if (stage_ == Stage::Vertex) call.topology = Topology::Points;
    const std::span<const uint32_t> words = draw_.replayer.capture(state, call, components).words;
    return {reinterpret_cast<const Record*>(words.data()), words.size() / kRecordWords};
}

// One for each sample. The targets end soon after the pixel, unless the shader counts its rows from the top.
std::vector<Record> Probe::recordsAt(Pixel pixel, bool evenIfCulled) {
    DrawState state = probing();
    Framebuffer& targets = state.framebuffer;
    targets.width = std::min<uint32_t>(targets.width, (pixel.x | 255) + 1);
    if (!code().source.layout.originUpperLeft) targets.height = std::min<uint32_t>(targets.height, (pixel.y | 255) + 1);
    state.raster.scissor = {pixel.x, pixel.y, 1, 1};
    if (evenIfCulled) state.raster.cullFront = state.raster.cullBack = false;
    for (unsigned half = 0; half < 2; ++half) {
        targets.colors[half] =
            draw_.replayer.scratch({kWords, targets.width, targets.height, targets.layers, targets.samples}, half);
        draw_.replayer.erase(targets.colors[half], state.raster.scissor);
    }
    draw_.replayer.queue.draw(state, {}, draw_.call);
    const std::vector<ColorBits> first = draw_.replayer.samplesAt(targets.colors[0], pixel);
    const std::vector<ColorBits> second = draw_.replayer.samplesAt(targets.colors[1], pixel);
    std::vector<Record> records;
    for (size_t i = 0; i < first.size(); ++i) records.push_back(std::bit_cast<Record>(std::array{first[i], second[i]}));
    std::erase_if(records, [](const Record& record) { return record.event.kind == Event::Kind::None; });
    return records;
}

std::vector<Invocation> Probe::enumerate(Pixel pixel, size_t most, bool evenIfCulled) {
    std::vector<Invocation> found;
    selector_ = {.textures = selector_.textures};
    while (found.size() < most) {
        const std::vector<Record> records = recordsAt(pixel, evenIfCulled);
        if (records.empty()) break;
        const Record& last = *std::ranges::max_element(records, {}, &Record::key);
        const auto samples = static_cast<uint32_t>(std::ranges::count(records, last.key, &Record::key));
        found.push_back({last.key, last.event.words[0], pixel, samples});
        selector_.end = last.key;
    }
    std::ranges::reverse(found);
    return found;
}

std::vector<Invocation> Probe::fragmentsAt(Pixel pixel, size_t most) { return enumerate(pixel, most, true); }

std::vector<Pixel> Probe::findPixels(size_t most) {
    Replayer& replayer = draw_.replayer;
    DrawState state = probing();
    if (replayer.countSamples(state, draw_.call) == 0) return {};

    Framebuffer& targets = state.framebuffer;
    const Attachment marks = targets.colors[kMarkTarget] =
        replayer.scratch({kOneByte, targets.width, targets.height, targets.layers, targets.samples});
    replayer.erase(marks, Clear().area);
    replayer.queue.draw(state, {}, draw_.call);
    std::vector<Pixel> pixels;
    constexpr uint32_t kRows = 32;
    for (uint32_t y = 0; y < targets.height && pixels.size() < most; y += kRows) {
        const std::vector<ColorBits> band =
            replayer.gather(marks, {0, static_cast<float>(y), 1, targets.width, kRows}, true);
        for (uint32_t i = 0; i < band.size() && pixels.size() < most; ++i) {
            if (band[i][0] != 0)
                pixels.push_back(
                    {static_cast<int32_t>(i % targets.width), static_cast<int32_t>(y + i / targets.width)});
        }
    }
    return pixels;
}

std::vector<Invocation> Probe::find(size_t most) {
    selector_ = {.textures = selector_.textures};
    std::vector<Invocation> found;
    if (stage_ == Stage::Fragment) {
        for (const Pixel pixel : findPixels(most)) {
            for (const Invocation& each : enumerate(pixel, most - found.size(), false)) found.push_back(each);
        }
        return found;
    }
    captured_.clear();
    for (const Record& record : captureRecords()) {
        if (record.event.kind == Event::Kind::None || !captured_.try_emplace(record.key).second) continue;
        found.push_back({record.key, record.event.words[0]});
        if (found.size() == most) break;
    }
    return found;
}

Event Probe::event(const Invocation& invocation, uint32_t number) {
    if (stage_ == Stage::Fragment) {
        selector_ = {number, invocation.key, invocation.key.next(), selector_.textures};
        const std::vector<Record> records = recordsAt(invocation.pixel, true);
        return records.empty() ? Event() : records.front().event;
    }
    const std::vector<Event>& events = captured_.at(invocation.key);
    while (events.size() <= number) {
        selector_.event = static_cast<uint32_t>(events.size());
        for (auto& [key, each] : captured_) each.emplace_back();
        for (const Record& record : captureRecords()) {
            if (const auto entry = captured_.find(record.key); entry != captured_.end())
                entry->second.back() = record.event;
        }
    }
    return events[number];
}

Spot Probe::spotAt(uint32_t place) const { return code().trace ? draw_.program()->spotAt(place) : Spot(); }

std::string Probe::nameOf(const Invocation& invocation) const {
    const auto [instance, number, ordinal] = invocation.key;
    std::string name = text("{} {}", stage_ == Stage::Vertex ? "vertex" : nameOfPrimitive(draw_.call.topology), number);
    if (draw_.call.instances > 1) name += text(" of instance {}", instance);
    if (ordinal == 0) return name;
    return text("the {} at emitted vertex {} of {}", nameOfPrimitive(stages_[kGeometry]->source.layout.outputTopology),
                ordinal - 1, name);
}

std::string Probe::whereIs(const Invocation& invocation) const {
    return stage_ == Stage::Fragment ? text("pixel {},{}", invocation.pixel.x, invocation.pixel.y) : nameOf(invocation);
}

void Probe::watchTexture(unsigned index, bool watched) {
    uint32_t& word = selector_.textures[index / 32];
    word = watched ? word | 1u << index % 32 : word & ~(1u << index % 32);
}

}  // namespace tessera::inspect
