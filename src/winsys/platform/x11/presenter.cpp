// A swap asks the window's size, queues the present and returns. A worker then waits for the frame, copies it to
// memory that the server shares, and tells the server to show it. The next swap waits for that worker, so a program is
// at most one frame ahead. Where workers have no connection, the caller does it all.
#include "winsys/platform/x11/presenter.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

namespace tessera::x11 {
namespace {

using winsys::sizeOf;

// The memory for one picture in the server's layout.
class Frame {
public:
    Frame(Connection& connection, winsys::Size size, size_t stride)
        : connection_(connection), size_(size), stride_(stride) {
        if (!connection.offersSharedMemory() || !mapShared()) {
            data_ = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (data_ == MAP_FAILED) throw std::bad_alloc();
        }
    }
    ~Frame() {
        if (segment_ != 0 && connection_.handle()) {
            connection_.ignoreOutcome(xcbShm().xcb_shm_detach_checked(connection_.handle(), segment_));
        }
        munmap(data_, bytes());
    }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    std::byte* pixels() const { return static_cast<std::byte*>(data_); }
    winsys::Size size() const { return size_; }

    void send(xcb_drawable_t drawable, xcb_gcontext_t graphics, uint8_t depth) const {
        xcb_connection_t* handle = connection_.handle();
        const auto [width, height] = size_;
        if (segment_ != 0) {
            connection_.ignoreOutcome(xcbShm().xcb_shm_put_image_checked(handle, drawable, graphics, width, height, 0,
                                                                         0, width, height, 0, 0, depth,
                                                                         XCB_IMAGE_FORMAT_Z_PIXMAP, 0, segment_, 0));
            return;
        }
        constexpr size_t kHeaderBytes = sizeof(xcb_put_image_request_t) + 4;
        const size_t requestBytes = size_t{xcb().xcb_get_maximum_request_length(handle)} * 4;
        const size_t rowsPerRequest = requestBytes > kHeaderBytes ? (requestBytes - kHeaderBytes) / stride_ : 0;
        for (size_t y = 0; y < height && rowsPerRequest != 0; y += rowsPerRequest) {
            const size_t rows = std::min(rowsPerRequest, height - y);
            connection_.ignoreOutcome(xcb().xcb_put_image_checked(
                handle, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable, graphics, width, rows, 0, static_cast<int16_t>(y), 0,
                depth, rows * stride_, static_cast<const uint8_t*>(data_) + y * stride_));
        }
    }

private:
    size_t bytes() const { return stride_ * size_.height; }

    // A server may advertise MIT-SHM and still refuse the segment. The memory then serves as private memory.
    bool mapShared() {
        const int file = memfd_create("tessera-frame", MFD_CLOEXEC);
        if (file < 0) return false;
        if (ftruncate(file, static_cast<off_t>(bytes())) == 0) {
            data_ = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        }
        if (data_ == MAP_FAILED) {
            close(file);
            return false;
        }
        xcb_connection_t* handle = connection_.handle();
        const xcb_shm_seg_t segment = xcb().xcb_generate_id(handle);
        const auto attachment = xcbShm().xcb_shm_attach_fd_checked(handle, segment, file, 1);  // which closes the file
        if (!Reply<xcb_generic_error_t>(xcb().xcb_request_check(handle, attachment))) segment_ = segment;
        return true;
    }

    Connection& connection_;
    winsys::Size size_;
    size_t stride_;
    void* data_ = MAP_FAILED;
    xcb_shm_seg_t segment_ = 0;
};

// Sends pictures through one connection, from one thread at a time.
class Sender {
public:
    Sender(std::shared_ptr<Connection> connection, uint32_t drawable, const Visual& visual)
        : connection_(std::move(connection)),
          drawable_(drawable),
          graphics_(xcb().xcb_generate_id(handle())),
          visual_(visual) {
        connection_->ignoreOutcome(xcb().xcb_create_gc_checked(handle(), graphics_, drawable_, 0, nullptr));
    }
    ~Sender() {
        if (handle()) connection_->ignoreOutcome(xcb().xcb_free_gc_checked(handle(), graphics_));
    }
    Sender(const Sender&) = delete;
    Sender& operator=(const Sender&) = delete;

    const std::shared_ptr<Connection>& connection() const { return connection_; }
    // The picture that was sent last, if it has this size.
    std::byte* pixels(winsys::Size size) const { return frame_ && frame_->size() == size ? frame_->pixels() : nullptr; }

