// The versions that are built, and what the generated tables say of each API.
#include "gl/profile/profile.h"

#include <algorithm>

#include "gl/dispatch/tables.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

// The generator's registry.py names the same versions.
constexpr int kDesktopVersion = 46, kEsVersion = 32, kEs1Version = 11;

// Indexed by enumerant, since every glEnable and glGet asks.
struct EnumerantApis {
    EnumerantApis() {
        for (const EnumerantInfo& row : enumerants()) apis[row.value] = row.apis;
    }
    std::array<ApiSet, 0x10000> apis = {};
};

}  // namespace

int highestVersion(Api api) {
    if (api == Api::Es) return kEsVersion;
    if (api == Api::Es1) return kEs1Version;
    return kDesktopVersion;
}

bool Profile::knows(GLenum value) const {
    static const EnumerantApis kTable;
    return value < kTable.apis.size() && (kTable.apis[value] & apiBit(api)) != 0;
}

bool Profile::advertises(std::string_view extension) const {
    const auto table = extensions();
    const auto row =
        std::partition_point(table.begin(), table.end(), [&](auto& each) { return each.name < extension; });
    return row != table.end() && row->name == extension && (row->apis & apiBit(api)) != 0;
}

std::vector<const char*> Profile::extensionNames() const {
    std::vector<const char*> names;
    for (const ExtensionInfo& extension : extensions()) {
        if (extension.apis & apiBit(api)) names.push_back(extension.name);
    }
    return names;
}

std::vector<std::string> Profile::languageVersionNames() const {
    std::vector<std::string> names;
    for (const int number : {460, 450, 440, 430, 420, 410, 400, 330, 150, 140, 130, 120, 110}) {
        names.push_back(text("{}{}", number, number >= 150 ? " core" : ""));
        if (number >= 150 && isCompatibility()) names.push_back(text("{} compatibility", number));
    }
    // The empty name stands for shaders without #version.
    names.insert(names.end(), {"320 es", "310 es", "300 es", "100", ""});
    return names;
}

std::string Profile::name() const {
    if (isEs() || isEs1()) return text("OpenGL ES {}.{}", version / 10, version % 10);
    return text("OpenGL {}.{} with the {} profile", version / 10, version % 10, isCore() ? "core" : "compatibility");
}

}  // namespace tessera::gl
