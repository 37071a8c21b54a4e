// Vertex and geometry shaders hand out their records through transform feedback, and tessellation and compute
// shaders store them in a list. Fragment shaders draw them, where the last fragment hides the others, so a pixel's
// fragments are found from the last to the first.
#include "inspect/trace/probe.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "inspect/trace/accesses.h"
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
    if (!isNew) return entry->second;
    const Stage stage = shader->source().stage;
    const bool isGlsl = draw.isOpaque || (draw.notes && draw.linked().has(stage));
    if (stage == Stage::Vertex || (stage == Stage::Fragment && !isGlsl)) entry->second.checkedOutputs = {0, 1, 2, 3};
    for (const uint8_t image : shader->usage().images)
        entry->second.imageKinds[image] = draw.state.textures[image].mode.kind;
    return entry->second;
}

}  // namespace

Probe::Probe(const Draw& draw, Stage stage, Purpose purpose)
    : draw_(draw), stage_(stage), purpose_(purpose), state_(draw.state) {
    const TracedProgram* program = draw.program();
    for (size_t i = 0; i < kStageCount; ++i) {
        const Shader* shader = draw.state.shaders[i];
        if (program && shader) stages_[i] = program->stage(static_cast<Stage>(i));
        if (!stages_[i] && (shader || (i == kFragment && !draw.isDispatch())))
            stages_[i] = &untracedStage(draw, shader);
    }
    if (std::ranges::any_of(stages_, [](const StageCode* each) { return each && each->trace; }))
        program->adapt(draw.linked(), state_, uniforms_);
    state_.constants[Selector::kBlock] = {std::as_bytes(std::span(&selector_, 1))};
    stopCounting(state_);
    if (stage == Stage::Fragment && code().variant(Purpose::Plain)->usage().readTargets != 0) bindTargetsAsTextures();
}

void Probe::bindTargetsAsTextures() {
    const Framebuffer& targets = state_.framebuffer;
    selector_.height = targets.height;
    for (unsigned i = 0; i < kMaxColorTargets; ++i) {
        const auto& [image, layer, format] = targets.colors[i];
        TextureBinding& binding = state_.textures[kFirstTargetTexture + i] = {{.format = kRgba32Float}};
        if (!image) continue;
        targetChains_.push_back(std::make_shared<MipChain>(
            std::vector{std::static_pointer_cast<Image>(image->shared_from_this())}, LayerRange{layer, 1}));
        binding = {{targets.samples > 1 ? TextureKind::Multisample : TextureKind::Plane, format},
                   targetChains_.back().get()};
    }
}

void Probe::select(uint32_t event, Key begin, Key end) {
    selector_.event = event;
    selector_.begin = begin;
    selector_.end = end;
}

