// Records diagnostics, suggests names and prints the info log.
#include "languages/glsl/diagnostics.h"

#include <algorithm>
#include <array>

namespace tessera::glsl {
namespace {

constexpr unsigned kMaxErrors = 32, kMaxWarnings = 64;
constexpr size_t kLongestSuggestion = 48, kMostComparisons = 2000;

// Edits that turn one name into the other, where swapping two neighbours is one edit.
size_t editDistance(std::string_view a, std::string_view b) {
    std::array<std::array<size_t, kLongestSuggestion + 1>, 3> rows = {};
    for (size_t i = 0; i <= a.size(); ++i) {
        auto &row = rows[i % 3], &above = rows[(i + 2) % 3], &twoAbove = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], twoAbove[j - 2] + 1);
            }
        }
    }
    return rows[a.size() % 3][b.size()];
}

}  // namespace

void attempt(FunctionRef<void()> job) {
    try {
        job();
    } catch (const Rejected&) {
        return;
    } catch (const Abandoned&) {
        return;
    }
}

void Diagnostics::add(Severity severity, Location at, fmt::string_view pattern, fmt::format_args arguments) {
    if (severity == Severity::Warning && list_.size() - errors_ >= kMaxWarnings) return;
    list_.push_back({severity, at.string, at.line, at.column, formatArguments(pattern, arguments)});
    if (severity == Severity::Error && ++errors_ == kMaxErrors) throw Abandoned();
}

void Diagnostics::abandon(const Bound& bound, Location at) {
    check(false, at, "the shader exceeds the limit of {} {}", bound.most, bound.what);
    throw Abandoned();
}

Suggestion::Suggestion(std::string_view misspelt) : misspelt_(misspelt), distance_(misspelt.size() / 3 + 1) {}

void Suggestion::consider(std::string_view candidate) {
    const size_t shorter = std::min(candidate.size(), misspelt_.size());
    const size_t longer = std::max(candidate.size(), misspelt_.size());
    if (longer > kLongestSuggestion || longer - shorter >= distance_ || candidate == misspelt_) return;
    if (++comparisons_ > kMostComparisons) return;
    if (const size_t distance = editDistance(misspelt_, candidate); distance < distance_) {
        distance_ = distance;
        best_ = candidate;
    }
}

std::string Suggestion::hint() const { return best_.empty() ? "" : text("; did you mean '{}'?", best_); }

std::string infoLog(std::span<const Diagnostic> diagnostics) {
    std::string log;
    for (const Diagnostic& each : diagnostics) {
        const std::string string = each.path.empty() ? std::to_string(each.string) : each.path;
        if (each.column != 0) log += text("{}:{}({}): ", string, each.line, each.column);
        log += text("{}: {}\n", each.severity == Severity::Error ? "error" : "warning", each.cause);
    }
    return log;
}

}  // namespace tessera::glsl
