// Shows how far a long render has come: as a bar on a terminal, and in a log as a line now and then.
#pragma once

#include <chrono>

namespace tessera::workbench {

class Progress {
public:
    explicit Progress(int total) : total_(total) {}
    void advance();

private:
    using Clock = std::chrono::steady_clock;

    int total_, done_ = 0;
    Clock::time_point start_ = Clock::now(), shown_ = start_;
};

}  // namespace tessera::workbench
