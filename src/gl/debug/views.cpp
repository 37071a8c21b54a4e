#include "gl/debug/views.h"

#include "gl/debug/debug.h"
#include "gl/debug/debug_state.h"
#include "gl/fixed/fixed_state.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/program/compiler.h"
#include "gl/program/pipeline.h"
#include "gl/program/program_state.h"
#include "languages/glsl/language.h"

namespace tessera::gl {
namespace {

std::string nameOfObject(std::string_view kind, const Object& object) {
    return object.label.empty() ? text("{} {}", kind, object.name)
                                : text("{} {} ({})", kind, object.name, object.label);
}

std::string spellSize(Extent size) {
    return size.depth > 1 ? text("{}x{}x{}", size.width, size.height, size.depth)
                          : text("{}x{}", size.width, size.height);
}

// Empty if the level is as the base image demands.
std::string levelFault(const Texture& texture, int32_t level, const StoredImage& base, Extent size) {
    constexpr std::string_view kFaces[] = {"+X", "-X", "+Y", "-Y", "+Z", "-Z"};
    for (int32_t face = 0; face < texture.faceCount(); ++face) {
        const StoredImage& image = texture.image(level, face);
        const std::string name =
            texture.faceCount() > 1 ? text("face {} of level {}", kFaces[face], level) : text("level {}", level);
        if (!image.storage) return name + " has no image";
        if (image.size != size) return text("{} is {}, and should be {}", name, spellSize(image.size), spellSize(size));
        if (image.format != base.format || image.border != base.border)
            return text("{} is {}, unlike the first, or has another border", name, Enum{image.format->name});
    }
    return {};
}

std::string whyIncomplete(Texture& texture, const SamplerParameters& sampler) {
    const Texture::Levels& levels = texture.levels();
    const StoredImage& base = texture.image(levels.base);
    if (!levels.baseImage) return levelFault(texture, levels.base, base, base.size);
    if (sampler.mip == pipeline::MipFilter::None || levels.mipmapComplete)
        return text("{} can only be filtered with GL_NEAREST", Enum{base.format->name});
    if (levels.base > levels.last) return "GL_TEXTURE_MAX_LEVEL is below GL_TEXTURE_BASE_LEVEL";
    std::string fault;
    Extent size = base.size;
    for (int32_t level = levels.base + 1; level <= levels.last && fault.empty(); ++level)
        fault = levelFault(texture, level, base, size = nextLevelSize(texture.kind, size));
    return text(
        "its minifying filter needs mipmaps, and {}. Call glGenerateMipmap, or set GL_TEXTURE_MIN_FILTER to GL_LINEAR",
        fault);
}

std::string describeImageUnit(const Context& context, unsigned index) {
    const std::vector<ImageUnit>& units = context.texture->imageUnits;
    if (index >= units.size() || !units[index].texture) return text("no texture is bound to image unit {}", index);
    const ImageUnit& unit = units[index];
    return text("level {} of {} on image unit {}, as {}", unit.level, nameOfObject("texture", *unit.texture), index,
                Enum{unit.format->name});
}

}  // namespace

std::string nameOfFramebuffer(const Framebuffer& framebuffer) {
    return framebuffer.isWindow() ? "the default framebuffer" : nameOfObject("framebuffer", framebuffer);
}

// ---- Programs

std::weak_ptr<const void> ProgramView::identity() const { return program_.executable; }
std::string ProgramView::name() const { return nameOfObject("program", program_); }

std::vector<ObservedProgram::Source> ProgramView::sources() const {
    std::vector<Source> sources;
    for (const std::shared_ptr<const ShaderText>& source : program_.executable->inputs.texts) {
        const auto labelled = std::ranges::find_if(program_.shaders, [&](const std::shared_ptr<ShaderObject>& shader) {
            return shader->compiledText == source && !shader->label.empty();
        });
        sources.push_back({labelled != program_.shaders.end()
                               ? (*labelled)->label
                               : text("{} shader of {}", glsl::stageName(source->stage), name()),
                           source->stage, source->strings, source->includes});
    }
    return sources;
}

glsl::Options ProgramView::compilerOptions() const { return gl::compilerOptions(context_); }

glsl::LinkRequest ProgramView::linkRequest() const {
    const LinkInputs& inputs = program_.executable->inputs;
    return {{}, inputs.attributes, inputs.outputs, inputs.capturedVaryings, inputs.captureSeparately, inputs.separable};
}

bool ProgramView::has(pipeline::Stage stage) const { return program_.executable->has(stage); }
const glsl::Reflection& ProgramView::reflection() const { return program_.executable->reflection; }
int ProgramView::uniformIndex(std::string_view name) const { return program_.executable->uniformIndex(name); }
std::span<const uint32_t> ProgramView::defaultBlock() const { return program_.executable->words; }
unsigned ProgramView::bindingOf(unsigned block) const { return program_.executable->blockBindings[block]; }

TexturePlace ProgramView::textureOf(unsigned sampler) const {
    const TextureUse& use = program_.executable->samplers[sampler];
    return {use.unit, use.kind, use.isImage};
}

// ---- Contexts

std::vector<const ObservedProgram*> ContextView::programs() const {
    std::vector<const ObservedProgram*> views;
    const Program* last = nullptr;
    for (unsigned stage = 0; stage < pipeline::kStageCount; ++stage) {
        const Program* program = programFor(context_, static_cast<pipeline::Stage>(stage));
        if (program && context_.drawState.shaders[stage] && std::exchange(last, program) != program)
            views.push_back(&programs_.emplace_back(context_, *program));
    }
    return views;
}

bool ContextView::usesAssembly() const {
    return context_.vertexOrigin == Context::Origin::Assembly || context_.fragmentOrigin == Context::Origin::Assembly;
}

std::string_view ContextView::debugGroup() const { return context_.debug->groups.back().opening.text; }
std::string ContextView::drawFramebuffer() const { return nameOfFramebuffer(*context_.framebuffer->draw); }

std::string ContextView::textureFault(TexturePlace place) const {
    const TextureUnit& bindings = context_.texture->units[place.unit];
    Texture& texture = bindings.texture(place.kind);
    const SamplerParameters& sampler = bindings.sampler ? bindings.sampler->parameters : texture.parameters().sampler;
    if (texture.isComplete(context_, sampler)) return {};
    if (texture.name == 0 && !texture.image(0).storage)
        return text("no texture of its kind is bound to unit {}", place.unit);
    return text("{} on unit {} is incomplete: {}", nameOfObject("texture", texture), place.unit,
                whyIncomplete(texture, sampler));
}

std::string ContextView::describeTexture(TexturePlace place) const {
    if (place.isImage) return describeImageUnit(context_, place.unit);
    if (place.kind == TextureKind::None) return text("unit {}, which is not read", place.unit);
    Texture& texture = context_.texture->units[place.unit].texture(place.kind);
    std::string name = text("{} on unit {}", nameOfObject("texture", texture), place.unit);
    if (place.kind == TextureKind::Buffer) return name;
    if (std::string fault = textureFault(place); !fault.empty()) return fault;
    const StoredImage& image = *texture.levels().baseImage;
    return text("{}, {}x{} {}", name, image.size.width, image.size.height, Enum{image.format->name});
}

std::vector<TexturePlace> ContextView::fixedTextures() const {
    std::vector<TexturePlace> places;
    for (const TextureUse& use : context_.texture->uses[static_cast<size_t>(TextureUser::FixedFunction)])
        if (use.kind != TextureKind::None) places.push_back({use.unit, use.kind});
    return places;
}

// Binding texture 0 is a common way to turn texturing off, and is no fault.
std::vector<std::string> ContextView::fixedTextureFaults() const {
    std::vector<std::string> faults;
    if (!context_.isCompatibility() || context_.fragmentOrigin != Context::Origin::Fixed) return faults;
    for (unsigned unit = 0; unit < context_.fixed->texturing.units.size(); ++unit) {
        using enum TextureKind;
        for (const TextureKind kind : {Cube, Volume, Rectangle, Plane, Line}) {
            if ((context_.fixed->texturing.units[unit].enabledKinds >> static_cast<unsigned>(kind) & 1) == 0) continue;
            if (context_.texture->units[unit].texture(kind).name != 0) faults.push_back(textureFault({unit, kind}));
            break;
        }
    }
    std::erase(faults, std::string());
    return faults;
}

void ContextView::sendDebugMessage(std::string_view message) const {
    gl::sendDebugMessage(context_, {GL_DEBUG_SOURCE_THIRD_PARTY}, message);
}

}  // namespace tessera::gl
