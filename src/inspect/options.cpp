// Reads the debugger's environment variables.
#include "inspect/options.h"

#include <charconv>
#include <cstdlib>

#include "pipeline/resources/image.h"
#include "support/text.h"

namespace tessera::inspect {
namespace {

constexpr uint32_t kDefaultPrints = 64;

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::optional<uint32_t> parseNumber(std::string_view digits) {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

template <class T>
std::optional<T> read(const char* name, std::optional<T> (*parse)(std::string_view), const char* form) {
    const std::string_view value = variable(name);
    const std::optional<T> parsed = parse(value);
    if (!parsed && !value.empty()) logLine(text("{}={} is ignored: use {}", name, value, form));
    return parsed;
}

}  // namespace

std::optional<Pixel> parsePixel(std::string_view text) {
    const size_t comma = text.find(',');
    if (comma == std::string_view::npos) return std::nullopt;
    const std::optional<uint32_t> x = parseNumber(text.substr(0, comma)), y = parseNumber(text.substr(comma + 1));
    if (!x || !y || *x >= pipeline::kMaxImageSize || *y >= pipeline::kMaxImageSize) return std::nullopt;
    return Pixel{static_cast<int32_t>(*x), static_cast<int32_t>(*y)};
}

Options readOptions() {
    return {.check = read("TESSERA_CHECK", parseNumber, "1 or 0").value_or(0) != 0,
            .ignored = std::string(variable("TESSERA_IGNORE")),
            .findingsFile = std::string(variable("TESSERA_FINDINGS")),
            .supervisor = std::string(variable("TESSERA_SUPERVISOR")),
            .pixel = read("TESSERA_PIXEL", parsePixel, "X,Y"),
            .report = std::string(variable("TESSERA_REPORT")),
            .frame = read("TESSERA_FRAME", parseNumber, "a whole number").value_or(0),
            .mostPrints = read("TESSERA_PRINTS", parseNumber, "a whole number").value_or(kDefaultPrints)};
}

}  // namespace tessera::inspect
