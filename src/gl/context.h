// A GL context, and the objects that it shares with others.
#pragma once

#include <array>
#include <memory>

#include "gl/api.h"
#include "gl/error.h"
#include "gl/object.h"
#include "gl/profile/profile.h"
#include "gl/winsys.h"
#include "pipeline/commands/blitter.h"
#include "pipeline/commands/queue.h"
#include "support/tasks/fork.h"
#include "support/tasks/light_mutex.h"

namespace tessera::gl {

struct Buffer;
struct Framebuffer;
struct Query;
struct Renderbuffer;
struct Sampler;
struct Sync;
struct Texture;
struct TransformFeedback;
struct VertexArray;

struct BufferState;
struct CaptureState;
struct DebugState;
struct FixedState;
struct FramebufferState;
struct LegacyState;
struct PixelState;
struct ProgramState;
struct QueryState;
struct RenderState;
struct TextureState;
struct VertexState;

struct SharedLegacyState;
struct SharedProgramState;
struct SharedTextureState;

// What must be worked out again before the next draw.
namespace dirty {
enum : uint32_t {
    kFramebuffer = 1 << 0,
    kProgram = 1 << 1,
    kUniforms = 1 << 2,
    kUniformBuffers = 1 << 3,
    kTextures = 1 << 4,
    kAttributes = 1 << 5,
    kRaster = 1 << 6,
    kOutput = 1 << 7,
    kCounting = 1 << 8,
    kFixedVertex = 1 << 9,  // what the fixed-function stages are generated from
    kFixedFragment = 1 << 10,
    kFixedValues = 1 << 11,  // matrices, lights and the other built-in uniforms
    kAll = ~0u,
};
}  // namespace dirty

// Reasons for an entry point to leave its fast path. Each has a mask of those that concern it.
namespace gate {
enum : uint8_t {
    kCompatibility = 1 << 0,  // the context's Api: exactly one of these four is set
    kCore = 1 << 1,
    kEs = 1 << 2,
    kEs1 = 1 << 3,
    kInsideBegin = 1 << 4,
    kPendingVertices = 1 << 5,  // flushVertices() runs before the command
    kCompiling = 1 << 6,        // the command goes to compileCall()
    kReset = 1 << 7,            // the context is lost, and asked to be told
};
}  // namespace gate

// Every entry point but those for vertex attributes runs under the lock. When it passes from one context to another,
// all of the newcomer's dirty bits are set, so a change to a shared object need only mark the context that makes it.
struct ShareGroup {
    explicit ShareGroup(std::shared_ptr<pipeline::Device> lane);
    ~ShareGroup();

    const std::shared_ptr<pipeline::Device> device;
    LightMutex lock;
    const Context* lastUser = nullptr;

    NameTable<Buffer> buffers;
    NameTable<Texture> textures;
    NameTable<Sampler> samplers;
    NameTable<Renderbuffer> renderbuffers;
    NameTable<Object> shadersAndPrograms;
    NameTable<Sync> syncs;

    std::shared_ptr<SharedTextureState> texture;
    std::shared_ptr<SharedProgramState> program;
    std::shared_ptr<SharedLegacyState> legacy;
};

// Each area keeps its state behind a pointer to a type that only its users see.
struct Context : Profile {
    Context(pipeline::Device& renderer, const ContextRequest& request);
    ~Context();

    void markDirty(uint32_t bits) { dirty |= bits; }

    uint8_t gate;
    const ContextFlags flags;
    GLenum error = GL_NO_ERROR, resetStatus = GL_NO_ERROR;
    bool isLost = false;  // it keeps its state, but draws no more
    uint32_t dirty = dirty::kAll;
    uint32_t dirtyAgain = 0;  // what an update has worked out for one draw only

    const std::shared_ptr<ShareGroup> shared;
    pipeline::Device& device;
    const std::unique_ptr<pipeline::Queue> queue;
    pipeline::Blitter blitter;

    // The default framebuffer's images. Null for a context that is current without a surface.
    std::shared_ptr<Drawable> drawDrawable, readDrawable;
    bool hasHadDrawable = false;
    ImageResolver resolveImage;

    NameTable<Framebuffer> framebuffers;
    NameTable<VertexArray> vertexArrays;
    NameTable<Query> queries;
    NameTable<TransformFeedback> transformFeedbacks;

    std::shared_ptr<DebugState> debug;
    std::shared_ptr<RenderState> render;
    std::shared_ptr<BufferState> buffer;
    std::shared_ptr<VertexState> vertex;
    std::shared_ptr<QueryState> query;
    std::shared_ptr<CaptureState> capture;
    std::shared_ptr<ProgramState> program;
    std::shared_ptr<TextureState> texture;
    std::shared_ptr<FramebufferState> framebuffer;
    std::shared_ptr<PixelState> pixel;
    std::shared_ptr<FixedState> fixed;
    std::shared_ptr<LegacyState> legacy;

    GLenum renderMode = GL_RENDER;
    // Where each stage of the draw state comes from.
    enum class Origin : uint8_t { Fixed, Assembly, Glsl };
    Origin vertexOrigin = Origin::Fixed, fragmentOrigin = Origin::Fixed;

    // A bit for each attribute location at which the vertex shader has a dvec3 or dvec4. Set by updateShaders().
    uint16_t wideAttributes = 0;
    uint16_t checkedModes = 0;  // a bit for each kind of primitive that the draw state is known to accept
    bool readsCallConstants = false;
    pipeline::CallConstants callConstants;

    pipeline::Changes changes;  // what the draw state has gained since the queue last saw it
    pipeline::DrawState drawState;
};

// Holds the share group for a context. Entry points have one already, but for those that set a vertex attribute.
class ShareLock {
public:
    explicit ShareLock(Context& context) : group_(*context.shared) { take(context); }
    ~ShareLock() { group_.lock.unlock(); }
    ShareLock(const ShareLock&) = delete;
    ShareLock& operator=(const ShareLock&) = delete;

    static void take(Context& context) {
        ShareGroup& group = *context.shared;
        group.lock.lock();
        if (group.lastUser != &context) [[unlikely]] {
            group.lastUser = &context;
            context.dirty = dirty::kAll;
        }
    }

private:
    ShareGroup& group_;
};

// Calls `wait` while other contexts may use the share group, unless this command runs inside another. They may change
// or delete any shared object meanwhile, so the caller owns all that it still needs.
void whileUnlocked(Context& context, FunctionRef<void()> wait);

}  // namespace tessera::gl
