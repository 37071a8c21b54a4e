// A project made ready to draw: its programs, model, textures, buffers and uniforms.
//
// A sketch is a list of steps. Each draws one pass to one canvas, with a batch for each mesh: a program, and what its
// samplers read. plan.cpp makes the steps, bindings.cpp finds what their samplers and uniforms stand for, and
// sketch.cpp draws them.
#pragma once

#include <list>

#include "tools/workbench/memory.h"
#include "tools/workbench/moment.h"

namespace tessera::workbench {

constexpr vec4 kLightPosition = {-2.5f, 4, 2.5f, 1};  // unless u_light is set

class Sketch {
public:
    // Reads every file, and throws if anything is wrong with one. The GL context is current. `isDeep` keeps the
    // picture in floats.
    Sketch(const Options& options, Inputs& inputs, bool isDeep);

    enum class Extent : uint8_t {
        Whole,
        Memory,  // only what later frames can read
        Again,   // the last frame once more, from what the buffers held before it
    };
    void draw(const Moment& moment, Extent extent = Extent::Whole);
    // Draws again, and returns the driver's account of one pixel, which counts from the bottom left.
    std::vector<std::string> tellStory(const Moment& moment, ivec2 pixel);
    // As before the first frame.
    void restart(ivec2 size);

    // Those that hold colours, with the picture first.
    std::vector<const Canvas*> views() const;
    // By a pass's or a sampler's name. Throws if there is none.
    const Canvas& view(const std::string& name) const;

    // Whether a frame depends on those before it.
    bool hasFeedback() const { return hasFeedback_; }
    bool readsKeyboard() const { return keyboard_.object != 0; }

    std::vector<Uniform> uniforms;
    std::string notes;  // lines for the user

private:
    struct Binding {
        const Program::Use* use = nullptr;
        Canvas* canvas = nullptr;          // whose textures come and go
        const Texture* texture = nullptr;  // or else one that stays
        bool isDepth = false;
        SamplerObject sampler;

        const Texture* current() const { return !canvas ? texture : isDepth ? &canvas->depth() : &canvas->color(); }
    };
    struct Batch {
        Program* program = nullptr;
        const Mesh* mesh = nullptr;  // null in a dispatch
        std::vector<Binding> bindings;
    };
    struct Step {
        Pass pass;
        Canvas* canvas = nullptr;
        bool drawsModel = false, clears = false;
        int patchCorners = 0;
        std::vector<Batch> batches;
        bool writesMemory = false;

        // Of a pyramid's level: it reads `input`, and on the way up `coarser` too.
        Canvas *input = nullptr, *coarser = nullptr;
        int depth = 0;
    };

    // ---- plan.cpp
    void plan();
    void planAspects(const Pass& scene);
    void planPyramid(const Pass& levels);
    Step& addStep(std::list<Step>::iterator before, Pass pass, Canvas* canvas, bool drawsModel);
    Step& addStep(const Pass& pass, Canvas* canvas) { return addStep(steps_.end(), pass, canvas, false); }
    Program& programFor(const Pass& pass, const Mesh* mesh);
    Canvas& addCanvas(const std::string& name, CanvasKind kind, const Pass* sizedLike = nullptr);
    bool samples(const Step& step, const std::string& name) const;
    bool isSampled(const std::string& name) const;
    void putSceneFirst();

    // ---- bindings.cpp
    void bindImages(Step& step);
    void bindSamplers(Step& step);
    Binding bindingFor(const Step& step, const Batch& batch, const Program::Use& use);
    Binding bindChannel(const Uniform& sampler, const Channel& channel, const Step& step);
    std::optional<Binding> bindMaterial(const std::string& name, const Mesh* mesh);
    const Texture& sharedTexture(const std::string& key, const std::function<Texture()>& make);
    Canvas* findCanvas(const std::string& name);
    void requireTexturesUsed();
    void findFeedback();
    void chooseMeanings();
    void chooseValues();
    bool isMeasurable(const std::string& sampler);
    void addOnce(const std::string& lines);
    void note(const std::string& text) { addOnce("note: " + text + "\n"); }

    // ---- sketch.cpp
    void run(const Step& step, const Moment& moment);
    void dispatch(const Step& step, const Batch& batch, const Moment& moment);
    void prepare(const Step& step, const Batch& batch, const Moment& moment, int face);
    void feed(Uniform& uniform, const Step& step, const Batch& batch, const Moment& moment, int face) const;
    glm::ivec3 sizeOf(const std::string& sampler, const Batch& batch) const;
    mat4 viewOf(const Step& step, const Moment& moment) const;
    mat4 projectionOf(const Step& step, const Moment& moment) const;
    mat4 lightView() const;

    const Options& options_;
    Inputs& inputs_;
    bool isDeep_;
    Project project_;
    bool drawsModel_;
    Model model_;
    StorageBuffers storage_;

    std::map<std::vector<std::string>, Program> programs_;  // by their texts
    std::map<std::string, Texture> textures_;
    std::list<Canvas> canvases_;
    std::list<Step> steps_;
    Canvas* picture_ = nullptr;
    std::map<GLuint, Canvas*> imagesByBinding_;
    Texture keyboard_;
    std::optional<CubeMap> environment_;
    int pyramidLevels_ = 0;
    bool hasFeedback_ = false, hasDrawn_ = false;
};

}  // namespace tessera::workbench
