#include "devices/cuda/compute/compute_kernel.h"

#include "codegen/ptx/ptx.h"
#include "devices/cuda/kernels/jobs.h"
#include "pipeline/stages/compute_stage.h"

namespace tessera::cuda {
namespace {

namespace ptx = codegen::ptx;
using ir::Int;

// In whole quadwords, and never empty, since a read out of range goes to the first word.
uint32_t reservedSharedBytes(const pipeline::ShaderLayout& layout) {
    return 16 * std::max(divideUp(layout.sharedBytes, 16), 1u);
}

class BlockHost final : public pipeline::ComputeHost {
public:
    BlockHost(const pipeline::Shader& shader, const pipeline::Variant& variant, BlockShape shape)
        : ComputeHost(shader, variant, ir::parameter(0)),
          layout_(shader.source().layout),
          shape_(shape),
          thread_(ptx::special(ptx::Special::Thread)),
          groupInBlock_(shape.groups == 1 ? Int(0) : divideUnsigned(thread_, layout_.groupInvocations())) {}

    void generate() {
        clearSharedMemory();
        const uint32_t busyThreads = shape_.groups * layout_.groupInvocations();
        ir::Bool exists = busyThreads == shape_.threads ? ir::Bool(true) : thread_ < busyThreads;
        if (shape_.groups > 1) {
            const Int column = groupId(0);
            exists = exists & (column < ptx::input(offsetof(ComputeJob, groupsInRow) / 4));
        }
        when(exists, [&] { run(); });
    }

private:
    // It holds what an earlier block left there, which may be another client's.
    void clearSharedMemory() {
        if (layout_.sharedBytes == 0) return;
        const ir::Pointer memory = sharedMemory().base;
        ir::forRange(thread_ * 16, reservedSharedBytes(layout_), 16 * shape_.threads, [&](Int offset) {
            for (size_t word = 0; word < 4; ++word)
                store(memory, offset, Int(0), {4 * word, ir::Memory::Mutable, 4, 16});
        });
        ir::barrier();
    }

    Int localIndex() override { return thread_ - groupInBlock_ * layout_.groupInvocations(); }

    Int groupId(unsigned axis) override {
        constexpr ptx::Special kBlocks[] = {ptx::Special::BlockX, ptx::Special::BlockY, ptx::Special::BlockZ};
        const Int first = ptx::input(offsetof(ComputeJob, firstGroup) / 4 + axis), block = ptx::special(kBlocks[axis]);
        return axis == 0 ? first + block * shape_.groups + groupInBlock_ : first + block;
    }

    pipeline::AddressSpace sharedMemory() override { return {ir::parameter(1), uint32_t{layout_.sharedBytes}}; }
    void command(ir::Op /*barrier*/) override { ir::barrier(); }

    const pipeline::ShaderLayout& layout_;
    BlockShape shape_;
    Int thread_, groupInBlock_;
};

}  // namespace

BlockShape::BlockShape(const pipeline::Shader& shader) {
    const pipeline::ShaderLayout& layout = shader.source().layout;
    const bool cooperates = shader.usage().hasBarriers || layout.sharedBytes != 0;
    groups = cooperates ? 1 : std::max(kBlockSize / layout.groupInvocations(), 1u);
    threads = divideUp(groups * layout.groupInvocations(), kWarpSize) * kWarpSize;
}

// The assembler is told the size of a block, and uses no more registers than let that many threads start.
KernelSource generateComputeKernel(const pipeline::Shader& shader, const pipeline::Variant& variant) {
    const BlockShape shape(shader);
    ir::Builder builder("run");
    BlockHost(shader, variant, shape).generate();
    KernelSource kernel = {std::string(ptx::kModuleHeader)};
    kernel.ptx += ptx::emit(builder.finish(), {.pointers = {{}, {ptx::Space::Shared}},
                                               .inputs = sizeof(ComputeJob) / 4,
                                               .kernelThreads = shape.threads,
                                               .sharedBytes = reservedSharedBytes(shader.source().layout),
                                               .arrayWords = &kernel.arrayWords});
    return kernel;
}

}  // namespace tessera::cuda
