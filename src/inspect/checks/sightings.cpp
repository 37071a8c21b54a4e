#include "inspect/checks/sightings.h"

#include <utility>

#include "inspect/wording.h"

namespace tessera::inspect {
namespace {

using pipeline::Attachment;
using pipeline::ColorBits;
using pipeline::Framebuffer;

std::vector<ColorBits> wholeOf(Replayer& replayer, const Framebuffer& targets, const Attachment& target) {
    if (!target.image) return {};
    const bool averages = targets.samples > 1 && !target.format.isInteger();
    return replayer.gather(target, {0, 0, 1, targets.width, targets.height}, averages);
}

}  // namespace

Pixels pixelsChangedBy(const Draw& draw, Probe& probe, FunctionRef<void()> mend) {
    const Framebuffer& targets = draw.state.framebuffer;
    const auto outcome = [&] {
        std::array<std::vector<ColorBits>, pipeline::kMaxColorTargets> colors;
        const pipeline::Rect whole = {0, 0, static_cast<int32_t>(targets.width), static_cast<int32_t>(targets.height)};
        draw.replayer.undoing(targets, whole, [&] {
            pipeline::DrawState state = probe.only({}, Selector().end);
            state.shaders[kFragment] = probe.probingShader();
            draw.replayer.replay(state, draw.call);
            for (size_t i = 0; i < colors.size(); ++i) colors[i] = wholeOf(draw.replayer, targets, targets.colors[i]);
        });
        return colors;
    };
    const auto asItIs = outcome();
    mend();
    const auto mended = outcome();
    for (Pixels pixels; pixels.target < asItIs.size(); ++pixels.target) {
        for (uint32_t i = 0; i < asItIs[pixels.target].size(); ++i) {
            if (asItIs[pixels.target][i] != mended[pixels.target][i]) pixels.indices.push_back(i);
        }
        if (!pixels.indices.empty()) return pixels;
    }
    return {};
}

void Sightings::watch(const Draw& draw, Pixels pixels, std::string place, Finding fault) {
    const auto snapshotOf = [](const Attachment& attachment) {
        return Snapshot{attachment, attachment.image ? attachment.image->shared_from_this() : nullptr};
    };
    targets_ = draw.state.framebuffer;
    watches_.push_back({std::move(place), std::move(fault), std::move(pixels.indices),
                        snapshotOf(targets_.colors[pixels.target]), snapshotOf(targets_.depth)});
}

void Sightings::beforeDraw(const Draw& draw) {
    constexpr size_t kMostWatches = 64;
    const Attachment &next = draw.state.framebuffer.colors[0], &last = targets_.colors[0];
    if (next.image != last.image || next.layer != last.layer || watches_.size() >= kMostWatches) settle(draw.replayer);
}

std::vector<ColorBits> Sightings::read(Replayer& replayer, const Snapshot& snapshot, const Watch& watch) const {
    const std::vector<ColorBits> all = wholeOf(replayer, targets_, snapshot.attachment);
    std::vector<ColorBits> values(watch.pixels.size());
    for (size_t i = 0; i < values.size() && !all.empty(); ++i) values[i] = all[watch.pixels[i]];
    return values;
}

void Sightings::afterDraw(const Draw& draw, uint64_t passed) {
    for (Watch& watch : watches_) {
        if (watch.color.values.empty()) {
            watch.color.values = read(draw.replayer, watch.color, watch);
            watch.depth.values = read(draw.replayer, watch.depth, watch);
        } else if (passed != 0 && !describeBlending(draw.state.output.colors[0]).empty()) {
            watch.isBlendedOver = true;
        }
    }
    if (watches_.empty()) settle(draw.replayer);
}

// What is blended over a pixel lets it show through, unless it also moves its depth.
bool Sightings::staysInView(Replayer& replayer, const Watch& watch) const {
    const std::vector<ColorBits> colors = read(replayer, watch.color, watch),
                                 depths = read(replayer, watch.depth, watch);
    for (size_t i = 0; i < watch.color.values.size(); ++i) {
        if (depths[i] == watch.depth.values[i] && (watch.isBlendedOver || colors[i] == watch.color.values[i]))
            return true;
    }
    return false;
}

void Sightings::settle(Replayer& replayer) {
    for (const Watch& watch : std::exchange(watches_, {})) {
        if (!findings_.isKnown(watch.place) && staysInView(replayer, watch) && findings_.isNew(watch.place))
            findings_.add(watch.fault);
    }
    for (const auto& [place, hint] : std::exchange(hints_, {})) {
        if (!findings_.isKnown(place)) findings_.add(hint);
    }
}

}  // namespace tessera::inspect
