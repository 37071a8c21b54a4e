// Pipes frames into ffmpeg. It writes beside the output, which is replaced only by a whole video.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "tools/kit/image.h"
#include "tools/render/sink.h"

namespace tessera::workbench {
namespace {

namespace fs = std::filesystem;

class Video final : public Sink {
public:
    Video(const Output& output, ivec2 size) : path_(output.path), size_(size) {
        partial_ = path_.parent_path() / ("." + std::to_string(getpid()) + "-" + path_.filename().string());
        // Players want halved chroma, which needs even sides. A GIF looks best with a palette of its own.
        const bool isGif = tool::simplified(path_.extension().string()) == "gif";
        start({"ffmpeg", "-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size",
               std::to_string(size.x) + "x" + std::to_string(size.y), "-framerate",
               std::to_string(output.framesPerSecond), "-i", "pipe:", "-vf",
               isGif ? "split[a][b];[a]palettegen[p];[b][p]paletteuse" : "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p",
               "file:" + partial_.string()});
    }

    ~Video() override {
        if (process_ != 0) kill(process_, SIGKILL);
        end();
        std::remove(partial_.c_str());
    }

    void write(int) override {
        const std::vector<uint8_t> bytes = readFramebuffer(size_).topDownRgb();
        if (std::fwrite(bytes.data(), 1, bytes.size(), pipe_) == bytes.size()) return;
        end();
        fail();
    }

    void finish() override {
        if (!end()) fail();
        fs::rename(partial_, path_);
    }

private:
    void start(std::vector<std::string> command) {
        std::vector<char*> arguments;
        arguments.reserve(command.size() + 1);
        for (std::string& word : command) arguments.push_back(word.data());
        arguments.push_back(nullptr);
        std::array<int, 2> ends = {};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
        const int error = posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[0]);
        pipe_ = fdopen(ends[1], "w");
        if (error != 0)
            throw std::runtime_error(path_.string() +
                                     " is a video, which needs the program ffmpeg: " + std::strerror(error));
    }

    // True if ffmpeg has taken everything, and succeeded.
    bool end() {
        if (!pipe_) return false;
        const bool flushed = std::fclose(std::exchange(pipe_, nullptr)) == 0;
        int status = 1;
        waitpid(std::exchange(process_, 0), &status, 0);
        return flushed && status == 0;
    }

    [[noreturn]] void fail() const { throw std::runtime_error("ffmpeg could not write " + path_.string()); }

    fs::path path_, partial_;
    ivec2 size_;
    pid_t process_ = 0;
    std::FILE* pipe_ = nullptr;
};

}  // namespace

std::unique_ptr<Sink> openVideo(const Output& output, ivec2 size) { return std::make_unique<Video>(output, size); }

}  // namespace tessera::workbench
