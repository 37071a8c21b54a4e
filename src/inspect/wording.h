// Values and state in the words that findings, stories and reports share.
#pragma once

#include <span>
#include <string>

#include "languages/glsl/reflection.h"

namespace tessera::inspect {

// "0.5", or "(1, 0, NaN)" for several.
std::string spellValue(glsl::Scalar scalar, std::span<const uint32_t> words);
std::string spellFloat(float value);
std::string counted(uint64_t count, std::string_view noun);  // "1 draw", "1,024 draws"
std::string grouped(uint64_t count);
glsl::Scalar scalarOf(pipeline::Format format);

std::string nameOfTarget(std::string_view framebuffer, const pipeline::Framebuffer& targets);
std::string nameOfType(const glsl::Resource& resource);
std::string_view nameOfPrimitive(pipeline::Topology topology);  // "triangle" for a strip too
std::string_view nameOf(pipeline::Topology topology);
std::string_view nameOf(pipeline::Compare compare);
std::string describeBlending(const pipeline::ColorMode& mode);  // empty if the colour replaces the old one

// Logs text that may hold a user's, without the control characters that a terminal would obey.
void say(std::string message);

}  // namespace tessera::inspect
