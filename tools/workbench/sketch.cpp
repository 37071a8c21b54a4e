// Draws a sketch's steps.
#include "tools/workbench/sketch.h"

#include <algorithm>
#include <stdexcept>

#include "tools/workbench/stages.h"

namespace tessera::workbench {
namespace {

// The light sees this far to each side of the model's centre.
constexpr float kShadowReach = 4;

vec2 clipRange(const Camera& camera) { return {camera.distance / 20, 2 * camera.distance + 4}; }

mat4 lightProjection() {
    return glm::ortho(-kShadowReach, kShadowReach, -kShadowReach, kShadowReach, -2 * kShadowReach, 2 * kShadowReach);
}

bool hasGeometryStages(const Project& project) {
    return std::ranges::any_of(project.passes, [](const Pass& pass) {
        return findStage(pass, GL_VERTEX_SHADER) || findStage(pass, GL_TESS_EVALUATION_SHADER);
    });
}

// Over the viewer's left shoulder, so that shaders that read gl_LightSource[0] show a model's form.
void placeBuiltInLight() {
    const vec4 toLight = {glm::normalize(vec3(-1, 1.5f, 2)), 0}, gloss = vec4(0.5f);
    loadFixedMatrices(mat4(1), mat4(1));
    glLightfv(GL_LIGHT0, GL_POSITION, &toLight.x);
    glMaterialfv(GL_FRONT_AND_BACK, GL_SPECULAR, &gloss.x);
    glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, 32);
}

void upload(const Keyboard& keyboard, const Texture& texture) {
    std::vector<uint8_t> rows;
    for (const auto& row : {keyboard.held, keyboard.pressed, keyboard.toggled}) {
        for (size_t key = 0; key < row.size(); ++key) rows.push_back(row[key] ? 255 : 0);
    }
    glTextureSubImage2D(texture.object, 0, 0, 0, texture.size.x, texture.size.y, GL_RED, GL_UNSIGNED_BYTE, rows.data());
}

}  // namespace

Sketch::Sketch(const Options& options, Inputs& inputs, bool isDeep)
    : options_(options),
      inputs_(inputs),
      isDeep_(isDeep),
      project_(options.shaders, options.project, inputs),
      drawsModel_(!options.model.empty() || hasGeometryStages(project_)),
      model_(drawsModel_ && options.model.empty() ? "knot" : options.model, options.count, inputs, project_.notes),
      storage_(options.count) {
    notes = project_.notes;
    if (!options.environment.empty()) environment_ = CubeMap::load(options.environment, inputs);
    plan();
    for (Step& step : steps_) bindImages(step);
    for (Step& step : steps_) bindSamplers(step);
    if (!picture_) throw std::runtime_error("there is nothing to show: name a .frag file, or write to an image2D");
    requireTexturesUsed();
    findFeedback();
    chooseMeanings();
    chooseValues();
    environment_.reset();
    placeBuiltInLight();
    for (const GLenum feature : {GL_TEXTURE_CUBE_MAP_SEAMLESS, GL_PROGRAM_POINT_SIZE, GL_POINT_SPRITE})
        glEnable(feature);
    restart(options.size);
}

void Sketch::restart(ivec2 size) {
    for (Canvas& canvas : canvases_) canvas.fit(size, true);
    storage_.erase();
    hasDrawn_ = false;
}

void Sketch::draw(const Moment& moment, Extent extent) {
    if (moment.size != picture_->size()) restart(moment.size);
    if (!std::exchange(hasDrawn_, true) && extent == Extent::Again) extent = Extent::Whole;
    if (readsKeyboard()) upload(moment.keyboard, keyboard_);
    if (extent == Extent::Again) std::ranges::for_each(canvases_, &Canvas::revert);
    for (const Step& step : steps_) {
        if (extent == Extent::Memory && step.canvas == picture_ && !std::ranges::any_of(steps_, &Step::writesMemory))
            continue;
        // What a compute shader has done cannot be taken back.
        if (extent == Extent::Again && !step.canvas) continue;
        if (steps_.size() > 1)
            glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, step.pass.name.substr(0, 255).c_str());
        step.canvas ? run(step, moment) : dispatch(step, step.batches[0], moment);
        if (step.writesMemory) glMemoryBarrier(GL_ALL_BARRIER_BITS);
        if (steps_.size() > 1) glPopDebugGroup();
    }
}

