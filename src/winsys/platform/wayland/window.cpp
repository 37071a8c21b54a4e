#include "winsys/platform/wayland/window.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "winsys/platform/wayland/swapchain.h"

namespace tessera::wayland {
namespace {

class WindowTarget final : public winsys::Target {
public:
    WindowTarget(wl_display* display, std::shared_ptr<SharedMemory> sharedMemory, wl_egl_window& window, bool hasAlpha)
        : window_(&window), swapchain_(std::in_place, display, std::move(sharedMemory), window.surface, hasAlpha) {
        noteResize(window);
        window.driver_private = this;
        window.resize_callback = [](wl_egl_window* resized, void* self) {
            static_cast<WindowTarget*>(self)->noteResize(*resized);
        };
        window.destroy_window_callback = [](void* self) { static_cast<WindowTarget*>(self)->detach(); };
    }
    ~WindowTarget() override { detach(); }

    bool isSizedByProgram() const override { return true; }

    winsys::Size size() const override {
        const std::lock_guard lock(resizeMutex_);
        return size_;
    }

    void setSwapInterval(int interval) override { isPaced_ = interval > 0; }

    void present(pipeline::Queue& queue, pipeline::Image& picture, winsys::Damage damage) override {
        const std::lock_guard lock(mutex_);
        if (!window_) return;
        const winsys::Size size = winsys::sizeOf(picture);
        swapchain_->present(queue, picture, damage, takeOffset(size), isPaced_);
        window_->attached_width = static_cast<int>(size.width);
        window_->attached_height = static_cast<int>(size.height);
    }

    void recall(pipeline::Queue& queue, pipeline::Image& picture) override {
        const std::lock_guard lock(mutex_);
        if (window_) swapchain_->recall(queue, picture);
    }

    bool isLost() const override {
        const std::lock_guard lock(mutex_);
        return !window_ || swapchain_->isBroken();
    }

    void detach() override {
        const std::lock_guard lock(mutex_);
        if (!window_) return;
        window_->driver_private = nullptr;
        window_->resize_callback = nullptr;
        window_->destroy_window_callback = nullptr;
        window_ = nullptr;
        swapchain_.reset();
    }

private:
    void noteResize(const wl_egl_window& window) {
        const std::lock_guard lock(resizeMutex_);
        size_ = {static_cast<uint32_t>(window.width), static_cast<uint32_t>(window.height)};
        offset_ = {window.dx, window.dy};
    }

    // An offset goes with the first picture of the size that it came with.
    Offset takeOffset(winsys::Size size) {
        const std::lock_guard lock(resizeMutex_);
        return size == size_ ? std::exchange(offset_, {}) : Offset{};
    }

    mutable std::mutex mutex_;  // for these two, which are empty once detached
    wl_egl_window* window_;
    std::optional<Swapchain> swapchain_;

    mutable std::mutex resizeMutex_;  // for these two: a thread that resizes does not wait for another's swap
    winsys::Size size_;
    Offset offset_;

    std::atomic<bool> isPaced_ = true;
};

}  // namespace

std::unique_ptr<winsys::Target> createWindowTarget(wl_display* display, std::shared_ptr<SharedMemory> sharedMemory,
                                                   wl_egl_window& window, bool hasAlpha) {
    return std::make_unique<WindowTarget>(display, std::move(sharedMemory), window, hasAlpha);
}

}  // namespace tessera::wayland
