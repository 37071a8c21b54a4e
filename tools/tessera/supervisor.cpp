// The driver appends its findings and failures to the file that TESSERA_SUPERVISOR names. That is a named pipe,
// which every process under this one can open and which takes no room on a full disk.
#include "supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace tessera::tool {
namespace {

pid_t child = 0;

void requireSuccess(bool holds, const std::string& what) {
    if (!holds) throw std::system_error(errno, std::generic_category(), what);
}

std::filesystem::path makePipe() {
    std::string folder = std::filesystem::temp_directory_path() / "tessera-XXXXXX";
    requireSuccess(mkdtemp(folder.data()) != nullptr, "cannot make " + folder);
    const std::string path = folder + "/findings";
    requireSuccess(mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0, "cannot make " + path);
    return std::filesystem::absolute(path);
}

void forwardSignals() {
    // The terminal sends its signals to both.
    for (const int number : {SIGINT, SIGQUIT}) std::signal(number, SIG_IGN);
    for (const int number : {SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
        std::signal(number, [](int sent) { kill(child, sent); });
}

// Returns the child's status. SIGCHLD arrives only inside ppoll, so that none is missed.
int readUntilChildEnds(int pipe, std::string& received) {
    sigset_t childEnded, otherwise;
    sigemptyset(&childEnded);
    sigaddset(&childEnded, SIGCHLD);
    sigprocmask(SIG_BLOCK, &childEnded, &otherwise);
    sigdelset(&otherwise, SIGCHLD);
    std::signal(SIGCHLD, [](int) {});
    for (int status = 0;;) {
        const pid_t ended = waitpid(child, &status, WNOHANG);
        requireSuccess(ended >= 0, "cannot wait for the program");
        char bytes[4096];
        for (ssize_t count = 0; (count = read(pipe, bytes, sizeof bytes)) > 0;) received.append(bytes, count);
        if (ended == child) return status;
        pollfd readable = {pipe, POLLIN, 0};
        ppoll(&readable, 1, nullptr, &otherwise);
    }
}

}  // namespace

void continueUnderSupervision(const std::function<bool(const std::vector<Finding>&)>& accepts) {
    const std::filesystem::path path = makePipe();
    // For writing too, so that it does not end whenever a writer closes it.
    const int pipe = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    requireSuccess(pipe >= 0, "cannot open " + path.string());
    setenv("TESSERA_SUPERVISOR", path.c_str(), 1);
    std::signal(SIGCHLD, SIG_DFL);
    requireSuccess((child = fork()) >= 0, "cannot start a process");
    if (child == 0) {
        close(pipe);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    forwardSignals();
    std::string received;
    const int status = readUntilChildEnds(pipe, received);
    std::filesystem::remove_all(path.parent_path());
    std::vector<Finding> findings = parseRecords(received);
    const bool hasFailed = std::erase_if(findings, [](const Finding& each) { return each.severity == "failure"; }) != 0;
    const bool fails = !accepts(findings) || hasFailed;
    if (WIFSIGNALED(status)) {
        std::signal(WTERMSIG(status), SIG_DFL);
        std::raise(WTERMSIG(status));
    }
    std::exit(WEXITSTATUS(status) == 0 && fails ? EXIT_FAILURE : WEXITSTATUS(status));
}

}  // namespace tessera::tool
