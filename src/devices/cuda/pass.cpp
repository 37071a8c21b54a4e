#include "devices/cuda/pass.h"

#include "devices/cuda/renderer.h"

namespace tessera::cuda {
namespace {

// Expanding a multi-draw costs a launch, which a few draws do not repay.
constexpr uint32_t kAlikeBeforeMultiDraw = 32;

bool differInConstantsOnly(const pipeline::Draw& first, const pipeline::Draw& second) {
    return first.stateNumber == second.stateNumber && static_cast<const pipeline::DrawExtent&>(first) == second;
}

// Programs often draw one mesh many times with other uniforms, and the records of those lie evenly apart.
bool addCopy(Draw& multiDraw, const pipeline::Draw& draw) {
    const auto distance = [&](size_t stage) {
        return draw.bindings.stages[stage].constants - multiDraw.bindings.stages[stage].constants;
    };
    const ptrdiff_t stride = multiDraw.copies == 1 ? distance(0) : multiDraw.viewStride;
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage)
        if (draw.shaders[stage] != nullptr && distance(stage) != multiDraw.copies * stride) return false;
    multiDraw.viewStride = static_cast<uint32_t>(stride);
    ++multiDraw.copies;
    return true;
}

Target describe(const pipeline::Attachment& attachment) {
    if (attachment.image == nullptr) return {};
    const pipeline::ImageMemory& memory = attachment.image->memory();
    using pipeline::inQuadwords;
    return {memory.pairStride, inQuadwords(memory.sampleStride), inQuadwords(memory.layerStride),
            inQuadwords(memory.planeStride), memory.base + size_t{attachment.layer} * memory.layerStride};
}

DrawRecord describe(const Draw& draw, const Pass& pass) {
    const Program& program = *draw.program;
    const pipeline::Shader* geometry = draw.geometryShader();
    return {draw.bindings,
            pass.onDevice(draw.raster),
            draw.layout,
            draw.markTables,
            Counter::addressOf(draw.counters->samplesPassed),
            Counter::addressOf(draw.counters->primitivesGenerated),
            draw.indices,
            draw.firstVertex,
            draw.baseInstance,
            static_cast<uint16_t>(program.linkage().geometryInput.stride()),
            static_cast<uint16_t>(emittedSlots(draw)),
            geometry != nullptr ? geometry->source().layout.outputTopology : draw.topology,
            draw.kind,
            static_cast<uint8_t>(program.modes().tests.coveredSamples()),
            program.drawsPixels(),
            program.linkage().shades,
            program.modes().vertex.choosesView,
            program.modes().fragment.smooth,
            isStippled(draw)};
}

}  // namespace

Pass::Pass(Renderer& renderer, Program::Cache& cache, std::shared_ptr<RecordBlock> block)
    : renderer_(renderer), cache_(cache), block_(std::move(block)) {
    block_->draws.clear();
    setDeviceOffset(static_cast<ptrdiff_t>(addressOf(block_->device.data()) - addressOf(block_->host.get())));
}

const pipeline::Program& Pass::useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) {
    const std::shared_ptr<const Program> program = cache_.program(shaders, variant);
    program_ = program.get();
    const pipeline::VertexLayout*& layout = layouts_[program_];
    if (layout == nullptr) {
        programs_.push_back(program);
        layout = onDevice(copy(program_->linkage().layout));
    }
    layout_ = layout;
    return *program_;
}

void Pass::append(const pipeline::Draw& draw, const pipeline::DrawCall& call) {
    std::vector<Draw>& all = block_->draws;
    alikeInARow_ = !all.empty() && differInConstantsOnly(all.back(), draw) ? alikeInARow_ + 1 : 0;
    if (alikeInARow_ > kAlikeBeforeMultiDraw && addCopy(all.back(), draw)) return;
    BufferMemory* indices = draw.indices.data != nullptr ? &BufferMemory::of(*call.indices->memory()) : nullptr;
    all.push_back({draw, program_, layout_, indices});
}

std::byte* Pass::allocate(size_t bytes) {
    bytes = (bytes + 15) & ~size_t{15};
    if (bytes > RecordBlock::kBytes - used_) throw std::bad_alloc();
    return block_->host.get() + std::exchange(used_, used_ + bytes);
}

const pipeline::ImageMemory* Pass::levelsOf(const pipeline::MipChain& chain) {
    pipeline::ImageMemory*& levels = levels_[&chain];
    if (levels == nullptr) {
        levels = allocateArray<pipeline::ImageMemory>(chain.levels().size());
        std::uninitialized_copy_n(chain.memory(), chain.levels().size(), levels);
    }
    return onDevice(levels);
}

bool Pass::isFull() const { return RecordedPass::isFull() || recordBytes() > RecordBlock::kBytes / 4; }

void Pass::execute() { renderer_.render(shared_from_this()); }

// An image may have moved since its chain was made.
void Pass::findSampledImages() {
    for (const auto& [chain, levels] : levels_)
        for (size_t level = 0; level < chain->levels().size(); ++level) levels[level].base = chain->baseOf(level);
}

const Pass::Tables& Pass::tables(uint64_t* captureStart) {
    if (tables_) return *tables_;
    std::array<Target, pipeline::kAttachmentCount> targets;
    for (unsigned index = 0; index < pipeline::kMaxColorTargets; ++index)
        targets[index] = describe(framebuffer().colors[index]);
    targets[pipeline::kDepthAttachment] = describe(framebuffer().depth);
    targets[pipeline::kStencilAttachment] = describe(framebuffer().stencil);
    auto* const records = allocateArray<DrawRecord>(draws().size());
    for (size_t i = 0; i < draws().size(); ++i) new (&records[i]) DrawRecord(describe(draws()[i], *this));

    // A draw that captures is alone in its pass.
    const Draw& first = draws().front();
    const CaptureJob* capture = nullptr;
    if (first.capture != nullptr) {
        capture = onDevice(copy(CaptureJob{first.capture->output, Counter::addressOf(first.capture->vertices),
                                           Counter::addressOf(first.counters->primitivesCaptured), captureStart}));
    }
    return tables_.emplace(Tables{onDevice(copy(targets)->data()), onDevice(records), capture});
}

}  // namespace tessera::cuda
