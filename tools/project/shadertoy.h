// Shadertoy: the code that goes around its shaders, and the forms in which its projects are saved.
#pragma once

#include <optional>

#include "tools/project/project.h"

namespace tessera::tool {

constexpr int kChannelCount = 4;
inline std::string channelName(int index) { return "iChannel" + std::to_string(index); }

// ---- Shaders (shadertoy.cpp)

bool lacksMain(const Words& words);
bool isForShadertoy(const Shader& shader);
// `files` are the Common tab, if there is one, and the pass's own.
Shader shadertoyShader(Sources& sources, const std::vector<unsigned>& files, Pass::Role role);
// Such a shader needs these macros, which give its channels their types.
Defines channelTypes(const Pass& pass);

// ---- Projects (shadertoy_project.cpp)

// The JSON file or the folder, if the path is one, or is a tab in one.
std::optional<std::filesystem::path> findShadertoyProject(const std::filesystem::path& path);
void addShadertoyProject(Project& project, const std::filesystem::path& path);

}  // namespace tessera::tool
