// Translates and links SPIR-V. An input that starts with the magic number is a module; any other edits a sample.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "choices.h"
#include "ir/validate.h"
#include "languages/spirv/compiler.h"
#include "spirv/samples.h"

namespace tessera::fuzz {
namespace {

std::vector<std::string> readSamples() {
    std::vector<std::string> samples;
    for (const auto& file : std::filesystem::directory_iterator(TESSERA_MODULES))
        samples.push_back(test::readFile(file.path()));
    std::ranges::sort(samples);
    return samples;
}

// Most edits keep the lengths of instructions, which takes them past the parser.
std::string editedSample(Choices& choices) {
    static const std::vector<std::string> kSamples = readSamples();
    std::string bytes = choices.among(kSamples);
    std::vector<uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    for (size_t edits = 1 + choices.below(2); edits > 0; --edits) {
        const uint32_t other = choices.among(words);
        uint32_t& word = words[choices.below(words.size())];
        const auto step = static_cast<uint32_t>(choices.below(9)) - 4;
        const uint32_t flipped = word ^ 1u << choices.below(32);
        const uint32_t edited[] = {(word & 0xffff0000) | (other & 0xffff), word + step, word + step, flipped};
        word = choices.among(edited);
    }
    std::memcpy(bytes.data(), words.data(), bytes.size());
    return bytes;
}

void check(bool holds) {
    if (!holds) std::abort();
}

void translate(const std::string& bytes, Choices& choices) {
    const spirv::Summary summary = spirv::summarize(bytes);
    if (summary.entryPoints.empty()) return;
    const auto& [name, stage] = choices.among(summary.entryPoints);
    spirv::Specialization specialization = {name};
    for (const uint32_t id : summary.constantIds)
        specialization.constants.push_back({id, static_cast<uint32_t>(choices.below(8))});
    const glsl::Options options;
    const glsl::CompileResult compiled = spirv::compile(bytes, stage, specialization, options);
    check(compiled.shader || !compiled.diagnostics.empty());
    if (!compiled.shader) return;
    const glsl::LinkResult linked = glsl::link({.shaders = {compiled.shader}, .separable = true}, options);
    check(linked.program || !linked.diagnostics.empty());
    if (linked.program) check(ir::validate(linked.program->stages[pipeline::indexOf(stage)]->code).empty());
}

}  // namespace
}  // namespace tessera::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace tessera::fuzz;
    const std::string given(data, data + size);
    Choices choices({data, size});
    translate(given.starts_with("\x03\x02\x23\x07") ? given : editedSample(choices), choices);
    return 0;
}
