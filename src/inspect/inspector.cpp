// The observer: counts frames, draws and dispatches, and hands each event to the parts that were asked for.
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <list>
#include <mutex>

#include "gl/observer.h"
#include "inspect/checks/check.h"
#include "inspect/inspect.h"
#include "inspect/program_part.h"
#include "inspect/report/report.h"
#include "inspect/trace/events.h"
#include "inspect/trace/story.h"
#include "inspect/wording.h"
#include "support/float_mode.h"

namespace tessera::inspect {
namespace {

// Followed by a rule, as --ignore takes it.
constexpr std::string_view kIgnoreGroup = "tessera ignore ";
using gl::kStoryGroup;

void writeFile(const std::string& path, const std::string& contents, Findings& findings) {
    std::FILE* file = std::fopen(path.c_str(), "we");
    const bool written = file && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
    const bool closed = file && std::fclose(file) == 0;
    if (written && closed) return say(text("wrote {}", path));
    findings.addFailure(text("cannot write {}: {}", path, std::strerror(errno)));
}

class Inspector final : public gl::Observer {
public:
    Inspector() : options_(readOptions()), findings_(options_), sightings_(findings_) {
        beginFrame();
        gl::installedObserver = this;
        if (options_.check || options_.pixel || !options_.report.empty()) gl::wakeObserver();
    }

    void draw(const gl::ObservedContext& context, const pipeline::DrawState& state, const pipeline::DrawCall& call,
              bool isOfPixels) override {
        const std::lock_guard lock(mutex_);
        if (!inspect(context, state, call, draws_++, isOfPixels)) context.queue().draw(state, {}, call);
    }

    void dispatch(const gl::ObservedContext& context, const pipeline::DrawState& state,
                  const pipeline::DrawCall& call) override {
        const std::lock_guard lock(mutex_);
        if (!inspect(context, state, call, dispatches_++, false)) context.queue().dispatch(state, {}, call.groups);
    }

    void filled(const gl::ObservedContext& context, std::string_view how, std::string_view framebuffer,
                const pipeline::Framebuffer& targets) override {
        const std::lock_guard lock(mutex_);
        Replayer replayer = replayerOf(context);
        hasFills_ = true;
        attempt([&] {
            sightings_.settle(replayer);
            forEachStory([&](Story& story) { story.afterFill(replayer, how, framebuffer, targets); });
            if (report_) report_->afterFill(replayer, how, framebuffer, targets);
        });
        if (report_) replayer.queue.finish();
    }

    // A program that has never swapped renders off screen, and its frames end when it fetches them.
    void delivered(const gl::ObservedContext& context, bool bySwap) override {
        const std::lock_guard lock(mutex_);
        swaps_ |= bySwap;
        Replayer replayer = replayerOf(context);
        attempt([&] { sightings_.settle(replayer); });
        if (bySwap ? hasRunShaders() || hasFills_ : !swaps_ && hasRunShaders()) endFrame(replayer);
    }

    void failed(Failure failure, std::string_view message) override {
        constexpr Finding::Kind kKinds[] = {Finding::Kind::GlError, Finding::Kind::NeedlessEnable,
                                            Finding::Kind::CompileError, Finding::Kind::EmptyDraw};
        const std::lock_guard lock(mutex_);
        if (options_.check) findings_.addError(kKinds[static_cast<size_t>(failure)], message, betweenDraws());
    }

    void missedUniform(const gl::ObservedProgram& program, std::string_view name) override {
        const std::lock_guard lock(mutex_);
        if (!options_.check) return;
        ProgramNotes& notes = notesOf(program);
        if (findings_.isNew(text("{} location {}", notes.serial, glsl::splitSubscript(name).base)))
            explainMissingUniform(notes.traced(program), program, name, betweenDraws(), findings_);
    }

    void setUniform(const gl::ObservedProgram& program, unsigned index) override {
        const std::lock_guard lock(mutex_);
        if (options_.check) notesOf(program).setUniforms.insert(index);
    }

