// Logs findings, and keeps them.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "inspect/checks/check.h"
#include "inspect/wording.h"

namespace tessera::inspect {

void Findings::add(const Spot& spot, std::string_view message, std::string_view when) {
    const std::string& finding =
        all_.emplace_back(spot ? text("{}: {}\n{}\n    at {}", spot.name(), message, spot.excerpt(), when)
                               : text("{}\n    at {}", message, when));
    announce(finding);
}

void Findings::announce(const std::string& message) {
    say(message);
    if (file_.empty()) return;
    std::FILE* file = std::fopen(file_.c_str(), "ae");
    const bool written = file && std::fputs(text("{}\n", message).c_str(), file) >= 0;
    const bool closed = file && std::fclose(file) == 0;
    if (!written || !closed)
        logLine(text("TESSERA_FINDINGS={} cannot be written: {}", std::exchange(file_, {}), std::strerror(errno)));
}

void Findings::addError(std::string_view message, std::string_view when) {
    constexpr unsigned kMostOfAKind = 8;
    std::string kind(message);
    std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
    unsigned& count = errorKinds_[kind];
    if (count == kMostOfAKind || !isNew(std::string(message))) return;
    ++count;
    add({}, message, when);
}

void Findings::addEmptyDraw(const Digest& likeness, const std::string& place, std::string message, std::string when) {
    const auto isSame = [&](const EmptyDraw& other) { return other.likeness == likeness && other.place == place; };
    if (std::ranges::none_of(emptyDraws_, isSame))
        emptyDraws_.push_back({likeness, place, std::move(message), std::move(when)});
}

void Findings::endFrame() {
    for (const auto& [likeness, place, message, when] : std::exchange(emptyDraws_, {})) {
        if (!fruitful_.contains(likeness)) {
            if (isNew(place)) add({}, message, when);
        } else if (isNew("note " + place)) {
            say(text("note: {}\n    at {}; others like it are visible", message, when));
        }
    }
}

}  // namespace tessera::inspect
