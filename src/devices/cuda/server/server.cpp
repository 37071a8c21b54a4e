#include "devices/cuda/server/server.h"

#include <poll.h>
#include <sys/socket.h>

#include <set>
#include <thread>

#include "devices/cuda/protocol/socket.h"
#include "support/tasks/processors.h"
#include "support/tasks/thread.h"
#include "support/text.h"

namespace tessera::cuda::server {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kTick = 250ms;

// A GPU cannot interrupt one kernel of a context for another, and a shader that never ends may fill all of it. So
// once a process has waited this long, an invocation in any other has only so many seconds.
constexpr std::chrono::nanoseconds kLongestWait = 1s;
constexpr unsigned kTimeoutWhileOthersWait = 5;

constexpr const char* kFailure = "the GPU has failed, and its server has ended";

size_t mebibytes(size_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

// The thread owns the argument.
void runLink(void* argument) {
    (*std::unique_ptr<std::shared_ptr<Link>>(static_cast<std::shared_ptr<Link>*>(argument)))->run();
}

}  // namespace

void turnAway(const FileDescriptor& socket, protocol::Welcome::Verdict verdict, const std::string& reason) {
    protocol::Welcome welcome = {verdict, protocol::thisBuild()};
    reason.copy(welcome.text.data(), welcome.text.size() - 1);
    protocol::sendWithFile(socket, protocol::bytesOf(welcome), {});
}

// A link that spins takes a processor, and so does its client.
Server::Server(unsigned ordinal)
    : commons_(ordinal),
      mostUncrowded_(static_cast<int>(std::clamp(usableProcessors(Affinity::ofProcess()) / 4, 1u, 3u))) {}

void Server::admit(FileDescriptor socket) {
    const std::optional<pid_t> client = protocol::peerOfThisUser(socket);
    if (!client) return;
    const FileDescriptor same(dup(socket.get()));
    try {
        const std::lock_guard lock(mutex_);
        if (!reasonForClosing_.empty()) throw Error(reasonForClosing_);
        links_.push_back(std::make_shared<Link>(*this, std::move(socket), *client));
        auto argument = std::make_unique<std::shared_ptr<Link>>(links_.back());
        if (startThread(runLink, argument.get()))
            return void(argument.release());  // NOLINT(bugprone-unused-return-value)
        links_.pop_back();
        throw Error("the GPU's server cannot start another thread");
    } catch (const std::exception& error) {
        turnAway(same, protocol::Welcome::Verdict::Fails, error.what());
    }
}

std::vector<std::shared_ptr<Link>> Server::links() {
    const std::lock_guard lock(mutex_);
    links_.remove_if([](const std::shared_ptr<Link>& link) { return link->hasEnded(); });
    return {links_.begin(), links_.end()};
}

void Server::keepTidy() {
    for (;; std::this_thread::sleep_for(kTick)) {
        const std::lock_guard lock(tidying_);
        if (isClosed_) return;
        const Gpu::Scope scope(commons_.gpu.gpu());
        if (commons_.gpu.hasFailed()) break;
        commons_.gpu.tidy();
    }
    close(kFailure);
}

// It makes no call to CUDA, which could block behind the very shader that has to be stopped.
void Server::supervise(const FileDescriptor& listener) {
    startThread([](void* server) { static_cast<Server*>(server)->keepTidy(); }, this);
    for (bool isFirst = true; !isClosed_; isFirst = false) {
        std::vector<std::shared_ptr<Link>> open = links();
        std::erase_if(open, [](const std::shared_ptr<Link>& link) { return link->isClosed(); });
        std::vector<pollfd> watched = {{listener.get(), POLLIN, 0}};
        for (const std::shared_ptr<Link>& link : open) watched.push_back({link->socket().get(), POLLRDHUP, 0});
        const bool isLast = listener && open.empty() && !isFirst;
        if (poll(watched.data(), watched.size(), isLast ? 0 : kTick.count()) == 0 && isLast) return;

        for (size_t i = 0; i < open.size(); ++i)
            if (watched[i + 1].revents != 0) open[i]->close("the client has left");
        if (watched[0].revents != 0 && hasFailed_) return close(kFailure);
        if (watched[0].revents != 0) {
            FileDescriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            socket ? admit(std::move(socket)) : std::this_thread::sleep_for(10ms);
        }
        protectFromEndlessShaders(open);
    }
}

void Server::protectFromEndlessShaders(const std::vector<std::shared_ptr<Link>>& links) {
    const std::lock_guard lock(mutex_);
    std::set<const Process*> all, waiting;
    for (const std::shared_ptr<Link>& link : links) {
        if (link->process != nullptr) all.insert(link->process.get());
        if (link->busyFor() > kLongestWait) waiting.insert(link->process.get());
    }
    commons_.gpu.setShared(all.size() > 1);
    for (const std::shared_ptr<Link>& link : links)
        link->capTimeouts(waiting.size() > waiting.count(link->process.get()) ? kTimeoutWhileOthersWait : 0);
}

void Server::close(const std::string& reason) {
    if (const std::lock_guard lock(mutex_); reasonForClosing_.empty()) reasonForClosing_ = reason;
    for (const std::shared_ptr<Link>& link : links()) link->close(reason);
    const auto deadline = std::chrono::steady_clock::now() + 3s;
    while (!links().empty() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
    const std::lock_guard lock(tidying_);
    isClosed_ = true;
}

// The number of a process may be used again, or mean nothing across containers, so it proves itself with a token too.
std::shared_ptr<Process> Server::processOf(Link& link, const Digest& token) {
    const std::lock_guard lock(mutex_);
    const auto same = std::ranges::find_if(links_, [&](const std::shared_ptr<Link>& other) {
        return other->process != nullptr && other->client() == link.client() && other->token == token;
    });
    link.token = token;
    return link.process = same != links_.end() ? (*same)->process : std::make_shared<Process>();
}

void Server::noteActivity(int change) {
    const std::lock_guard lock(mutex_);
    commons_.gpu.setCrowded((activeLinks_ += change) > mostUncrowded_);
}

// A client that makes a new context at once must not be admitted to a GPU that has failed.
void Server::noteFailure() {
    const Gpu::Scope scope(commons_.gpu.gpu());
    if (commons_.gpu.hasFailed()) hasFailed_ = true;
}

std::string Server::describe() {
    const size_t reserved = commons_.gpu.reservedBytes();
    const std::lock_guard lock(mutex_);
    std::set<const Process*> seen;
    std::string clients;
    for (const std::shared_ptr<Link>& link : links_)
        if (!link->isClosed() && link->process != nullptr && seen.insert(link->process.get()).second)
            clients += text("  process {}: {} MiB\n", link->client(), mebibytes(*link->process->account));
    return text("process {}, with {} client{} and {} MiB of GPU memory beyond CUDA's own\n{}", getpid(), seen.size(),
                seen.size() == 1 ? "" : "s", mebibytes(reserved), clients);
}

}  // namespace tessera::cuda::server
