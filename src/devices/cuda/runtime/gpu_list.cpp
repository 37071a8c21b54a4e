// CUDA lists GPUs only once it has started, so unless it has, a child process asks and sends the names through a pipe.
#include "devices/cuda/runtime/gpu_list.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>

#include "devices/cuda/runtime/driver.h"

namespace tessera::cuda {
namespace {

// A line for each.
std::string askForNames() {
    std::string lines;
    for (unsigned gpu = 0; gpu < gpuCount(); ++gpu) lines += gpuName(gpu) + '\n';
    return lines;
}

[[noreturn]] void answerParent(int pipe) {
    try {
        const std::string lines = askForNames();
        _exit(write(pipe, lines.data(), lines.size()) < 0);
    } catch (const std::exception&) {
        _exit(1);
    }
}

// The answer is short enough to arrive whole.
std::string receiveAnswer(int pipe) {
    constexpr int kPatienceInMilliseconds = 60'000;
    pollfd readable = {pipe, POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&readable, 1, kPatienceInMilliseconds)) <= 0) return {};
    std::string lines(PIPE_BUF, '\0');
    lines.resize(std::max<ssize_t>(read(pipe, lines.data(), lines.size()), 0));
    return lines;
}

std::string askInChild() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return {};
    const pid_t child = fork();
    if (child == 0) answerParent(ends[1]);
    close(ends[1]);
    const std::string lines = child > 0 ? receiveAnswer(ends[0]) : "";
    close(ends[0]);
    if (child > 0 && waitpid(child, nullptr, WNOHANG) == 0) {
        kill(child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    }
    return lines;
}

std::vector<std::string> findNames() {
    const DriverState state = driverState();
    const std::string lines = state == DriverState::Absent    ? ""
                              : state == DriverState::Started ? askForNames()
                                                              : askInChild();
    std::vector<std::string> names;
    for (size_t begin = 0, end = 0; (end = lines.find('\n', begin)) != std::string::npos; begin = end + 1)
        names.push_back(lines.substr(begin, end - begin));
    return names;
}

}  // namespace

const std::vector<std::string>& listGpus() {
    static const auto& kNames = *new auto(findNames());
    return kNames;
}

}  // namespace tessera::cuda
