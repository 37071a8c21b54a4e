// Names findings, leaves out those that the user ignores, and passes on the rest.
#include "inspect/checks/findings.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "inspect/wording.h"

namespace tessera::inspect {
namespace {

// By Finding::Kind.
constexpr std::string_view kNames[] = {
    "gl-error",           "compile-error",   "nan-pixel",         "index-out-of-range",  "access-out-of-range",
    "incomplete-texture", "unbound-block",   "non-finite-output", "undefined-operation", "unseen-texture",
    "unset-uniform",      "missing-uniform", "needless-enable",   "empty-draw"};
static_assert(std::size(kNames) == static_cast<size_t>(Finding::Kind::EmptyDraw) + 1);

// "a.frag:4" is not in "a.frag:42", nor "tint" in "tinted".
bool hasWhole(std::string_view text, std::string_view part) {
    const auto isApart = [&](size_t at) { return at >= text.size() || !isWordCharacter(text[at]); };
    for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) {
        if (isApart(at - 1) && isApart(at + part.size())) return true;
    }
    return false;
}

std::string headline(const Finding& finding) {
    if (finding.file.empty()) return finding.message;
    return text("{}:{}:{}: {}", finding.file, finding.line, finding.column, finding.message);
}

// In one write, since other processes append too. After a failure the file is given up.
void append(std::string& path, std::string_view bytes) {
    if (path.empty()) return;
    std::FILE* file = std::fopen(path.c_str(), "ae");
    const bool written = file && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    const bool closed = file && std::fclose(file) == 0;
    if (!written || !closed)
        logLine(text("the findings cannot be written to {}: {}", std::exchange(path, {}), std::strerror(errno)));
}

// For the `tessera` command: a zero byte ends each field. The whole fits a pipe's atomic write.
std::string recordOf(std::string_view severity, std::string_view name, const Finding& finding) {
    constexpr size_t kLongestField = 1200;
    std::string record;
    for (const std::string& field :
         {std::string(severity), std::string(name), finding.file, std::to_string(finding.line),
          std::to_string(finding.column), finding.message, finding.when})
        record.append(field, 0, std::min(field.find('\0'), kLongestField)).push_back('\0');
    return record;
}

}  // namespace

Findings::Findings(const Options& options) : textFile_(options.findingsFile), recordFile_(options.supervisor) {
    for (std::string_view rest = options.ignored; !rest.empty();) {
        const size_t end = std::min(rest.find(';'), rest.size());
        if (end != 0) ignore(rest.substr(0, end));
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
}

void Findings::ignore(std::string_view rule) {
    rules_.emplace(rule);
    const std::string_view name = rule.substr(0, rule.find(':'));
    if (std::ranges::count(kNames, name) != 0 || !isNew(text("rule {}", name))) return;
    std::string names;
    for (const std::string_view each : kNames) names += text(" {}", each);
    logLine(text("no finding is called '{}', so it cannot be ignored. The names are:{}", name, names));
}

void Findings::stopIgnoring(std::string_view rule) {
    if (const auto found = rules_.find(rule); found != rules_.end()) rules_.erase(found);
}

Finding Findings::describe(Finding::Kind kind, const Spot& spot, std::string message, std::string when) const {
    Finding finding = {kind, std::move(message), std::move(when)};
    const std::string_view name = kNames[static_cast<size_t>(kind)];
    if (spot) {
        finding.file = spot.file();
        finding.excerpt = spot.excerpt() + '\n';
        finding.line = spot.line->number;
        finding.column = spot.column;
        const size_t comment = spot.line->text.find("tessera ignore ");
        finding.isIgnored = comment != std::string::npos && hasWhole(spot.line->text.substr(comment), name);
    }
    finding.isIgnored |= std::ranges::any_of(rules_, [&](std::string_view rule) {
        const size_t colon = rule.find(':');
        return rule.substr(0, colon) == name &&
               (colon == std::string_view::npos || hasWhole(headline(finding), rule.substr(colon + 1)));
    });
    return finding;
}

void Findings::add(const Finding& finding) {
    if (finding.isIgnored) {
        ++ignored_;
        return;
    }
    const std::string_view severity = finding.isFault() ? "fault" : "hint",
                           name = kNames[static_cast<size_t>(finding.kind)];
    faults_ += finding.isFault() ? 1 : 0;
    say(all_.emplace_back(
        text("{}\n{}    at {} [{}: {}]", headline(finding), finding.excerpt, finding.when, severity, name)));
    append(textFile_, all_.back() + '\n');
    append(recordFile_, recordOf(severity, name, finding));
}

void Findings::addFailure(const std::string& message) {
    say(message);
    append(textFile_, message + '\n');
    append(recordFile_, recordOf("failure", "", {.message = message}));
}

void Findings::addError(Finding::Kind kind, std::string_view message, std::string when) {
    constexpr unsigned kMostOfAKind = 8;
    const Finding finding = describe(kind, {}, std::string(message), std::move(when));
    // An error that is ignored in one part of a program still counts in another.
    const std::string place = text("{} {}", finding.isIgnored, message);
    std::string pattern = place;
    std::erase_if(pattern, [](char c) { return c >= '0' && c <= '9'; });
    unsigned& count = errorKinds_[pattern];
    if (count == kMostOfAKind || !isNew(place)) return;
    ++count;
    add(finding);
}

void Findings::addEmptyDraw(const Digest& likeness, const std::string& place, std::string message, std::string when) {
    const auto isSame = [&](const EmptyDraw& other) { return other.likeness == likeness && other.place == place; };
    if (std::ranges::none_of(emptyDraws_, isSame))
        emptyDraws_.push_back(
            {likeness, place, describe(Finding::Kind::EmptyDraw, {}, std::move(message), std::move(when))});
}

void Findings::endFrame() {
    for (const auto& [likeness, place, finding] : std::exchange(emptyDraws_, {})) {
        if (!fruitful_.contains(likeness)) {
            if (isNew(place)) add(finding);
        } else if (isNew("note " + place) && !finding.isIgnored) {
            say(text("note: {}\n    at {}; others like it are visible", finding.message, finding.when));
        }
    }
}

std::string Findings::summary(uint64_t frames) const {
    std::string summary = text("{} in {}", counted(all_.size(), "finding"), counted(frames, "frame"));
    if (!all_.empty())
        summary += text(": {} and {}", counted(faults_, "fault"), counted(all_.size() - faults_, "hint"));
    return ignored_ == 0 ? summary : text("{}; {} ignored", summary, ignored_);
}

}  // namespace tessera::inspect
