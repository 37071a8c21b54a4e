#include "tools/render/progress.h"

#include <unistd.h>

#include <cstdio>
#include <string>

namespace tessera::workbench {

void Progress::advance() {
    using namespace std::chrono_literals;
    constexpr size_t kWidth = 40;
    const bool isTerminal = isatty(STDERR_FILENO), isLast = ++done_ == total_;
    const Clock::time_point now = Clock::now();
    const bool isDue = now - shown_ >= (isTerminal ? 100ms : 5000ms) || (isLast && (isTerminal || shown_ != start_));
    if (total_ < 2 || !isDue) return;
    shown_ = now;
    const auto left = static_cast<long>((now - start_) / done_ * (total_ - done_) / 1s);
    std::string bar(kWidth * done_ / total_, '#');
    bar.resize(kWidth, '.');
    std::fprintf(stderr, "%s%d/%d frames, %ld:%02ld left%s",
                 isTerminal ? ("\r[" + bar + "] ").c_str() : "tessera: ", done_, total_, left / 60, left % 60,
                 isTerminal && !isLast ? "  " : "\n");
}

}  // namespace tessera::workbench
