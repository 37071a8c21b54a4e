// Splits a module into instructions. Nothing here knows what one means, beyond whether it has a result.
#include "languages/spirv/module.h"

#include <algorithm>
#include <cstring>

#include "languages/spirv/compiler.h"

namespace tessera::spirv {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr uint32_t kFirstVersion = 0x10000, kLastVersion = 0x10600;

}  // namespace

Words Instruction::from(size_t first) const {
    diagnostics->require(first <= operands.size(), at, "the instruction with opcode {} lacks an operand", op);
    return operands.subspan(first);
}

std::string Instruction::string(size_t first) const {
    std::string result;
    for (size_t i = 0;; ++i) {
        const auto letter = static_cast<char>((*this)[first + i / 4] >> 8 * (i % 4));
        if (letter == 0) return result;
        result += letter;
    }
}

Module::Module(std::string_view bytes, glsl::Diagnostics& diagnostics) : diagnostics_(diagnostics) {
    diagnostics.enforce(kModuleBound, bytes.size(), {});
    diagnostics.require(bytes.size() % 4 == 0 && bytes.size() >= 4 * kHeaderWords, {},
                        "{} bytes are not a header and whole words", bytes.size());
    words_.resize(bytes.size() / 4);
    std::memcpy(words_.data(), bytes.data(), bytes.size());
    if (words_[0] == __builtin_bswap32(spv::MagicNumber)) {
        for (uint32_t& word : words_) word = __builtin_bswap32(word);
    }
    diagnostics.require(words_[0] == spv::MagicNumber, {}, "the module does not begin with SPIR-V's magic number");
    diagnostics.require(words_[1] >= kFirstVersion && words_[1] <= kLastVersion, {},
                        "the version {:#x} is not one of SPIR-V 1.0 to 1.6", words_[1]);
    diagnostics.enforce(kIdBound, words_[3], {});
    split();
    for (const Instruction& instruction : instructions_) index(instruction);
}

void Module::split() {
    for (Words rest = Words(words_).subspan(kHeaderWords); !rest.empty();) {
        const uint32_t length = rest[0] >> spv::WordCountShift;
        Instruction instruction = {.op = rest[0] & spv::OpCodeMask,
                                   .at = {static_cast<uint32_t>(instructions_.size() + 1)},
                                   .diagnostics = &diagnostics_};
        diagnostics_.enforce(kStepBound, instructions_.size(), instruction.at);
        diagnostics_.require(length != 0 && length <= rest.size(), instruction.at,
                             "the instruction has {} words, and {} are left", length, rest.size());
        instruction.operands = rest.subspan(1, length - 1);
        rest = rest.subspan(length);

        bool hasResult = false, hasType = false;
        spv::HasResultAndType(static_cast<spv::Op>(instruction.op), &hasResult, &hasType);
        size_t next = 0;
        if (hasType) instruction.type = instruction[next++];
        if (hasResult) instruction.result = instruction[next++];
        diagnostics_.require(!hasResult || (instruction.result != 0 && instruction.result < words_[3]), instruction.at,
                             "%{} lies outside the module's bound", instruction.result);
        instruction.operands = instruction.from(next);
        instructions_.push_back(instruction);
    }
}

void Module::index(const Instruction& instruction) {
    diagnostics_.require(instruction.result == 0 || definitions_.emplace(instruction.result, &instruction).second,
                         instruction.at, "%{} is defined twice", instruction.result);
    const size_t count = instruction.operands.size();
    const auto optional = [&](size_t i) { return i < count ? instruction[i] : 0; };
    switch (instruction.op) {
    case spv::OpDecorate: decorations_[{instruction[0], Target::kWhole, instruction[1]}] = optional(2); break;
    case spv::OpMemberDecorate: decorations_[{instruction[0], instruction[1], instruction[2]}] = optional(3); break;
    case spv::OpGroupDecorate:
        for (const Id id : instruction.from(1)) copyGroup(instruction, {id});
        break;
    case spv::OpGroupMemberDecorate:
        for (size_t i = 1; i < count; i += 2) copyGroup(instruction, {instruction[i], instruction[i + 1]});
        break;
    default: break;
    }
}

void Module::copyGroup(const Instruction& instruction, Target target) {
    const Id group = instruction[0];
    for (auto each = decorations_.lower_bound({group, 0, 0});
         each != decorations_.end() && std::get<0>(each->first) == group; ++each) {
        diagnostics_.enforce(kStepBound, ++copies_, instruction.at);
        decorations_[{target.id, target.member, std::get<2>(each->first)}] = each->second;
    }
}

const Instruction* Module::definition(Id id) const {
    const auto found = definitions_.find(id);
    return found == definitions_.end() ? nullptr : found->second;
}

std::optional<uint32_t> Module::decoration(Target target, spv::Decoration kind) const {
    const auto found = decorations_.find({target.id, target.member, kind});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<pipeline::Stage> stageOf(const Instruction& entryPoint) {
    using enum pipeline::Stage;
    constexpr pipeline::Stage kStages[] = {Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute};
    return entryPoint[0] < std::size(kStages) ? std::optional(kStages[entryPoint[0]]) : std::nullopt;
}

Summary summarize(std::string_view bytes) {
    Summary summary;
    glsl::Diagnostics diagnostics;
    glsl::attempt([&] {
        const Module module(bytes, diagnostics);
        for (const Instruction& instruction : module.instructions()) {
            if (const auto stage = instruction.op == spv::OpEntryPoint ? stageOf(instruction) : std::nullopt)
                summary.entryPoints.push_back({instruction.string(2), *stage});
            if (const auto id = module.decoration({instruction.result}, spv::DecorationSpecId))
                summary.constantIds.push_back(*id);
        }
    });
    std::ranges::sort(summary.constantIds);
    if (diagnostics.failed()) summary.fault = diagnostics.take().front().cause;
    return summary;
}

}  // namespace tessera::spirv
