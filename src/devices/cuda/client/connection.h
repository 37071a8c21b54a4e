// The client's end of a connection to the server. It is safe from any thread. Once it is broken, by the server's end or
// by a fork, every request throws a pipeline::DeviceError that says so.
#pragma once

#include <map>
#include <mutex>

#include "devices/cuda/client/launcher.h"
#include "devices/cuda/protocol/channel.h"
#include "devices/cuda/protocol/messages.h"
#include "devices/cuda/protocol/packing.h"
#include "pipeline/commands/command.h"
#include "support/function_ref.h"

namespace tessera::cuda::client {

using protocol::Handle;

// No two of a process's objects get the same.
Handle newHandle();

// A part of an answer's data, to be read in order.
class Data {
public:
    Data(protocol::PipeReader& pipe, size_t bytes) : pipe_(&pipe), left_(bytes) {}
    explicit Data(std::span<const std::byte> bytes) : next_(bytes.data()), left_(bytes.size()) {}

    size_t bytesLeft() const { return left_; }
    void read(std::span<std::byte> bytes);
    template <class T>
    T read() {
        T value;
        read(std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }

private:
    protocol::PipeReader* pipe_ = nullptr;
    const std::byte* next_ = nullptr;
    size_t left_;
};

class Connection {
public:
    // Null if there is no server and none was to start.
    static std::shared_ptr<Connection> open(unsigned ordinal, Launch launch = Launch::IfAbsent);

    Connection(unsigned ordinal, FileDescriptor socket, const protocol::Welcome& welcome,
               const FileDescriptor& channel);
    ~Connection();

    unsigned ordinal() const { return ordinal_; }
    const std::string& gpuName() const { return gpuName_; }
    size_t memoryBytes() const { return memoryBytes_; }
    bool isBroken() const;
    bool isInherited() const { return !socket_; }
    // Its device has gone, and only objects still need it.
    void abandon() { isAbandoned_ = true; }
    bool isAbandoned() const { return isAbandoned_; }
    // Whether a request would now have to wait for another thread's.
    bool isBusy() const { return senders_.load(std::memory_order_relaxed) != 0; }

    // `write` adds `bytes` more to the message.
    using WriteBody = FunctionRef<void(protocol::PipeWriter&)>;
    template <class Request>
    void sendWith(const Request& request, size_t bytes, WriteBody write) {
        sendKind(protocol::kindOf<Request>(), protocol::bytesOf(request), bytes, write);
    }
    template <class Request, class... Spans>
    void send(const Request& request, Spans... body) {
        sendWith(request, (size_t{0} + ... + body.size()),
                 [&]([[maybe_unused]] protocol::PipeWriter& pipe) { (pipe.write(body), ...); });
    }

    // Waits for the answer. `read` takes each part of its data. Throws std::bad_alloc if the server has run out of
    // memory since the last answer.
    using ReadData = FunctionRef<void(Data&)>;
    template <class Request>
    void ask(const Request& request, ReadData read) {
        askKind(protocol::kindOf<Request>(), protocol::bytesOf(request), read);
    }
    template <class Request>
    void ask(const Request& request) {
        ask(request, [](Data&) { throw protocol::Violation("an answer has data"); });
    }
    // While reading an answer that comes with one.
    FileDescriptor receiveFile() const;

    // The server hears of it with the next request, or sooner if that frees much and needs no wait.
    void destroy(Handle object, size_t bytes) noexcept;
    // The server's name for the queue, which is told if the server loses it.
    Handle handleOf(const std::shared_ptr<pipeline::QueueHealth>& queue);

private:
    friend class Connections;

    void sendKind(uint32_t kind, std::span<const std::byte> request, size_t bytes, WriteBody write);
    void sendDestroyed();
    void askKind(uint32_t kind, std::span<const std::byte> request, ReadData read);
    // Returns whether the server has run out of memory.
    bool receiveAnswer(ReadData read);
    void noteLoss(Data& notice);
    void throwIfBroken() const;
    protocol::Patience patience() const;

    const unsigned ordinal_;
    const std::string gpuName_;
    const size_t memoryBytes_;
    FileDescriptor socket_;  // none in the child of a fork
    protocol::Channel channel_;

    // A thread that waits for an answer holds only the first, so others can go on sending.
    std::mutex answerMutex_, sendMutex_;
    protocol::PipeReader replies_;
    protocol::PipeWriter requests_;
    std::atomic<unsigned> senders_ = 0;
    std::atomic<bool> isAbandoned_ = false;

    std::mutex queueCreationMutex_, listsMutex_;
    std::vector<Handle> destroyed_;
    std::map<Handle, std::weak_ptr<pipeline::QueueHealth>> queues_;
};

}  // namespace tessera::cuda::client
