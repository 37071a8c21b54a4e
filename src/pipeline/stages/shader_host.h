// Inlines a shader into a kernel, replacing what it asks of the pipeline.
#pragma once

#include <vector>

#include "ir/typed.h"
#include "pipeline/sampling/image_access.h"
#include "pipeline/stages/variant.h"

namespace tessera::pipeline {

// By component; absent where nothing was written.
using Components = std::array<ir::Int, varying::kCount>;

// What a varying that nobody wrote reads as.
ir::Int unwrittenVarying(unsigned component);

// For each of ShaderUsage::constantBlocks, how many bytes the shader reads without a check of the block's size.
std::vector<uint32_t> constantExtents(const Shader& shader);

// Memory that a shader addresses in bytes. Its first word can be read even if the size is zero.
struct AddressSpace {
    ir::Pointer base;
    ir::Int size;
};

// Serves uniforms, textures, buffers, images and outputs. Each stage adds its inputs.
class ShaderHost {
public:
    // `bindings` is the draw's Bindings, and `wholeBlock` says that the vector is 4 by 4 pixels.
    ShaderHost(const Shader& shader, const Variant& variant, ir::Pointer bindings, bool wholeBlock = false);
    virtual ~ShaderHost() = default;

    // Returns the outputs.
    Components run() { return run(shader_.source().code); }
    // For a part of the shader's code.
    Components run(const ir::Function& code);

protected:
    virtual ir::Int input(ir::InputSlot slot) = 0;
    virtual ir::Int system(SystemValue value) = 0;
    // InputAt or ReadTarget, which only fragments have.
    virtual ir::Int fragmentInput(const ir::Instruction& /*instruction*/) { return 0; }
    // False in a lane that only pads a vector, or helps its neighbours with derivatives.
    virtual ir::Bool mayWrite() { return ir::Bool(true); }
    virtual Neighbours neighbours() const { return wholeBlock_ ? Neighbours::Eight : Neighbours::Unknown; }
    virtual AddressSpace sharedMemory() { return {bindings_, 0}; }
    // Discard, EmitVertex, EndPrimitive or Barrier.
    virtual void command(ir::Op /*op*/) {}
    // At the head of every loop that may end up running `command`, or that follows one.
    virtual void enterLoopAfterCommand(ir::Region /*loop*/) {}

    // Whether any lane still needs the rest of the shader. It is asked between a command and much further work.
    virtual ir::Bool goesOn() { return ir::Bool(true); }

    // `rank` is the texture's place in ShaderUsage::textures.
    virtual ir::Word4 lookUp(size_t rank, const ir::TextureRequest& request);

    Components outputs() const;
    const SamplerKey& sampler(size_t rank) const { return samplers_[rank]; }
    ir::Pointer descriptor(size_t rank) const;

    // The steps of run(), for a host that rearranges the code. The operands of an instruction are the kernel's values.
    void begin(const ir::Function& code);
    ir::Value replace(const ir::Instruction& instruction);
    ir::Bool isOverdue() const;
    void end();

private:
    ir::Value enterLoop(const ir::Instruction& instruction);
    AddressSpace addressSpace(uint8_t block);
    ir::Int accessBuffer(const ir::Instruction& instruction);
    ir::Value image(const ir::Instruction& instruction);
    ir::Int uniform(uint32_t block, ir::Int offset) const;
    ir::Value texture(const ir::Instruction& instruction);
    ir::Pointer stagePointer(size_t member) const;

    const Shader& shader_;
    const std::vector<SamplerKey>& samplers_;
    ir::Pointer bindings_;
    bool wholeBlock_;
    std::array<bool, kMaxTextures> hasLookedUp_ = {};  // by rank
    std::vector<uint32_t> extents_;
    std::vector<bool> loopFollowsCommand_;  // in the order in which the loops begin
    size_t loopsEntered_ = 0;
    ir::Pointer clock_;  // these two only if there is a loop
    ir::Int deadline_;
    std::array<std::optional<ir::Variable<ir::Int>>, varying::kCount> outputs_;
};

}  // namespace tessera::pipeline