void Sketch::run(const Step& step, const Moment& moment) {
    const int faces = step.canvas->kind.target == GL_TEXTURE_CUBE_MAP ? kFaceCount : 1;
    for (int face = 0; face < faces; ++face) {
        step.canvas->begin(face);
        const vec4 backdrop =
            step.canvas == picture_ || step.canvas->name == "u_scene" ? vec4(0.11f, 0.13f, 0.18f, 1) : vec4(0);
        glClearColor(backdrop.r, backdrop.g, backdrop.b, backdrop.a);
        if (step.clears) glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        (step.drawsModel ? glEnable : glDisable)(GL_DEPTH_TEST);
        for (const Batch& batch : step.batches) {
            prepare(step, batch, moment, face);
            glBindVertexArray(batch.program->vertexArray);
            model_.draw(*batch.mesh, step.patchCorners);
        }
    }
    if (step.pass.role != Pass::Role::Background) step.canvas->end();
}

// An invocation for each pixel if it has an image, and else for each element of an open array.
void Sketch::dispatch(const Step& step, const Batch& batch, const Moment& moment) {
    prepare(step, batch, moment, 0);
    glm::ivec3 size;
    glGetProgramiv(batch.program->object, GL_COMPUTE_WORK_GROUP_SIZE, &size.x);
    const bool hasImage = std::ranges::any_of(batch.bindings, [&](const Binding& binding) {
        return uniforms[binding.use->uniform].type.kind == UniformType::Kind::Image;
    });
    const bool isByPixel = hasImage && (size.y > 1 || !storage_.isUsedBy(*batch.program));
    const glm::ivec3 work = isByPixel ? glm::ivec3(moment.size, 1) : glm::ivec3(options_.count, 1, 1);
    const glm::uvec3 groups = options_.groups.value_or((work + size - 1) / size);
    glDispatchCompute(groups.x, groups.y, groups.z);
}

void Sketch::prepare(const Step& step, const Batch& batch, const Moment& moment, int face) {
    glUseProgram(batch.program->object);
    storage_.bind(*batch.program);
    for (const Binding& binding : batch.bindings) {
        const GLuint unit = binding.use->unit, texture = binding.current() ? GLuint{binding.current()->object} : 0;
        if (uniforms[binding.use->uniform].type.kind == UniformType::Kind::Image) {
            glBindImageTexture(unit, texture, 0, GL_FALSE, 0, GL_READ_WRITE, binding.canvas->kind.format);
        } else {
            glBindTextureUnit(unit, texture);
            glBindSampler(unit, binding.sampler);
        }
    }
    loadFixedMatrices(viewOf(step, moment), projectionOf(step, moment));
    for (const Program::Use& use : batch.program->uses) {
        Uniform& uniform = uniforms[use.uniform];
        if (uniform.meaning) feed(uniform, step, batch, moment, face);
        if (uniform.part) {
            const bool isGiven = batch.mesh && batch.mesh->material.values.contains(*uniform.part);
            uniform.assign(isGiven ? batch.mesh->material.values.at(*uniform.part)
                                   : vec4(*uniform.part == Material::Part::BaseColor));
        }
        // One that nobody has given a value stays unset, for --check to find.
        if (uniform.meaning || uniform.part || uniform.chosen || uniform.hasDefault) uniform.upload(use.location);
    }
}

mat4 Sketch::lightView() const {
    const auto light = std::ranges::find(uniforms, "u_light", &Uniform::name);
    const vec3 place = light == uniforms.end() || light->isZero()
                           ? vec3(kLightPosition)
                           : vec3(light->value[0], light->value[1], light->value[2]);
    return glm::lookAt(vec3(0), -place, place.x == 0 && place.z == 0 ? kAxisZ : kAxisY);
}

mat4 Sketch::viewOf(const Step& step, const Moment& moment) const {
    if (step.canvas && step.canvas->kind.format == GL_NONE) return lightView();
    return drawsModel_ || options_.camera ? moment.camera.view() : mat4(1);
}

mat4 Sketch::projectionOf(const Step& step, const Moment& moment) const {
    if (step.canvas && step.canvas->kind.format == GL_NONE) return lightProjection();
    const vec2 range = clipRange(moment.camera);
    return drawsModel_ || options_.camera ? Camera::projection(moment.size, range.x, range.y) : mat4(1);
}

