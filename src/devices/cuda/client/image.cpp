#include "devices/cuda/client/image.h"

namespace tessera::cuda::client {
namespace {

using pipeline::Box;
using pipeline::HostTexels;

// Rows are numbered through all layers.
std::span<std::byte> rowOf(const HostTexels& rows, const Box& box, size_t number, size_t bytes) {
    const auto layer = static_cast<ptrdiff_t>(number / box.height), y = static_cast<ptrdiff_t>(number % box.height);
    return {rows.data + layer * rows.layerStride + y * rows.rowStride, bytes};
}

// If that connection is broken, so much the less is there to wait for.
template <class Request>
void askUnlessBroken(Connection& connection, const Request& request) {
    try {
        connection.ask(request);
    } catch (const pipeline::DeviceError&) {  // NOLINT(bugprone-empty-catch)
    }
}

}  // namespace

// The server has its own layout. This one is as large, near enough.
Image::Image(const pipeline::ImageShape& shape) : pipeline::Image(shape) {
    const size_t pair = size_t{2} * shape.width * layoutOf(shape.format).elementBytes();
    layOut(pair, pair * ((shape.height + 1) / 2));
}

Image::~Image() {
    for (const Holder& holder : holders_) holder.connection->destroy(handle_, bytes());
}

Handle Image::useOn(const std::shared_ptr<Connection>& connection, bool writes) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(holders_, connection, &Holder::connection) == 0) addHolder(connection);
    for (Holder& holder : holders_) {
        if (holder.connection == connection) {
            (writes ? holder.mayBeWriting : holder.mayBeReading) = true;
        } else if (holder.mayBeWriting || (writes && holder.mayBeReading)) {
            askUnlessBroken(*holder.connection, protocol::Finish());
            holder.mayBeWriting = false;
            holder.mayBeReading &= !writes;  // another thread may be about to send a read
        }
    }
    return handle_;
}

// After the end of a server its images begin anew, as zeros.
void Image::addHolder(const std::shared_ptr<Connection>& connection) {
    const auto isBroken = [](const Holder& holder) { return holder.connection->isBroken(); };
    holders_.reserve(holders_.size() + 1);
    std::erase_if(holders_, isBroken);
    if (!holders_.empty()) askUnlessBroken(*holders_.front().connection, protocol::ShareImage{handle_});
    std::erase_if(holders_, isBroken);
    if (holders_.empty()) {
        connection->send(protocol::CreateImage{handle_, shape()});
        return holders_.push_back({connection});
    }
    connection->send(protocol::AdoptImage{handle_});
    holders_.push_back({connection});
    connection->ask(protocol::Confirm());

    // A connection whose contexts are gone is kept only while an image has no other.
    std::erase_if(holders_, [&](const Holder& holder) {
        if (!holder.connection->isAbandoned()) return false;
        askUnlessBroken(*holder.connection, protocol::Finish());
        holder.connection->destroy(handle_, bytes());
        return true;
    });
}

void writeRows(Connection& connection, Image& image, const Box& box, const HostTexels& source) {
    const size_t rowBytes = size_t{layoutOf(image.shape().format).bytes} * box.width;
    size_t row = 0;
    pipeline::forEachPart(box, rowBytes, protocol::kLargestPart, [&](const Box& part) {
        const size_t count = size_t{1} * part.height * part.layers;
        const auto write = [&](protocol::PipeWriter& pipe) {
            for (const size_t end = row + count; row < end; ++row) pipe.write(rowOf(source, box, row, rowBytes));
        };
        connection.sendWith(protocol::WriteImage{image.handle(), part, source.form}, count * rowBytes, write);
    });
}

void readRows(Connection& connection, Image& image, const Box& box, const HostTexels& destination) {
    const size_t rowBytes = size_t{bytesOf(destination.form, image.shape().format)} * box.width;
    const size_t count = size_t{1} * box.height * box.layers;
    size_t row = 0;
    connection.ask(protocol::ReadImage{image.handle(), box, destination.form}, [&](Data& rows) {
        // Long copies are faster.
        const bool isTight = destination.rowStride == static_cast<ptrdiff_t>(rowBytes) && box.layers == 1;
        while (rows.bytesLeft() != 0 && row < count) {
            const size_t run = isTight ? std::clamp<size_t>(rows.bytesLeft() / rowBytes, 1, count - row) : 1;
            rows.read(rowOf(destination, box, std::exchange(row, row + run), run * rowBytes));
        }
    });
}

}  // namespace tessera::cuda::client
