// Finds extensions by name, and has the words in which messages speak of languages.
#include "languages/glsl/language.h"

#include "support/text.h"

namespace tessera::glsl {
namespace {

std::string versionName(unsigned version, bool es) {
    return text("GLSL {}{}.{:02}", es ? "ES " : "", version / 100, version % 100);
}

}  // namespace

ExtensionSet findExtensions(FunctionRef<bool(std::string_view)> isAdvertised) {
    ExtensionSet found = extension::kDebugPrintf;
    for (const Extension& each : kExtensions) found |= isAdvertised(each.name) ? each.bit() : 0;
    return found;
}

std::string_view stageName(Stage stage) {
    constexpr std::string_view kNames[] = {
        "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"};
    return kNames[static_cast<size_t>(stage)];
}

std::string Language::name() const { return versionName(version, es); }

std::string Language::explainAbsence(const Availability& feature) const {
    const unsigned since = es ? feature.es : feature.desktop;
    if (since <= version) return es ? text("was removed from {}", name()) : "needs the compatibility profile";
    std::string needs = since == kNever ? "" : versionName(since, es);
    for (const Extension& each : kExtensions) {
        if ((each.bit() & feature.extensions) == 0 || !hasInCore(each.languages)) continue;
        needs += text("{}{}", needs.empty() ? "" : " or ", each.name);
    }
    return needs.empty() ? text("is not part of {}", name()) : text("needs {}, but this is {}", needs, name());
}

}  // namespace tessera::glsl
