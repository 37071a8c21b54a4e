#include "tools/view/viewer.h"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl2.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

#include "tools/kit/context.h"
#include "tools/kit/image.h"
#include "tools/view/input.h"
#include "tools/view/watcher.h"
#include "tools/view/widgets.h"
#include "tools/workbench/controls.h"
#include "tools/workbench/sketch.h"

namespace tessera::workbench {
namespace {

constexpr double kFastestPeriod = 1.0 / 60;

void print(std::FILE* stream, const std::string& lines) {
    std::fputs(lines.c_str(), stream);
    std::fflush(stream);
}

// The first of NAME.png, NAME-2.png... that does not exist.
std::string freePath(const std::filesystem::path& wanted) {
    std::filesystem::path path = wanted;
    for (int number = 2; std::filesystem::exists(path); ++number)
        path.replace_filename(wanted.stem().string() + "-" + std::to_string(number) + wanted.extension().string());
    return path;
}

class Viewer {
public:
    Viewer(const Options& options, std::string screenshot, GLFWwindow* window, Keys& keys)
        : options_(options), screenshot_(std::move(screenshot)), window_(window), keys_(keys), moment_(options) {
        moment_.timeStep = kFastestPeriod;
    }

    void run() {
        watcher_.follow({options_.shaders.begin(), options_.shaders.end()});
        for (reload(false); !glfwWindowShouldClose(window_);) {
            const double start = glfwGetTime();
            if (const Inputs changed = watcher_.changes(); !changed.empty())
                reload(!changed.contains(options_.controls));
            ImGui_ImplOpenGL2_NewFrame();
            ImGui_ImplGlfw_NewFrame();
            ImGui::NewFrame();
            followSize();
            for (const char letter : keys_.take(moment_.keyboard, sketch_ && sketch_->readsKeyboard())) obey(letter);
            const bool clicked = followMouse(moment_);
            if (showsPanel_) showPanel();
            if (sketch_) attempt([&] { draw(clicked); });
            if (showsPanel_ && !story_.empty() && !showStory(story_)) story_.clear();
            present();
            advance(start);
        }
    }

private:
    // A failure is shown, and the window stays.
    void attempt(const std::function<void()>& work) {
        try {
            work();
        } catch (const std::exception& error) {
            const std::string message = std::string(error.what()) + "\n";
            if (std::exchange(errors_, message) != message) print(stderr, message);
            showsPanel_ = true;
        }
    }

    void reload(bool keepsChoices) {
        errors_.clear();
        inputs_.clear();
        attempt([&] {
            auto fresh = std::make_unique<Sketch>(options_, inputs_, true);
            if (sketch_ && keepsChoices) keepChoices(*fresh);
            sketch_ = std::move(fresh);
            shown_ = shown_ < sketch_->views().size() ? shown_ : 0;
            // Shaders set their buffers up in frame 0.
            if (sketch_->hasFeedback()) moment_.frame = 0;
            print(stderr, sketch_->notes);
            print(stdout, "loaded\n");
        });
        inputs_.insert(options_.shaders.begin(), options_.shaders.end());
        watcher_.follow(inputs_);
    }

    void keepChoices(Sketch& fresh) const {
        for (const Uniform& old : sketch_->uniforms) {
            Uniform* uniform = findUniform(fresh.uniforms, old.name);
            if (!old.chosen || !uniform || uniform->type.token != old.type.token) continue;
            uniform->value = old.value;
            uniform->range = uniform->range ? uniform->range : old.range;
            uniform->chosen = true;
        }
    }

    // A new size empties the buffers.
    void followSize() {
        ivec2 size;
        glfwGetFramebufferSize(window_, &size.x, &size.y);
        size = glm::max(size, 1);
        if (std::exchange(moment_.size, size) != size && sketch_ && sketch_->hasFeedback()) moment_.frame = 0;
    }

    void obey(char letter) {
        if (letter == 'q') glfwSetWindowShouldClose(window_, true);
        paused_ ^= letter == ' ';
        showsPanel_ ^= letter == 'h';
        wantsScreenshot_ |= letter == 's';
        if (!sketch_) return;
        if (letter == 'b') shown_ = (shown_ + 1) % sketch_->views().size();
        if (letter == 'r') attempt([&] { restart(); });
        if (letter == 'w') attempt([&] { save(); });
    }

    void restart() {
        sketch_->restart(moment_.size);
        moment_.time = options_.time;
        moment_.frame = 0;
    }

    void save() {
        if (options_.controls.empty()) throw std::runtime_error("name a file for the controls, with --controls");
        saveControls(sketch_->uniforms, options_.controls);
        watcher_.changes();
        tell("saved " + options_.controls);
    }

    void tell(const std::string& news) {
        status_ = news;
        print(stdout, news + "\n");
    }

    void showButton(const char* label, char letter) {
        if (ImGui::Button(label)) obey(letter);
        if (ImGui::IsItemHovered()) {
            ImGui::SetTooltip("%s%s", sketch_ && sketch_->readsKeyboard() ? "Ctrl+" : "",
                              letter == ' ' ? "space" : std::string(1, letter).c_str());
        }
    }

    // The slider's end doubles whenever time reaches it, but not while it is being dragged there.
    void showTime() {
        constexpr double kStart = 0;
        ImGui::SliderScalar("seconds", ImGuiDataType_Double, &moment_.time, &kStart, &duration_, "%.2f");
        scrubs_ = ImGui::IsItemActive();
        while (!scrubs_ && moment_.time > duration_ && duration_ < 1e12) duration_ *= 2;
    }

