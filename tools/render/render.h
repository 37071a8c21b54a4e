// tessera render: pictures and video, without a window.
#pragma once

#include "tools/render/sink.h"
#include "tools/tessera/inspection.h"
#include "tools/workbench/moment.h"

namespace tessera::workbench {

struct Job {
    Options options;
    Output output;
    std::string pass;  // the buffer to write, in place of the picture
    int warmUp = 0;    // frames that are drawn before the first that is written
    int shard = 0, shardCount = 1;
    Keyboard keyboard;
    tool::Inspection inspection;
};

void render(const Job& job);

}  // namespace tessera::workbench
