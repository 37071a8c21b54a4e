// Decides whether a NaN or a read of an incomplete texture can be seen.
//
// The draw is made twice onto the real targets, once with the suspect value replaced, and undone each time. The pixels
// that differ are those where the value shows, whatever the shader, the tests and blending have made of it. Later
// draws may still cover them, so they are watched until the program turns to another target or takes the picture.
#pragma once

#include "inspect/checks/findings.h"
#include "inspect/trace/probe.h"

namespace tessera::inspect {

struct Pixels {
    unsigned target = 0;
    std::vector<uint32_t> indices;  // row by row
};

// `probe` has Purpose::Mended, and `mend` tells it what to replace.
Pixels pixelsChangedBy(const Draw& draw, Probe& probe, FunctionRef<void()> mend);

class Sightings {
public:
    explicit Sightings(Findings& findings) : findings_(findings) {}

    // Before the draw. The fault is added, once for its place, if one of the pixels stays in view.
    void watch(const Draw& draw, Pixels pixels, std::string place, Finding fault);
    // It is added unless that place gets its fault.
    void addUnlessSeen(std::string place, Finding hint) { hints_.emplace_back(std::move(place), std::move(hint)); }

    void beforeDraw(const Draw& draw);
    void afterDraw(const Draw& draw, uint64_t passed);
    void settle(Replayer& replayer);

private:
    // An attachment at the watched pixels, as the draw left them.
    struct Snapshot {
        pipeline::Attachment attachment;
        std::shared_ptr<const void> owner;
        std::vector<pipeline::ColorBits> values;
    };
    struct Watch {
        std::string place;
        Finding fault;
        std::vector<uint32_t> pixels;
        Snapshot color, depth;
        bool isBlendedOver = false;
    };

    std::vector<pipeline::ColorBits> read(Replayer& replayer, const Snapshot& snapshot, const Watch& watch) const;
    bool staysInView(Replayer& replayer, const Watch& watch) const;

    Findings& findings_;
    pipeline::Framebuffer targets_;  // of the watches, and only to compare with
    std::vector<Watch> watches_;
    std::vector<std::pair<std::string, Finding>> hints_;
};

}  // namespace tessera::inspect
