// glEnable and its kin, over every area's table of capabilities.
#include <algorithm>
#include <bit>
#include <cstring>

#include "gl/state/render_state.h"
#include "gl/state/tables.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

constexpr std::array kCapabilityTables = {
    findFragmentCapability, findRasterCapability,  findVertexCapability,
    findLegacyCapability,   findProgramCapability, findDebugCapability,
};

Capability capability(Context& context, GLenum name) {
    const Capability found = findCapability(context, name);
    requireEnum(static_cast<bool>(found), name, "capability");
    return found;
}

Capability indexedCapability(Context& context, GLenum name, GLuint index) {
    RenderState& state = *context.render;
    if (name == GL_SCISSOR_TEST) return {state.scissor.enabled, 1u << viewportIndex(index), dirty::kRaster};
    requireEnum(name == GL_BLEND, name, "indexed capability");
    return {state.color.blending, 1u << drawBufferIndex(index), dirty::kOutput};
}

}  // namespace

uint32_t Capability::load() const {
    uint32_t word = 0;
    std::memcpy(&word, word_, std::min<size_t>(bytes_, sizeof(word)));
    return word;
}

bool Capability::isEnabled() const { return (load() & mask_ & -mask_) != 0; }

void Capability::set(Context& context, bool enabled) const {
    static_assert(std::endian::native == std::endian::little);
    const uint32_t before = load(), after = enabled ? before | mask_ : before & ~mask_;
    if (after == before) return;
    std::memcpy(word_, &after, std::min<size_t>(bytes_, sizeof(after)));
    context.markDirty(dirtyBits_);
}

Capability findCapability(Context& context, GLenum name) {
    if (!context.knows(name)) return {};
    for (const auto table : kCapabilityTables) {
        if (const Capability found = table(context, name)) return found;
    }
    return {};
}

void Enable(Context& context, GLenum cap) {
    // Programs that serve several profiles enable these everywhere, and clear the error.
    if (isOneOf(cap, GL_POINT_SPRITE, GL_PROGRAM_POINT_SIZE, GL_TEXTURE_CUBE_MAP_SEAMLESS) && !context.isEs1() &&
        !findCapability(context, cap))
        throw Error{GL_INVALID_ENUM, text("{} is not a valid capability here, where it is always on", Enum{cap}), true};
    capability(context, cap).set(context, true);
}

void Disable(Context& context, GLenum cap) { capability(context, cap).set(context, false); }
GLboolean IsEnabled(Context& context, GLenum cap) { return capability(context, cap).isEnabled(); }

void Enablei(Context& context, GLenum target, GLuint index) {
    indexedCapability(context, target, index).set(context, true);
}

void Disablei(Context& context, GLenum target, GLuint index) {
    indexedCapability(context, target, index).set(context, false);
}

GLboolean IsEnabledi(Context& context, GLenum target, GLuint index) {
    return indexedCapability(context, target, index).isEnabled();
}

}  // namespace tessera::gl
