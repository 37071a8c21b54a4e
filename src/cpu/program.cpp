#include "cpu/program.h"

#include <pthread.h>

#include <algorithm>
#include <unordered_map>

#include "pipeline/shader_host.h"
#include "support/digest.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

constexpr std::array<ir::Function (*)(const KernelInputs&), kKernelKinds> kGenerators = {
    generateVertexKernel, generateGeometryKernel, generateProjectionKernel, generateRasterKernel,
    generateSolidKernel,  generateBlockKernel,    generateQuadKernel};

void addStage(Digester& key, Stage stage, const Shaders& shaders, const Variant& variant) {
    const Shader* shader = shaderOf(shaders, stage);
    key.add(shader != nullptr ? shader->identity() : Digest{}).addAll(variant.samplers[static_cast<size_t>(stage)]);
}

Digest programKey(const Shaders& shaders, const Variant& variant) {
    Digester key;
    for (const Stage stage : {Stage::Vertex, Stage::Geometry, Stage::Fragment}) addStage(key, stage, shaders, variant);
    return key.add(variant.modes).add(variant.captured).addAll(variant.attributes).finish();
}

// Everything that the kind's generator reads.
Digest kernelKey(KernelKind kind, const Shaders& shaders, const Variant& variant, const Linkage& linkage) {
    Digester key;
    key.add(kind);
    if (kind == KernelKind::Raster || kind == KernelKind::Solid)
        return key.add(linkage.earlyTests).add(linkage.shades).finish();
    key.add(linkage.layout.components());
    if (kind == KernelKind::Blocks || kind == KernelKind::Quads) {
        addStage(key, Stage::Fragment, shaders, variant);
        TestMode tests = variant.modes.tests;
        if (!linkage.testsLate)
            tests = {.samples = tests.samples, .perSample = tests.perSample, .depthClamp = tests.depthClamp};
        return key.add(variant.modes.fragment).add(tests).finish();
    }
    addStage(key, Stage::Vertex, shaders, variant);
    addStage(key, Stage::Geometry, shaders, variant);
    return key.add(variant.modes.vertex).addAll(variant.attributes).finish();
}

class Cache {
public:
    std::shared_ptr<const Program> program(const Shaders& shaders, const Variant& variant) {
        const Digest key = programKey(shaders, variant);
        const std::lock_guard lock(mutex_);
        if (programs_.size() >= nextSweep_) sweep();
        Entry& entry = programs_[key];
        if (entry.program == nullptr) entry.program = std::make_shared<Program>(shaders, variant);
        for (unsigned stage = 0; stage < kStageCount; ++stage)
            if (shaders[stage] != nullptr && entry.users[stage].expired())
                entry.users[stage] = shaders[stage]->weak_from_this();
        entry.stages =
            std::count_if(shaders.begin(), shaders.end(), [](const Shader* shader) { return shader != nullptr; });
        return entry.program;
    }

    // Only while a program is being made, under the lock.
    std::shared_ptr<LazyKernel> kernel(const Digest& key) {
        std::weak_ptr<LazyKernel>& known = kernels_[key];
        std::shared_ptr<LazyKernel> kernel = known.lock();
        if (kernel == nullptr) known = kernel = std::make_shared<LazyKernel>();
        return kernel;
    }

private:
    static constexpr size_t kSmallestSweep = 64, kMostPrograms = 8192;

    struct Entry {
        std::shared_ptr<const Program> program;
        std::array<std::weak_ptr<const Resource>, kStageCount> users;
        ptrdiff_t stages = 0;

        bool isOrphan() const {
            return std::count_if(users.begin(), users.end(), [](const auto& user) { return !user.expired(); }) < stages;
        }
    };

    void sweep() {
        std::erase_if(programs_, [](const auto& item) { return item.second.isOrphan(); });
        if (programs_.size() >= kMostPrograms) programs_.clear();
        std::erase_if(kernels_, [](const auto& item) { return item.second.expired(); });
        nextSweep_ = std::max(kSmallestSweep, 2 * programs_.size());
    }

    std::mutex mutex_;
    std::unordered_map<Digest, Entry, DigestHash> programs_;
    std::unordered_map<Digest, std::weak_ptr<LazyKernel>, DigestHash> kernels_;
    size_t nextSweep_ = kSmallestSweep;
};

// A forked child starts an empty one, since a thread that it does not have may have held any of the locks.
Cache& cache() {
    static Cache* current = [] {
        pthread_atfork(nullptr, nullptr, [] { current = new Cache; });
        return new Cache;
    }();
    return *current;
}

}  // namespace

std::shared_ptr<const Program> Program::find(const Shaders& shaders, const Variant& variant) {
    return cache().program(shaders, variant);
}

Program::Program(const Shaders& shaders, const Variant& variant) : variant_(variant), linkage_(shaders, variant) {
    for (unsigned stage = 0; stage < kStageCount; ++stage)
        if (shaders[stage] != nullptr) constantExtents_[stage] = pipeline::constantExtents(*shaders[stage]);
    for (unsigned kind = 0; kind < kKernelKinds; ++kind)
        kernels_[kind] = cache().kernel(kernelKey(static_cast<KernelKind>(kind), shaders, variant, linkage_));
}

const codegen::Kernel& Program::compile(KernelKind kind, const Shaders& shaders) const {
    LazyKernel& lazy = *kernels_[static_cast<size_t>(kind)];
    const std::lock_guard lock(lazy.compiling);
    if (lazy.kernel == nullptr) {
        const codegen::Target& target = codegen::hostTarget();
        lazy.kernel =
            target.compile(kGenerators[static_cast<size_t>(kind)]({shaders, variant_, linkage_, target.lanes()}));
        lazy.ready.store(lazy.kernel.get(), std::memory_order_release);
    }
    return *lazy.kernel;
}

}  // namespace tessera::cpu
