#include "devices/cpu/pass.h"

#include "devices/cpu/compute/dispatch.h"
#include "devices/cpu/demand/awaited_images.h"
#include "devices/cpu/meshes/mesh_cache.h"
#include "devices/cpu/renderer.h"

namespace tessera::cpu {

const pipeline::Program& Pass::useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) {
    const std::shared_ptr<const Program> program = Program::find(shaders, variant);
    keepAlive(program);
    program_ = program.get();
    return *program_;
}

void Pass::append(const pipeline::Draw& draw, const pipeline::DrawCall& /*call*/) {
    records_->draws.push_back(new (records_->arena.allocateArray<Draw>(1)) Draw{draw, program_});
}

void Pass::execute() {
    for (const pipeline::PlaneClear& load : loads()) {
        for (uint32_t layer = 0; layer < load.layers; ++layer)
            Image::of(*load.image).clear(load.plane, load.firstLayer + layer, load.area, load.value, load.mask);
    }
    for (const BufferWrite& write : bufferWrites()) static_cast<BufferMemory*>(write.memory)->noteWrite();
    if (records_->draws.empty() || health()->isLost()) return;
    for (pipeline::Image* image : writtenImages()) Image::of(*image).prepareWhole(TileUse::Modify);
    if (records_->draws[0]->computeShader() == nullptr) return draw();

    for (pipeline::Image* image : sampledImages()) Image::of(*image).prepareForSampling();
    const ShaderClock::Running clocks;
    dispatch(*records_->draws[0]);
}

void Pass::draw() {
    const PassBuffers passBuffers(buffers());
    for (Draw* draw : records_->draws) records_->giveMesh(*draw, findMesh(*draw, passBuffers, MeshNeed::IfWorthwhile));
    pipeline::Image* const depth = framebuffer().depth.image;
    if (depth != nullptr && Image::of(*depth).deferral().tryToTake(framebuffer(), records_, passBuffers)) return;

    forEachAttachment(framebuffer(), [](pipeline::Image& image, uint8_t) { Image::of(image).deferral().complete(); });
    AwaitedImages awaited(sampledImages(), *records_);
    const ShaderClock::Running clocks;
    Renderer::borrow()->render(framebuffer(), records_->draws, &awaited);
}

void Pass::releaseData() noexcept {
    pipeline::Pass::releaseData();
    records_ = nullptr;
}

}  // namespace tessera::cpu
