// A context and its objects, as the observer sees them.
#pragma once

#include <list>

#include "gl/context.h"
#include "gl/observer.h"

namespace tessera::gl {

struct Program;

std::string nameOfFramebuffer(const Framebuffer& framebuffer);

class ProgramView final : public ObservedProgram {
public:
    ProgramView(Context& context, const Program& program) : context_(context), program_(program) {}

    std::weak_ptr<const void> identity() const override;
    std::string name() const override;
    std::vector<Source> sources() const override;
    glsl::Options compilerOptions() const override;
    glsl::LinkRequest linkRequest() const override;
    bool has(pipeline::Stage stage) const override;
    const glsl::Reflection& reflection() const override;
    int uniformIndex(std::string_view name) const override;
    std::span<const uint32_t> defaultBlock() const override;
    TexturePlace textureOf(unsigned sampler) const override;
    unsigned bindingOf(unsigned block) const override;

private:
    Context& context_;
    const Program& program_;
};

class ContextView final : public ObservedContext {
public:
    explicit ContextView(Context& context) : context_(context) {}

    const std::shared_ptr<pipeline::Device>& device() const override { return context_.shared->device; }
    pipeline::Queue& queue() const override { return *context_.queue; }
    bool isLost() const override { return context_.isLost; }
    std::vector<const ObservedProgram*> programs() const override;
    bool usesAssembly() const override;
    std::string_view debugGroup() const override;
    std::string drawFramebuffer() const override;
    std::string textureFault(TexturePlace place) const override;
    std::string describeTexture(TexturePlace place) const override;
    std::vector<TexturePlace> fixedTextures() const override;
    std::vector<std::string> fixedTextureFaults() const override;
    void sendDebugMessage(std::string_view message) const override;

private:
    Context& context_;
    mutable std::list<ProgramView> programs_;
};

}  // namespace tessera::gl
