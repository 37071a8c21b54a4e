// How much of a draw gets past each stage. It draws again with the later stages turned off, and changes nothing.
#pragma once

#include "inspect/replayer.h"

namespace tessera::inspect {

struct PrimitiveCounts {
    uint64_t assembled = 0;
    uint64_t clipped = 0;  // all corners lie outside one plane
    uint64_t culled = 0;
    pipeline::ColorBits firstPosition = {};
};

PrimitiveCounts countPrimitives(Replayer& replayer, const pipeline::DrawState& state, const pipeline::DrawCall& call);

// The samples that are left after each stage. What the depth test leaves is what the draw itself counts.
struct SampleCounts {
    uint64_t covered = 0, afterCulling = 0, afterScissor = 0, afterShader = 0, afterAlpha = 0, afterStencil = 0;
};

// Within `area`. Before the shader, the fragments are those that `coverage` keeps, or all if it is null.
SampleCounts countStages(Replayer& replayer, const pipeline::DrawState& state, const pipeline::DrawCall& call,
                         pipeline::Rect area = pipeline::RasterState().scissor, pipeline::Shader* coverage = nullptr);

// For samples of which none was written: the stage that rejected the last of them, such as "the depth test (GL_LESS)".
std::string rejectingStage(const SampleCounts& counts, const pipeline::DrawState& state);

}  // namespace tessera::inspect
