// What a context offers: its API, its version, and the features and limits that follow from the two.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gl/enums.h"
#include "gl/profile/limits.h"
#include "gl/winsys.h"

namespace tessera::gl {

struct Profile {
    // The highest version of the API, which serves the requests for all earlier ones.
    explicit Profile(Api served) : api(served), version(highestVersion(served)) {}

    // OpenGL ES 1 is the compatibility profile with fewer commands and enumerants, and so does not count as ES.
    bool isCompatibility() const { return api == Api::Compatibility || api == Api::Es1; }
    bool isCore() const { return api == Api::Core; }
    bool isEs() const { return api == Api::Es; }
    bool isEs1() const { return api == Api::Es1; }
    bool hasEsFormats() const { return isEs() || isEs1(); }

    // Whether the registry gives this enumerant to the API, in its version or an advertised extension.
    bool knows(GLenum value) const;
    bool advertises(std::string_view extension) const;  // by its full name, such as "GL_KHR_debug"
    std::vector<const char*> extensionNames() const;

    // The highest version of the shading language, as #version writes it.
    uint16_t languageVersion() const { return static_cast<uint16_t>(10 * version); }
    // All that may follow #version, the newest first.
    std::vector<std::string> languageVersionNames() const;
    // OpenGL ES 3.0 and OpenGL 4.2 changed how signed integers are normalized, so that zero is exact.
    bool normalizesZeroExactly() const { return !isEs1(); }

    std::string name() const;  // such as "OpenGL ES 3.2"

    const Api api;
    const int version;  // as reported: major * 10 + minor
};

}  // namespace tessera::gl
