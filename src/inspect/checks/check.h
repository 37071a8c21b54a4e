// --check: what is probably wrong with a program, each thing said once.
#pragma once

#include "inspect/draw.h"
#include "support/digest.h"

namespace tessera::inspect {

class Findings {
public:
    explicit Findings(std::string file) : file_(std::move(file)) {}

    // True the first time that it is asked about a place.
    bool isNew(std::string place) { return places_.insert(std::move(place)).second; }
    void add(const Spot& spot, std::string_view message, std::string_view when);
    // A GL error or a compiler's. Of those that differ only in their numbers, a few.
    // Tells the user, and whoever reads TESSERA_FINDINGS.
    void announce(const std::string& message);
    void addError(std::string_view message, std::string_view when);

    // A draw that wrote nothing is an object out of sight if one like it writes something before the frame is over.
    // It then gets a note, which is no finding.
    void addEmptyDraw(const Digest& likeness, const std::string& place, std::string message, std::string when);
    void addFruitfulDraw(const Digest& likeness) { fruitful_.insert(likeness); }
    void endFrame();

    const std::vector<std::string>& all() const { return all_; }

private:
    struct EmptyDraw {
        Digest likeness;
        std::string place, message, when;
    };

    std::string file_;
    std::set<std::string> places_;
    std::map<std::string, unsigned> errorKinds_;
    std::vector<std::string> all_;
    std::vector<EmptyDraw> emptyDraws_;
    std::set<Digest> fruitful_;
};

// ---- Inside shaders (check_shaders.cpp)

// Before the draw, since it may change what the shaders read.
void checkShaders(const Draw& draw, Findings& findings);

// ---- Around them (check_state.cpp)

void checkBindings(const Draw& draw, Findings& findings);
// After a draw in which this many samples passed.
void checkEffect(const Draw& draw, uint64_t passed, Findings& findings);
void explainMissingUniform(const TracedProgram& program, const gl::ObservedProgram& linked, std::string_view name,
                           std::string_view when, Findings& findings);

}  // namespace tessera::inspect