    void enteredGroup(std::string_view name) override {
        const std::lock_guard lock(mutex_);
        if (name.starts_with(kIgnoreGroup)) findings_.ignore(name.substr(kIgnoreGroup.size()));
        if (!name.starts_with(kStoryGroup)) return;
        if (const std::optional<Pixel> pixel = parsePixel(name.substr(kStoryGroup.size()))) askedStory_.emplace(*pixel);
    }

    void leftGroup(const gl::ObservedContext& context, std::string_view name) override {
        std::unique_lock lock(mutex_);
        if (name.starts_with(kIgnoreGroup)) findings_.stopIgnoring(name.substr(kIgnoreGroup.size()));
        if (!name.starts_with(kStoryGroup) || !askedStory_) return;
        const std::string story = askedStory_->tell("");
        askedStory_.reset();
        lock.unlock();
        for (size_t start = 0, end = 0; start < story.size(); start = end + 1) {
            end = std::min(story.find('\n', start), story.size());
            context.sendDebugMessage(std::string_view(story).substr(start, end - start));
        }
    }

    // At exit. What has been drawn since the last frame ended is one too.
    void finish() {
        if (getpid() != process_) return;
        const std::lock_guard lock(mutex_);
        const FloatModeScope floatMode;
        if (hasRunShaders() || (hasFills_ && frame_ == 0)) {
            pipeline::Queue queue(*device_);
            Replayer replayer(*device_, queue, supplies_);
            endFrame(replayer);
        }
        if (frame_ <= options_.frame && (options_.pixel || !options_.report.empty()))
            say(text("there is no frame {}: the program drew {}, counted from 0", options_.frame,
                     counted(frame_, "frame")));
        if (options_.check) say(findings_.summary(frame_));
    }

private:
    // False, and does nothing, if nobody asks about the draw or dispatch.
    bool inspect(const gl::ObservedContext& context, const pipeline::DrawState& state, const pipeline::DrawCall& call,
                 uint64_t number, bool isOfPixels) {
        const auto programs = isOfPixels ? std::vector<const gl::ObservedProgram*>() : context.programs();
        const bool checks = options_.check && !isOfPixels;
        const auto hasPrints = [](const gl::ObservedProgram* program) { return program->reflection().prints; };
        const bool prints = !options_.pixel && std::ranges::any_of(programs, hasPrints);
        if (!checks && !prints && !story_ && !askedStory_ && !report_) return false;

        Replayer replayer = replayerOf(context);
        Draw draw = {context, state, call, replayer, untraced_, frame_, number, isOfPixels};
        std::list<ProgramPart> states;
        std::vector<Draw> parts;
        if (programs.size() == 1) {
            draw.observed = programs[0];
            draw.notes = &notesOf(*programs[0]);
        } else if (ProgramPart::hasRoom(programs)) {
            parts.reserve(programs.size());
            for (size_t i = 0; i < programs.size(); ++i) {
                parts.push_back({context, states.emplace_back(state, programs, i).state(), call, replayer, untraced_,
                                 frame_, number, false, programs[i], &notesOf(*programs[i]),
                                 i > 0 ? &parts[i - 1] : nullptr});
            }
            draw.parts = parts.data();
            draw.partCount = parts.size();
        } else {
            draw.isOpaque = true;
        }
        runInspected(draw, checks, prints);
        return true;
    }

    // The real thing, between the experiments on it.
    void runInspected(const Draw& draw, bool checks, bool prints) {
        Replayer& replayer = draw.replayer;
        const bool prepared = attempt([&] {
            if (checks) sightings_.beforeDraw(draw);
            if (checks) checkBindings(draw, findings_);
            if (checks) checkShaders(draw, findings_, sightings_);
            if (prints) logPrints(draw, options_.mostPrints);
            forEachStory([&](Story& story) { story.beforeDraw(draw); });
            if (report_) report_->beforeDraw(draw);
        });
        replayer.queue.finish();
        const auto start = std::chrono::steady_clock::now();
        const uint64_t passed = replayer.perform(draw.state, draw.call);
        replayer.queue.finish();
        const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
        if (!prepared || draw.context.isLost()) return;
        attempt([&] {
            if (checks) sightings_.afterDraw(draw, passed);
            if (checks) checkEffect(draw, passed, findings_);
            forEachStory([&](Story& story) { story.afterDraw(draw); });
            if (report_) report_->afterDraw(draw, passed, elapsed.count());
        });
    }

