// tessera view: a window that follows the files as they are saved.
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl2.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <utility>

#include "tools/kit/context.h"
#include "tools/kit/image.h"
#include "tools/workbench/sketch.h"

namespace tessera::workbench {
namespace {

using Kind = UniformType::Kind;

void print(std::FILE* stream, const std::string& lines) {
    std::fputs(lines.c_str(), stream);
    std::fflush(stream);
}

// Times, and not notifications, since editors save by renaming and home folders may be on a network.
class Watcher {
public:
    explicit Watcher(const Options& options) : paths_(options.shaders) {
        paths_.push_back(options.model);
        for (const auto& [sampler, path] : options.textures) paths_.push_back(path);
    }

    // True the first time too.
    bool changed() {
        std::vector<std::pair<std::filesystem::file_time_type, uintmax_t>> stamps;
        std::error_code missing;
        for (const std::string& path : paths_)
            stamps.emplace_back(std::filesystem::last_write_time(path, missing),
                                std::filesystem::file_size(path, missing));
        return std::exchange(stamps_, stamps) != stamps;
    }

private:
    std::vector<std::string> paths_;
    std::vector<std::pair<std::filesystem::file_time_type, uintmax_t>> stamps_;
};

bool isColor(const Uniform& uniform) {
    const auto mentions = [&](const char* part) { return uniform.name.find(part) != std::string::npos; };
    return uniform.type.kind == Kind::Float && uniform.type.columns == 1 && uniform.type.rows >= 3 &&
           (mentions("olor") || mentions("olour") || mentions("tint") || mentions("Tint"));
}

bool editColumn(const Uniform& uniform, const char* label, double* values) {
    const int rows = uniform.type.rows;
    if (isColor(uniform)) {
        vec4 color = {values[0], values[1], values[2], values[3]};
        if (!(rows == 3 ? ImGui::ColorEdit3 : ImGui::ColorEdit4)(label, &color.r, ImGuiColorEditFlags_Float))
            return false;
        std::copy_n(&color.r, rows, values);
        return true;
    }
    if (uniform.type.kind == Kind::Bool && rows == 1) {
        bool truth = *values != 0;
        const bool toggled = ImGui::Checkbox(label, &truth);
        *values = truth;
        return toggled;
    }
    const Kind kind = uniform.type.kind;
    if (kind == Kind::Float)
        return ImGui::DragScalarN(label, ImGuiDataType_Double, values, rows, 0.005f, nullptr, nullptr, "%.3f");
    const double low = kind == Kind::Int ? INT32_MIN : 0, high = kind == Kind::Bool ? 1 : INT32_MAX;
    return ImGui::DragScalarN(label, ImGuiDataType_Double, values, rows, 0.1f, &low, &high, "%.0f",
                              ImGuiSliderFlags_AlwaysClamp);
}

void showControl(Uniform& uniform) {
    if (uniform.meaning || uniform.type.kind == Kind::Sampler) return;
    for (int column = 0; column < uniform.type.columns; ++column) {
        const std::string label = uniform.name + (uniform.type.columns > 1 ? "[" + std::to_string(column) + "]" : "");
        uniform.chosen |=
            editColumn(uniform, label.c_str(), &uniform.value[static_cast<size_t>(column) * uniform.type.rows]);
    }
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
    Viewer(const Options& options, GLFWwindow* window)
        : options_(options),
          window_(window),
          watcher_(options),
          moment_{options.size, framingCamera(options.size), options.time} {}

    void run() {
        while (!glfwWindowShouldClose(window_)) {
            const double start = glfwGetTime();
            if (watcher_.changed()) reload();
            ImGui_ImplOpenGL2_NewFrame();
            ImGui_ImplGlfw_NewFrame();
            ImGui::NewFrame();
            glfwGetFramebufferSize(window_, &moment_.size.x, &moment_.size.y);
            moment_.size = glm::max(moment_.size, 1);
            followKeys();
            followMouse();
            if (showsPanel_) showPanel();
            if (showsPanel_ && !story_.empty()) showStory();
            draw();
            advance(start);
        }
    }

private:
    void reload() {
        try {
            auto fresh = std::make_unique<Sketch>(options_);
            if (sketch_) keepChoices(*fresh);
            sketch_ = std::move(fresh);
            errors_.clear();
            print(stderr, sketch_->notes);
            print(stdout, "loaded\n");
        } catch (const std::exception& error) {
            errors_ = std::string(error.what()) + "\n";
            showsPanel_ = true;
            print(stderr, errors_);
        }
    }

    void keepChoices(Sketch& fresh) const {
        for (const Uniform& old : sketch_->uniforms) {
            Uniform* uniform = findUniform(fresh.uniforms, old.name);
            if (!old.chosen || !uniform || uniform->type.token != old.type.token) continue;
            uniform->value = old.value;
            uniform->chosen = true;
        }
    }

    void followKeys() {
        if (ImGui::GetIO().WantTextInput) return;
        // Typed characters are queued, where a key's state would miss a press that is shorter than a frame.
        for (const ImWchar typed : ImGui::GetIO().InputQueueCharacters) {
            if (typed == 'q') glfwSetWindowShouldClose(window_, true);
            paused_ ^= typed == ' ';
            showsPanel_ ^= typed == 'h';
            wantsScreenshot_ |= typed == 's';
        }
    }

    vec2 toPixels(ImVec2 point) const {
        const ImVec2 scale = ImGui::GetIO().DisplayFramebufferScale;
        return {point.x * scale.x, static_cast<float>(moment_.size.y) - point.y * scale.y};
    }

    void followMouse() {
        const ImGuiIO& io = ImGui::GetIO();
        if (io.WantCaptureMouse || !ImGui::IsMousePosValid()) return;
        Camera& camera = moment_.camera;
        camera.distance = glm::clamp(camera.distance * std::pow(0.9f, io.MouseWheel), 0.05f, 1000.0f);
        if (ImGui::IsMouseDragging(ImGuiMouseButton_Left))
            camera.orbit(-0.008f * io.MouseDelta.x, 0.008f * io.MouseDelta.y);

        vec4& mouse = moment_.mouse;
        if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
            const vec2 start = toPixels(io.MouseClickedPos[0]);
            mouse = {toPixels(io.MousePos), start.x, ImGui::IsMouseClicked(ImGuiMouseButton_Left) ? start.y : -start.y};
        } else {
            mouse.z = -std::abs(mouse.z);
        }
        const ImVec2 moved = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
        if (sketch_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && moved.x == 0 && moved.y == 0) {
            const ivec2 pixel = glm::floor(toPixels({io.MousePos.x + 0.5f, io.MousePos.y + 0.5f}));
            story_ = "at " + std::to_string(moment_.time) + " s, ";
            for (const std::string& line : sketch_->tellStory(moment_, glm::clamp(pixel, ivec2(0), moment_.size - 1)))
                story_ += line + "\n";
            print(stdout, story_);
        }
    }

