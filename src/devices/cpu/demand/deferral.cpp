#include "devices/cpu/demand/deferral.h"

#include <algorithm>
#include <cstring>

#include "devices/cpu/demand/sparse_renderer.h"
#include "devices/cpu/meshes/mesh_cache.h"
#include "devices/cpu/renderer.h"
#include "support/float_mode.h"
#include "support/scope_exit.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

constexpr size_t kFewestTexels = 1 << 16, kMostParts = 4, kMostRecordBytes = 8 << 20;
// Finding and drawing a single block costs as much as drawing this many texels of a whole image.
constexpr size_t kTexelsPerLookup = 96;
// Building a triangle's part of a mesh, likewise.
constexpr size_t kTexelsPerNewTriangle = 32;
// An image that is sampled again and again is better off complete.
constexpr uint32_t kMostSamplingPasses = 8, kMostEagerPasses = 256, kMostInstances = 256;

size_t texelsOf(const Image& image) { return size_t{image.shape().width} * image.shape().height; }

bool onlyTestsDepth(const Draw& draw) {
    const Linkage& linkage = draw.program->linkage();
    const Compare test = linkage.earlyTests.depthTest;
    const bool keepsExtreme = test == Compare::Less || test == Compare::LessEqual || test == Compare::Greater ||
                              test == Compare::GreaterEqual;
    return keepsExtreme && !linkage.shades && linkage.layout.stride() == 0 && !linkage.earlyTests.usesStencil() &&
           !linkage.earlyTests.countsSamples && draw.instances <= kMostInstances && draw.position().isSelfContained;
}

bool giveMeshes(PassRecords& records, const PassBuffers& buffers, size_t mostNewTriangles) {
    size_t triangles = 0;
    for (const Draw* draw : records.draws)
        triangles += draw->mesh == nullptr ? primitiveCount(draw->topology, draw->count) : 0;
    return triangles <= mostNewTriangles && std::ranges::all_of(records.draws, [&](Draw* draw) {
               return draw->mesh != nullptr || records.giveMesh(*draw, findMesh(*draw, buffers, MeshNeed::Now));
           });
}

// Returns false if that takes too much memory.
bool copyUniformBuffers(PassRecords& records, const PassBuffers& buffers) {
    std::unordered_map<const std::byte*, ConstantView> copies;
    for (Draw* draw : records.draws) {
        const size_t count = shaderOf(draw->shaders, Stage::Vertex)->usage().constantBlocks.size();
        const ConstantView*& views = draw->bindings.stages[static_cast<size_t>(Stage::Vertex)].constants;
        const auto isInBuffer = [&](const ConstantView& view) { return buffers.at(view.data) != nullptr; };
        if (std::none_of(views, views + count, isInBuffer)) continue;
        auto* const own = records.arena.allocateArray<ConstantView>(count);
        for (size_t i = 0; i < count; ++i) {
            own[i] = views[i];
            if (!isInBuffer(own[i])) continue;
            ConstantView& copy = copies[own[i].data];
            if (copy.size < own[i].size) {
                if (records.arena.bytesInUse() + own[i].size > kMostRecordBytes) return false;
                copy = {
                    static_cast<std::byte*>(std::memcpy(records.arena.allocate(own[i].size), own[i].data, own[i].size)),
                    own[i].size};
            }
            own[i].data = copy.data;
        }
        views = own;
    }
    return true;
}

// The draws then outlive their pass and their queue.
void detach(PassRecords& records) {
    static constinit uint32_t stoppedClock = 0;
    const Draw* previous = nullptr;
    for (Draw* draw : records.draws) {
        draw->bindings.clock = &stoppedClock;
        if (previous != nullptr && previous->program == draw->program && previous->shaders == draw->shaders) continue;
        records.kept.push_back(draw->program->shared_from_this());
        records.kept.push_back(shaderOf(draw->shaders, Stage::Vertex)->shared_from_this());
        previous = draw;
    }
}

}  // namespace

