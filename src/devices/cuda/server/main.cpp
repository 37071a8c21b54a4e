#include "devices/cuda/server/main.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cstdio>
#include <cstring>

#include "devices/cuda/protocol/socket.h"
#include "devices/cuda/server/server.h"
#include "support/tasks/thread.h"

namespace tessera::cuda::server {
namespace {

using Verdict = protocol::Welcome::Verdict;

int listGpus() {
    for (unsigned gpu = 0; gpu < gpuCount(); ++gpu) std::puts(gpuName(gpu).c_str());
    return EXIT_SUCCESS;
}

void closeFilesAfter(int last) {
    constexpr long kCloseRange = 436;  // which older headers lack
    if (syscall(kCloseRange, last + 1, ~0u, 0) == 0) return;
    for (long number = std::min(sysconf(_SC_OPEN_MAX), 1L << 16); number > last; --number)
        close(static_cast<int>(number));
}

// It serves others long after the client that started it has gone, so it keeps nothing of that: not its terminal, its
// files, its processors or its timeout.
void leaveFirstClient() {
    if (const pid_t child = fork(); child != 0) _exit(child < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    setsid();
    closeFilesAfter(kListenerDescriptor);
    std::array<cpu_set_t, 8> everywhere;
    std::memset(everywhere.data(), 0xff, sizeof everywhere);
    sched_setaffinity(0, sizeof everywhere, everywhere.data());
    if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    unsetenv("TESSERA_TIMEOUT");
    // Streams beyond this many share a queue of the GPU's, and wait for each other.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
}

// Those who come later find no socket, and start another server.
[[noreturn]] void end(const FileDescriptor& listener, const char* path, std::optional<Verdict> verdict = {},
                      const std::string& reason = {}) {
    unlink(path);
    while (verdict) {
        const FileDescriptor socket(accept(listener.get(), nullptr, nullptr));
        if (!socket) break;
        turnAway(socket, *verdict, reason);
    }
    _exit(EXIT_SUCCESS);
}

struct InProcess {
    std::mutex mutex;
    std::map<unsigned, Server*> servers;
    pid_t process = getpid();
};

InProcess& inProcess() {
    static auto* const kInProcess = new InProcess;
    return *kInProcess;
}

// This runs before libcuda's own handlers, after which no thread may be inside it.
void closeAtExit() {
    if (inProcess().process != getpid()) return;
    const std::lock_guard lock(inProcess().mutex);
    for (const auto& [ordinal, server] : inProcess().servers) server->close("the process is exiting");
}

}  // namespace

int main(int argc, char** argv) {
    if (argc == 2 && std::strcmp(argv[1], "--list") == 0) return listGpus();
    if (argc != 3 || fcntl(kListenerDescriptor, F_SETFL, O_NONBLOCK) != 0) {
        std::fputs("The driver starts this program when it needs it.\n", stderr);
        return EXIT_FAILURE;
    }
    leaveFirstClient();
    const FileDescriptor listener(kListenerDescriptor);
    const auto ordinal = static_cast<unsigned>(std::strtoul(argv[1], nullptr, 10));
    try {
        // The client may need the GPU's only context for its own work.
        if (isExclusive(ordinal)) end(listener, argv[2], Verdict::NeedsTheClientsProcess);
        Server server(ordinal);
        [[maybe_unused]] const int failed = chdir("/");  // only now, since libraries may have had relative paths
        server.supervise(listener);
        end(listener, argv[2]);
    } catch (const std::bad_alloc&) {
        end(listener, argv[2], Verdict::Fails, "the GPU has too little free memory");
    } catch (const std::exception& error) {
        end(listener, argv[2], Verdict::Fails, error.what());
    }
}

FileDescriptor connectInProcess(unsigned ordinal) {
    InProcess& all = inProcess();
    if (all.process != getpid()) throw Error("CUDA does not work in the child of a process that has used it");
    const std::lock_guard lock(all.mutex);
    if (!all.servers.contains(ordinal)) {
        Server* const server = all.servers[ordinal] = new Server(ordinal);
        startThread([](void* started) { static_cast<Server*>(started)->supervise({}); }, server);
        if (all.servers.size() == 1) std::atexit(closeAtExit);
    }
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        protocol::failWithErrno("there is no socket");
    FileDescriptor own(ends[0]);
    all.servers[ordinal]->admit(FileDescriptor(ends[1]));
    return own;
}

}  // namespace tessera::cuda::server
