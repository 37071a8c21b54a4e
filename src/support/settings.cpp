#include "support/settings.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <string_view>

#include "support/text.h"

namespace tessera {
namespace {

constexpr unsigned kMaxThreads = 256, kDefaultTimeout = 120;

struct FlagName {
    std::string_view name, help;
};

constexpr FlagName kFlagNames[] = {
#define TESSERA_FLAG(enumerator, name, help) {name, help},
    TESSERA_DEBUG_FLAGS(TESSERA_FLAG)
#undef TESSERA_FLAG
};

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::optional<unsigned> wholeNumber(std::string_view digits) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    return number;
}

unsigned parseThreads(std::string_view value) {
    if (value.empty()) return 0;
    if (const auto count = wholeNumber(value); count && *count <= kMaxThreads) return *count;
    logLine(text("TESSERA_THREADS={} is ignored: use 1 to {}, or 0 for every available core", value, kMaxThreads));
    return 0;
}

unsigned parseTimeout(std::string_view value) {
    if (const auto seconds = wholeNumber(value)) return *seconds;
    if (!value.empty())
        logLine(text("TESSERA_TIMEOUT={} is ignored: use a whole number of seconds, or 0 for none", value));
    return kDefaultTimeout;
}

void listDebugFlags() {
    logLine("TESSERA_DEBUG takes these flags, separated by commas:");
    for (const FlagName& flag : kFlagNames) logLine(text("  {:<8} {}", flag.name, flag.help));
}

uint32_t parseDebugFlags(std::string_view list) {
    uint32_t flags = 0;
    bool wantsList = false;
    while (!list.empty()) {
        const std::string_view name = list.substr(0, list.find_first_of(", "));
        list.remove_prefix(std::min(name.size() + 1, list.size()));
        const auto* flag = std::ranges::find(kFlagNames, name, &FlagName::name);
        if (flag != std::end(kFlagNames)) {
            flags |= 1u << (flag - kFlagNames);
        } else if (!name.empty()) {
            if (name != "help") logLine(text("TESSERA_DEBUG has no flag '{}'", name));
            wantsList = true;
        }
    }
    if (wantsList) listDebugFlags();
    return flags;
}

}  // namespace

const Settings& settings() {
    // Never destroyed: programs call GL from their own exit handlers.
    static const Settings& instance = *new Settings{
        .threads = parseThreads(variable("TESSERA_THREADS")),
        .isa = std::string(variable("TESSERA_ISA")),
        .timeout = parseTimeout(variable("TESSERA_TIMEOUT")),
        .debugFlags = parseDebugFlags(variable("TESSERA_DEBUG")),
    };
    return instance;
}

}  // namespace tessera
