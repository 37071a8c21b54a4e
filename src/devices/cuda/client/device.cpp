#include "devices/cuda/device.h"

#include "devices/cuda/client/buffer.h"
#include "devices/cuda/client/draw_encoder.h"
#include "devices/cuda/client/image.h"
#include "support/tasks/fork.h"

namespace tessera::cuda {
namespace client {
namespace {

using pipeline::Box;
using pipeline::HostTexels;

// A program looks for GL_OUT_OF_MEMORY right after it has asked for much. Less is not worth a wait for the server.
constexpr size_t kSmallestConfirmed = 1 << 20;

// Each lane has a connection, and so a thread and a stream of the server's. Every call sends a request, and returns
// without waiting unless the host needs a result.
class Device final : public pipeline::Device {
public:
    explicit Device(unsigned ordinal) : link_{Connection::open(ordinal)} {}
    ~Device() override { link_.connection->abandon(); }

    // The process's own device keeps the server alive between contexts. It alone starts again after the server's end.
    void reconnect() {
        const std::shared_ptr<Connection> old = connection();
        if (!old->isBroken()) return;
        const Link fresh = {Connection::open(old->ordinal())};
        const std::lock_guard lock(mutex_);
        if (link_.connection == old) link_ = fresh;
    }

    std::shared_ptr<pipeline::Device> openLane() override {
        reconnect();
        return std::make_shared<Device>(connection()->ordinal());
    }

    std::string description() const override { return "CUDA, " + connection()->gpuName(); }
    size_t largestCopiedBuffer() const override { return 64 << 10; }
    size_t copiedBytesPerPass() const override { return 64 << 10; }

    std::shared_ptr<pipeline::BufferMemory> allocateBuffer(size_t size) override {
        auto memory = std::make_shared<BufferMemory>(connection(), size);
        if (size >= kSmallestConfirmed) confirm([&] { memory->updateDevice(); });
        return memory;
    }
    std::shared_ptr<pipeline::Counter> createCounter() override { return std::make_shared<Counter>(connection()); }
    std::shared_ptr<pipeline::Pass> createPass() override {
        const Link now = link();
        return std::make_shared<Pass>(now.connection, now.shaders);
    }
    std::unique_ptr<pipeline::Encoder> createEncoder(pipeline::Stream&) override {
        return std::make_unique<DrawEncoder>();
    }
    void releaseUnusedCode() override {
        const Link now = link();
        try {
            now.shaders->dropOrphans(*now.connection);
        } catch (const pipeline::DeviceError&) {  // NOLINT(bugprone-empty-catch): they have gone with the connection
        }
    }

    void write(pipeline::Image& image, const Box& box, const HostTexels& source) override {
        const std::shared_ptr<Connection> to = connection();
        Image::of(image).useOn(to, true);
        writeRows(*to, Image::of(image), box, source);
    }

    void read(pipeline::Image& image, const Box& box, const HostTexels& destination) override {
        const std::shared_ptr<Connection> from = connection();
        Image::of(image).useOn(from, false);
        readRows(*from, Image::of(image), box, destination);
    }

    // The texels stay on the GPU until the host asks for them.
    void readInto(pipeline::Image& image, const Box& box, pipeline::BufferMemory& buffer, ByteRange range,
                  const HostTexels& layout) override {
        const std::shared_ptr<Connection> on = connection();
        BufferMemory& memory = BufferMemory::of(buffer);
        const protocol::ReadImageInto request = {{Image::of(image).useOn(on, false), box, layout.form},
                                                 memory.updateDevice(),
                                                 layout.data - memory.host(),
                                                 layout.rowStride,
                                                 layout.layerStride};
        if (!isAligned(request, image.shape().format)) {
            pipeline::Device::readInto(image, box, buffer, range, layout);
            return memory.publish();
        }
        on->send(request);
        memory.noteDeviceWrite(range);
    }

    void copy(pipeline::Image& source, const Box& from, pipeline::Image& destination, const Box& to) override {
        const std::shared_ptr<Connection> on = connection();
        on->send(
            protocol::CopyImage{Image::of(source).useOn(on, false), Image::of(destination).useOn(on, true), from, to});
    }

    bool packsTexels() const override { return true; }
    bool resolves() const override { return true; }
    void resolve(const pipeline::Resolve& resolve) override {
        const std::shared_ptr<Connection> on = connection();
        on->send(protocol::ResolveImage{Image::of(*resolve.source).useOn(on, false),
                                        Image::of(*resolve.destination).useOn(on, true), resolve.sourceLayer,
                                        resolve.destinationLayer, resolve.area, resolve.averages});
    }

    uint64_t read(pipeline::Counter& counter) override {
        uint64_t value = 0;
        connection()->ask(protocol::ReadCounter{Counter::of(counter).make()},
                          [&](Data& data) { value = data.read<uint64_t>(); });
        return value;
    }

    void finish() override { connection()->ask(protocol::Finish()); }
    bool onlyLaunches() const override { return true; }
    bool isBusy() const override { return connection()->isBusy(); }

private:
    struct Link {
        std::shared_ptr<Connection> connection;
        std::shared_ptr<SentShaders> shaders = std::make_shared<SentShaders>();
    };

    Link link() const {
        const std::lock_guard lock(mutex_);
        return link_;
    }
    std::shared_ptr<Connection> connection() const { return link().connection; }

    // Without a server the object is of no use, but the queue that uses it is the one to say why.
    void confirm(FunctionRef<void()> create) const {
        try {
            create();
            connection()->ask(protocol::Confirm());
        } catch (const pipeline::DeviceError&) {  // NOLINT(bugprone-empty-catch)
        }
    }

    size_t memoryBytes() const override { return connection()->memoryBytes(); }
    std::shared_ptr<pipeline::Image> allocateImage(const pipeline::ImageShape& shape) override {
        auto image = std::make_shared<Image>(shape);
        if (image->bytes() >= kSmallestConfirmed) confirm([&] { image->useOn(connection(), false); });
        return image;
    }

    mutable std::mutex mutex_;
    Link link_;
};

std::vector<std::string> findGpus() {
    const ForkGuard keepsThePipeFromChildren;
    std::vector<std::string> names;
    const std::string lines = driverPath().empty() ? "" : askForGpus();
    for (size_t begin = 0, end = 0; (end = lines.find('\n', begin)) != std::string::npos; begin = end + 1)
        names.push_back(lines.substr(begin, end - begin));
    return names;
}

}  // namespace
}  // namespace client

pipeline::Device& device(unsigned ordinal) {
    static constinit std::mutex mutex;
    static auto* const kDevices = new std::map<unsigned, client::Device>;
    const ForkGuard guard;
    const std::lock_guard lock(mutex);
    client::Device& found = kDevices->try_emplace(ordinal, ordinal).first->second;
    found.reconnect();
    return found;
}

// Without its server no GPU can be used, and opening one says why.
const std::vector<std::string>& listGpus() {
    static const auto& kNames = *new auto([]() -> std::vector<std::string> {
        try {
            return client::findGpus();
        } catch (const pipeline::DeviceError&) {
            return {};
        }
    }());
    return kNames;
}

std::string describeServer(unsigned ordinal) {
    std::string lines;
    if (const auto connection = client::Connection::open(ordinal, client::Launch::Never)) {
        connection->ask(protocol::Describe(), [&](client::Data& data) {
            lines.resize(data.bytesLeft());
            data.read(std::as_writable_bytes(std::span(lines)));
        });
    }
    return lines;
}

}  // namespace tessera::cuda
