// A frame costs one round trip, which overlaps its rendering: we ask for the window's size before the frame is drawn,
// and the answer also shows that the server has finished reading the previous one.
#include "winsys/x11/presenter.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <optional>

#include "winsys/x11/pixels.h"

namespace tessera::x11 {
namespace {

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

winsys::Size sizeOf(const pipeline::Image& image) { return {image.shape().width, image.shape().height}; }

class Presenter final : public winsys::Target {
public:
    Presenter(std::shared_ptr<Connection> connection, uint32_t drawable, const Visual& visual, winsys::Size size)
        : connection_(std::move(connection)),
          drawable_(drawable),
          graphics_(xcb().xcb_generate_id(handle())),
          visual_(visual),
          size_(size) {
        connection_->ignoreOutcome(xcb().xcb_create_gc_checked(handle(), graphics_, drawable_, 0, nullptr));
    }
    ~Presenter() override {
        if (handle()) connection_->ignoreOutcome(xcb().xcb_free_gc_checked(handle(), graphics_));
    }

    winsys::Size size() const override { return size_; }

    void present(pipeline::Queue& queue, pipeline::Image& picture) override {
        if (!handle()) return;
        const xcb_get_geometry_cookie_t geometry = xcb().xcb_get_geometry(handle(), drawable_);
        xcb().xcb_flush(handle());
        queue.finish();
        receiveSize(geometry);

        const winsys::Size size = sizeOf(picture);
        if (!frame_ || frame_->size() != size) frame_.emplace(*connection_, size, rowBytes(visual_, size.width));
        readPicture(queue, picture, visual_, frame_->pixels());
        frame_->send(drawable_, graphics_, visual_.depth);
        xcb().xcb_flush(handle());
    }

    void synchronize() override {
        if (handle()) receiveSize(xcb().xcb_get_geometry(handle(), drawable_));
    }

    void recall(pipeline::Queue& queue, pipeline::Image& picture) override {
        if (frame_ && frame_->size() == sizeOf(picture)) writePicture(queue, picture, visual_, frame_->pixels(), false);
    }

    void fetch(pipeline::Queue& queue, pipeline::Image& picture) override {
        if (!handle()) return;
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

    void receiveSize(xcb_get_geometry_cookie_t cookie) {
        const auto geometry = connection_->await(xcb().xcb_get_geometry_reply, cookie);
        if (geometry) size_ = {geometry->width, geometry->height};
    }

    std::shared_ptr<Connection> connection_;
    xcb_drawable_t drawable_;
    xcb_gcontext_t graphics_;
    Visual visual_;
    winsys::Size size_;
    std::optional<Frame> frame_;
};

}  // namespace

std::unique_ptr<winsys::Target> createPresenter(std::shared_ptr<Connection> connection,
                                                const NativeDrawable& drawable) {
    return std::make_unique<Presenter>(std::move(connection), drawable.id, drawable.visual.value(), drawable.size);
}

}  // namespace tessera::x11
