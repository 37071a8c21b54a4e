#include "devices/cuda/client/connection.h"

#include <sys/random.h>

#include <unordered_set>

#include "devices/cuda/protocol/socket.h"
#include "devices/cuda/server/main.h"
#include "support/scope_exit.h"
#include "support/settings.h"
#include "support/tasks/fork.h"
#include "support/text.h"

namespace tessera::cuda::client {
namespace {

using pipeline::DeviceError;
using protocol::Reply;
using Verdict = protocol::Welcome::Verdict;

// These flags are about the process that renders, and what they print belongs to this one.
bool wantsServerInProcess() {
    using enum DebugFlag;
    return std::ranges::any_of(std::array{Local, Ir, Code, Spill, NoFastPaths}, debugging);
}

void warnOfNoFolder() {
    static std::once_flag once;
    std::call_once(
        once, logLine,
        "this process shares the GPU's server with no other, since neither XDG_RUNTIME_DIR nor /tmp has room "
        "for a folder that is this user's alone");
}

}  // namespace

// All of the process's. A forked child lets go of them, or the server would not notice when their owner ends.
class Connections {
public:
    static Connections& get() {
        static Connections* const kAll = [] {
            onFork(ForkStage::Connections,
                   {[] { get().mutex.lock(); }, [] { get().mutex.unlock(); }, [] { get().resumeInChild(); }});
            return new Connections;
        }();
        return *kAll;
    }

    std::mutex mutex;
    std::unordered_set<Connection*> open;
    Digest token = newToken();

private:
    static Digest newToken() {
        Digest made = {static_cast<uint64_t>(getpid())};
        [[maybe_unused]] const ssize_t bytes = getrandom(made.data(), sizeof made, GRND_NONBLOCK);
        return made;
    }

