// Collects errors and warnings, and enforces the compiler's bounds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "languages/glsl/bounds.h"
#include "languages/glsl/compiler.h"
#include "support/text.h"

namespace tessera::glsl {

struct Location {
    uint32_t line = 0;
    uint16_t string = 0, column = 0;
};

// Thrown after an error has been recorded. The first gives up a statement or directive, the second the whole job.
struct Rejected {};
struct Abandoned {};

// Runs a job until it ends or throws one of those.
void attempt(FunctionRef<void()> job);

class Diagnostics {
public:
    template <class... Arguments>
    void warn(Location at, fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
        add(Severity::Warning, at, pattern, fmt::make_format_args(arguments...));
    }

    // Records an error unless the rule holds, and carries on.
    template <class... Arguments>
    bool check(bool holds, Location at, fmt::format_string<const Arguments&...> pattern,
               const Arguments&... arguments) {
        if (!holds) add(Severity::Error, at, pattern, fmt::make_format_args(arguments...));
        return holds;
    }

    template <class... Arguments>
    [[noreturn]] void fail(Location at, fmt::format_string<const Arguments&...> pattern,
                           const Arguments&... arguments) {
        add(Severity::Error, at, pattern, fmt::make_format_args(arguments...));
        throw Rejected();
    }

    template <class... Arguments>
    void require(bool holds, Location at, fmt::format_string<const Arguments&...> pattern,
                 const Arguments&... arguments) {
        if (!holds) fail(at, pattern, arguments...);
    }

    void enforce(const Bound& bound, size_t amount, Location at) {
        if (amount > bound.most) abandon(bound, at);
    }

    bool failed() const { return errors_ != 0; }
    std::vector<Diagnostic> take() { return std::move(list_); }

private:
    void add(Severity severity, Location at, fmt::string_view pattern, fmt::format_args arguments);
    [[noreturn]] void abandon(const Bound& bound, Location at);

    std::vector<Diagnostic> list_;
    unsigned errors_ = 0;
};

// Counts one level of recursion while it lives.
class NestingGuard {
public:
    NestingGuard(unsigned& depth, const Bound& bound, Diagnostics& diagnostics, Location at) : depth_(depth) {
        diagnostics.enforce(bound, depth + 1, at);
        ++depth_;
    }
    ~NestingGuard() { --depth_; }
    NestingGuard(const NestingGuard&) = delete;
    NestingGuard& operator=(const NestingGuard&) = delete;

private:
    unsigned& depth_;
};

// Finds what a misspelt name was meant to be.
class Suggestion {
public:
    explicit Suggestion(std::string_view misspelt);
    void consider(std::string_view candidate);
    std::string hint() const;  // "; did you mean 'name'?", or nothing

private:
    std::string_view misspelt_, best_;
    size_t distance_, comparisons_ = 0;
};

}  // namespace tessera::glsl
