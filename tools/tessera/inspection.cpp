// Turns the options into the driver's environment variables, and findings into an exit status.
#include "inspection.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace tessera::tool {
namespace {

pid_t child = 0;

void require(bool holds, const std::string& what) {
    if (!holds) throw std::system_error(errno, std::generic_category(), what);
}

bool isPixel(const std::string& text) {
    constexpr unsigned kLargest = 16383;
    unsigned x = 0, y = 0;
    return std::sscanf(text.c_str(), "%5u,%5u", &x, &y) == 2 && x <= kLargest && y <= kLargest &&
           text == std::to_string(x) + "," + std::to_string(y);
}

// A bad path should not show only after a long run, and an old page should not pass for a new one.
std::string emptiedReport(const std::string& path) {
    std::FILE* file = std::fopen(path.c_str(), "we");
    require(file != nullptr, "--report " + path);
    std::fclose(file);
    return std::filesystem::absolute(path);
}

// Every process under this one appends its findings to a file in this one's memory.
void superviseChild() {
    const auto findings = static_cast<int>(syscall(SYS_memfd_create, "tessera findings", 0));
    require(findings >= 0, "--check=fail");
    const std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(findings);
    setenv("TESSERA_FINDINGS", path.c_str(), 1);
    std::signal(SIGCHLD, SIG_DFL);
    require((child = fork()) >= 0, "--check=fail");
    if (child == 0) {
        close(findings);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    // The terminal sends its signals to both.
    for (const int number : {SIGINT, SIGQUIT}) std::signal(number, SIG_IGN);
    for (const int number : {SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
        std::signal(number, [](int sent) { kill(child, sent); });
    int status = 0;
    require(waitpid(child, &status, 0) == child, "--check=fail");
    if (WIFSIGNALED(status)) {
        std::signal(WTERMSIG(status), SIG_DFL);
        std::raise(WTERMSIG(status));
    }
    const bool failsByFindings = WEXITSTATUS(status) == 0 && lseek(findings, 0, SEEK_END) > 0;
    std::exit(failsByFindings ? EXIT_FAILURE : WEXITSTATUS(status));
}

}  // namespace

void beginInspection(const Inspection& inspection) {
    const auto& [check, pixel, report, frame] = inspection;
    if (!check.empty() && check != "warn" && check != "fail")
        throw std::runtime_error("--check=" + check + ": write --check or --check=fail");
    if (!pixel.empty() && !isPixel(pixel))
        throw std::runtime_error("--pixel " + pixel + ": write X,Y, with each from 0 to 16383");
    if (frame != 0 && pixel.empty() && report.empty()) throw std::runtime_error("--frame needs --pixel or --report");

    if (!check.empty()) setenv("TESSERA_CHECK", "1", 1);
    if (!pixel.empty()) setenv("TESSERA_PIXEL", pixel.c_str(), 1);
    if (!report.empty()) setenv("TESSERA_REPORT", emptiedReport(report).c_str(), 1);
    if (!pixel.empty() || !report.empty()) setenv("TESSERA_FRAME", std::to_string(frame).c_str(), 1);
    if (check == "fail") superviseChild();
}

}  // namespace tessera::tool