    void showBuffers() {
        const std::vector<const Canvas*> views = sketch_->views();
        if (views.size() < 2 || !ImGui::BeginCombo("buffer", views[shown_]->name.c_str())) return;
        for (size_t i = 0; i < views.size(); ++i) {
            if (ImGui::Selectable(views[i]->name.c_str(), i == shown_)) shown_ = i;
        }
        ImGui::EndCombo();
    }

    void showPanel() {
        ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
        ImGui::SetNextWindowSizeConstraints({0, 0}, {FLT_MAX, ImGui::GetIO().DisplaySize.y - 20});
        if (ImGui::Begin("Controls (h hides, q quits)", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
            ImGui::PushItemWidth(200);
            showButton(paused_ ? "Play ###pause" : "Pause###pause", ' ');
            ImGui::SameLine();
            showButton("Restart", 'r');
            ImGui::SameLine();
            showButton("Screenshot", 's');
            showTime();
            if (sketch_) showControls();
            ImGui::Separator();
            ImGui::TextUnformatted(reading_.empty() ? "Click a pixel for its story." : reading_.c_str());
            ImGui::TextDisabled("%s", status_.c_str());
            ImGui::PushTextWrapPos(ImGui::GetIO().DisplaySize.x - 30);
            if (!errors_.empty()) ImGui::TextColored({1, 0.45f, 0.4f, 1}, "%s", errors_.c_str());
            ImGui::PopTextWrapPos();
        }
        ImGui::End();
    }

    void showControls() {
        showBuffers();
        for (Uniform& uniform : sketch_->uniforms) {
            if (isControl(uniform)) showControl(uniform);
        }
        if (std::ranges::any_of(sketch_->uniforms, isControl)) showButton("Save controls", 'w');
    }

    const Canvas& shownCanvas() const { return *sketch_->views()[shown_]; }

    // A buffer of another size is stretched over the window.
    std::optional<ivec2> pointedPixel() const {
        const std::optional<ivec2> pixel = pixelUnderPointer(moment_.size);
        if (!pixel) return std::nullopt;
        return ivec2((vec2(*pixel) + 0.5f) * vec2(shownCanvas().size()) / vec2(moment_.size));
    }

    void draw(bool clicked) {
        moment_.date = paused_ ? moment_.date : today();
        sketch_->draw(moment_, std::exchange(advanced_, false) ? Sketch::Extent::Whole : Sketch::Extent::Again);
        const std::optional<ivec2> pixel = pointedPixel();
        if (clicked && pixel) tellStory(*pixel);
        shownCanvas().bindForReading();
        reading_ = pixel ? readingAt(*pixel) : "";
        if (!std::exchange(wantsScreenshot_, false)) return;
        const std::string path = freePath(screenshot_);
        savePng(readFramebuffer(shownCanvas().size()), path);
        tell("wrote " + path);
    }

    static std::string readingAt(ivec2 pixel) {
        vec4 value;
        glReadPixels(pixel.x, pixel.y, 1, 1, GL_RGBA, GL_FLOAT, &value);
        char line[128];
        std::snprintf(line, sizeof line, "%d,%d: (%.4g, %.4g, %.4g, %.4g)", pixel.x, pixel.y, value.r, value.g, value.b,
                      value.a);
        return line;
    }

    void tellStory(ivec2 pixel) {
        story_ = sketch_->tellStory(moment_, pixel);
        if (story_.empty()) return;
        story_[0] = "at " + std::to_string(moment_.time) + " s, " + story_[0];
        for (const std::string& line : story_) print(stdout, line + "\n");
    }

    void present() {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        if (sketch_) {
            const ivec2 from = shownCanvas().size(), to = moment_.size;
            shownCanvas().bindForReading();
            glBlitFramebuffer(0, 0, from.x, from.y, 0, 0, to.x, to.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        }
        // The panel draws with fixed function, from client memory.
        glUseProgram(0);
        glBindVertexArray(0);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glBindTextureUnit(0, 0);
        glBindSampler(0, 0);
        ImGui::Render();
        ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
        glfwSwapBuffers(window_);
    }

    // Nothing paces a software driver's swaps, so without the wait a still picture would take every core.
    void advance(double frameStart) {
        const auto changes = [](const Uniform& uniform) {
            return uniform.meaning == Meaning::Time || uniform.meaning == Meaning::Frame ||
                   uniform.meaning == Meaning::Date;
        };
        advanced_ =
            sketch_ && !paused_ &&
            (sketch_->hasFeedback() || sketch_->readsKeyboard() || std::ranges::any_of(sketch_->uniforms, changes));
        glfwWaitEventsTimeout(std::max(frameStart + (advanced_ ? kFastestPeriod : 0.1) - glfwGetTime(), 0.001));
        if (!advanced_) return;
        moment_.timeStep = glfwGetTime() - frameStart;
        moment_.time += scrubs_ ? 0 : moment_.timeStep;
        ++moment_.frame;
    }

    const Options& options_;
    std::string screenshot_;
    GLFWwindow* window_;
    Keys& keys_;
    Watcher watcher_;
    Moment moment_;
    Inputs inputs_;
    std::unique_ptr<Sketch> sketch_;  // the last that loaded
    size_t shown_ = 0;                // among its views
    double duration_ = 10;
    std::vector<std::string> story_;
    std::string errors_, reading_, status_ = "Drag to orbit, scroll to zoom.";
    bool paused_ = false, scrubs_ = false, advanced_ = false, showsPanel_ = true, wantsScreenshot_ = false;
};

}  // namespace

void view(const Options& options, const std::string& screenshot) {
    GLFWwindow* window = openWindow({.size = options.size}, "tessera view");
    requireRenderer("Tessera");
    Keys keys(window);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL2_Init();
    Viewer(options, screenshot, window, keys).run();
    ImGui_ImplOpenGL2_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
}

}  // namespace tessera::workbench
