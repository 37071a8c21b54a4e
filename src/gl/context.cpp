// Making a context.
#include "gl/context.h"

#include "gl/debug/debug_state.h"
#include "gl/dispatch/tables.h"
#include "gl/draw/capture.h"
#include "gl/hooks.h"
#include "gl/query/query.h"
#include "gl/state/render_state.h"
#include "gl/vertex/vertex_array.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

std::shared_ptr<RenderState> makeRenderState(Api api) {
    auto state = std::make_shared<RenderState>();
    if (api == Api::Core || api == Api::Es)
        state->shading.clampVertexColor = state->color.clampFragmentColor = GL_FALSE;
    state->seamlessCubeMaps = api == Api::Es;
    state->color.framebufferSrgb = api == Api::Es || api == Api::Es1;
    return state;
}

void lose(Context& context, const std::string& reason) {
    context.isLost = true;
    context.markDirty(dirty::kAll);
    context.error = GL_CONTEXT_LOST;
    if (context.flags.loseContextOnReset) {
        context.resetStatus = GL_GUILTY_CONTEXT_RESET;
        context.gate |= gate::kReset;
    }
    const std::string message = "a context is lost, because " + reason;
    logLine(message);
    sendDebugMessage(context, {GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, GL_DEBUG_SEVERITY_HIGH, GL_CONTEXT_LOST},
                     message);
}

}  // namespace

Context::Context(pipeline::Device& renderer, const ContextRequest& request)
    : Profile(request.api),
      gate(apiBit(api)),
      flags(request.flags),
      shared(request.shareWith ? request.shareWith->shared : std::make_shared<ShareGroup>(renderer.openLane())),
      device(*shared->device),
      queue(std::make_unique<pipeline::Queue>(device)),
      blitter(device, *queue),
      resolveImage(request.resolveImage),
      debug(std::make_shared<DebugState>()),
      render(makeRenderState(api)),
      buffer(std::make_shared<BufferState>()),
      vertex(std::make_shared<VertexState>()),
      query(std::make_shared<QueryState>()),
      capture(std::make_shared<CaptureState>()) {
    queue->onLoss = [this](const std::string& reason) { lose(*this, reason); };
    debug->enabled = flags.debug;
    drawState.constants[pipeline::kCallBlock].host = std::as_bytes(std::span(&callConstants, 1));
    initVertexState(*vertex);
    capture->bound = capture->defaultObject = std::make_shared<TransformFeedback>(0);

    const ShareLock lock(*this);
    initTextures(*this);
    initLegacy(*this);
    initPrograms(*this);
}

Context::~Context() = default;

}  // namespace tessera::gl
