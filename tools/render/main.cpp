// The command line of `tessera render`.
#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdlib>

#include "tools/render/render.h"
#include "tools/tessera/output.h"

namespace tessera::workbench {
namespace {

constexpr double kVideoSeconds = 5;
constexpr int kMostFrames = 10000000;

constexpr const char* kExamples = R"(Examples:
  tessera render waves.frag --time 2.5 --set speed=3 -o waves.png
  tessera render waves.frag --frames 300 --size 640x360 -o waves.mp4
  tessera render pbr.frag helmet.glb --environment studio.hdr -I lib -o helmet.exr
  tessera render shadertoy.json --warm-up 100 --texture A:iChannel1=wood.jpg -o toy.png
  tessera render waves.frag --check --pixel 400,300 --report waves.html
  tessera render waves.frag --frames 300 --shard $SLURM_ARRAY_TASK_ID/8 -o frames/waves.png)";

void addJobOptions(CLI::App& command, Job& job) {
    const auto setShard = [&job](const std::string& text) {
        const ivec2 shard = parsePair(text, '/').value_or(ivec2(0));
        if (shard.y < 1 || shard.y > 1000000 || shard.x < 0 || shard.x > shard.y)
            throw CLI::ValidationError("--shard", "'" + text + "' is not I/N, with I from 0 to N");
        job.shard = shard.x;
        job.shardCount = shard.y;
    };
    const auto holdKey = [&job](const std::string& name) {
        const std::optional<int> key = keyNamed(name);
        if (!key)
            throw CLI::ValidationError("--key", "'" + name + "' is no letter, digit, or name such as left or space");
        job.keyboard.press(*key);
    };
    command.add_option("--key", "A key that is held down from the first frame")
        ->each(holdKey)
        ->type_name("KEY")
        ->take_all();
    command
        .add_option("-o,--output", job.output.path, "A .png or .exr picture, a video such as .mp4, or - for raw RGB")
        ->type_name("FILE");
    command.add_option("--depth", job.output.depth, "Bits in each channel of a PNG file")
        ->check(CLI::IsMember({8, 16}));
    command.add_option("--pass", job.pass, "Write this buffer in place of the picture")->type_name("NAME");
    addInspectionOptions(command, job.inspection);
    CLI::Option* frames =
        command.add_option("--frames", job.output.frames, "Write NAME-0000.png and so on, or a video this long")
            ->check(CLI::Range(1, kMostFrames));
    command.add_option("--fps", job.output.framesPerSecond, "Frames in a second of time, 30 by default")
        ->check(CLI::Range(0.001, 100000.0));
    command.add_option("--warm-up", job.warmUp, "Frames to draw before the first that is written")
        ->check(CLI::Range(0, kMostFrames));
    command.add_option_function<std::string>("--shard", setShard, "Only every Nth frame. I counts from 0 or from 1")
        ->type_name("I/N")
        ->needs(frames)
        ->excludes("--pixel", "--report");
}

int parseAndRender(int argc, char** argv) {
    CLI::App command("Draw shaders to pictures or video, without a window", "tessera render");
    Job job;
    addOptions(*command.footer(kExamples), job.options);
    addJobOptions(command, job);
    CLI11_PARSE(command, argc, argv);
    if (job.output.kind() == Output::Kind::Video && job.output.frames == 0)
        job.output.frames = static_cast<int>(std::ceil(kVideoSeconds * job.output.framesPerSecond));
    render(job);
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tessera::workbench

int main(int argc, char** argv) {
    tessera::tool::reportFailedWrites();
    return tessera::tool::runCommandLine([&] { return tessera::workbench::parseAndRender(argc, argv); });
}
