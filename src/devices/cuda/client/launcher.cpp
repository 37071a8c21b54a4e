// A server's socket lies in a folder that only its user can enter, under a name that stands for all that its clients
// must have in common. Whoever finds no server there locks the folder, binds the socket itself, and hands that to the
// new server. So any number of clients can connect at once, and wait in the socket's queue while CUDA starts.
#include "devices/cuda/client/launcher.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>

#include "devices/cuda/protocol/socket.h"
#include "devices/cuda/runtime/driver.h"
#include "devices/cuda/server/main.h"
#include "pipeline/device.h"
#include "support/scope_exit.h"
#include "support/text.h"

namespace tessera::cuda::client {
namespace {

using namespace std::chrono_literals;
using protocol::failWithErrno;

std::string readAll(const FileDescriptor& file) {
    std::string all;
    std::array<char, 4096> part;
    for (ssize_t bytes = 0; (bytes = TEMP_FAILURE_RETRY(read(file.get(), part.data(), part.size()))) > 0;)
        all.append(part.data(), bytes);
    return all;
}

// ---- The socket's place

struct Folder {
    std::string path;
    FileDescriptor file;
};

std::optional<Folder> privateFolder() {
    constexpr size_t kLongestRoot = 64;  // the whole path has to fit a socket's address
    for (const char* root : {static_cast<const char*>(std::getenv("XDG_RUNTIME_DIR")), "/tmp"}) {
        if (root == nullptr || root[0] != '/' || std::strlen(root) > kLongestRoot) continue;
        Folder folder = {text("{}/tessera-{}", root, geteuid())};
        mkdir(folder.path.c_str(), S_IRWXU);
        folder.file = FileDescriptor(open(folder.path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        struct stat status = {};
        if (folder.file && fstat(folder.file.get(), &status) == 0 && status.st_uid == geteuid() &&
            (status.st_mode & (S_IRWXG | S_IRWXO)) == 0 && access(folder.path.c_str(), W_OK) == 0)
            return folder;
    }
    return {};
}

// The entry of CUDA_VISIBLE_DEVICES, so that processes which see one GPU under different numbers share its server.
std::string nameOfGpu(unsigned ordinal) {
    const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
    if (visible == nullptr) return text("{}", ordinal);
    std::string_view rest = visible;
    for (; ordinal > 0 && !rest.empty(); --ordinal) rest.remove_prefix(std::min(rest.find(','), rest.size() - 1) + 1);
    return std::string(rest.substr(0, rest.find(',')));
}

// A job's processes are all killed when it ends, its server too. So each job, container and host has its own.
std::string nameOfSocket(unsigned ordinal) {
    utsname host = {};
    uname(&host);
    struct stat container = {};
    stat("/proc/self/ns/pid", &container);
    std::string common = text("{}\n{}\n{}\n{}\n{}", driverPath(), nameOfGpu(ordinal), host.nodename, container.st_ino,
                              readAll(FileDescriptor(open("/proc/self/cgroup", O_RDONLY | O_CLOEXEC))));
    for (const char* name : {"CUDA_DEVICE_ORDER", "SLURM_JOB_ID", "SLURM_STEP_ID", "PBS_JOBID", "LSB_JOBID"})
        if (const char* value = std::getenv(name)) common += text("\n{}={}", name, value);
    return text("{:016x}",
                Digester().add(protocol::thisBuild()).addAll(std::vector(common.begin(), common.end())).finish()[0]);
}

FileDescriptor newSocket() {
    FileDescriptor made(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    if (!made) failWithErrno("there is no socket for the GPU's server");
    return made;
}

FileDescriptor tryToConnect(const sockaddr_un& address) {
    FileDescriptor own = newSocket();
    if (TEMP_FAILURE_RETRY(connect(own.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address)) == 0)
        return own;
    if (errno != ENOENT && errno != ECONNREFUSED) failWithErrno(text("{} cannot be reached", address.sun_path));
    return {};
}

// ---- The server's program

// Beside this library. The path is made absolute at once, since the program may change its directory later.
const std::string& serverProgram() {
    static const std::string& kPath = *new std::string([] {
        Dl_info library = {};
        dladdr(reinterpret_cast<void*>(&serverProgram), &library);
        const std::unique_ptr<char, decltype(&std::free)> absolute(realpath(library.dli_fname, nullptr), &std::free);
        const std::string path = absolute != nullptr ? absolute.get() : library.dli_fname;
        return path.substr(0, path.rfind('/') + 1) + "tessera-server";
    }());
    return kPath;
}

// It gets `file` under that number, and none of this process's standard files or signal settings.
pid_t spawnServer(std::vector<std::string> arguments, const FileDescriptor& file, int number) {
    constexpr int kAboveAllTargets = 10;
    const FileDescriptor passed(fcntl(file.get(), F_DUPFD_CLOEXEC, kAboveAllTargets));
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    const ScopeExit destroy([&] {
        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
    });
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, passed.get(), number);
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    arguments.insert(arguments.begin(), serverProgram());
    std::vector<char*> words;
    for (std::string& argument : arguments) words.push_back(argument.data());
    words.push_back(nullptr);
    pid_t child = 0;
    errno = posix_spawn(&child, words[0], &actions, &attributes, words.data(), environ);
    if (errno != 0) failWithErrno(text("{} does not start", serverProgram()));
    return child;
}

// The program's own handler may have taken the status.
bool hasSucceeded(pid_t child) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0;
}

// The holder needs it for milliseconds, unless it has been stopped.
void lock(const Folder& folder) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (flock(folder.file.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > deadline)
            failWithErrno(text("{} cannot be locked", folder.path));
        std::this_thread::sleep_for(2ms);
    }
}

}  // namespace

bool canShareServer() { return privateFolder().has_value(); }

FileDescriptor connectToServer(unsigned ordinal, Launch launch) {
    const std::optional<Folder> folder = privateFolder();
    if (!folder) return {};
    sockaddr_un address = {.sun_family = AF_UNIX};
    const std::string path = text("{}/{}", folder->path, nameOfSocket(ordinal));
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (FileDescriptor own = tryToConnect(address); own || launch == Launch::Never) return own;

    lock(*folder);
    const ScopeExit unlock([&] { flock(folder->file.get(), LOCK_UN); });
    if (FileDescriptor own = tryToConnect(address)) return own;
    unlink(path.c_str());  // of a server that was killed
    const FileDescriptor listener = newSocket();
    if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0)
        failWithErrno(text("{} cannot be made", path));
    FileDescriptor own = tryToConnect(address);
    if (!hasSucceeded(spawnServer({text("{}", ordinal), path}, listener, server::kListenerDescriptor)))
        throw pipeline::DeviceError(text("{} has failed as it started", serverProgram()));
    return own;
}

std::string askForGpus() {
    std::array<int, 2> ends = {};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) failWithErrno("there is no pipe for the list of GPUs");
    const FileDescriptor answer(ends[0]);
    const pid_t child = spawnServer({"--list"}, FileDescriptor(ends[1]), STDOUT_FILENO);
    std::string lines = readAll(answer);
    return hasSucceeded(child) ? lines : "";
}

}  // namespace tessera::cuda::client
