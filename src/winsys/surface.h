// The buffers of a window, pixmap, pbuffer or client's array, and how their picture gets there.
#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "gl/winsys.h"
#include "winsys/config.h"
#include "winsys/device.h"

namespace tessera::winsys {

// What every config can have. Larger pbuffers are made too, where their images fit.
constexpr int kMaxPbufferSize = 4096;

struct Size {
    uint32_t width = 0, height = 0;
    bool operator==(const Size&) const = default;
};

Size largestPbufferWithin(Size size);
Size sizeOf(const pipeline::Image& image);
pipeline::Box wholeOf(const pipeline::Image& image);

// The boxes in which a picture differs from the one before. Without any, all of it may.
using Damage = std::span<const pipeline::Box>;

// Where a surface's pictures are shown. Images have one sample.
class Target {
public:
    virtual ~Target() = default;

    // As last seen. The next three bring it up to date.
    virtual Size size() const = 0;
    virtual void updateSize() {}
    // It may return before the picture has been drawn. The damage lies inside that, and has no empty box.
    virtual void present(pipeline::Queue& queue, pipeline::Image& picture, Damage damage) = 0;
    // Waits until all that was presented has arrived.
    virtual void synchronize() {}
    // Writes the picture that was presented last.
    virtual void recall(pipeline::Queue&, pipeline::Image&) {}
    // Writes what the target holds now, with whatever others have drawn there.
    virtual void fetch(pipeline::Queue&, pipeline::Image&) {}

    // Whether size() is what the program asked for. A frame then has the size of the moment when it is first drawn to.
    virtual bool isSizedByProgram() const { return false; }
    virtual void setSwapInterval(int) {}
    // Whether it is known that no picture will be shown again.
    virtual bool isLost() const { return false; }
    // The program has given up the surface, and may now free what the target stands on.
    virtual void detach() {}
};

// A swap keeps the back buffer as it is. The front buffer of a window is made only when GL asks for it, so the swaps
// of most programs copy nothing but the picture that they show.
class Surface : public gl::Drawable {
public:
    // Both throw std::bad_alloc.
    Surface(const Config& config, Size size, pipeline::Device& device = openDevice());
    Surface(const Config& config, std::unique_ptr<Target> target, pipeline::Device& device = openDevice());

    std::shared_ptr<pipeline::Image> image(Buffer buffer) override;
    void checkSize(gl::Context& context) override;
    void prepareSize() override;
    void presentFront(gl::Context& context) override;

    // These use the calling thread's context if it has one, whichever surface that draws to.
    void swap(Damage damage = {});
    void copyTo(Target& target);
    void synchronize();       // with the target: its size, and the arrival of what was presented
    void takeTargetPixels();  // into a single buffer
    // The colour buffer that is drawn to by default, resolved if it has several samples.
    std::shared_ptr<pipeline::Image> picture();

    Size size() const;
    // How many swaps ago the back buffer's contents were shown, or 0 if never. This settles the frame's size.
    int bufferAge();
    // Null for a pbuffer. For what a target lets any thread do: its swap interval, its loss and detaching it.
    Target* target() const { return target_.get(); }

    const void* claimant = nullptr;  // the thread that has it current, where only one may

private:
    class Tools;

    std::shared_ptr<pipeline::Image> createImage(pipeline::Format format, uint32_t samples, Size size) const;
    void allocate(Size size);
    void followTargetSize();
    void checkSizeOnce();
    bool isSizedByProgram() const { return target_ && target_->isSizedByProgram(); }
    void endFrame();
    const std::shared_ptr<pipeline::Image>& resolved(Tools& tools, const std::shared_ptr<pipeline::Image>& color);
    const std::shared_ptr<pipeline::Image>& mainColor() const { return back_ ? back_ : front_; }

    pipeline::Device& device_;
    // GLX lets several threads draw to one surface.
    mutable std::mutex mutex_;
    std::unique_ptr<Target> target_;
    std::shared_ptr<pipeline::Image> front_, back_, depthStencil_, resolved_;
    bool sizeChecked_ = false;  // since the last present
    bool sizeSettled_ = false;  // by drawing a frame, for a target that is sized by the program
    bool backWasShown_ = false;
};

}  // namespace tessera::winsys
