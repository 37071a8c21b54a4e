// The read framebuffer as a source of pixels: for glReadPixels, glCopyPixels, glCopyTexImage and accumulation.
#pragma once

#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/convert.h"

namespace tessera::gl {

// Pixels outside the framebuffer leave their destination alone.
class ReadSource {
public:
    // Fails if the framebuffer is incomplete, is a multisampled object, or lacks the buffers of this kind of pixel.
    // Any kind of colour takes the read buffer, whatever that holds.
    ReadSource(Context& context, PixelKind kind);

    // Of the colour buffer, or else of the depth buffer, or else of the stencil buffer.
    pipeline::Format format() const { return parts_[0].attachment.format; }

    void read(Offset from, const PixelView& destination, const Conversion& conversion) const;
    // With the pixel transfer operations. The box lies inside the image, and has one layer.
    void copy(Offset from, pipeline::TypedImage image, Offset to, Extent size) const;

private:
    struct Part {
        pipeline::Attachment attachment;
        PixelKind kind = PixelKind::Color;
        std::shared_ptr<pipeline::Resource> owner;  // a copy may respecify the texture that it reads
    };
    void readPart(const Part& part, Offset from, PixelView destination, const Conversion& conversion) const;
    void copyPart(const Part& part, Offset from, pipeline::TypedImage image, Offset to, Extent size) const;
    std::span<const Part> parts() const { return std::span(parts_).first(partCount_); }

    Context& context_;
    std::array<Part, 2> parts_;  // two if depth and stencil are in different images
    size_t partCount_ = 0;
    Extent size_;
};

}  // namespace tessera::gl
