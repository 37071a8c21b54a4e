// What each area of the state machine supplies to the frame: its state, its queries, its enables and its part of a
// draw.
#pragma once

#include "gl/context.h"
#include "gl/value.h"

namespace tessera::gl {

struct Call;

// Where glEnable keeps one switch, and the dirty bits that a change sets. An empty one means "not my capability".
class Capability {
public:
    Capability() = default;
    Capability(bool& flag, uint32_t dirtyBits) : Capability(&flag, 1, 1, dirtyBits) {}
    // Sets or clears all the bits of the mask, and reads the lowest.
    template <std::unsigned_integral Word>
    Capability(Word& word, uint32_t mask, uint32_t dirtyBits) : Capability(&word, sizeof(Word), mask, dirtyBits) {}

    explicit operator bool() const { return word_ != nullptr; }
    bool isEnabled() const;
    void set(Context& context, bool enabled) const;

private:
    Capability(void* word, size_t bytes, uint32_t mask, uint32_t dirtyBits)
        : word_(word), bytes_(static_cast<uint8_t>(bytes)), mask_(mask), dirtyBits_(dirtyBits) {}
    uint32_t load() const;

    void* word_ = nullptr;
    uint8_t bytes_ = 0;
    uint32_t mask_ = 0, dirtyBits_ = 0;
};

// The init functions make the area's state, and its shared state if the group has none yet.
// The query and capability functions are tables: a switch with one line for each enumerant. They are only asked about
// enumerants that the context knows, and glGet finds capabilities by itself.
// The update functions write the draw state and note it in Context::changes. They may fail, and may set dirty bits
// for those that run later; the draw clears the bits once all have succeeded.

// ---- Textures, framebuffers and pixel transfer

void initTextures(Context& context);
Value queryTextureState(Context& context, GLenum name);
Value queryIndexedTextureState(Context& context, GLenum name, GLuint index);
// First in a draw, for dirty::kFramebuffer. Fails if the framebuffer is incomplete.
void updateFramebuffer(Context& context);
// After updateShaders, for dirty::kTextures.
void updateTextures(Context& context);

// ---- Shaders and programs

void initPrograms(Context& context);
Value queryProgramState(Context& context, GLenum name);
Value queryIndexedProgramState(Context& context, GLenum name, GLuint index);
Capability findProgramCapability(Context& context, GLenum name);
const char* programErrorString(Context& context);  // GL_PROGRAM_ERROR_STRING_ARB
// For every draw with any dirty bit. Sets shaders, constants and origins; without a vertex shader nothing is drawn.
void updateShaders(Context& context);

// What the current program captures in transform feedback.
struct CaptureLayout {
    const Object* program = nullptr;  // null if there is none, or if it captures nothing
    std::span<const pipeline::CapturedComponent> components;
    std::array<uint32_t, pipeline::kMaxCaptureBuffers> strides = {};
    std::array<uint8_t, pipeline::kMaxCaptureBuffers> streams = {};
};
CaptureLayout currentCaptureLayout(Context& context);

// ---- Fixed function, immediate mode and display lists

void initLegacy(Context& context);
Value queryLegacyState(Context& context, GLenum name);
Capability findLegacyCapability(Context& context, GLenum name);
const void* legacyPointer(Context& context, GLenum name);  // the selection or feedback buffer
// In a compatibility context, for dirty::kRaster: the clip planes, polygon stipple and two-sided colour.
void updateLegacyRaster(Context& context);
// Receives glColor, glVertexAttrib and all their kind in a compatibility context, without the share group's lock.
void setAttribute(Context& context, unsigned slot, const Bits4& value, AttributeKind kind);
// Draws what immediate mode has batched, and clears gate::kPendingVertices.
void flushVertices(Context& context);
// Receives, in place of its function, each command that display lists hold while gate::kCompiling is set.
void compileCall(Context& context, const Call& call);
// Takes the place of Queue::draw while the render mode is GL_SELECT or GL_FEEDBACK.
void drawForRenderMode(Context& context, const pipeline::DrawCall& call);
// For glClear, once the framebuffer is known to be complete.
void clearAccumulation(Context& context);
Object* findDisplayList(Context& context, GLuint name);

}  // namespace tessera::gl
