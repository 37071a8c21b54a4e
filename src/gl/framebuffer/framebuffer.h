// Framebuffer and renderbuffer objects, the window system's framebuffer, and which of them are bound.
#pragma once

#include <array>
#include <memory>

#include "gl/context.h"
#include "gl/texture/stored_image.h"
#include "gl/value.h"

namespace tessera::gl {

struct Renderbuffer : Object {
    using Object::Object;
    StoredImage image;
};

// The places in a framebuffer for an image. Colour attachments come first; a window has two of them.
constexpr unsigned kMaxColorAttachments = pipeline::kMaxColorTargets;
constexpr unsigned kFrontSlot = 0, kBackSlot = 1;
constexpr unsigned kDepthSlot = kMaxColorAttachments, kStencilSlot = kDepthSlot + 1, kSlotCount = kStencilSlot + 1;

struct AttachmentPoint {
    std::shared_ptr<Renderbuffer> renderbuffer;  // at most one of these two
    std::shared_ptr<Texture> texture;
    int32_t level = 0, face = 0, layer = 0;
    bool layered = false;

    bool operator==(const AttachmentPoint&) const = default;
    bool isAttached() const { return renderbuffer || texture; }
    const StoredImage* image() const;  // null if nothing is attached
    uint32_t layerCount() const;       // that draws reach, of an image that is not empty
};

// A window's first draw and read buffer: GL_BACK if its drawable has one, and else GL_FRONT.
constexpr GLenum kDefaultBuffer = ~GLenum{0};

using DrawBufferList = std::array<GLenum, kMaxDrawBuffers>;

// What a framebuffer is like while nothing is attached to it.
struct FramebufferDefaults {
    int32_t width = 0, height = 0, layers = 0, samples = 0;
    bool fixedSampleLocations = false;
};

struct Framebuffer : Object {
    explicit Framebuffer(GLuint objectName)
        : Object(objectName), readBuffer(name != 0 ? GL_COLOR_ATTACHMENT0 : kDefaultBuffer), drawBuffers{readBuffer} {}
    bool isWindow() const { return name == 0; }
    bool isLayered() const;

    std::array<AttachmentPoint, kSlotCount> points;  // a window's images are its drawable's
    GLenum readBuffer;
    DrawBufferList drawBuffers;
    FramebufferDefaults defaults;
};

struct ClearValues {
    Bits4 color = {};  // floats, or the integers of glClearColorIiEXT
    double depth = 1;
    GLint stencil = 0;
};

struct FramebufferState {
    // The window system may give different drawables for drawing and reading.
    const std::shared_ptr<Framebuffer> drawWindow = std::make_shared<Framebuffer>(0);
    const std::shared_ptr<Framebuffer> readWindow = std::make_shared<Framebuffer>(0);
    std::shared_ptr<Framebuffer> draw = drawWindow, read = readWindow;
    std::shared_ptr<Renderbuffer> renderbuffer;
    ClearValues clear;
};

// Null for a framebuffer object, and for a context with no surface.
Drawable* drawableOf(const Context& context, const Framebuffer& framebuffer);

// With the image's own format. It has no image if the slot is empty, and holds until GL state changes.
pipeline::Attachment attachmentAt(const Context& context, const Framebuffer& framebuffer, unsigned slot);
pipeline::Attachment readAttachment(const Context& context, const Framebuffer& framebuffer);
// With no sRGB conversion unless GL_FRAMEBUFFER_SRGB is enabled.
pipeline::Attachment withSrgbSetting(const Context& context, pipeline::Attachment attachment);
// Channels::None if the slot is empty. Unlike attachmentAt(), it does not make a drawable allocate the image.
pipeline::Format formatAt(const Context& context, const Framebuffer& framebuffer, unsigned slot);

// A draw or read buffer as queries return it, with kDefaultBuffer worked out.
GLenum bufferName(const Context& context, const Framebuffer& framebuffer, GLenum buffer);
// A bit for each colour slot that a draw or read buffer selects, such as GL_FRONT_AND_BACK or GL_COLOR_ATTACHMENT2.
uint32_t slotsOf(const Context& context, const Framebuffer& framebuffer, GLenum buffer);

// The size and sample count hold only if the status is GL_FRAMEBUFFER_COMPLETE.
struct Completeness {
    GLenum status = GL_FRAMEBUFFER_COMPLETE;
    const char* reason = "";
    uint32_t width = 0, height = 0, layers = 1, samples = 1;

    bool isComplete() const { return status == GL_FRAMEBUFFER_COMPLETE; }
};
Completeness checkFramebuffer(const Context& context, const Framebuffer& framebuffer);
// Fails with GL_INVALID_FRAMEBUFFER_OPERATION, and the reason.
Completeness requireComplete(const Context& context, const Framebuffer& framebuffer);

// What a draw into the framebuffer would write to. Fails if it is incomplete.
pipeline::Framebuffer drawTargets(const Context& context, const Framebuffer& framebuffer);

// Whether no colour buffer is a float's or an integer's, which is when GL_FIXED_ONLY clamps.
bool hasOnlyFixedPointColors(const Context& context, const Framebuffer& framebuffer);

// For glPopAttrib. Buffers that the framebuffer now bound cannot have are left as they are.
void restoreDrawBuffers(Context& context, const DrawBufferList& buffers);
void restoreReadBuffer(Context& context, GLenum buffer);

// These check their argument. For direct state access, name 0 is the window's framebuffer.
Framebuffer& boundFramebuffer(Context& context, GLenum target);
Framebuffer& namedFramebuffer(Context& context, GLuint name, GLenum target = GL_DRAW_FRAMEBUFFER);
Renderbuffer& boundRenderbuffer(Context& context, GLenum target);
Renderbuffer& namedRenderbuffer(Context& context, GLuint name);

// GL has names for more attachments than a framebuffer has.
constexpr bool isColorAttachmentName(GLenum name) {
    return name >= GL_COLOR_ATTACHMENT0 && name <= GL_COLOR_ATTACHMENT31;
}
// A bit for each slot of a framebuffer object that an attachment's name stands for.
uint32_t attachmentSlots(GLenum attachment);

Value queryFramebufferState(Context& context, GLenum name);
// What glGet says of the bound framebuffers, and glGetFramebufferParameteriv of one.
Value queryDependentState(const Context& context, const Framebuffer& draw, const Framebuffer& read, GLenum name);
Value queryFramebufferLimit(GLenum name);

// For the deletion of a texture or renderbuffer: takes it off the bound framebuffers.
void detachFromBoundFramebuffers(Context& context, const Object& object);

}  // namespace tessera::gl