    void resize(winsys::Size size) {
        if (!frame_ || frame_->size() != size) frame_.emplace(*connection_, size, rowBytes(visual_, size.width));
    }

    // The server has finished with the last picture. This waits for no answer from it.
    void send(pipeline::ImageReader read, const pipeline::Image& picture) {
        readPicture(read, picture, winsys::wholeOf(picture), visual_, frame_->pixels());
        frame_->send(drawable_, graphics_, visual_.depth);
        xcb().xcb_flush(handle());
    }

private:
    xcb_connection_t* handle() const { return connection_->handle(); }

    std::shared_ptr<Connection> connection_;
    xcb_drawable_t drawable_;
    xcb_gcontext_t graphics_;
    Visual visual_;
    std::optional<Frame> frame_;
};

class Presenter final : public winsys::Target {
public:
    Presenter(std::shared_ptr<Connection> connection, uint32_t drawable, const Visual& visual, winsys::Size size)
        : connection_(std::move(connection)), drawable_(drawable), visual_(visual), size_(size) {}
    ~Presenter() override { waitForLastPresent(); }

    winsys::Size size() const override { return size_; }

    void updateSize() override {
        if (handle()) size_ = connection_->receiveSize(connection_->requestSize(drawable_)).value_or(size_);
    }

    // Damage is no help: the server may have lost any part of the window since the last picture.
    void present(pipeline::Queue& queue, pipeline::Image& picture, winsys::Damage) override {
        if (!handle()) return;
        if (queue.isAsynchronous()) queue.flush();
        waitForLastPresent();
        // The round trips also show that the server has read the last picture, and put the program's earlier requests,
        // such as mapping the window, before this one.
        const xcb_get_geometry_cookie_t size = connection_->requestSize(drawable_);
        queue.flush();
        size_ = connection_->receiveSize(size).value_or(size_);
        const std::shared_ptr<Connection> background = queue.isAsynchronous() ? connection_->forWorkers() : nullptr;

        const std::shared_ptr<Connection>& through = background ? background : connection_;
        if (!sender_ || sender_->connection() != through) sender_.emplace(through, drawable_, visual_);
        sender_->resize(sizeOf(picture));
        if (!background)
            return sender_->send([&](const auto& box, const auto& to) { queue.read(picture, box, to); }, picture);
        lastPresent_ =
            queue.deliver(picture, [this, &picture](pipeline::ImageReader read) { sender_->send(read, picture); });
        connection_->notePresent(lastPresent_);
    }

    void synchronize() override {
        connection_->finishPresents();
        updateSize();
    }

    void recall(pipeline::Queue& queue, pipeline::Image& picture) override {
        waitForLastPresent();
        if (std::byte* pixels = sender_ ? sender_->pixels(sizeOf(picture)) : nullptr)
            writePicture(queue, picture, visual_, pixels, false);
    }

    void fetch(pipeline::Queue& queue, pipeline::Image& picture) override {
        if (!handle()) return;
        connection_->finishPresents();
        const auto [width, height] = sizeOf(picture);
        const auto cookie =
            xcb().xcb_get_image(handle(), XCB_IMAGE_FORMAT_Z_PIXMAP, drawable_, 0, 0, width, height, ~0u);
        const auto reply = connection_->await(xcb().xcb_get_image_reply, cookie);
        if (!reply) return;
        if (static_cast<size_t>(xcb().xcb_get_image_data_length(reply.get())) < rowBytes(visual_, width) * height)
            return;
        auto* pixels = reinterpret_cast<std::byte*>(xcb().xcb_get_image_data(reply.get()));
        writePicture(queue, picture, visual_, pixels, !visual_.hasAlpha());
    }

private:
    xcb_connection_t* handle() const { return connection_->handle(); }

    void waitForLastPresent() const {
        if (lastPresent_) waitFor(*lastPresent_);
    }

    std::shared_ptr<Connection> connection_;
    xcb_drawable_t drawable_;
    Visual visual_;
    winsys::Size size_;
    std::optional<Sender> sender_;
    std::shared_ptr<Task> lastPresent_;
};

}  // namespace

std::unique_ptr<winsys::Target> createPresenter(std::shared_ptr<Connection> connection,
                                                const NativeDrawable& drawable) {
    return std::make_unique<Presenter>(std::move(connection), drawable.id, drawable.visual.value(), drawable.size);
}

}  // namespace tessera::x11