struct Deferral::Pending {
    Framebuffer framebuffer;
    uint32_t clearValue = 0;
    std::vector<PassRecords::Loan> parts;  // a long pass is recorded in several
    std::vector<const Draw*> draws;

    std::optional<BlockDemand> demand;
    size_t drawnBlocks = 0;
    uint32_t samplingPasses = 0;

    void forgetDrawn() {
        if (std::exchange(drawnBlocks, 0) != 0) demand->forgetDrawn();
    }
    void forgetDraws() {
        draws.clear();
        parts.clear();
    }
};

Deferral::Deferral(Image& image) : image_(image) {}
Deferral::~Deferral() = default;

bool Deferral::tryToTake(const Framebuffer& framebuffer, PassRecords::Loan& records, const PassBuffers& buffers) {
    const ImageShape& shape = image_.shape();
    if (texelsOf(image_) < kFewestTexels || shape.samples != 1 || shape.layers != 1 || image_.isHuge()) return false;
    if (!std::ranges::all_of(records->draws,
                             [](const Draw* draw) { return hasPlainTriangles(*draw) && onlyTestsDepth(*draw); }))
        return false;
    const Framebuffer depthAlone = {
        .depth = framebuffer.depth, .width = framebuffer.width, .height = framebuffer.height};
    const std::optional<uint32_t> clearValue = image_.valueThroughout(0);
    if (!clearValue || (isPending() && (pending_->framebuffer != depthAlone || pending_->parts.size() == kMostParts)))
        return false;
    if (eagerPasses_ != 0) {
        --eagerPasses_;
        return false;
    }
    if (!giveMeshes(*records, buffers, texelsOf(image_) / kTexelsPerNewTriangle) ||
        !copyUniformBuffers(*records, buffers))
        return false;

    detach(*records);
    if (pending_ == nullptr) pending_ = std::make_unique<Pending>();
    Pending& pending = *pending_;
    pending.parts.reserve(kMostParts);
    pending.draws.insert(pending.draws.end(), records->draws.begin(), records->draws.end());
    pending.parts.push_back(std::move(records));
    pending.framebuffer = depthAlone;
    pending.clearValue = *clearValue;
    pending.samplingPasses = 0;
    pending.forgetDrawn();
    isPending_.store(true, std::memory_order_release);
    return true;
}

void Deferral::drop() {
    if (!isPending_.exchange(false)) return;
    pending_->forgetDraws();
    nextEagerPasses_ = 1;
}

void Deferral::complete() {
    if (!isPending()) return;
    const std::lock_guard lock(mutex_);
    if (isPending()) completeInTurn();
}

void Deferral::completeInTurn() {
    const ScopeExit end([&] {
        pending_->forgetDraws();
        eagerPasses_ = std::exchange(nextEagerPasses_, std::min(4 * nextEagerPasses_, kMostEagerPasses));
        isPending_.store(false, std::memory_order_release);
    });
    const FloatModeScope floatMode;
    Renderer::borrow()->render(pending_->framebuffer, pending_->draws);
}

void Deferral::expectLookups(size_t pixels) {
    if (pixels > texelsOf(image_) / kTexelsPerLookup || ++pending_->samplingPasses > kMostSamplingPasses)
        completeInTurn();
}

MarkTable Deferral::markTable() {
    if (!pending_->demand) pending_->demand.emplace(image_.shape().width, image_.shape().height);
    return pending_->demand->markTable();
}

void Deferral::drawMarked() {
    Pending& pending = *pending_;
    const size_t wanted = pending.demand->gather();
    pending.drawnBlocks += wanted;
    if (wanted == 0 || !isPending()) return;
    if (pending.drawnBlocks > texelsOf(image_) / kTexelsPerLookup) return completeInTurn();
    if (pending.drawnBlocks == wanted) image_.distrustMemory(0);
    try {
        drawWantedBlocks(image_, pending.clearValue, pending.draws, *pending.demand);
    } catch (...) {
        pending.forgetDrawn();
        throw;
    }
}

}  // namespace tessera::cpu
