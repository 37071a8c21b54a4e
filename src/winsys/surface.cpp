#include "winsys/surface.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <vector>

#include "pipeline/commands/blitter.h"
#include "support/tasks/fork.h"
#include "winsys/context.h"

namespace tessera::winsys {
namespace {

// A surface may be resized by one thread while others have it current. Each catches up when it next comes here.
constinit std::atomic<uint64_t> resizeCount = 0;
constinit thread_local uint64_t resizesSeen = 0;

void noticeResizes() {
    const uint64_t count = resizeCount.load();
    gl::Context* context = gl::currentContext();
    if (context && std::exchange(resizesSeen, count) != count) gl::drawableChanged(*context);
}

gl::Context* currentContextOn(const pipeline::Device& device) {
    const auto& context = currentBinding().context;
    return context && &context->device() == &device ? gl::currentContext() : nullptr;
}

std::vector<pipeline::Box> clippedTo(const pipeline::Box& whole, Damage damage) {
    std::vector<pipeline::Box> inside;
    for (const pipeline::Box& box : damage) {
        const int32_t x = std::max(box.x, 0), y = std::max(box.y, 0);
        const int64_t width = std::min<int64_t>(int64_t{box.x} + box.width, whole.width) - x;
        const int64_t height = std::min<int64_t>(int64_t{box.y} + box.height, whole.height) - y;
        if (width <= 0 || height <= 0) continue;
        inside.push_back(
            {.x = x, .y = y, .width = static_cast<int32_t>(width), .height = static_cast<int32_t>(height)});
    }
    return inside;
}

}  // namespace

Size largestPbufferWithin(Size size) {
    return {std::min<uint32_t>(size.width, kMaxPbufferSize), std::min<uint32_t>(size.height, kMaxPbufferSize)};
}

Size sizeOf(const pipeline::Image& image) { return {image.shape().width, image.shape().height}; }

pipeline::Box wholeOf(const pipeline::Image& image) {
    return {.width = static_cast<int32_t>(image.shape().width), .height = static_cast<int32_t>(image.shape().height)};
}

// The current context's queue and blitter, or borrowed ones for a thread that has none on this device.
// Made before a surface is locked: flushing a context may ask the surface for its images.
class Surface::Tools {
public:
    explicit Tools(pipeline::Device& device)
        : device_(device),
          context_(currentContextOn(device)),
          ownQueue_(context_ ? nullptr : std::make_unique<pipeline::Queue>(device_)),
          queue_(context_ ? gl::flushedQueue(*context_) : *ownQueue_) {}

