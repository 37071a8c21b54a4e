// Serves the requests of one connection, on an engine of its own. It sees bytes come and go, and no socket.
#pragma once

#include <map>

#include "devices/cuda/renderer.h"
#include "devices/cuda/server/objects.h"
#include "devices/cuda/server/shader_table.h"

namespace tessera::cuda::server {

// What all sessions share.
struct Commons {
    explicit Commons(unsigned ordinal) : gpu(ordinal) {}

    SharedGpu gpu;
    ShaderTable shaders;
    Program::Cache programs;
};

// What the sessions of one client's process share.
struct Process {
    std::shared_ptr<Account> account = std::make_shared<Account>();
    std::mutex mutex;
    std::unordered_map<Handle, std::weak_ptr<Image>> sharedImages;
};

// The way back to the client.
class Peer {
public:
    virtual ~Peer() = default;
    virtual void reply(protocol::Reply kind, std::span<const std::byte> bytes) = 0;
    virtual void sendFile(const FileDescriptor& file) = 0;
    virtual std::string describeServer() = 0;
    virtual std::span<std::byte> window() = 0;
};

// It belongs to one thread, which is inside a Gpu::Scope.
class Session {
public:
    Session(Commons& commons, std::shared_ptr<Process> process, Peer& peer);
    ~Session() { rest(); }

    // The connection cannot go on if this throws a protocol::Violation, or an Error, after which nor can the GPU.
    void serve(uint32_t kind, std::span<const std::byte> message);
    // A pass's pixels are launched with the next request, or by one of these.
    void settle() { renderer_.settle(); }
    bool trySettling() { return renderer_.settleIfReady(), renderer_.isSettled(); }
    // When the client has been quiet for a while.
    void rest() { settle(), engine_.rest(); }

    // These two are safe from any thread.
    // No invocation of a shader may take longer from now on, unless this is zero.
    void capTimeouts(unsigned seconds);
    void stopShaders();

private:
    struct Queue {
        std::shared_ptr<pipeline::QueueHealth> health;
        unsigned timeout;
        bool isKnownToBeLost = false;
    };

    void dispatch(uint32_t kind, protocol::Unpacker& body);
    void endAnswer();
    BufferMemory& memoryOf(Handle buffer) { return BufferMemory::of(*objects_.buffer(buffer).memory()); }
    Image& imageToRead(const protocol::ReadImage& request);
    bool readThroughWindow(const Image& image, const protocol::ReadImage& request);
    void draw(const std::shared_ptr<pipeline::QueueHealth>& health, uint32_t loads, protocol::Unpacker& body);

    void on(const protocol::CreateImage& request);
    void on(const protocol::ShareImage& request);
    void on(const protocol::AdoptImage& request);
    void on(const protocol::CreateBuffer& request);
    void on(const protocol::CreateCounter& request);
    void on(const protocol::CreateQueue& request);
    void on(const protocol::Destroy& request);
    void on(const protocol::CreateShader& request, protocol::Unpacker& body);
    void on(const protocol::DestroyShader& request);
    void on(const protocol::WriteImage& request, protocol::Unpacker& body);
    void on(const protocol::ReadImage& request);
    void on(const protocol::ReadImageInto& request);
    void on(const protocol::CopyImage& request);
    void on(const protocol::ResolveImage& request);
    void on(const protocol::WriteBuffer& request, protocol::Unpacker& body);
    void on(const protocol::ReadBuffer& request);
    void on(const protocol::ExportBuffer& request);
    void on(const protocol::ReadCounter& request);
    void on(const protocol::DrawPass& request, protocol::Unpacker& body);
    void on(const protocol::Confirm& /*request*/) {}
    void on(const protocol::Finish& /*request*/) { engine_.finish(); }
    void on(const protocol::Describe& request);

    Commons& commons_;
    std::shared_ptr<Process> process_;
    Peer& peer_;
    std::optional<Registration> window_;
    Engine engine_;
    Objects objects_;
    Renderer renderer_;
    bool hasRunOutOfMemory_ = false;

    std::mutex queuesMutex_;  // for changes, and for the other threads
    std::map<Handle, Queue> queues_;
    bool isStopped_ = false;
};

}  // namespace tessera::cuda::server
