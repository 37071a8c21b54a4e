// Where frames go: picture files, a video, or standard output.
#pragma once

#include <memory>

#include "tools/workbench/options.h"

namespace tessera::workbench {

struct Output {
    std::string path;
    int depth = 8;
    int frames = 0;  // 0 for one picture without a number
    double framesPerSecond = 30;

    enum class Kind : uint8_t { None, Png, Exr, Video, Raw };
    // By the path's ending. Throws if that is of no known kind.
    Kind kind() const;
    bool isDeep() const { return depth > 8 || kind() == Kind::Exr; }
    // "out/wave.png" becomes "out/wave-0007.png". All the frames of a run have numbers of one width.
    std::string pathOf(int frame) const;
};

class Sink {
public:
    virtual ~Sink() = default;
    // From the framebuffer that is bound for reading.
    virtual void write(int frame) = 0;
    virtual void finish() {}
};

std::unique_ptr<Sink> openSink(const Output& output, ivec2 size);
// video.cpp
std::unique_ptr<Sink> openVideo(const Output& output, ivec2 size);

}  // namespace tessera::workbench
