// One combination of shaders and state, to which a device adds its kernels, and the cache that finds them again.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "pipeline/stages/linkage.h"
#include "support/digest.h"

namespace tessera::pipeline {

class Program {
public:
    Program(const Shaders& shaders, const Variant& variant);

    const Variant& variant() const { return variant_; }
    const DrawModes& modes() const { return variant_.modes; }
    const Linkage& linkage() const { return linkage_; }
    bool drawsPixels() const { return linkage_.shades || linkage_.earlyTests.hasEffects(); }
    bool writesMemory() const { return writesMemory_; }

    // What a draw's views of constants show, stage after stage. Stages that read the same blocks share theirs.
    struct ConstantUse {
        uint32_t block, extent;
    };
    const std::vector<ConstantUse>& constantUses() const { return constantUses_; }
    uint32_t firstConstantUse(size_t stage) const { return firstConstantUses_[stage]; }

protected:
    // Each adds all that the generators of a phase read.
    Digester& addVertexPhase(Digester& key, const Shaders& shaders) const;
    Digester& addEarlyTests(Digester& key) const { return key.add(linkage_.earlyTests).add(linkage_.shades); }
    Digester& addCompute(Digester& key, const Shaders& shaders) const;
    Digester& addShading(Digester& key, const Shaders& shaders) const;

private:
    Variant variant_;
    Linkage linkage_;
    bool writesMemory_ = false;
    std::vector<ConstantUse> constantUses_;
    std::array<uint32_t, kStageCount> firstConstantUses_ = {};
};

Digest programKey(const Shaders& shaders, const Variant& variant);

// A DeviceProgram is made from shaders, a variant and this cache, through which programs share kernels.
template <class DeviceProgram, class Kernel>
class ProgramCache {
public:
    // Safe from any thread. A program stays in the cache while the shaders that last asked for it live.
    std::shared_ptr<const DeviceProgram> program(const Shaders& shaders, const Variant& variant) {
        const Digest key = programKey(shaders, variant);
        const std::lock_guard lock(mutex_);
        if (programs_.size() >= nextSweep_) sweep();
        Entry& entry = programs_[key];
        if (entry.program == nullptr) entry.program = std::make_shared<DeviceProgram>(shaders, variant, *this);
        for (unsigned stage = 0; stage < kStageCount; ++stage)
            if (shaders[stage] != nullptr && entry.users[stage].expired())
                entry.users[stage] = shaders[stage]->weak_from_this();
        entry.stages =
            std::count_if(shaders.begin(), shaders.end(), [](const Shader* shader) { return shader != nullptr; });
        return entry.program;
    }

    // Safe from any thread.
    void dropOrphans() {
        const std::lock_guard lock(mutex_);
        sweep();
    }

    // Only while a program is being made, under the lock.
    std::shared_ptr<Kernel> kernel(const Digest& key) {
        std::weak_ptr<Kernel>& known = kernels_[key];
        std::shared_ptr<Kernel> kernel = known.lock();
        if (kernel == nullptr) known = kernel = std::make_shared<Kernel>();
        return kernel;
    }

private:
    static constexpr size_t kSmallestSweep = 64, kMostPrograms = 8192;

    struct Entry {
        std::shared_ptr<const DeviceProgram> program;
        std::array<std::weak_ptr<const Shader>, kStageCount> users;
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
    std::unordered_map<Digest, std::weak_ptr<Kernel>, DigestHash> kernels_;
    size_t nextSweep_ = kSmallestSweep;
};

}  // namespace tessera::pipeline
