#include "devices/cuda/server/link.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "devices/cuda/protocol/socket.h"
#include "devices/cuda/server/server.h"
#include "support/float_mode.h"
#include "support/scope_exit.h"

namespace tessera::cuda::server {
namespace {

using Clock = std::chrono::steady_clock;

// It unwinds the thread of a link that is closed.
struct Closed {};

// Recording the next pass is a better use of the time than waiting for the last one's geometry.
void settleUnlessMoreComes(Session& session, const protocol::PipeReader& requests) {
    const auto deadline = Clock::now() + std::chrono::microseconds(200);
    while (!session.trySettling() && requests.isEmpty())
        Clock::now() < deadline ? void(sched_yield()) : session.settle();
}

}  // namespace

Link::Link(Server& server, FileDescriptor socket, pid_t client)
    : server_(server),
      socket_(std::move(socket)),
      client_(client),
      replies_(channel_.replies(), {[this] { return spinTime(); }, [this] { throwIfClosed(); }}) {}

void Link::run() {
    pthread_setname_np(pthread_self(), "tessera-link");
    prctl(PR_SET_TIMERSLACK, 1000);  // its sleeps are far shorter than the usual slack
    const FloatModeScope floatMode;
    try {
        const Gpu::Scope scope(server_.commons().gpu.gpu());
        serve();
    } catch (const Closed&) {  // NOLINT(bugprone-empty-catch)
    } catch (const protocol::Violation& violation) {
        close(std::string("the GPU's server has refused a request: ") + violation.what());
    } catch (const Error& error) {
        server_.noteFailure();
        close(error.what());
    } catch (const std::exception& error) {
        close(std::string("the GPU's server has failed: ") + error.what());
    }
    setActive(false);
    hasEnded_ = true;
}

void Link::serve() {
    const SharedGpu& gpu = server_.commons().gpu;
    protocol::Welcome welcome = {protocol::Welcome::Verdict::Serves, protocol::thisBuild(), gpu.memoryBytes()};
    gpu.gpu().name().copy(welcome.text.data(), welcome.text.size() - 1);
    if (!protocol::sendWithFile(socket_, protocol::bytesOf(welcome), std::exchange(channelFile_, {})))
        return close("the client has left");

    std::optional<Session> session;
    const auto rest = [&] {
        throwIfClosed();
        if (!activity_) return;
        if (session) session->rest();
        setActive(false);
    };
    protocol::PipeReader requests(channel_.requests(), {[this] { return spinTime(); }, rest});
    session.emplace(server_.commons(), server_.processOf(*this, requests.read<Digest>()), static_cast<Peer&>(*this));
    setSession(&*session);
    const ScopeExit end([&] {
        session->stopShaders();
        setSession(nullptr);
    });

    // The client can change the channel at any time, so a message is checked and used only in this copy.
    for (std::vector<std::byte> message;;) {
        const auto [kind, bytes] = requests.read<protocol::Header>();
        protocol::expect(bytes <= protocol::kLargestMessage, "a message is too large");
        if (message.size() < bytes || message.size() > 4 * protocol::kLargestPart)
            message = std::vector<std::byte>(bytes);
        requests.read({message.data(), bytes});
        throwIfClosed();
        setActive(true);
        setBusy(true);
        session->serve(kind, {message.data(), bytes});
        settleUnlessMoreComes(*session, requests);
        setBusy(false);
    }
}

void Link::reply(protocol::Reply kind, std::span<const std::byte> bytes) {
    setBusy(false);
    replies_.write(
        protocol::bytesOf(protocol::Header{static_cast<uint32_t>(kind), static_cast<uint32_t>(bytes.size())}));
    replies_.write(bytes);
    replies_.flush();
    setBusy(true);
}

void Link::sendFile(const FileDescriptor& file) {
    protocol::expect(protocol::sendWithFile(socket_, protocol::bytesOf(char{}), file), "the client takes no files");
}

std::string Link::describeServer() { return server_.describe(); }

// The next pass of a frame comes sooner than a thread wakes.
std::chrono::nanoseconds Link::spinTime() const {
    const bool isCrowded = server_.commons().gpu.isCrowded();
    channel_.isCrowded().store(isCrowded ? 1 : 0, std::memory_order_relaxed);
    return std::chrono::microseconds(isCrowded ? 0 : 1000);
}

// The clocks run while any link is active, since any call may block behind a shader that never ends.
void Link::setActive(bool isActive) {
    if (isActive == activity_.has_value()) return;
    isActive ? void(activity_.emplace()) : activity_.reset();
    server_.noteActivity(isActive ? 1 : -1);
}

void Link::setBusy(bool isBusy) {
    busySince_.store(isBusy ? Clock::now() : Clock::time_point(), std::memory_order_relaxed);
}

std::chrono::nanoseconds Link::busyFor() const {
    const Clock::time_point since = busySince_.load(std::memory_order_relaxed);
    return since == Clock::time_point() || isClosed_ ? Clock::duration() : Clock::now() - since;
}

void Link::setSession(Session* session) {
    const std::lock_guard lock(mutex_);
    session_ = session;
}

void Link::capTimeouts(unsigned seconds) {
    const std::lock_guard lock(mutex_);
    if (session_ != nullptr) session_->capTimeouts(seconds);
}

void Link::throwIfClosed() const {
    if (isClosed_) throw Closed();
}

void Link::close(const std::string& reason) {
    if (isClosed_.exchange(true)) return;
    channel_.close(reason);
    shutdown(socket_.get(), SHUT_RDWR);
    const std::lock_guard lock(mutex_);
    if (session_ != nullptr) session_->stopShaders();
}

}  // namespace tessera::cuda::server
