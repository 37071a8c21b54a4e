// Texture names, and binding textures to units.
#include "gl/texture/units.h"

#include <algorithm>

#include "gl/framebuffer/framebuffer.h"
#include "gl/hooks.h"
#include "gl/multi_bind.h"
#include "gl/pixel/pixel_state.h"
#include "gl/texture/targets.h"

namespace tessera::gl {
namespace {

TextureKind bindableKind(const Context& context, GLenum target) {
    const Target found = findTarget(context, target);
    requireEnum(found.isBindable(), target, "texture target");
    return found.kind;
}

// A null texture is the default one.
void bind(Context& context, unsigned unit, TextureKind kind, std::shared_ptr<Texture> texture) {
    TextureState& state = *context.texture;
    const auto index = static_cast<size_t>(kind);
    state.units[unit].bound[index] = texture ? std::move(texture) : state.defaults[index];
    state.unitsInUse = std::max(state.unitsInUse, unit + 1);
    context.markDirty(kTexturingChanged);
}

std::shared_ptr<Texture> textureToBind(Context& context, TextureKind kind, GLuint name) {
    if (name == 0) return nullptr;
    NameTable<Texture>& textures = context.shared->textures;
    if (std::shared_ptr<Texture> texture = textures.share(name)) {
        require(texture->kind == kind, GL_INVALID_OPERATION, "texture {} is a {}, not a {}", name,
                Enum{targetOf(texture->kind)}, Enum{targetOf(kind)});
        return texture;
    }
    require(!context.isCore() || textures.isReserved(name), GL_INVALID_OPERATION, "{} is not a name from glGenTextures",
            name);
    return textures.create(name, kind, context.api);
}

}  // namespace

struct TextureAttributes {
    struct Unit {
        TextureUnit bindings;
        std::array<TextureParameters, kTextureKindCount> parameters;
    };
    unsigned activeUnit = 0;
    std::vector<Unit> units;
};

void initTextures(Context& context) {
    context.texture = std::make_shared<TextureState>();
    TextureState& state = *context.texture;
    for (size_t kind = 1; kind < kTextureKindCount; ++kind) {
        state.defaults[kind] = std::make_shared<Texture>(0, static_cast<TextureKind>(kind), context.api);
    }
    for (TextureUnit& unit : state.units) unit.bound = state.defaults;
    context.pixel = std::make_shared<PixelState>();
    context.framebuffer = std::make_shared<FramebufferState>();
}

void GenTextures(Context& context, GLsizei n, GLuint* textures) { context.shared->textures.generate(n, textures); }

void CreateTextures(Context& context, GLenum target, GLsizei n, GLuint* textures) {
    const TextureKind kind = bindableKind(context, target);
    NameTable<Texture>& table = context.shared->textures;
    for (GLuint& name : nameList(n, textures)) name = table.create(table.reserve(), kind, context.api)->name;
}

GLboolean IsTexture(Context& context, GLuint texture) { return context.shared->textures.find(texture) != nullptr; }

void DeleteTextures(Context& context, GLsizei n, const GLuint* textures) {
    TextureState& state = *context.texture;
    for (const GLuint name : nameList(n, textures)) {
        if (const Texture* texture = context.shared->textures.find(name)) {
            for (unsigned unit = 0; unit < state.unitsInUse; ++unit) {
                if (&state.units[unit].texture(texture->kind) == texture) bind(context, unit, texture->kind, nullptr);
            }
            detachFromImageUnits(context, *texture);
            detachFromBoundFramebuffers(context, *texture);
        }
        context.shared->textures.erase(name);
    }
}

void ActiveTexture(Context& context, GLenum texture) {
    requireEnum(texture - GL_TEXTURE0 < kMaxTextureUnits, texture, "texture unit");
    context.texture->activeUnit = texture - GL_TEXTURE0;
}

void BindTexture(Context& context, GLenum target, GLuint texture) {
    const TextureKind kind = bindableKind(context, target);
    const Texture& bound = boundTexture(context, kind);
    if (texture == 0 ? bound.name == 0 : &bound == context.shared->textures.find(texture)) return;
    bind(context, context.texture->activeUnit, kind, textureToBind(context, kind, texture));
}

void BindTextureUnit(Context& context, GLuint unit, GLuint texture) {
    require(unit < kMaxTextureUnits, GL_INVALID_VALUE, "there is no texture unit {}", unit);
    if (texture != 0) {
        return bind(context, unit, namedTexture(context, texture).kind, context.shared->textures.share(texture));
    }
    context.texture->units[unit].bound = context.texture->defaults;
    context.markDirty(kTexturingChanged);
}

void BindTextures(Context& context, GLuint first, GLsizei count, const GLuint* textures) {
    bindEach(context, Command::BindTextures, first, count, kMaxTextureUnits,
             [&](GLuint unit, GLuint entry) { BindTextureUnit(context, unit, textures ? textures[entry] : 0); });
}

// Every texture is resident, so `residences` is never written.
GLboolean AreTexturesResident(Context& context, GLsizei n, const GLuint* textures, GLboolean*) {
    for (const GLuint name : nameList(n, textures)) {
        require(context.shared->textures.isReserved(name), GL_INVALID_VALUE, "{} is not the name of a texture", name);
    }
    return GL_TRUE;
}

void PrioritizeTextures(Context& context, GLsizei n, const GLuint* textures, const GLfloat* priorities) {
    const std::span<const GLuint> names = nameList(n, textures);
    for (size_t i = 0; i < names.size() && priorities; ++i) {
        Texture* texture = context.shared->textures.find(names[i]);
        if (!texture) continue;
        TextureParameters parameters = texture->parameters();
        parameters.priority = saturate(priorities[i]);
        texture->setParameters(context, parameters);
    }
}

std::shared_ptr<const TextureAttributes> saveTextureAttributes(Context& context) {
    const TextureState& state = *context.texture;
    auto saved = std::make_shared<TextureAttributes>();
    saved->activeUnit = state.activeUnit;
    // The first unit that is not in use has the default textures, whose parameters are saved with it.
    saved->units.resize(std::clamp(state.unitsInUse + 1, kMaxFixedTextureUnits, kMaxTextureUnits));
    for (size_t unit = 0; unit < saved->units.size(); ++unit) {
        saved->units[unit].bindings = state.units[unit];
        for (size_t kind = 1; kind < kTextureKindCount; ++kind) {
            saved->units[unit].parameters[kind] = state.units[unit].bound[kind]->parameters();
        }
    }
    return saved;
}

void restoreTextureAttributes(Context& context, const TextureAttributes& attributes) {
    TextureState& state = *context.texture;
    state.activeUnit = attributes.activeUnit;
    for (size_t unit = attributes.units.size(); unit < state.unitsInUse; ++unit)
        state.units[unit].bound = state.defaults;
    for (size_t unit = 0; unit < attributes.units.size(); ++unit) {
        const TextureAttributes::Unit& saved = attributes.units[unit];
        state.units[unit].lodBias = saved.bindings.lodBias;
        for (size_t kind = 1; kind < kTextureKindCount; ++kind) {
            const std::shared_ptr<Texture>& texture = saved.bindings.bound[kind];
            const bool deleted = texture->name != 0 && context.shared->textures.find(texture->name) != texture.get();
            state.units[unit].bound[kind] = deleted ? state.defaults[kind] : texture;
            texture->setParameters(context, saved.parameters[kind]);
        }
    }
}

}  // namespace tessera::gl
