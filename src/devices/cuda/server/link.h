// The server's end of a connection: the thread that takes requests from the channel, and hands them to a Session.
#pragma once

#include "devices/cuda/protocol/channel.h"
#include "devices/cuda/server/session.h"

namespace tessera::cuda::server {

class Server;

class Link final : private Peer {
public:
    Link(Server& server, FileDescriptor socket, pid_t client);

    // On its own thread, until the connection ends.
    void run();

    // The rest is safe from any thread.
    const FileDescriptor& socket() const { return socket_; }
    pid_t client() const { return client_; }
    // Stops its shaders, and has the thread end. The reason follows the word "because".
    void close(const std::string& reason);
    bool isClosed() const { return isClosed_; }
    bool hasEnded() const { return hasEnded_; }
    // For how long it has been serving its present request, not counting waits for the client.
    std::chrono::nanoseconds busyFor() const;
    void capTimeouts(unsigned seconds);

    // These two are under the server's lock.
    Digest token = {};
    std::shared_ptr<Process> process;

private:
    void serve();
    void setSession(Session* session);
    void setActive(bool isActive);
    void setBusy(bool isBusy);
    void throwIfClosed() const;
    std::chrono::nanoseconds spinTime() const;

    void reply(protocol::Reply kind, std::span<const std::byte> bytes) override;
    void sendFile(const FileDescriptor& file) override;
    std::string describeServer() override;
    std::span<std::byte> window() override { return channel_.window(); }

    Server& server_;
    const FileDescriptor socket_;
    const pid_t client_;
    FileDescriptor channelFile_ = protocol::Channel::createFile();
    protocol::Channel channel_{channelFile_};
    protocol::PipeWriter replies_;
    std::optional<ShaderClock::Running> activity_;

    std::atomic<bool> isClosed_ = false, hasEnded_ = false;
    std::atomic<std::chrono::steady_clock::time_point> busySince_ = {};
    std::mutex mutex_;
    Session* session_ = nullptr;
};

}  // namespace tessera::cuda::server
