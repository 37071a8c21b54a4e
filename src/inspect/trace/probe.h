// Runs a draw or dispatch again with one stage instrumented, and reads the events of single invocations.
#pragma once

#include "inspect/draw.h"

namespace tessera::inspect {

struct Invocation {
    Key key;
    uint32_t events = 0;
    Pixel pixel;           // of a fragment
    uint32_t samples = 0;  // how many it covers
};

class Probe {
public:
    Probe(const Draw& draw, pipeline::Stage stage, Purpose purpose);
    Probe(const Probe&) = delete;
    Probe& operator=(const Probe&) = delete;

    // Some of the invocations that have an event: the first vertices or primitives, or the lowest pixels.
    std::vector<Invocation> find(size_t most);
    bool hasFragments();  // the same, without finding them
    // In their order, culled and scissored or not. With too many, the last.
    std::vector<Invocation> fragmentsAt(Pixel pixel, size_t most);
    // The invocations of a compute shader that store to this texel of an image.
    std::vector<Invocation> storesAt(Pixel texel, size_t most);
    // Of an invocation from the latest search.
    Event event(const Invocation& invocation, uint32_t number);

    // The draw with no stage probed, limited to a range of fragments. It holds until the next call on this.
    pipeline::DrawState only(Key begin, Key end);
    // A fragment shader for that, which keeps even what the application's discards.
    pipeline::Shader* probingShader() { return code().variant(purpose_); }

    StageCode& code() const { return *stages_[static_cast<size_t>(stage_)]; }
    Spot spotAt(uint32_t place) const;
    std::string nameOf(const Invocation& invocation) const;   // "vertex 3", "triangle 7 of instance 1"
    std::string whereIs(const Invocation& invocation) const;  // the same, but "pixel 3,4" for a fragment
    // Of an event of Kind::Outside.
    std::string describeAccess(const Event& event) const;
    // What the probed code knows by this number, and its name.
    const pipeline::TextureBinding& texture(unsigned index) const { return state_.textures[index]; }
    std::string nameOfImage(unsigned index) const;
    void watchTexture(unsigned index, bool watched);
    void mendNans() { selector_.mendsNans = 1; }

private:
    pipeline::DrawState probing();
    const TracedProgram* tracedProgram() const { return code().trace ? draw_.program() : nullptr; }
    void bindTargetsAsTextures();
    void select(uint32_t event, Key begin = {}, Key end = Selector().end);
    std::span<const Record> captureRecords();
    std::vector<Record> listRecords(size_t most);
    std::map<Key, Event> collect(size_t most, std::vector<Invocation>* found = nullptr);
    std::vector<Record> recordsAt(Pixel pixel, bool evenIfCulled);
    std::vector<Invocation> enumerate(Pixel pixel, size_t most, bool evenIfCulled);
    std::vector<Pixel> findPixels(size_t most);

    const Draw& draw_;
    const pipeline::Stage stage_;
    const Purpose purpose_;
    std::array<StageCode*, pipeline::kStageCount> stages_ = {};
    pipeline::DrawState state_;
    std::vector<uint32_t> uniforms_;
    Selector selector_;
    std::vector<std::shared_ptr<pipeline::MipChain>> targetChains_;

    // Outside the fragment stage, one run gives an event of all the invocations that were found. By its number.
    size_t foundCount_ = 0;
    std::map<uint32_t, std::map<Key, Event>> events_;
};

}  // namespace tessera::inspect
