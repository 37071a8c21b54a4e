// What a report shows, and the HTML page that shows it.
#pragma once

#include <map>

#include "inspect/report/picture.h"
#include "inspect/trace/listing.h"

namespace tessera::inspect {

struct StageCounts {
    uint64_t vertices = 0, primitives = 0, clipped = 0, culled = 0;
    uint64_t fragments = 0, discarded = 0, stencilRejected = 0, depthRejected = 0, written = 0;  // in samples
    double milliseconds = 0;

    StageCounts& operator+=(const StageCounts& other);
};

struct Fact {
    std::string name, value;
};

struct StepReport {
    enum class Kind : uint8_t { Fill, Draw, Dispatch };

    Kind kind = Kind::Fill;
    std::string title, shaders;
    std::string work;      // a dispatch has this in place of counts
    uint64_t program = 0;  // a key of FrameReport::programs, or 0
    StageCounts counts;
    std::vector<Fact> state, uniforms;
    Picture picture;
};

// A run of steps with the same targets, or of dispatches.
struct PassReport {
    std::string target;  // empty for dispatches
    bool multisampled = false;
    std::vector<StepReport> steps;
    std::vector<Picture> colors;
    Picture depth, overdraw;
};

struct ProgramReport {
    std::string name;
    std::vector<Listing> listings;
};

struct FrameReport {
    std::string title, renderer, story;
    std::vector<std::string> findings;
    std::vector<PassReport> passes;
    std::map<uint64_t, ProgramReport> programs;
};

// It has no script and loads nothing, and all text in it is escaped.
std::string pageOf(const FrameReport& frame);

}  // namespace tessera::inspect