DrawState Probe::only(Key begin, Key end) {
    select(Selector::kCount, begin, end);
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
        const bool runs = stages_[i] && (stage <= stage_ || (stage_ == Stage::TessControl && i == kEvaluation));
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

// The first by their keys, each once. If the list overflows, what it holds still bounds the keys that are wanted.
std::vector<Record> Probe::listRecords(size_t most) {
    Queue& queue = draw_.replayer.queue;
    const size_t room = std::clamp<size_t>(16 * most, 1 << 16, 1 << 23);
    const size_t bytes = sizeof(RecordList) + room * sizeof(Record);
    Buffer& buffer = draw_.replayer.scratchBuffer(bytes);
    DrawState state = probing();
    state.raster.discard = true;
    state.constants[Selector::kBlock] = {.range = {&buffer, 0, bytes}};
    for (;;) {
        RecordList list = {selector_};
        std::memcpy(queue.access(buffer, 0, sizeof list, Access::Write), &list, sizeof list);
        draw_.replayer.replay(state, draw_.call);
        const std::byte* stored = queue.access(buffer, 0, bytes, Access::Read);
        std::memcpy(&list, stored, sizeof list);
        const auto* first = reinterpret_cast<const Record*>(stored + sizeof list);
        std::vector<Record> records(first, first + std::min<size_t>(list.count, room));
        std::sort(records.begin(), records.end(), [](const Record& a, const Record& b) { return a.key < b.key; });
        const auto isSame = [](const Record& a, const Record& b) { return a.key == b.key; };
        records.erase(std::unique(records.begin(), records.end(), isSame), records.end());
        if (records.size() <= most) return records;
        selector_.end = records[most].key;
        records.resize(most);
        if (list.count <= room) return records;
    }
}

// The selected event of the first invocations that matter.
std::map<Key, Event> Probe::collect(size_t most, std::vector<Invocation>* found) {
    const std::vector<Record> listed = listsRecords(stage_) ? listRecords(most) : std::vector<Record>();
    std::map<Key, Event> events;
    for (const auto& [key, event] : listsRecords(stage_) ? std::span(listed) : captureRecords()) {
        if (events.size() == most) break;
        if (event.kind == Event::Kind::None || !events.try_emplace(key, event).second) continue;
        if (found) found->push_back({key, event.words[0]});
    }
    return events;
}

// One for each sample. The targets end soon after the pixel, unless the shader counts its rows from the top.
std::vector<Record> Probe::recordsAt(Pixel pixel, bool evenIfCulled) {
    DrawState state = probing();
    Framebuffer& targets = state.framebuffer;
    targets.width = std::min<uint32_t>(targets.width, (pixel.x | 255) + 1);
    if (!code().source.layout.originUpperLeft) targets.height = std::min<uint32_t>(targets.height, (pixel.y | 255) + 1);
    setScissors(state, {pixel.x, pixel.y, 1, 1});
    if (evenIfCulled) state.raster.cullFront = state.raster.cullBack = false;
    for (unsigned half = 0; half < 2; ++half) {
        targets.colors[half] =
            draw_.replayer.scratch({kWords, targets.width, targets.height, targets.layers, targets.samples}, half);
        draw_.replayer.erase(targets.colors[half], state.raster.scissor);
    }
    draw_.replayer.replay(state, draw_.call);
    const std::vector<ColorBits> first = draw_.replayer.samplesAt(targets.colors[0], pixel);
    const std::vector<ColorBits> second = draw_.replayer.samplesAt(targets.colors[1], pixel);
    std::vector<Record> records;
    for (size_t i = 0; i < first.size(); ++i) records.push_back(std::bit_cast<Record>(std::array{first[i], second[i]}));
    std::erase_if(records, [](const Record& record) { return record.event.kind == Event::Kind::None; });
    return records;
}

std::vector<Invocation> Probe::enumerate(Pixel pixel, size_t most, bool evenIfCulled) {
    std::vector<Invocation> found;
    select(Selector::kCount);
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

bool Probe::hasFragments() {
    select(Selector::kCount);
    return draw_.replayer.countSamples(probing(), draw_.call) != 0;
}

std::vector<Pixel> Probe::findPixels(size_t most) {
    if (!hasFragments()) return {};
    Replayer& replayer = draw_.replayer;
    DrawState state = probing();
    Framebuffer& targets = state.framebuffer;
    const Attachment marks = targets.colors[kMarkTarget] =
        replayer.scratch({kOneByte, targets.width, targets.height, targets.layers, targets.samples});
    replayer.erase(marks, Clear().area);
    replayer.replay(state, draw_.call);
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
    select(Selector::kCount);
    std::vector<Invocation> found;
    if (stage_ == Stage::Fragment) {
        for (const Pixel pixel : findPixels(most)) {
            for (const Invocation& each : enumerate(pixel, most - found.size(), false)) found.push_back(each);
        }
        return found;
    }
    events_.clear();
    foundCount_ = collect(most, &found).size();
    return found;
}

std::vector<Invocation> Probe::storesAt(Pixel texel, size_t most) {
    selector_.texel = {texel.x, texel.y};
    return find(most);
}

Event Probe::event(const Invocation& invocation, uint32_t number) {
    if (stage_ == Stage::Fragment) {
        select(number, invocation.key, invocation.key.next());
        const std::vector<Record> records = recordsAt(invocation.pixel, true);
        return records.empty() ? Event() : records.front().event;
    }
    selector_.event = number;
    if (!events_.contains(number)) events_[number] = collect(foundCount_);
    return events_[number][invocation.key];
}

Spot Probe::spotAt(uint32_t place) const { return code().trace ? draw_.program()->spotAt(place) : Spot(); }

std::string Probe::nameOf(const Invocation& invocation) const {
    const auto [instance, number, ordinal] = invocation.key;
    const uint32_t high = ordinal >> 16, low = ordinal & 0xffff;
    if (stage_ == Stage::Compute) {
        const std::array<uint16_t, 3> size = code().source.layout.groupSize;
        return text("invocation {},{},{}", number * size[0] + ordinal % size[0],
                    (instance & 0xffff) * size[1] + ordinal / size[0] % size[1],
                    (instance >> 16) * size[2] + ordinal / size[0] / size[1]);
    }
    std::string name = text("{} {}", stage_ == Stage::Vertex ? "vertex" : nameOfPrimitive(draw_.call.topology), number);
    if (draw_.call.instances > 1) name += text(" of instance {}", instance);
    if (stage_ == Stage::TessEvaluation)
        return text("gl_TessCoord {:.4g},{:.4g} of {}", low / 65535.0, high / 65535.0, name);
    const ShaderLayout* geometry =
        stages_[kGeometry] && stage_ >= Stage::Geometry ? &stages_[kGeometry]->source.layout : nullptr;
    if (stage_ == Stage::TessControl || (geometry && geometry->invocations > 1))
        name = text("invocation {} of {}", high, name);
    if (!geometry || low == 0) return name;
    return text("the {} at emitted vertex {} of {}", nameOfPrimitive(geometry->outputTopology), low - 1, name);
}

std::string Probe::describeAccess(const Event& event) const {
    return inspect::describeAccess(code().source.code.code[event.index], event.words, state_, tracedProgram());
}

std::string Probe::nameOfImage(unsigned index) const { return inspect::nameOfImage(tracedProgram(), index); }

std::string Probe::whereIs(const Invocation& invocation) const {
    return stage_ == Stage::Fragment ? text("pixel {},{}", invocation.pixel.x, invocation.pixel.y) : nameOf(invocation);
}

void Probe::watchTexture(unsigned index, bool watched) {
    uint32_t& word = selector_.textures[index / 32];
    word = watched ? word | 1u << index % 32 : word & ~(1u << index % 32);
}

}  // namespace tessera::inspect
