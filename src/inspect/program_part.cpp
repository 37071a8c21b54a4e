#include "inspect/program_part.h"

#include <algorithm>

#include "inspect/trace/instrument.h"

namespace tessera::inspect {
namespace {

struct ResourceNumbers {
    uint32_t blocks = 0, textures = 0;

    static ResourceNumbers of(ProgramPart::Programs programs) {
        ResourceNumbers sum;
        for (const gl::ObservedProgram* program : programs) {
            sum.blocks += program->reflection().blockCount();
            sum.textures += program->reflection().samplerCount;
        }
        return sum;
    }
};

// The numbers of fixed function and of the debugger lie above these.
constexpr ResourceNumbers kProgramNumbers = {Selector::kBlock, 160};

}  // namespace

bool ProgramPart::hasRoom(Programs programs) {
    const ResourceNumbers all = ResourceNumbers::of(programs);
    return 2 * all.blocks <= kProgramNumbers.blocks && 2 * all.textures <= kProgramNumbers.textures;
}

ProgramPart::ProgramPart(const pipeline::DrawState& whole, Programs programs, size_t own) : state_(whole) {
    const ResourceNumbers all = ResourceNumbers::of(programs);
    for (size_t i = 0; i < programs.size(); ++i) {
        const ResourceNumbers from = ResourceNumbers::of(programs.first(i)),
                              count = ResourceNumbers::of(programs.subspan(i, 1));
        const ResourceNumbers to = i == own ? ResourceNumbers()
                                            : ResourceNumbers{from.blocks + kProgramNumbers.blocks - all.blocks,
                                                              from.textures + kProgramNumbers.textures - all.textures};
        std::copy_n(&whole.constants[from.blocks], count.blocks, &state_.constants[to.blocks]);
        std::copy_n(&whole.textures[from.textures], count.textures, &state_.textures[to.textures]);
        for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
            if (!whole.shaders[stage] || !programs[i]->has(static_cast<pipeline::Stage>(stage))) continue;
            pipeline::ShaderSource source = whole.shaders[stage]->source();
            glsl::renumberResources(source.code, to.blocks - from.blocks, to.textures - from.textures);
            state_.shaders[stage] = shaders_.emplace_back(std::make_shared<pipeline::Shader>(std::move(source))).get();
        }
    }
}

}  // namespace tessera::inspect