    void resumeInChild() {
        for (Connection* connection : std::exchange(open, {})) {
            connection->socket_ = {};
            connection->channel_.abandon();
        }
        token = newToken();
        mutex.unlock();
    }
};

void Data::read(std::span<std::byte> bytes) {
    protocol::expect(bytes.size() <= left_, "an answer ends early");
    left_ -= bytes.size();
    if (pipe_ != nullptr) return pipe_->read(bytes);
    std::memcpy(bytes.data(), std::exchange(next_, next_ + bytes.size()), bytes.size());
}

Handle newHandle() {
    static constinit std::atomic<Handle> last = 0;
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

// A server that is just ending hangs up without a word, and the next attempt starts another.
std::shared_ptr<Connection> Connection::open(unsigned ordinal, Launch launch) {
    constexpr unsigned kAttempts = 4;
    const ForkGuard keepsSocketsFromChildren;
    bool isInProcess = launch == Launch::IfAbsent && wantsServerInProcess();
    if (launch == Launch::IfAbsent && !isInProcess && !canShareServer()) warnOfNoFolder(), isInProcess = true;
    for (unsigned attempt = 0; attempt < kAttempts; ++attempt) {
        FileDescriptor socket = isInProcess ? server::connectInProcess(ordinal) : connectToServer(ordinal, launch);
        if (!socket && launch == Launch::Never) return nullptr;
        protocol::Welcome welcome;
        FileDescriptor channel;
        if (!protocol::receiveWithFile(socket, std::as_writable_bytes(std::span(&welcome, 1)), channel)) continue;
        if (!protocol::peerOfThisUser(socket)) throw DeviceError("the GPU's server belongs to another user");
        if (welcome.build != protocol::thisBuild())
            throw DeviceError("the driver has been replaced since this process began");
        welcome.text.back() = 0;
        if (welcome.verdict == Verdict::Fails) throw DeviceError(welcome.text.data());
        if (welcome.verdict == Verdict::Serves)
            return std::make_shared<Connection>(ordinal, std::move(socket), welcome, channel);
        if (launch == Launch::Never) return nullptr;
        isInProcess = true;
    }
    throw DeviceError("the GPU's server ends as soon as it starts");
}

Connection::Connection(unsigned ordinal, FileDescriptor socket, const protocol::Welcome& welcome,
                       const FileDescriptor& channel)
    : ordinal_(ordinal),
      gpuName_(welcome.text.data()),
      memoryBytes_(welcome.memoryBytes),
      socket_(std::move(socket)),
      channel_(channel),
      replies_(channel_.replies(), patience()),
      requests_(channel_.requests(), patience()) {
    Connections& all = Connections::get();
    const std::lock_guard lock(all.mutex);
    requests_.write(protocol::bytesOf(all.token));
    requests_.flush();
    all.open.insert(this);
}

Connection::~Connection() {
    const std::lock_guard lock(Connections::get().mutex);
    Connections::get().open.erase(this);
    socket_ = {};
}

// ---- Failures

bool Connection::isBroken() const { return isInherited() || channel_.isClosed() || protocol::hasHungUp(socket_); }

void Connection::throwIfBroken() const {
    if (isInherited()) throw DeviceError("it belongs to the process that this one was forked from");
    if (channel_.isClosed()) throw DeviceError(channel_.reasonForClosing());
}

protocol::Patience Connection::patience() const {
    const auto spin = [this] {
        return std::chrono::microseconds(channel_.isCrowded().load(std::memory_order_relaxed) != 0 ? 0 : 2000);
    };
    const auto lookAtServer = [this] {
        if (!channel_.isClosed() && protocol::hasHungUp(socket_)) channel_.close("the GPU's server has ended");
        throwIfBroken();
    };
    return {spin, lookAtServer};
}

void Connection::noteLoss(Data& notice) {
    const auto handle = notice.read<Handle>();
    std::string reason(notice.bytesLeft(), '\0');
    notice.read(std::as_writable_bytes(std::span(reason)));
    const std::lock_guard lock(listsMutex_);
    if (const auto found = queues_.find(handle); found != queues_.end())
        if (const auto queue = found->second.lock()) queue->lose(reason);
}

// ---- Requests

void Connection::sendKind(uint32_t kind, std::span<const std::byte> request, size_t bytes, WriteBody write) {
    throwIfBroken();
    if (request.size() + bytes > protocol::kLargestMessage) throw std::bad_alloc();
    ++senders_;
    const ScopeExit leave([&] { --senders_; });
    const std::lock_guard lock(sendMutex_);
    sendDestroyed();
    requests_.write(protocol::bytesOf(protocol::Header{kind, static_cast<uint32_t>(request.size() + bytes)}));
    requests_.write(request);
    write(requests_);
    requests_.flush();
}

void Connection::sendDestroyed() {
    std::unique_lock lock(listsMutex_);
    const std::vector<Handle> objects = std::exchange(destroyed_, {});
    lock.unlock();
    for (const Handle object : objects) {
        requests_.write(protocol::bytesOf(protocol::Header{protocol::kindOf<protocol::Destroy>(), sizeof object}));
        requests_.write(protocol::bytesOf(protocol::Destroy{object}));
    }
}

void Connection::askKind(uint32_t kind, std::span<const std::byte> request, ReadData read) {
    throwIfBroken();
    const std::lock_guard lock(answerMutex_);
    sendKind(kind, request, 0, [](protocol::PipeWriter&) {});
    bool hasRunOutOfMemory = false;
    try {
        hasRunOutOfMemory = receiveAnswer(read);
    } catch (const std::exception& error) {
        // The rest of the answer would be taken for the next.
        if (!channel_.isClosed()) channel_.close(text("an answer of the GPU's server was lost: {}", error.what()));
        throwIfBroken();
    }
    if (hasRunOutOfMemory) throw std::bad_alloc();
}

bool Connection::receiveAnswer(ReadData read) {
    for (bool hasRunOutOfMemory = false;;) {
        const auto [kind, bytes] = replies_.read<protocol::Header>();
        Data data(replies_, bytes);
        switch (static_cast<Reply>(kind)) {
        case Reply::DataInWindow: {
            const auto [begin, end] = data.read<pipeline::ByteRange>();
            data = Data(channel_.window().subspan(begin, end - begin));
            [[fallthrough]];
        }
        case Reply::Data: read(data); break;
        case Reply::OutOfMemory: hasRunOutOfMemory = true; break;
        case Reply::QueueLost: noteLoss(data); break;
        case Reply::End: return hasRunOutOfMemory;
        }
        protocol::expect(data.bytesLeft() == 0, "an answer is too long");
    }
}

FileDescriptor Connection::receiveFile() const {
    FileDescriptor file;
    std::byte nothing = {};
    protocol::receiveWithFile(socket_, {&nothing, 1}, file);
    return file;
}

void Connection::destroy(Handle object, size_t bytes) noexcept {
    constexpr size_t kWorthTelling = 1 << 20;
    try {
        throwIfBroken();
        if (const std::lock_guard lock(listsMutex_); true) destroyed_.push_back(object);
        if (bytes < kWorthTelling) return;
        if (const std::unique_lock lock(sendMutex_, std::try_to_lock); lock) {
            sendDestroyed();
            requests_.flush();
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the object then goes with the connection
    }
}

// The passes of a queue may come from several threads, and none may overtake its creation.
Handle Connection::handleOf(const std::shared_ptr<pipeline::QueueHealth>& queue) {
    throwIfBroken();
    const std::lock_guard creating(queueCreationMutex_);
    std::unique_lock lock(listsMutex_);
    for (const auto& [handle, known] : queues_)
        if (!known.owner_before(queue) && !queue.owner_before(known)) return handle;
    std::erase_if(queues_, [&](const auto& entry) {
        return entry.second.expired() && (destroyed_.push_back(entry.first), true);
    });
    const Handle handle = newHandle();
    queues_[handle] = queue;
    lock.unlock();
    send(protocol::CreateQueue{handle, settings().timeout});
    return handle;
}

}  // namespace tessera::cuda::client
