// A module as a list of instructions, with its definitions and decorations found by id.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <map>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "languages/glsl/diagnostics.h"

namespace tessera::spirv {

using Id = uint32_t;
using Words = std::span<const uint32_t>;

constexpr glsl::Bound kModuleBound = {8 << 20, "bytes in a module"};
constexpr glsl::Bound kIdBound = {(1 << 22) - 1, "ids"};
constexpr glsl::Bound kStepBound = {1 << 20, "operands and parts of composites"};

struct Instruction {
    uint32_t op = 0;
    Id type = 0, result = 0;  // zero if it has none
    Words operands;           // those after these two
    glsl::Location at;
    glsl::Diagnostics* diagnostics = nullptr;

    // These fail if the instruction is too short.
    uint32_t operator[](size_t index) const { return from(index + 1), operands[index]; }
    Words from(size_t first) const;
    std::string string(size_t first) const;
};

inline size_t wordsOf(std::string_view string) { return string.size() / 4 + 1; }

// A result, or a member of a structure.
struct Target {
    static constexpr uint32_t kWhole = ~0u;
    Id id = 0;
    uint32_t member = kWhole;
};

class Module {
public:
    Module(std::string_view bytes, glsl::Diagnostics& diagnostics);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    std::span<const Instruction> instructions() const { return instructions_; }
    const Instruction* definition(Id id) const;
    // Its first operand, or zero if it has none.
    std::optional<uint32_t> decoration(Target target, spv::Decoration kind) const;
    bool has(Target target, spv::Decoration kind) const { return decoration(target, kind).has_value(); }

private:
    void split();
    void index(const Instruction& instruction);
    void copyGroup(const Instruction& instruction, Target target);

    glsl::Diagnostics& diagnostics_;
    std::vector<uint32_t> words_;
    std::vector<Instruction> instructions_;
    std::unordered_map<Id, const Instruction*> definitions_;
    std::map<std::tuple<Id, uint32_t, uint32_t>, uint32_t> decorations_;
    size_t copies_ = 0;
};

// Of an OpEntryPoint. Absent if OpenGL has no such stage.
std::optional<pipeline::Stage> stageOf(const Instruction& entryPoint);

}  // namespace tessera::spirv