    bool hasRunShaders() const { return draws_ != 0 || dispatches_ != 0; }

    Replayer replayerOf(const gl::ObservedContext& context) {
        // Buffers and images belong to one lane of a device.
        if (device_ && device_ != context.device()) {
            pipeline::Queue queue(*device_);
            Replayer last(*device_, queue, supplies_);
            attempt([&] { sightings_.settle(last); });
            supplies_.captured = nullptr;
        }
        device_ = context.device();
        return {*device_, context.queue(), supplies_};
    }

    ProgramNotes& notesOf(const gl::ObservedProgram& program) {
        if (const auto found = programs_.find(program.identity()); found != programs_.end()) return found->second;
        std::erase_if(programs_, [](const auto& entry) { return entry.first.expired(); });
        ProgramNotes& notes = programs_[program.identity()];
        notes.serial = ++programCount_;
        return notes;
    }

    std::string betweenDraws() const { return text("frame {}, before draw {}", frame_, draws_); }

    void forEachStory(FunctionRef<void(Story&)> visit) {
        if (story_) visit(*story_);
        if (askedStory_) visit(*askedStory_);
    }

    // The application goes on even if its draws are too large to be looked into.
    bool attempt(FunctionRef<void()> work) {
        try {
            work();
            return true;
        } catch (const std::bad_alloc&) {
            if (!std::exchange(ranOutOfMemory_, true)) logLine("there is not enough memory to inspect every draw");
            return false;
        }
    }

    void beginFrame() {
        if (frame_ != options_.frame) return;
        if (options_.pixel) story_.emplace(*options_.pixel);
        if (!options_.report.empty()) report_.emplace();
    }

    void endFrame(Replayer& replayer) {
        attempt([&] {
            sightings_.settle(replayer);
            findings_.endFrame();
            const std::string story = story_ ? story_->tell(text(" of frame {}", frame_)) : "";
            if (story_) say(story);
            if (!report_) return;
            FrameReport frame = report_->finish(replayer);
            frame.title = text("Frame {} of {}", frame_, program_invocation_short_name);
            frame.renderer = text("Tessera ({})", replayer.device.description());
            frame.story = story;
            frame.findings = findings_.all();
            writeFile(options_.report, pageOf(frame), findings_);
        });
        story_.reset();
        report_.reset();
        ++frame_;
        draws_ = dispatches_ = 0;
        hasFills_ = false;
        beginFrame();
    }

    const Options options_;
    const pid_t process_ = getpid();
    std::recursive_mutex mutex_;  // a lost context's message may run the application's callback in the midst of a draw

    uint64_t frame_ = 0, draws_ = 0, dispatches_ = 0;
    bool hasFills_ = false, swaps_ = false, ranOutOfMemory_ = false;

    std::shared_ptr<pipeline::Device> device_;
    Supplies supplies_;
    std::map<std::weak_ptr<const void>, ProgramNotes, std::owner_less<>> programs_;
    uint64_t programCount_ = 0;
    UntracedStages untraced_;

    Findings findings_;
    Sightings sightings_;
    std::optional<Story> story_, askedStory_;
    std::optional<Report> report_;
};

}  // namespace

void install() {
    // Never destroyed: programs call GL from their own exit handlers.
    static Inspector& inspector = *new Inspector;
    [[maybe_unused]] static const int registered = gl::observer() ? std::atexit([] { inspector.finish(); }) : 0;
}

}  // namespace tessera::inspect
