// The uniforms that are the user's to set: their ranges, and the file that keeps their values.
#pragma once

#include "tools/workbench/uniforms.h"

namespace tessera::workbench {

inline bool isControl(const Uniform& uniform) { return uniform.type.isNumeric() && !uniform.meaning && !uniform.part; }

// From the comment after its declaration, which may give a range, a first value and a kind:
//     uniform float speed;  // 0..10 = 2.5
//     uniform vec3 sky;     // color = #4080ff
// True if it gives a value.
bool readAnnotation(Uniform& uniform, const tool::Sources& sources);

// False if there is no such file. Entries for other uniforms are left alone, also by saving.
bool loadControls(std::span<Uniform> uniforms, const std::string& path);
void saveControls(std::span<const Uniform> uniforms, const std::string& path);

}  // namespace tessera::workbench
