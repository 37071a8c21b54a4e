// What --check has found. Each thing is said once, under a name that does not change between releases.
#pragma once

#include <map>
#include <set>

#include "inspect/options.h"
#include "inspect/trace/listing.h"
#include "support/digest.h"

namespace tessera::inspect {

struct Finding {
    // A fault is wrong whatever the program meant. A hint may explain a wrong picture, but right programs have them
    // too.
    enum class Kind : uint8_t {
        GlError,
        CompileError,
        NanPixel,
        IndexOutOfRange,
        AccessOutOfRange,
        IncompleteTexture,
        UnboundBlock,
        kLastFault = UnboundBlock,
        NonFiniteOutput,
        UndefinedOperation,
        UnseenTexture,
        UnsetUniform,
        MissingUniform,
        NeedlessEnable,
        EmptyDraw,
    };

    Kind kind = Kind::GlError;
    std::string message, when;
    std::string file, excerpt;  // empty without a place in a shader
    uint32_t line = 0, column = 0;
    bool isIgnored = false;

    bool isFault() const { return kind <= Kind::kLastFault; }
};

class Findings {
public:
    explicit Findings(const Options& options);

    // True the first time that it is asked about a place.
    bool isNew(std::string place) { return places_.insert(std::move(place)).second; }
    bool isKnown(const std::string& place) const { return places_.contains(place); }

    // It can be added later, when its shader may be gone.
    Finding describe(Finding::Kind kind, const Spot& spot, std::string message, std::string when) const;
    void add(const Finding& finding);
    void add(Finding::Kind kind, const Spot& spot, std::string message, std::string when) {
        add(describe(kind, spot, std::move(message), std::move(when)));
    }
    // Of those that differ only in their numbers, a few.
    void addError(Finding::Kind kind, std::string_view message, std::string when);
    // A failure of the debugger's own, which must not pass in silence either.
    void addFailure(const std::string& message);

    // A draw that wrote nothing is an object out of sight if one like it writes something before the frame is over.
    // It then gets a note, which is no finding.
    void addEmptyDraw(const Digest& likeness, const std::string& place, std::string message, std::string when);
    void addFruitfulDraw(const Digest& likeness) { fruitful_.insert(likeness); }
    void endFrame();

    // A rule is a finding's name, and perhaps a colon and a part of its place or message.
    void ignore(std::string_view rule);
    void stopIgnoring(std::string_view rule);

    const std::vector<std::string>& all() const { return all_; }
    std::string summary(uint64_t frames) const;

private:
    struct EmptyDraw {
        Digest likeness;
        std::string place;
        Finding finding;
    };

    std::string textFile_, recordFile_;
    std::multiset<std::string, std::less<>> rules_;
    std::set<std::string> places_;
    std::map<std::string, unsigned> errorKinds_;
    std::vector<std::string> all_;
    size_t faults_ = 0, ignored_ = 0;
    std::vector<EmptyDraw> emptyDraws_;
    std::set<Digest> fruitful_;
};

}  // namespace tessera::inspect
