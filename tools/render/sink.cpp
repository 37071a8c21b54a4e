#include "tools/render/sink.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "tools/kit/image.h"
#include "tools/tessera/output.h"
#include "tools/workbench/texels.h"

namespace tessera::workbench {
namespace {

class Pictures final : public Sink {
public:
    Pictures(Output output, ivec2 size) : output_(std::move(output)), size_(size) {}

    void write(int frame) override {
        const Output::Kind kind = output_.kind();
        if (output_.isDeep()) {
            const auto encode = kind == Output::Kind::Exr ? encodeExr : encodeDeepPng;
            return tool::replaceFile(output_.pathOf(frame), encode(readFloats(size_)));
        }
        // Also with nowhere to write, since reading is what ends a frame for the debugger.
        const Image image = readFramebuffer(size_);
        if (kind == Output::Kind::Png) savePng(image, output_.pathOf(frame));
        if (kind != Output::Kind::Raw) return;
        const std::vector<uint8_t> bytes = image.topDownRgb();
        if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }

private:
    Output output_;
    ivec2 size_;
};

}  // namespace

Output::Kind Output::kind() const {
    if (path.empty() || path == "-") return path.empty() ? Kind::None : Kind::Raw;
    const std::string ending = tool::simplified(std::filesystem::path(path).extension().string());
    if (ending == "png" || ending == "exr") return ending == "png" ? Kind::Png : Kind::Exr;
    for (const char* video : {"mp4", "webm", "mkv", "mov", "gif"}) {
        if (ending == video) return Kind::Video;
    }
    throw std::runtime_error(path +
                             ": the output is a .png, .exr, .mp4, .webm, .mkv, .mov or .gif file, or - for raw video");
}

std::string Output::pathOf(int frame) const {
    if (frames == 0 || kind() == Kind::Video) return path;
    const size_t width = std::max<size_t>(4, std::to_string(frames - 1).size());
    std::string number = std::to_string(frame);
    number.insert(0, width - number.size(), '0');
    std::filesystem::path numbered = path;
    return numbered.replace_filename(numbered.stem().string() + "-" + number + numbered.extension().string());
}

std::unique_ptr<Sink> openSink(const Output& output, ivec2 size) {
    return output.kind() == Output::Kind::Video ? openVideo(output, size) : std::make_unique<Pictures>(output, size);
}

}  // namespace tessera::workbench
