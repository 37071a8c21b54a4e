// tessera render: pictures and video, without a window.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "tools/kit/context.h"
#include "tools/kit/image.h"
#include "tools/tessera/output.h"
#include "tools/workbench/sketch.h"

namespace tessera::workbench {
namespace {

namespace fs = std::filesystem;

// "out/wave.png" becomes "out/wave-0007.png". All the frames of a run have numbers of one width.
std::string framePath(const Options& options, int frame) {
    if (options.frames == 0) return options.output;
    const size_t width = std::max<size_t>(4, std::to_string(options.frames - 1).size());
    std::string number = std::to_string(frame);
    number.insert(0, width - number.size(), '0');
    std::filesystem::path path = options.output;
    return path.replace_filename(path.stem().string() + "-" + number + path.extension().string());
}

void writeRaw(const Image& image) {
    const std::vector<uint8_t> bytes = image.topDownRgb();
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void showProgress(int done, int total) {
    constexpr size_t kWidth = 40;
    if (total < 2 || !isatty(STDERR_FILENO)) return;
    std::string bar(kWidth * done / total, '#');
    bar.resize(kWidth, '.');
    std::fprintf(stderr, "\r[%s] %d/%d%s", bar.c_str(), done, total, done == total ? "\n" : "");
}

std::vector<std::string> inputsOf(const Options& options) {
    std::vector<std::string> inputs = options.shaders;
    inputs.push_back(options.model);
    for (const auto& [sampler, file] : options.textures) inputs.push_back(file);
    return inputs;
}

// A frame depends on its number alone, so shards give the same pixels as one run.
std::vector<int> framesOf(const Options& options) {
    std::vector<int> frames;
    for (int frame = options.shard % options.shardCount; frame < std::max(options.frames, 1);
         frame += options.shardCount)
        frames.push_back(frame);
    return frames;
}

// All of them before the first is written.
void checkPictures(const Options& options) {
    const std::vector<std::string> inputs = inputsOf(options);
    const std::string& report = options.inspection.report;
    for (const int frame : framesOf(options)) {
        const std::string path = framePath(options, frame);
        tool::requireReplaceable("-o", path, inputs);
        if (!report.empty() &&
            weakly_canonical(absolute(fs::path(path))) == weakly_canonical(absolute(fs::path(report))))
            throw std::runtime_error("-o and --report both name " + report);
    }
}

void checkOutput(const Options& options) {
    if (options.inspection.frame >= static_cast<unsigned>(std::max(options.frames, 1)))
        throw std::runtime_error("--frame counts from 0, and must be less than --frames");
    if (options.output.empty()) {
        if (!options.inspection.isWanted()) throw std::runtime_error("name the picture to write: -o FILE.png");
    } else if (options.output != "-") {
        if (!options.output.ends_with(".png") && !options.output.ends_with(".PNG"))
            throw std::runtime_error(options.output + ": the output is a .png file, or - for raw video");
        checkPictures(options);
        const std::filesystem::path folder = std::filesystem::path(options.output).parent_path();
        if (!folder.empty()) std::filesystem::create_directories(folder);
    } else if (isatty(STDOUT_FILENO)) {
        const std::string size = std::to_string(options.size.x) + "x" + std::to_string(options.size.y);
        throw std::runtime_error("pipe raw video into a program: ffmpeg -f rawvideo -pix_fmt rgb24 -s " + size +
                                 " -i - out.mp4");
    } else if (options.shardCount > 1) {
        throw std::runtime_error("--shard writes numbered files, which raw video does not have");
    }
}

}  // namespace

void render(const Options& options) {
    checkOutput(options);
    beginInspection(options.inspection, inputsOf(options));
    const HeadlessContext context({Api::Gl21, options.size, options.samples});
    requireRenderer("Tessera");
    Sketch sketch(options);
    std::fputs(sketch.notes.c_str(), stderr);

    const std::vector<int> frames = framesOf(options);
    for (int done = 0; const int frame : frames) {
        const double step = 1 / options.framesPerSecond;
        sketch.draw({options.size, framingCamera(options.size), options.time + frame * step, step, frame});
        const Image image = readFramebuffer(options.size);
        requireNoGlError();
        if (!options.output.empty())
            options.output == "-" ? writeRaw(image) : savePng(image, framePath(options, frame));
        showProgress(++done, static_cast<int>(frames.size()));
    }
}

}  // namespace tessera::workbench
