// Reads the sample shaders, and the modules that the build has made of them.
#pragma once

#include <fstream>
#include <iterator>
#include <string>

namespace tessera::test {

inline std::string readFile(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

inline std::string sampleSource(const std::string& name) { return readFile(TESSERA_SHADERS "/" + name); }

inline std::string sampleModule(const std::string& name, bool optimized = false) {
    return readFile(TESSERA_MODULES "/" + name + (optimized ? ".opt.spv" : ".spv"));
}

}  // namespace tessera::test
