// Finds what each sampler, image and uniform of a sketch stands for.
#include <algorithm>
#include <stdexcept>

#include "tools/workbench/controls.h"
#include "tools/workbench/sketch.h"
#include "tools/workbench/stages.h"

namespace tessera::workbench {
namespace {

using UniformKind = UniformType::Kind;

constexpr Sampling kPlainSampling = {Sampling::Filter::Linear, false},
                   kExactSampling = {Sampling::Filter::Nearest, false};

// What Shadertoy and glslViewer give to these names. They remain controls.
constexpr std::pair<std::string_view, vec4> kDefaults[] = {
    {"iSampleRate", vec4(44100)},  {"u_light", kLightPosition},  {"u_lightColor", vec4(1)},
    {"u_lightIntensity", vec4(1)}, {"u_lightFalloff", vec4(-1)}, {"u_iblLuminance", vec4(0.78125f)},
    {"u_area", vec4(2)},           {"u_pixelDensity", vec4(1)}};

// A vec3 named "view" is not the view matrix.
bool suits(Meaning meaning, const UniformType& type) {
    const bool wantsMatrix = meaning >= Meaning::Model && meaning <= Meaning::NormalMatrix;
    return type.isNumeric() && wantsMatrix == (type.columns > 1);
}

}  // namespace

void Sketch::addOnce(const std::string& lines) {
    if (notes.find(lines) == std::string::npos) notes += lines;
}

Canvas* Sketch::findCanvas(const std::string& name) {
    const auto found = std::ranges::find(canvases_, name, &Canvas::name);
    return found != canvases_.end() ? &*found : nullptr;
}

const Texture& Sketch::sharedTexture(const std::string& key, const std::function<Texture()>& make) {
    const auto known = textures_.find(key);
    return known != textures_.end() ? known->second : textures_.emplace(key, make()).first->second;
}

// An image has the picture's size. It is the same in all shaders that give it one name, or one binding above zero.
void Sketch::bindImages(Step& step) {
    for (Batch& batch : step.batches) {
        step.writesMemory |= storage_.isUsedBy(*batch.program);
        for (const Program::Use& use : batch.program->uses) {
            const Uniform& image = uniforms[use.uniform];
            if (image.type.kind != UniformKind::Image) continue;
            if (image.type.target == GL_NONE) {
                note(image.name + " has no texture: only a two-dimensional image is given one");
                continue;
            }
            Canvas* canvas = findCanvas(image.name);
            if (!canvas && use.binding > 0 && imagesByBinding_.contains(use.binding))
                canvas = imagesByBinding_[use.binding];
            if (!canvas) canvas = &addCanvas(image.name, {formatOfImage(step.pass, image.name)});
            if (image.type.token != GL_IMAGE_2D) canvas->holdsColors = false;
            imagesByBinding_.emplace(use.binding, canvas);
            if (!picture_ && canvas->holdsColors) picture_ = canvas;
            batch.bindings.push_back({&use, canvas});
            step.writesMemory = true;
        }
    }
}

void Sketch::bindSamplers(Step& step) {
    for (Batch& batch : step.batches) {
        for (const Program::Use& use : batch.program->uses) {
            if (uniforms[use.uniform].type.kind != UniformKind::Sampler) continue;
            batch.bindings.push_back(bindingFor(step, batch, use));
            batch.bindings.back().use = &use;
        }
    }
}

Sketch::Binding Sketch::bindingFor(const Step& step, const Batch& batch, const Program::Use& use) {
    const Uniform& sampler = uniforms[use.uniform];
    const std::string& name = sampler.name;
    const GLenum target = sampler.type.target;
    if (target == GL_NONE) {
        note(name + " reads black: a sampler of its type cannot be given a texture");
        return {};
    }
    for (const std::string& spelling : {name, name.ends_with("[0]") ? name.substr(0, name.size() - 3) : name}) {
        const auto channel = step.pass.channels.find(spelling);
        if (channel != step.pass.channels.end()) return bindChannel(sampler, channel->second, step);
    }
    if (step.input && name.starts_with("u_pyramidTex"))
        return {.canvas = name.ends_with('1') && step.coarser ? step.coarser : step.input,
                .sampler = samplerFor(kPlainSampling)};
    if (Canvas* canvas = findCanvas(name == "u_sceneDepth" ? "u_scene" : name); canvas && target == GL_TEXTURE_2D) {
        const bool isDepth = name == "u_sceneDepth" || canvas->kind.format == GL_NONE;
        return {nullptr, canvas, nullptr, name == "u_sceneDepth",
                samplerFor(isDepth ? kExactSampling : kPlainSampling)};
    }
    if (environment_ && target == GL_TEXTURE_CUBE_MAP)
        return {.texture = &sharedTexture("environment", [&] { return textureOf(*environment_); }),
                .sampler = samplerFor({})};
    if (target == GL_TEXTURE_2D) {
        if (std::optional<Binding> binding = bindMaterial(name, batch.mesh)) return std::move(*binding);
        const auto image = imagesByBinding_.find(use.binding);
        if (image != imagesByBinding_.end() && image->second->holdsColors)
            return {.canvas = image->second, .sampler = samplerFor(kPlainSampling)};
    }
    const char* what = target == GL_TEXTURE_2D         ? "a test card"
                       : target == GL_TEXTURE_CUBE_MAP ? "a plain sky"
                                                       : "noise";
    note(name + " shows " + what + "; choose with --texture " + name + "=FILE");
    return {.texture = &sharedTexture("card " + std::to_string(target), [&] { return testCard(target); }),
            .sampler = samplerFor({})};
}

// If one mesh has such a map, the others get one that changes nothing.
std::optional<Sketch::Binding> Sketch::bindMaterial(const std::string& name, const Mesh* mesh) {
    const std::optional<Material::Part> part = Material::mapNamed(name);
    const auto hasMap = [&](const Mesh& each) { return each.material.maps.contains(*part); };
    if (!part || !mesh || std::ranges::none_of(model_.meshes, hasMap)) return std::nullopt;
    if (!hasMap(*mesh)) {
        const auto make = [&] { return plainTexture(Material::neutral(*part)); };
        return Binding{.texture = &sharedTexture("neutral " + name, make), .sampler = samplerFor({})};
    }
    const Material::Map& map = mesh->material.maps.at(*part);
    return Binding{.texture = map.texture.get(), .sampler = samplerFor({.repeats = map.repeats})};
}

Sketch::Binding Sketch::bindChannel(const Uniform& sampler, const Channel& channel, const Step& step) {
    const GLenum target = sampler.type.target;
    const Sampling& sampling = channel.sampling;
    const std::string key =
        channel.source + " " + std::to_string(target) + (sampling.flips ? "f" : "") + (sampling.isSrgb ? "s" : "");
    const std::string option =
        "--texture " + (project_.passes.size() > 1 ? tool::simplified(step.pass.name) + ":" : "") + sampler.name;
    Binding binding = {.sampler = samplerFor(sampling)};
    switch (channel.kind) {
    case Channel::Kind::File:
        binding.texture =
            &sharedTexture("file " + key, [&] { return loadTexture(channel.source, target, sampling, inputs_); });
        break;
    case Channel::Kind::Pass:
        binding.canvas = findCanvas(channel.source);
        if (!binding.canvas || binding.canvas == picture_) {
            note(sampler.name + " reads black, since the project has no buffer called " + channel.source);
            binding = {.texture = &sharedTexture("black " + key,
                                                 [&] { return Texture(target, glm::ivec3(1), GL_RGBA8, true); })};
            break;
        }
        binding.canvas->isMipmapped |= sampling.filter == Sampling::Filter::Mipmap;
        break;
    case Channel::Kind::Keyboard:
        if (!readsKeyboard()) keyboard_ = Texture(GL_TEXTURE_2D, {Keyboard::kKeys, 3, 1}, GL_R8, false);
        binding.texture = &keyboard_;
        break;
    case Channel::Kind::StandIn:
        note((channel.source.empty() ? sampler.name + "'s cube map" : channel.source) + " is not here, so " +
             sampler.name + " reads a stand-in; choose with " + option + "=FILE");
        binding.texture = &sharedTexture("stand-in " + key, [&] { return standIn(target, channel.source); });
        break;
    }
    if ((binding.canvas ? binding.canvas->kind.target : binding.texture->target) != target)
        throw std::runtime_error(option + ": a " + sampler.type.name + " cannot read " + channel.source);
    return binding;
}

void Sketch::requireTexturesUsed() {
    for (const auto& [name, source] : options_.project.textures) {
        const Uniform* sampler = findUniform(uniforms, name.substr(name.find(':') + 1));
        if (sampler && sampler->type.kind == UniformKind::Sampler && sampler->type.target != GL_NONE) continue;
        if (!options_.loosePictures.contains(name))
            throw std::runtime_error("--texture " + name + ": the shaders use no such sampler. They use " +
                                     describe(uniforms));
        note(source.substr(0, source.rfind(',')) + " is not used, since no shader reads " + name);
    }
}

void Sketch::findFeedback() {
    std::set<const Canvas*> drawn;
    for (const Step& step : steps_) {
        hasFeedback_ |= step.writesMemory;
        for (const Batch& batch : step.batches) {
            for (const Binding& binding : batch.bindings)
                hasFeedback_ |= binding.canvas && !drawn.contains(binding.canvas);
        }
        drawn.insert(step.canvas);
    }
}

void Sketch::chooseMeanings() {
    for (Uniform& uniform : uniforms) {
        const std::optional<Meaning> meaning = meaningOf(plainName(uniform.name), Storage::Uniform, options_.meanings);
        const std::optional<Material::Part> part = Material::valueNamed(uniform.name);
        const auto hasPart = [&](const Mesh& mesh) { return mesh.material.values.contains(*part); };
        if (meaning && suits(*meaning, uniform.type)) {
            uniform.meaning = meaning;
        } else if (options_.meanings.contains(uniform.name)) {
            throw std::runtime_error("--bind " + uniform.name + ": that does not suit a " + uniform.type.name);
        } else if (const auto sampler = samplerMeasuredBy(uniform.name); sampler && isMeasurable(*sampler)) {
            uniform.meaning = Meaning::TextureSize;
        } else if (part && uniform.type.kind == UniformKind::Float && uniform.isZero() &&
                   std::ranges::any_of(model_.meshes, hasPart)) {
            uniform.part = part;
        }
    }
    const auto isAttribute = [&](const std::string& name) {
        return std::ranges::any_of(
            programs_, [&](const auto& each) { return std::ranges::count(each.second.attributes, name) != 0; });
    };
    const auto isOwnVertexShader = [](const Pass& pass) { return findStage(pass, GL_VERTEX_SHADER) != nullptr; };
    for (const auto& [name, meaning] : options_.meanings) {
        // Without a vertex shader it may name an input of the fragment shader, which GL cannot list.
        if (std::ranges::any_of(project_.passes, isOwnVertexShader) && !findUniform(uniforms, name) &&
            !isAttribute(name))
            note("--bind " + name + ": the shaders use no attribute or uniform of that name");
    }
}

bool Sketch::isMeasurable(const std::string& sampler) {
    const Uniform* uniform = findUniform(uniforms, sampler);
    return sampler.starts_with("iChannel") || (uniform && !uniform->type.isNumeric());
}

// Later sources win: the conventions, the shader's comments, the saved controls, and --set.
void Sketch::chooseValues() {
    const std::array<vec3, 9> irradiance =
        environment_ && findUniform(uniforms, "u_SH") ? environment_->irradiance() : std::array<vec3, 9>{};
    for (Uniform& uniform : uniforms) {
        if (!isControl(uniform)) continue;
        for (const auto& [name, value] : kDefaults) {
            if (uniform.name == name && uniform.isZero()) uniform.assign(value);
        }
        for (size_t i = 0; environment_ && i < irradiance.size(); ++i) {
            if (uniform.name == "u_SH[" + std::to_string(i) + "]") uniform.assign(vec4(irradiance[i], 0));
        }
        uniform.hasDefault = readAnnotation(uniform, project_.sources) || !uniform.isZero();
    }
    inputs_.insert(options_.controls);
    if (loadControls(uniforms, options_.controls)) note("the controls have their values from " + options_.controls);
    for (const auto& [name, text] : options_.values) setFromText(uniforms, name, text);

    for (size_t i = 0; i < uniforms.size(); i += uniforms[i].elementsLeft) {
        const Uniform& uniform = uniforms[i];
        if (isControl(uniform) && !uniform.chosen && !uniform.hasDefault)
            note(describe({&uniform, 1}) + " is zero; choose with --set " + uniform.name + "=VALUE");
    }
}

}  // namespace tessera::workbench
