#include "tools/render/render.h"

#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "tools/kit/context.h"
#include "tools/kit/image.h"
#include "tools/render/progress.h"
#include "tools/tessera/output.h"
#include "tools/workbench/sketch.h"

namespace tessera::workbench {
namespace {

namespace fs = std::filesystem;

// Those that the command line names. The others are known once the sketch has loaded.
std::vector<std::string> namedInputs(const Options& options) {
    std::vector<std::string> inputs = options.shaders;
    inputs.insert(inputs.end(), {options.model, options.environment, options.controls});
    for (const auto& [sampler, file] : options.project.textures) inputs.push_back(file);
    return inputs;
}

bool writesFiles(const Output& output) {
    return output.kind() != Output::Kind::None && output.kind() != Output::Kind::Raw;
}

int frameCount(const Job& job) { return std::max(job.output.frames, 1); }

// From 0 after the warm-up.
bool isWritten(const Job& job, int frame) { return frame >= 0 && frame % job.shardCount == job.shard % job.shardCount; }

// All of them before the first is written.
void checkFiles(const Job& job, const std::vector<std::string>& inputs) {
    const std::string& report = job.inspection.report;
    for (int frame = 0; writesFiles(job.output) && frame < frameCount(job); ++frame) {
        if (!isWritten(job, frame)) continue;
        const std::string path = job.output.pathOf(frame);
        tool::requireReplaceable("-o", path, inputs);
        if (!report.empty() &&
            weakly_canonical(absolute(fs::path(path))) == weakly_canonical(absolute(fs::path(report))))
            throw std::runtime_error("-o and --report both name " + report);
    }
}

void checkOutput(const Job& job) {
    const Output::Kind kind = job.output.kind();
    if (job.inspection.frame >= static_cast<unsigned>(frameCount(job)))
        throw std::runtime_error("--frame counts from 0, and must be less than --frames");
    if (kind == Output::Kind::None && !job.inspection.isWanted())
        throw std::runtime_error("name the picture to write: -o FILE.png");
    if (job.output.depth != 8 && kind != Output::Kind::Png) throw std::runtime_error("--depth is for a .png file");
    if (kind == Output::Kind::Raw && isatty(STDOUT_FILENO))
        throw std::runtime_error("-o - writes raw RGB for another program. For a video, write -o FILE.mp4");
    if ((kind == Output::Kind::Raw || kind == Output::Kind::Video) && job.shardCount > 1)
        throw std::runtime_error("--shard writes numbered files, which a video does not have");
    checkFiles(job, namedInputs(job.options));
}

// A frame depends only on its number and on the frames before it.
Moment momentOf(const Job& job, int number) {
    Moment moment(job.options);
    moment.frame = number;
    moment.timeStep = 1 / job.output.framesPerSecond;
    moment.time += number * moment.timeStep;
    moment.date.w = static_cast<float>(moment.time);
    moment.keyboard = job.keyboard;
    if (number > 0) moment.keyboard.pressed.reset();
    return moment;
}

// A shard of a sketch with feedback fills the buffers for the other shards' frames too, so that its own are right.
void drawFrames(const Job& job, Sketch& sketch, const Canvas& canvas, Sink& sink) {
    const bool drawsAll = sketch.hasFeedback() || (job.inspection.isWanted() && job.shardCount == 1);
    std::vector<int> frames;
    for (int frame = -job.warmUp; frame < frameCount(job); ++frame) {
        if (drawsAll || isWritten(job, frame)) frames.push_back(frame);
    }
    while (!frames.empty() && !isWritten(job, frames.back())) frames.pop_back();
    Progress progress(static_cast<int>(frames.size()));
    for (const int frame : frames) {
        const bool isWhole = isWritten(job, frame) || job.inspection.isWanted();
        sketch.draw(momentOf(job, job.warmUp + frame), isWhole ? Sketch::Extent::Whole : Sketch::Extent::Memory);
        canvas.bindForReading();
        if (isWritten(job, frame)) {
            sink.write(frame);
        } else {
            readFramebuffer({1, 1});  // which ends the frame for the debugger
            glFinish();
        }
        requireNoGlError();
        progress.advance();
    }
    sink.finish();
}

}  // namespace

void render(const Job& job) {
    checkOutput(job);
    tool::Inspection inspection = job.inspection;
    if (!inspection.pixel.empty() || !inspection.report.empty()) inspection.frame += job.warmUp;
    beginInspection(inspection, namedInputs(job.options));

    const HeadlessContext context({});
    requireRenderer("Tessera");
    Inputs inputs;
    Sketch sketch(job.options, inputs, job.output.isDeep());
    const Canvas& canvas = sketch.view(job.pass);
    std::fputs(sketch.notes.c_str(), stderr);
    if (sketch.hasFeedback() && job.shardCount > 1)
        std::fputs("note: frames depend on those before them, so each shard fills the buffers for all frames\n",
                   stderr);

    checkFiles(job, {inputs.begin(), inputs.end()});
    if (const fs::path folder = fs::path(job.output.path).parent_path(); !folder.empty())
        fs::create_directories(folder);
    drawFrames(job, sketch, canvas, *openSink(job.output, canvas.size()));
}

}  // namespace tessera::workbench
