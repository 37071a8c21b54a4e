// An image, as a client knows it. Its texels are in the server.
#pragma once

#include "devices/cuda/client/connection.h"

namespace tessera::cuda::client {

// It is made on the first connection that uses it. Windows and EGL images may then pass to others, whose streams know
// nothing of each other. So before one uses it, those that it conflicts with are made to finish.
class Image final : public pipeline::Image {
public:
    explicit Image(const pipeline::ImageShape& shape);
    ~Image() override;

    static Image& of(const pipeline::Storage& image) {
        return static_cast<Image&>(const_cast<pipeline::Storage&>(image));
    }

    Handle handle() const { return handle_; }
    // Before each request that uses it. Returns the handle.
    Handle useOn(const std::shared_ptr<Connection>& connection, bool writes);

private:
    struct Holder {
        std::shared_ptr<Connection> connection;
        bool mayBeReading = false, mayBeWriting = false;
    };

    void addHolder(const std::shared_ptr<Connection>& connection);

    const Handle handle_ = newHandle();
    std::mutex mutex_;
    std::vector<Holder> holders_;
};

void writeRows(Connection& connection, Image& image, const pipeline::Box& box, const pipeline::HostTexels& source);
void readRows(Connection& connection, Image& image, const pipeline::Box& box, const pipeline::HostTexels& destination);

}  // namespace tessera::cuda::client
