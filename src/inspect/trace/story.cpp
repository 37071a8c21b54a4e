// Each fragment is traced, and then drawn alone onto the real pixel, so that the device's own tests and blending decide
// its fate. The pixel is put back before the application's draw.
#include "inspect/trace/story.h"

#include <algorithm>
#include <bit>

#include "inspect/checks/funnel.h"
#include "inspect/trace/events.h"
#include "inspect/wording.h"

namespace tessera::inspect {
namespace {

using namespace pipeline;
using SiteKind = glsl::TraceSite::Kind;

constexpr size_t kMostFragments = 32;                     // of one draw, or invocations of one dispatch
constexpr uint32_t kFirstEvents = 120, kLastEvents = 40;  // of one fragment

std::string spellSamples(const std::vector<ColorBits>& samples, glsl::Scalar scalar, size_t channels) {
    const bool agree = std::ranges::count(samples, samples[0]) == std::ssize(samples);
    std::string list;
    for (const ColorBits& sample : std::span(samples).first(agree ? 1 : samples.size()))
        list += (list.empty() ? "" : " / ") + spellValue(scalar, std::span(sample).first(channels));
    return list;
}

std::string contentsOf(Replayer& replayer, const Framebuffer& targets, Pixel pixel) {
    std::string list;
    const auto add = [&](const std::string& part) { list += (list.empty() ? "" : ", ") + part; };
    for (unsigned i = 0; i < kMaxColorTargets; ++i) {
        if (const Attachment& target = targets.colors[i]; target.image) {
            add(text("colour{} {}", i == 0 ? "" : text(" {}:", i),
                     spellSamples(replayer.samplesAt(target, pixel), scalarOf(target.format), 4)));
        }
    }
    if (targets.depth.image)
        add("depth " + spellSamples(replayer.samplesAt(targets.depth, pixel), glsl::Scalar::Float, 1));
    if (const uint32_t stencil = targets.stencil.image ? replayer.stencilAt(targets.stencil, pixel) : 0)
        add(text("stencil {}", stencil));
    return list;
}

std::string nameOfVarying(unsigned slot) {
    const unsigned component = 4 * slot;
    if (component >= varying::kGeneric) return text("varying {}", (component - varying::kGeneric) / 4);
    if (component >= varying::kTextureCoordinate)
        return text("texture coordinate {}", (component - varying::kTextureCoordinate) / 4);
    return component == varying::kFog ? "fog distance" : component == varying::kColor ? "colour" : "secondary colour";
}

// The lines about one run of a fragment or compute shader.
class Narrator {
public:
    Narrator(const Draw& draw, Probe& probe) : draw_(draw), probe_(probe) {}

    std::string narrate(const Invocation& fragment) {
        for (uint32_t i = 0; i < fragment.events; ++i) {
            if (i == kFirstEvents && fragment.events > kFirstEvents + kLastEvents) {
                i = fragment.events - kLastEvents;
                lines_ += text("      ... {} left out\n", counted(i - kFirstEvents, "step"));
                line_ = nullptr;
            }
            add(probe_.event(fragment, i));
        }
        return std::exchange(lines_, {});
    }

    std::set<unsigned> images;  // whose texel has been stored to

private:
    void addAt(uint32_t place, const std::string& what) {
        const Spot spot = probe_.spotAt(place);
        if (spot && spot.line->number == 0) return;
        if (spot && std::exchange(file_, &spot.file()) != &spot.file()) lines_ += text("      {}:\n", spot.file());
        if (spot && std::exchange(line_, spot.line) != spot.line)
            lines_ += text("      {:4} | {}\n", spot.line->number, spot.code());
        lines_ += text("           |     {}\n", what);
    }

    void addMarker(const glsl::TraceSite& site, const Event& event) {
        switch (site.kind) {
        case SiteKind::Input: lines_ += text("      in {}\n", describeMarker(site, event)); break;
        case SiteKind::Assignment: return addAt(site.place, describeMarker(site, event));
        case SiteKind::Print: message_ += printedPiece(site, event); break;
        case SiteKind::LastPrint:
            return addAt(site.place, "prints: " + std::exchange(message_, {}) + printedPiece(site, event));
        default: addAt(site.place, "! " + describeMarker(site, event));
        }
    }

    void addOutput(const Event& event) {
        const unsigned slot = event.index;
        const ComponentSet& written = probe_.code().variant(Purpose::Plain)->usage().outputs;
        if (4 * slot == fragment_output::kDepth) {
            if (written[fragment_output::kDepth])
                lines_ += text("      out depth = {}\n", spellFloat(std::bit_cast<float>(event.words[0])));
            if (written[fragment_output::kSampleMask])
                lines_ += text("      out sample mask = {:#x}\n", event.words[1]);
            if (written[fragment_output::kStencil])
                lines_ += text("      out stencil reference = {}\n", event.words[2] & 0xff);
            return;
        }
        size_t count = 4;
        while (count > 1 && !written[size_t{4} * slot + count - 1]) --count;
        const bool isColor = slot < kMaxColorTargets;
        const std::string name = slot == 0 ? "colour" : isColor ? text("colour {}", slot) : "second colour";
        const glsl::Scalar scalar =
            isColor ? scalarOf(draw_.state.framebuffer.colors[slot].format) : glsl::Scalar::Float;
        lines_ += text("      out {} = {}\n", name, spellValue(scalar, std::span(event.words).first(count)));
    }

