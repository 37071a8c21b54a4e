// Lets the layer link until every area has defined its hooks.
#include "gl/hooks.h"

namespace tessera::gl {

[[gnu::weak]] void initPrograms(Context&) {}
[[gnu::weak]] Value queryProgramState(Context&, GLenum) { return {}; }
[[gnu::weak]] Capability findProgramCapability(Context&, GLenum) { return {}; }
[[gnu::weak]] void updateShaders(Context&) {}
[[gnu::weak]] CaptureLayout currentCaptureLayout(Context&) { return {}; }
[[gnu::weak]] void initLegacy(Context&) {}
[[gnu::weak]] Value queryLegacyState(Context&, GLenum) { return {}; }
[[gnu::weak]] Capability findLegacyCapability(Context&, GLenum) { return {}; }
[[gnu::weak]] void updateLegacyRaster(Context&) {}
[[gnu::weak]] void setAttribute(Context&, unsigned, const Bits4&, AttributeKind) {}
[[gnu::weak]] void flushVertices(Context&) {}
[[gnu::weak]] void compileCall(Context&, const Call&) {}
[[gnu::weak]] void drawForRenderMode(Context&, const pipeline::DrawCall&) {}
[[gnu::weak]] Object* findDisplayList(Context&, GLuint) { return nullptr; }
[[gnu::weak]] void copyContextState(Context&, Context&, uint32_t) {}

}  // namespace tessera::gl
