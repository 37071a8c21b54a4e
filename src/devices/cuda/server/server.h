// One GPU's server. Each connection has a thread and a stream of its own, all in one CUDA context, so the kernels of
// different clients run side by side, where those of separate contexts would take turns:
//
//     client ==channel==> link: Session --> Engine --+
//     client ==channel==> link: Session --> Engine --+--> SharedGpu: memory, kernels and workspaces
//                           ^
//                           '-- the supervisor: admits clients, notices those that leave, and stops their shaders
#pragma once

#include <list>

#include "devices/cuda/server/link.h"

namespace tessera::cuda::server {

// Its threads outlive everything else, so it is never destroyed.
class Server {
public:
    // Throws an Error that says why the GPU cannot be used.
    explicit Server(unsigned ordinal);

    // Safe from any thread.
    void admit(FileDescriptor socket);
    // Until the last client has left, or the GPU has failed. Without a listener it goes on for ever.
    void supervise(const FileDescriptor& listener);
    // Waits a few seconds at most for the threads to leave CUDA. Later clients are turned away.
    void close(const std::string& reason);

    // For the links.
    Commons& commons() { return commons_; }
    std::shared_ptr<Process> processOf(Link& link, const Digest& token);
    void noteActivity(int change);
    void noteFailure();
    std::string describe();

private:
    std::vector<std::shared_ptr<Link>> links();
    void keepTidy();
    void protectFromEndlessShaders(const std::vector<std::shared_ptr<Link>>& links);

    Commons commons_;
    const int mostUncrowded_;
    std::mutex tidying_;
    std::atomic<bool> hasFailed_ = false, isClosed_ = false;

    std::mutex mutex_;
    std::list<std::shared_ptr<Link>> links_;
    int activeLinks_ = 0;
    std::string reasonForClosing_;
};

// Tells a client that has just connected why it is not served.
void turnAway(const FileDescriptor& socket, protocol::Welcome::Verdict verdict, const std::string& reason);

}  // namespace tessera::cuda::server