    pipeline::Queue& queue() { return queue_; }
    void flush() { context_ ? queue_.flush() : queue_.finish(); }
    pipeline::Blitter& blitter() { return context_ ? gl::blitterOf(*context_) : ownBlitter_.emplace(device_, queue_); }

private:
    pipeline::Device& device_;
    gl::Context* context_;
    std::unique_ptr<pipeline::Queue> ownQueue_;
    pipeline::Queue& queue_;
    std::optional<pipeline::Blitter> ownBlitter_;
};

Surface::Surface(const Config& config, Size size, pipeline::Device& device) : device_(device) {
    visual = config;
    if (std::max(size.width, size.height) > pipeline::kMaxImageSize) throw std::bad_alloc();
    allocate(size);
}

Surface::Surface(const Config& config, std::unique_ptr<Target> target, pipeline::Device& device)
    : device_(device), target_(std::move(target)) {
    visual = config;
    followTargetSize();
}

std::shared_ptr<pipeline::Image> Surface::createImage(pipeline::Format format, uint32_t samples, Size size) const {
    if (format.channels == pipeline::Channels::None) return nullptr;
    // A pbuffer may have no pixels; an image may not.
    return device_.createImage(
        {.format = format, .width = std::max(size.width, 1u), .height = std::max(size.height, 1u), .samples = samples});
}

void Surface::allocate(Size size) {
    auto color = createImage(visual.color, visual.samples, size);
    depthStencil_ = createImage(visual.depthStencil, visual.samples, size);
    front_ = resolved_ = nullptr;
    (visual.doubleBuffered ? back_ : front_) = std::move(color);
    width = size.width;
    height = size.height;
    backWasShown_ = false;
}

void Surface::followTargetSize() {
    if (sizeSettled_) return;
    const Size wanted = target_->size();
    const Size size = {std::min(wanted.width, pipeline::kMaxImageSize),
                       std::min(wanted.height, pipeline::kMaxImageSize)};
    if (mainColor() && size == Size{width, height}) return;
    allocate(size);
    ++resizeCount;
}

void Surface::checkSizeOnce() {
    if (std::exchange(sizeChecked_, true)) return;
    target_->updateSize();
    followTargetSize();
}

void Surface::prepareSize() {
    if (!isSizedByProgram()) return;
    const std::lock_guard lock(mutex_);
    followTargetSize();
}

// Where the next frame's beginning matters, GL is made to ask for the images again.
void Surface::endFrame() {
    if (std::exchange(sizeSettled_, false)) ++resizeCount;
    followTargetSize();
}

int Surface::bufferAge() {
    if (!target_) return 0;
    std::unique_lock lock(mutex_);
    checkSizeOnce();
    followTargetSize();
    sizeSettled_ = isSizedByProgram();
    const int age = backWasShown_ ? 1 : 0;
    lock.unlock();
    noticeResizes();
    return age;
}

Size Surface::size() const {
    const std::lock_guard lock(mutex_);
    return {width, height};
}

std::shared_ptr<pipeline::Image> Surface::image(Buffer buffer) {
    const std::lock_guard lock(mutex_);
    sizeSettled_ = isSizedByProgram();
    if (buffer != Buffer::Front) return buffer == Buffer::Back ? back_ : depthStencil_;
    if (!front_) {
        front_ = createImage(visual.color, visual.samples, {width, height});
        if (target_) {
            // The context that asks may be in the middle of a draw, so its queue is not ours to use.
            pipeline::Queue queue(device_);
            target_->recall(queue, *front_);
            queue.finish();
        }
    }
    return front_;
}

const std::shared_ptr<pipeline::Image>& Surface::resolved(Tools& tools, const std::shared_ptr<pipeline::Image>& color) {
    if (visual.samples == 1) return color;
    if (!resolved_) resolved_ = createImage(visual.color, 1, {width, height});
    const pipeline::Box box = wholeOf(*color);
    const pipeline::BlitArea area = {0, 0, box.width, box.height};
    tools.blitter().blit({.source = {color.get(), 0, visual.color},
                          .destination = {resolved_.get(), 0, visual.color},
                          .from = area,
                          .to = area});
    return resolved_;
}

void Surface::checkSize(gl::Context&) {
    if (!target_) return;
    const ForkGuard::Within underShareLock;  // Xlib may call us back, where we make a guard
    {
        const std::lock_guard lock(mutex_);
        checkSizeOnce();
    }
    noticeResizes();
}

void Surface::presentFront(gl::Context&) {
    if (!target_) return;
    Tools tools(device_);
    if (const std::lock_guard lock(mutex_); front_) {
        target_->present(tools.queue(), *resolved(tools, front_), {});
        sizeChecked_ = false;
        // A back buffer may hold half a frame, so it is resized only by a swap.
        if (!back_) endFrame();
    }
    noticeResizes();
}

void Surface::swap(Damage damage) {
    if (!visual.doubleBuffered) return;
    if (!target_) image(Buffer::Front);
    prepareSize();
    Tools tools(device_);
    {
        const std::lock_guard lock(mutex_);
        if (front_) tools.queue().copy(*back_, wholeOf(*back_), *front_, wholeOf(*front_));
        if (target_) {
            // Damage counts from the last swap, which must be what the target shows.
            if (!std::exchange(backWasShown_, false) || front_) damage = {};
            target_->present(tools.queue(), *resolved(tools, back_), clippedTo(wholeOf(*back_), damage));
            backWasShown_ = true;
            sizeChecked_ = false;
            endFrame();
        }
    }
    tools.flush();
    noticeResizes();
}

void Surface::copyTo(Target& target) {
    Tools tools(device_);
    const std::lock_guard lock(mutex_);
    target.present(tools.queue(), *resolved(tools, mainColor()), {});
    target.synchronize();
    tools.flush();
}

void Surface::synchronize() {
    if (!target_) return;
    {
        const std::lock_guard lock(mutex_);
        target_->synchronize();
        followTargetSize();
    }
    noticeResizes();
}

void Surface::takeTargetPixels() {
    if (!target_ || visual.doubleBuffered) return;
    Tools tools(device_);
    const std::lock_guard lock(mutex_);
    target_->fetch(tools.queue(), *front_);
    tools.flush();
}

std::shared_ptr<pipeline::Image> Surface::picture() {
    Tools tools(device_);
    const std::lock_guard lock(mutex_);
    std::shared_ptr<pipeline::Image> picture = resolved(tools, mainColor());
    tools.flush();
    return picture;
}

}  // namespace tessera::winsys
