// A headless Weston of the test's own, whose screen has the size of the tests' windows.
#pragma once

#include <signal.h>
#include <stb_image.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wayland-client.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "api/harness.h"

namespace tessera::test {

// As the compositor counts rows: from the top.
struct Screenshot {
    Color at(int x, int y) const { return pixels.at(y * kSize + x); }
    std::vector<Color> pixels;
};

class Weston {
public:
    Weston() : folder_((std::filesystem::temp_directory_path() / "tessera-weston-XXXXXX").string()) {
        if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make " + folder_);
        setenv("XDG_RUNTIME_DIR", folder_.c_str(), 1);
        setenv("WAYLAND_DISPLAY", "test", 1);
        unsetenv("WAYLAND_SOCKET");
        const std::string size = std::to_string(kSize);
        const std::string config = folder_ + "/weston.ini";
        std::ofstream(config) << "[shell]\nstartup-animation=none\npanel-position=none\n[input-method]\npath=\n";
        process_ = start({"weston", "--backend=headless-backend.so", "--use-pixman", "--config", config.c_str(),
                          "--debug", "--socket=test", "--log=log", "--width", size.c_str(), "--height", size.c_str()});
    }
    ~Weston() {
        kill();
        std::filesystem::remove_all(folder_);
    }
    Weston(const Weston&) = delete;
    Weston& operator=(const Weston&) = delete;

    wl_display* connect() {
        while (waitpid(process_, nullptr, WNOHANG) == 0) {
            if (wl_display* display = wl_display_connect(nullptr)) return display;
            usleep(5000);
        }
        process_ = 0;
        throw std::runtime_error("these tests need weston, which did not start");
    }

    void kill() {
        if (process_ > 0 && ::kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
        process_ = 0;
    }

    Screenshot screenshot() const {
        waitpid(start({"weston-screenshooter"}), nullptr, 0);
        for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
            const std::filesystem::path& file = entry.path();
            if (file.extension() != ".png") continue;
            int width = 0, height = 0;
            auto* pixels = reinterpret_cast<Color*>(stbi_load(file.c_str(), &width, &height, nullptr, sizeof(Color)));
            const Screenshot shot = {{pixels, pixels + ptrdiff_t{width} * height}};
            stbi_image_free(pixels);
            std::filesystem::remove(file);
            return shot;
        }
        throw std::runtime_error("weston-screenshooter wrote no picture");
    }

private:
    // In the folder, and without the driver.
    pid_t start(std::vector<const char*> command) const {
        command.insert(command.begin(), {"env", "-u", "LD_PRELOAD", "-u", "XDG_PICTURES_DIR", "-C", folder_.c_str()});
        command.push_back(nullptr);
        const pid_t child = fork();
        if (child < 0) throw std::runtime_error("cannot fork");
        if (child != 0) return child;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(command[0], const_cast<char**>(command.data()));
        _exit(EXIT_FAILURE);
    }

    std::string folder_;
    pid_t process_ = 0;
};

}  // namespace tessera::test
