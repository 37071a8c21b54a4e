// The gallery's command line.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>
#include <optional>

#include "examples/support/host.h"

namespace gallery {
namespace {

constexpr ivec2 kPictureSize = {240, 180}, kSheetCellSize = {400, 300};

using Exhibits = std::vector<Exhibit>;

Image renderOnce(const Exhibit& exhibit, const Setup& setup) {
    const HeadlessContext context({exhibit.api, setup.size, exhibit.samples});
    const std::unique_ptr<Scene> scene = startScene(exhibit, setup);
    const Frame frame = scene->frameAt(setup.size, setup.time);
    std::printf("%s on %s\n%s", exhibit.name.c_str(), rendererName().c_str(), scene->report(frame).c_str());
    scene->render(frame);
    Image image = readFramebuffer(setup.size);
    requireNoGlError();
    return image;
}

Image renderSheet(const Exhibits& chosen, const Setup& setup) {
    constexpr int kMargin = 8, kCaptionHeight = 26;
    const int count = static_cast<int>(chosen.size()), rows = (count + 5) / 6, columns = (count + rows - 1) / rows;
    const ivec2 cell = setup.size + ivec2(kMargin, kMargin + kCaptionHeight);
    Image sheet(cell * ivec2(columns, rows) + kMargin);
    for (int i = 0; i < count; ++i) {
        const ivec2 corner = cell * ivec2(i % columns, rows - 1 - i / columns) + kMargin;
        sheet.paste(lettering(chosen[i].name, 2), corner - ivec2(0, 4));
        sheet.paste(renderOnce(chosen[i], setup), corner + ivec2(0, kCaptionHeight));
    }
    return sheet;
}

// The first frame, which compiles the shaders, is not timed. Animation advances at 60 frames a second on any driver.
void benchmark(const Exhibit& exhibit, const Setup& setup, int frames) {
    const HeadlessContext context({exhibit.api, setup.size, exhibit.samples});
    const std::unique_ptr<Scene> scene = startScene(exhibit, setup);
    const auto drawFrame = [&](int number) {
        scene->render(scene->frameAt(setup.size, setup.time + static_cast<float>(number) / 60));
        glFinish();
    };
    drawFrame(0);
    const auto start = std::chrono::steady_clock::now();
    for (int number = 1; number <= frames; ++number) drawFrame(number);
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    requireNoGlError();
    std::printf("%s on %s: %.3f ms per frame\n", exhibit.name.c_str(), rendererName().c_str(),
                elapsed.count() / frames);
}

// Scenes are built with the host's sine and cosine, whose last bits vary, so a few pixels may differ.
bool matches(const Image& image, const Image& expected) {
    constexpr int kLevels = 3;
    constexpr double kShare = 0.002;
    if (image.size != expected.size) throw std::runtime_error("the expected picture has another size");
    int different = 0;
    for (size_t i = 0; i < image.pixels.size(); ++i) {
        const glm::ivec3 error = glm::abs(glm::ivec3(image.pixels[i]) - glm::ivec3(expected.pixels[i]));
        if (std::max({error.r, error.g, error.b}) > kLevels) ++different;
    }
    const double share = different / static_cast<double>(image.pixels.size());
    std::printf("  %.2f%% of the pixels differ: %s\n", 100 * share, share <= kShare ? "ok" : "FAILED");
    return share <= kShare;
}

struct Command {
    std::vector<std::string> names;
    Setup setup;
    std::optional<std::array<int, 2>> size;
    std::string output, writeDirectory, checkDirectory;
    int frames = 0;

    void declare(CLI::App& app);
    int run();
};

void Command::declare(CLI::App& app) {
    std::vector<std::string> known;
    for (const Exhibit& exhibit : exhibits()) known.push_back(exhibit.name);
    app.add_option("scenes", names, "Scenes to show, one after the other")->check(CLI::IsMember(known));
    app.add_option("--size", size, "Width and height of a frame, as in 800x600")
        ->delimiter('x')
        ->check(CLI::Range(1, 8192));
    app.add_option("--time", setup.time, "Seconds into the animation")->capture_default_str();
    app.add_option("--keys", setup.keys, "Keys to press before the first frame");
    app.add_option("--drag", setup.drag, "Where to press and release the mouse")
        ->expected(2)
        ->check(CLI::Range(0.0, 1.0));
    app.add_option("--renderer", setup.requiredRenderer, "Fail unless GL_RENDERER contains this");

    auto* headless = app.add_option_group("Without a window", "These take all scenes if none is named");
    headless->add_option("-o,--output", output, "Write a PNG; several scenes make a sheet");
    headless->add_option("--frames", frames, "Draw this many frames, and print their time")
        ->check(CLI::Range(1, 1000000));
    headless->add_option("--write-pictures", writeDirectory, "Write a small picture of each scene into a directory");
    headless->add_option("--check-pictures", checkDirectory, "Compare each scene with its picture in a directory");
    headless->require_option(0, 1);
}

int Command::run() {
    Exhibits chosen = exhibits();
    if (!names.empty())
        std::erase_if(chosen, [&](const Exhibit& e) { return !std::count(names.begin(), names.end(), e.name); });
    if (!output.empty() && chosen.size() > 1) setup.size = kSheetCellSize;
    if (!writeDirectory.empty() || !checkDirectory.empty()) setup.size = kPictureSize;
    if (size) setup.size = {(*size)[0], (*size)[1]};

    if (!output.empty()) {
        savePng(chosen.size() == 1 ? renderOnce(chosen[0], setup) : renderSheet(chosen, setup), output);
        std::printf("wrote %s\n", output.c_str());
        return 0;
    }
    bool passed = true;
    for (const Exhibit& exhibit : chosen) {
        const std::string file = "/" + exhibit.name + ".png";
        if (frames > 0) {
            benchmark(exhibit, setup, frames);
        } else if (!writeDirectory.empty()) {
            savePng(renderOnce(exhibit, setup), writeDirectory + file);
        } else if (!checkDirectory.empty()) {
            passed &= matches(renderOnce(exhibit, setup), loadImage(checkDirectory + file));
        } else if (!names.empty()) {
            showInWindow(exhibit, setup);
        } else {
            std::printf("%-16s%s\n", exhibit.name.c_str(), exhibit.description.c_str());
        }
    }
    return passed ? 0 : 1;
}

}  // namespace
}  // namespace gallery

int main(int argc, char** argv) try {
    CLI::App app("Scenes on the plain GL API, for any driver. With no arguments, lists them.");
    gallery::Command command;
    command.declare(app);
    CLI11_PARSE(app, argc, argv);
    return command.run();
} catch (const std::exception& error) {
    std::fprintf(stderr, "gallery: %s\n", error.what());
    return 1;
}