    void add(const Event& event) {
        const StageCode& code = probe_.code();
        switch (event.kind) {
        case Event::Kind::FragCoord:
        case Event::Kind::Input:
            lines_ += text("      in {} = {}\n",
                           event.kind == Event::Kind::Input ? nameOfVarying(event.index) : "gl_FragCoord",
                           spellValue(glsl::Scalar::Float, event.words));
            break;
        case Event::Kind::Marker: return addMarker(code.trace->sites[event.index], event);
        case Event::Kind::Output: return addOutput(event);
        case Event::Kind::Discard: return addAt(code.placeOf(code.source.code.code[event.index]), "discards");
        case Event::Kind::Outside:
            return addAt(code.placeOf(code.source.code.code[event.index]), "! " + probe_.describeAccess(event));
        case Event::Kind::Store:
            lines_ += text("      stores {} to {}\n",
                           spellValue(scalarOf(probe_.texture(event.index).mode.format), event.words),
                           probe_.nameOfImage(event.index));
            images.insert(event.index);
            break;
        default: break;
        }
    }

    const Draw& draw_;
    Probe& probe_;
    std::string lines_, message_;
    const std::string* file_ = nullptr;
    const SourceLine* line_ = nullptr;
};

std::string describeWrite(const DrawState& state) {
    const ColorMode& mode = state.output.colors[0];
    const Attachment& target = state.framebuffer.colors[0];
    if (!target.image) return "kept";
    if (mode.writeMask == 0) return "kept, but the colour mask is off";
    const std::string blending = target.format.isInteger() ? "" : describeBlending(mode);
    return text("kept, {}{}", blending.empty() ? "without blending" : "and blended as " + blending,
                mode.writeMask == 0xf ? "" : ", through a colour mask");
}

std::string tellFragment(const Draw& draw, Probe& probe, const Invocation& fragment) {
    Replayer& replayer = draw.replayer;
    const Rect area = {fragment.pixel.x, fragment.pixel.y, 1, 1};
    const uint32_t samples = draw.state.framebuffer.samples;
    std::string story =
        text("    {}{}\n", probe.nameOf(fragment),
             fragment.samples < samples ? text(", over {} of {} samples", fragment.samples, samples) : "");
    DrawState alone = probe.only(fragment.key, fragment.key.next());
    const SampleCounts counts = countStages(replayer, alone, draw.call, area, probe.probingShader());
    if (counts.afterScissor == 0) return story + text("      rejected by {}\n", rejectingStage(counts, alone));

    story += Narrator(draw, probe).narrate(fragment);
    alone = probe.only(fragment.key, fragment.key.next());
    setScissors(alone, area);
    const uint64_t passed = replayer.countSamples(alone, draw.call);
    story += passed == 0 ? text("      rejected by {}\n", rejectingStage(counts, alone))
                         : text("      {}{}\n", describeWrite(alone),
                                passed < fragment.samples ? ", in " + counted(passed, "sample") : "");
    return story + text("      the pixel {}holds {}\n", passed == 0 ? "" : "now ",
                        contentsOf(replayer, alone.framebuffer, fragment.pixel));
}

// What GL has dropped from the program, it does not feed either.
std::string noteUnfed(const Draw& draw) {
    if (!draw.notes) return {};
    const glsl::Reflection &traced = draw.program()->reflection(), &original = draw.linked().reflection();
    std::string names;
    const auto isSystemValue = [](std::string_view name) {
        return name == "gl_VertexID" || name == "gl_InstanceID" || name.starts_with("gl_Base") ||
               name.starts_with("gl_DrawID");
    };
    const auto compare = [&](const auto& all, const auto& active) {
        for (const glsl::Resource& each : all) {
            if (std::ranges::count(active, each.name, &glsl::Resource::name) == 0 && !isSystemValue(each.name))
                names += text("{}'{}'", names.empty() ? "" : ", ", each.name);
        }
    };
    compare(traced.attributes, original.attributes);
    compare(traced.uniforms, original.uniforms);
    return names.empty()
               ? ""
               : text("    (no output depends on {}, which GL has dropped and which read as zero here)\n", names);
}

bool mayCover(const Draw& draw, Pixel pixel) {
    DrawState state = withoutEffects(draw.state);
    state.shaders[kFragment] = nullptr;
    state.raster.cullFront = state.raster.cullBack = false;
    setScissors(state, {pixel.x, pixel.y, 1, 1});
    state.output = {};
    return draw.replayer.countSamples(state, draw.call) != 0;
}

}  // namespace

Story::Chapter* Story::chapterFor(const std::string& target, uint32_t width, uint32_t height) {
    if (chapters_.empty() || chapters_.back().target != target) chapters_.push_back({target, width, height});
    const bool isInside = static_cast<uint32_t>(pixel_.x) < width && static_cast<uint32_t>(pixel_.y) < height;
    return isInside ? &chapters_.back() : nullptr;
}

Story::Chapter* Story::chapterFor(std::string_view framebuffer, const Framebuffer& targets) {
    return chapterFor(nameOfTarget(framebuffer, targets), targets.width, targets.height);
}

// An invocation's lines go to the chapter of the first image that it stores to.
void Story::tellDispatch(const Draw& draw) {
    if (draw.state.shaders[kCompute]->usage().writtenImages.empty()) return;
    Probe probe(draw, Stage::Compute, Purpose::Story);
    const auto [columns, rows, layers] = draw.call.groups;
    std::string title = text("  {}: {}x{}x{} work groups, with {}\n{}", draw.title(), columns, rows, layers,
                             draw.shaderNames(), noteUnfed(draw));
    for (const Invocation& invocation : probe.storesAt(pixel_, kMostFragments)) {
        Narrator narrator(draw, probe);
        std::string lines = text("    {}\n{}", probe.nameOf(invocation), narrator.narrate(invocation));
        for (const unsigned index : narrator.images) {
            const TextureBinding& binding = probe.texture(index);
            if (binding.mode.kind == TextureKind::None || binding.mode.kind == TextureKind::Buffer) continue;
            Image& image = *binding.chain->levels().front();
            const uint32_t width = image.shape().width, height = image.shape().height;
            Chapter* chapter = chapterFor(text("{}, {}x{}", probe.nameOfImage(index), width, height), width, height);
            if (!chapter) continue;
            chapter->text += std::exchange(title, {}) + std::exchange(lines, {});
            stored_.emplace_back(chapters_.size() - 1,
                                 Attachment{&image, binding.chain->layers().first, binding.mode.format});
        }
    }
}

void Story::beforeDraw(const Draw& draw) {
    drawCovers_ = false;
    stored_.clear();
    if (draw.isDispatch()) return tellDispatch(draw);
    Chapter* chapter = chapterFor(draw.context.drawFramebuffer(), draw.state.framebuffer);
    drawCovers_ = chapter && mayCover(draw, pixel_);
    if (!drawCovers_) {
        if (chapter) ++chapter->misses;
        return;
    }
    chapter->text += text("  {}: {} as {}, with {}\n{}", draw.title(), counted(draw.call.count, "vertex"),
                          nameOf(draw.call.topology), draw.shaderNames(), noteUnfed(draw.at(Stage::Fragment)));
    Probe probe(draw.at(Stage::Fragment), Stage::Fragment, Purpose::Story);
    const std::vector<Invocation> fragments = probe.fragmentsAt(pixel_, kMostFragments + 1);
    const Rect area = {pixel_.x, pixel_.y, 1, 1};
    draw.replayer.undoing(draw.state.framebuffer, area, [&] {
        std::span told = fragments;
        if (told.size() > kMostFragments) {
            told = told.subspan(1);
            DrawState earlier = probe.only({}, told[0].key);
            narrowScissors(earlier, area);
            draw.replayer.replay(earlier, draw.call);
            chapter->text += text("    ... all but the last {} fragments are left out\n", kMostFragments);
        }
        for (const Invocation& fragment : told) chapter->text += tellFragment(draw, probe, fragment);
    });
}

void Story::afterDraw(const Draw& draw) {
    if (drawCovers_) chapters_.back().contents = contentsOf(draw.replayer, draw.state.framebuffer, pixel_);
    for (const auto& [chapter, image] : stored_)
        chapters_[chapter].contents = contentsOf(draw.replayer, {{image}}, pixel_);
}

void Story::afterFill(Replayer& replayer, std::string_view how, std::string_view framebuffer,
                      const Framebuffer& targets) {
    if (Chapter* chapter = chapterFor(framebuffer, targets)) {
        chapter->contents = contentsOf(replayer, targets, pixel_);
        chapter->text += text("  after a {}, the pixel holds {}\n", how, chapter->contents);
    }
}

std::string Story::tell(std::string_view occasion) const {
    std::string story = text("pixel {},{}{}, counted from the bottom left\n", pixel_.x, pixel_.y, occasion);
    if (chapters_.empty()) return story + "nothing was drawn";
    const Chapter& last = chapters_.back();
    if (static_cast<uint32_t>(pixel_.x) >= last.width || static_cast<uint32_t>(pixel_.y) >= last.height)
        return story + text("it lies outside {}", last.target);
    std::string contents;
    for (const Chapter& chapter : chapters_) {
        if (chapter.width != last.width || chapter.height != last.height) {
            story += text("in {}: left out, as its size differs from the last target's\n", chapter.target);
            continue;
        }
        story += text("in {}:\n{}", chapter.target, chapter.text);
        if (chapter.misses != 0) story += text("  {} missed the pixel\n", counted(chapter.misses, "draw"));
        if (!chapter.contents.empty()) contents = chapter.contents;
    }
    return story + (contents.empty() ? "nothing touched the pixel" : "in the end it holds " + contents);
}

}  // namespace tessera::inspect
