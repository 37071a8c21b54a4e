// The commands that run a compute shader, and the barriers between what shaders write and what reads it.
#include <algorithm>
#include <cstring>
#include <utility>

#include "gl/buffer/buffer.h"
#include "gl/debug/views.h"
#include "gl/draw/draw.h"
#include "gl/hooks.h"
#include "gl/program/stages.h"
#include "pipeline/commands/statistics.h"
#include "support/scope_exit.h"

namespace tessera::gl {
namespace {

using GroupCounts = std::array<uint32_t, 3>;

// The parts of the draw state that a dispatch must not have. They may be out of date, and point at what has gone.
struct DrawOnlyState {
    void swapWith(pipeline::DrawState& state) {
        std::swap(framebuffer, state.framebuffer);
        std::swap(capture, state.capture);
        std::swap(queries, state.queries);
        std::swap(furtherStreams, state.furtherStreams);
    }

    pipeline::Framebuffer framebuffer;
    pipeline::CaptureState capture;
    pipeline::QueryState queries;
    decltype(pipeline::DrawState::furtherStreams) furtherStreams;
};

void dispatchGroups(Context& context, const GroupCounts& groups) {
    require(!context.isLost, GL_CONTEXT_LOST, "the context was lost to TESSERA_TIMEOUT");
    DrawOnlyState aside;
    aside.swapWith(context.drawState);
    const ScopeExit restore([&] {
        aside.swapWith(context.drawState);
        context.changes = {};
        context.markDirty(dirty::kTextures);
    });
    bindComputeShader(context);
    if (std::ranges::min(groups) == 0 || !passesRenderCondition(context)) return;
    updateTextures(context);
    std::ranges::copy(groups, context.callConstants.groupCounts);
    if (pipeline::Statistics* statistics = aside.queries.statistics) {
        const pipeline::Shader& shader = *context.drawState.shaders[indexOf(pipeline::Stage::Compute)];
        statistics->totals[pipeline::Statistics::kComputeInvocations] +=
            uint64_t{groups[0]} * groups[1] * groups[2] * shader.source().layout.groupInvocations();
    }
    if (Observer* watcher = observer())
        return watcher->dispatch(ContextView(context), context.drawState, {.groups = groups});
    context.queue->dispatch(context.drawState, {}, groups);
}

// The queue orders all commands by what they read and write, so a barrier has nothing left to do.
void checkBarriers(GLbitfield barriers, GLbitfield known) {
    require(barriers == GL_ALL_BARRIER_BITS || (barriers & ~known) == 0, GL_INVALID_VALUE,
            "the bits {:#x} name no barrier of this command", barriers & ~known);
}

constexpr GLbitfield kRegionBarriers = GL_ATOMIC_COUNTER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                                       GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                                       GL_TEXTURE_FETCH_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
constexpr GLbitfield kOtherBarriers =
    GL_BUFFER_UPDATE_BARRIER_BIT | GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
    GL_ELEMENT_ARRAY_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
    GL_TRANSFORM_FEEDBACK_BARRIER_BIT | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_QUERY_BUFFER_BARRIER_BIT;

}  // namespace

void DispatchCompute(Context& context, GLuint num_groups_x, GLuint num_groups_y, GLuint num_groups_z) {
    const GroupCounts groups = {num_groups_x, num_groups_y, num_groups_z};
    require(std::ranges::max(groups) <= pipeline::kMaxGroupCount, GL_INVALID_VALUE,
            "{} work groups are beyond GL_MAX_COMPUTE_WORK_GROUP_COUNT", std::ranges::max(groups));
    dispatchGroups(context, groups);
}

void DispatchComputeIndirect(Context& context, GLintptr indirect) {
    require(indirect >= 0 && indirect % 4 == 0, GL_INVALID_VALUE, "the offset {} is negative or not a multiple of four",
            indirect);
    Buffer* buffer = context.buffer->dispatchIndirect.get();
    require(buffer != nullptr, GL_INVALID_OPERATION, "no buffer is bound to GL_DISPATCH_INDIRECT_BUFFER");
    GroupCounts groups;
    std::memcpy(groups.data(),
                accessBuffer(context, *buffer, static_cast<size_t>(indirect), sizeof groups, pipeline::Access::Read),
                sizeof groups);
    // Too many groups are no error here, and their result is left open.
    dispatchGroups(context, std::ranges::max(groups) <= pipeline::kMaxGroupCount ? groups : GroupCounts{});
}

void MemoryBarrier(Context&, GLbitfield barriers) { checkBarriers(barriers, kRegionBarriers | kOtherBarriers); }
void MemoryBarrierByRegion(Context&, GLbitfield barriers) { checkBarriers(barriers, kRegionBarriers); }

}  // namespace tessera::gl