    void showPanel() {
        ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
        ImGui::Begin("Controls (h hides, q quits)", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
        ImGui::PushItemWidth(200);
        ImGui::Checkbox("Pause (space)", &paused_);
        ImGui::SameLine();
        wantsScreenshot_ |= ImGui::Button("Screenshot (s)");
        ImGui::DragScalar("seconds", ImGuiDataType_Double, &moment_.time, 0.01f, nullptr, nullptr, "%.2f");
        if (sketch_) std::for_each(sketch_->uniforms.begin(), sketch_->uniforms.end(), showControl);
        ImGui::Separator();
        ImGui::TextUnformatted(status_.c_str());
        ImGui::PushTextWrapPos(ImGui::GetIO().DisplaySize.x - 30);
        if (!errors_.empty()) ImGui::TextColored({1, 0.45f, 0.4f, 1}, "%s", errors_.c_str());
        ImGui::PopTextWrapPos();
        ImGui::End();
    }

    void showStory() {
        const ImVec2 display = ImGui::GetIO().DisplaySize;
        ImGui::SetNextWindowPos({10, display.y - 10}, ImGuiCond_Appearing, {0, 1});
        ImGui::SetNextWindowSize({0.7f * display.x, 0.36f * display.y}, ImGuiCond_Appearing);
        bool isOpen = true;
        ImGui::Begin("The pixel's story", &isOpen, ImGuiWindowFlags_HorizontalScrollbar);
        ImGui::TextUnformatted(story_.c_str());
        ImGui::End();
        if (!isOpen) story_.clear();
    }

    void draw() {
        sketch_ ? sketch_->draw(moment_) : glClear(GL_COLOR_BUFFER_BIT);
        if (std::exchange(wantsScreenshot_, false)) takeScreenshot();
        // The panel draws with fixed function, from client memory.
        glUseProgram(0);
        glBindVertexArray(0);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glActiveTexture(GL_TEXTURE0);
        ImGui::Render();
        ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
        glfwSwapBuffers(window_);
    }

    void takeScreenshot() {
        try {
            const std::string path = freePath(options_.output);
            savePng(readFramebuffer(moment_.size), path);
            status_ = "wrote " + path + "\n";
        } catch (const std::exception& error) {
            status_ = std::string(error.what()) + "\n";
        }
        print(stdout, status_);
    }

    // Nothing paces a software driver's swaps, so without the wait a still picture would take every core.
    void advance(double frameStart) {
        const bool moves =
            sketch_ && !paused_ && std::any_of(sketch_->uniforms.begin(), sketch_->uniforms.end(), [](auto& uniform) {
                return uniform.meaning == Meaning::Time || uniform.meaning == Meaning::Frame;
            });
        const double period = moves ? 1.0 / 60 : 0.25;
        glfwWaitEventsTimeout(std::max(frameStart + period - glfwGetTime(), 0.001));
        moment_.timeStep = moves ? glfwGetTime() - frameStart : 0;
        moment_.time += moment_.timeStep;
        moment_.frame += moves ? 1 : 0;
    }

    const Options& options_;
    GLFWwindow* window_;
    Watcher watcher_;
    Moment moment_;
    std::unique_ptr<Sketch> sketch_;  // the last that loaded
    std::string errors_, story_, status_ = "Drag to orbit, scroll to zoom,\nclick a pixel for its story.";
    bool paused_ = false, showsPanel_ = true, wantsScreenshot_ = false;
};

}  // namespace

void view(const Options& options) {
    GLFWwindow* window = openWindow({Api::Gl21, options.size, options.samples}, "tessera view");
    requireRenderer("Tessera");
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL2_Init();
    Viewer(options, window).run();
    ImGui_ImplOpenGL2_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
}

}  // namespace tessera::workbench