void Sketch::feed(Uniform& uniform, const Step& step, const Batch& batch, const Moment& moment, int face) const {
    const mat4 view = viewOf(step, moment), projection = projectionOf(step, moment);
    double& number = uniform.value[0];
    switch (*uniform.meaning) {
    case Meaning::Model: return uniform.assign(mat4(1));
    case Meaning::Projection: return uniform.assign(projection);
    case Meaning::View:
    case Meaning::ModelView: return uniform.assign(view);
    case Meaning::ViewProjection:
    case Meaning::ModelViewProjection: return uniform.assign(projection * view);
    case Meaning::InverseView: return uniform.assign(glm::inverse(view));
    case Meaning::InverseProjection: return uniform.assign(glm::inverse(projection));
    case Meaning::LightMatrix:
        return uniform.assign(translation(vec3(0.5f)) * scaling(vec3(0.5f)) * lightProjection() * lightView());
    case Meaning::CubeFace: return uniform.assign(mat4(axesOfFace(face)));
    case Meaning::NormalMatrix: return uniform.assign(mat4(normalMatrix(view)));
    case Meaning::Camera: return uniform.assign(vec4(moment.camera.eye(), 1));
    case Meaning::Resolution: return uniform.assign(vec4(step.canvas ? step.canvas->size() : moment.size, 1, 0));
    case Meaning::Mouse: return uniform.assign(moment.mouse);
    case Meaning::Date: return uniform.assign(moment.date);
    case Meaning::TextureSize: return uniform.assign(vec4(sizeOf(*samplerMeasuredBy(uniform.name), batch), 0));
    case Meaning::Near: number = clipRange(moment.camera).x; break;
    case Meaning::Far: number = clipRange(moment.camera).y; break;
    case Meaning::Time: number = moment.time; break;
    case Meaning::TimeStep: number = moment.timeStep; break;
    case Meaning::FrameRate: number = moment.timeStep > 0 ? 1 / moment.timeStep : 60; break;
    case Meaning::Frame: number = moment.frame; break;
    case Meaning::PyramidDepth: number = step.depth; break;
    case Meaning::PyramidLevels: number = pyramidLevels_; break;
    case Meaning::PyramidRises: number = step.coarser != nullptr; break;
    default: break;
    }
}

// A pass may ask for the size of a texture that only another reads.
glm::ivec3 Sketch::sizeOf(const std::string& sampler, const Batch& batch) const {
    std::vector<const Batch*> batches = {&batch};
    for (const Step& step : steps_) {
        if (!step.pass.isShadertoy && !step.batches.empty()) batches.push_back(&step.batches[0]);
    }
    for (const Batch* each : batches) {
        for (const Binding& binding : each->bindings) {
            if (uniforms[binding.use->uniform].name == sampler && binding.current()) return binding.current()->size;
        }
    }
    return glm::ivec3(0);
}

std::vector<const Canvas*> Sketch::views() const {
    std::vector<const Canvas*> views = {picture_};
    for (const Canvas& canvas : canvases_) {
        if (&canvas != picture_ && canvas.kind.format != GL_NONE && canvas.holdsColors) views.push_back(&canvas);
    }
    return views;
}

const Canvas& Sketch::view(const std::string& name) const {
    const Pass* pass = project_.findPass(name);
    std::string names;
    for (const Canvas* canvas : views()) {
        if (name.empty() || canvas->name == (pass ? pass->name : name)) return *canvas;
        names += (names.empty() ? "" : ", ") + canvas->name;
    }
    throw std::runtime_error("there is no buffer called " + name + ". There are: " + names);
}

std::vector<std::string> Sketch::tellStory(const Moment& moment, ivec2 pixel) {
    const auto collect = [](GLenum source, GLenum, GLuint, GLenum, GLsizei, const GLchar* line, const void* lines) {
        if (source == GL_DEBUG_SOURCE_THIRD_PARTY)
            static_cast<std::vector<std::string>*>(const_cast<void*>(lines))->emplace_back(line);
    };
    std::vector<std::string> lines;
    const std::string request = "tessera pixel " + std::to_string(pixel.x) + "," + std::to_string(pixel.y);
    glDebugMessageCallback(collect, &lines);
    glEnable(GL_DEBUG_OUTPUT);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, request.c_str());
    // A compute shader's own story needs it to run.
    const bool isComputed = std::ranges::count(steps_, picture_, &Step::canvas) == 0;
    draw(moment, isComputed ? Extent::Whole : Extent::Again);
    glPopDebugGroup();
    glDebugMessageCallback(nullptr, nullptr);
    glDisable(GL_DEBUG_OUTPUT);
    return lines;
}

}  // namespace tessera::workbench
