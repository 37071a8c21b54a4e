// Keeps the draw state's fixed-function shaders and their constants up to date.
#include "gl/fixed/stages.h"

#include <string_view>
#include <type_traits>
#include <unordered_map>

#include "gl/fixed/fixed_state.h"
#include "gl/fixed/keys.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

using pipeline::Stage;

// Changes that no key depends on: the common ones between two draws.
constexpr uint32_t kValuesAlone = dirty::kFixedValues | dirty::kAttributes | dirty::kUniforms | dirty::kUniformBuffers;

template <class Key>
class StageCache {
    static_assert(std::has_unique_object_representations_v<Key>);

public:
    // Whether the draw state has the stage last chosen.
    bool isInstalled(const Context& context, Stage stage) const {
        return current_ && context.drawState.shaders[static_cast<size_t>(stage)] == current_->shader.get();
    }

    void install(Context& context, Stage stage, const Key& key) {
        if (!current_ || bytesOf(key) != bytesOf(key_)) {
            choose(key);
        } else if (isInstalled(context, stage)) {
            return;
        }
        context.drawState.shaders[static_cast<size_t>(stage)] = current_->shader.get();
        context.changes.parts |= pipeline::Changes::kShaders;
        for (const StateBlock& block : current_->blocks) {
            context.drawState.constants[block.index] = {.host = block.bytes};
            context.changes.constantBlocks |= pipeline::Changes::bitOf(block.index);
        }
    }

    void gather(Context& context) {
        for (StateBlock& block : current_->blocks)
            if (block.bindings.gather(context, block.bytes.data()))
                context.changes.constantBlocks |= pipeline::Changes::bitOf(block.index);
    }

    const pipeline::Shader& shader() const { return *current_->shader; }

private:
    static constexpr size_t kCapacity = 1024;

    static std::string_view bytesOf(const Key& key) { return {reinterpret_cast<const char*>(&key), sizeof(Key)}; }

    struct Hash {
        size_t operator()(const Key& key) const { return std::hash<std::string_view>()(bytesOf(key)); }
    };
    struct Equal {
        bool operator()(const Key& a, const Key& b) const { return bytesOf(a) == bytesOf(b); }
    };

    void choose(const Key& key) {
        auto found = stages_.find(key);
        if (found == stages_.end()) {
            GeneratedStage stage = generateStage(key);
            if (stages_.size() == kCapacity)
                std::erase_if(stages_, [this](const auto& entry) { return &entry.second != current_; });
            found = stages_.emplace(key, std::move(stage)).first;
        }
        key_ = key;
        current_ = &found->second;
    }

    std::unordered_map<Key, GeneratedStage, Hash, Equal> stages_;
    Key key_;
    GeneratedStage* current_ = nullptr;
};

void declareTextures(Context& context, const FragmentKey& key, const pipeline::Shader& shader) {
    std::array<TextureUse, kMaxFixedTextureUnits> uses;
    size_t count = 0;
    for (const uint8_t index : shader.usage().textures) {
        const auto unit = static_cast<uint8_t>(index - kFirstFixedTexture);
        uses[count++] = {
            .index = index, .unit = unit, .kind = key.units[unit].kind, .shadow = key.units[unit].compares};
    }
    setTextureUses(context, TextureUser::FixedFunction, std::span(uses).first(count));
}

}  // namespace

struct StageCaches {
    StageCache<VertexKey> vertex;
    StageCache<FragmentKey> fragment;
    std::array<uint64_t, 2> nextStage = {};
    WantedOutputs wanted;  // by that stage
};

namespace {

StageCaches& cachesOf(Context& context) {
    if (!context.fixed->stages) context.fixed->stages = std::make_shared<StageCaches>();
    return *context.fixed->stages;
}

}  // namespace

void updateFixedFragment(Context& context) {
    StageCache<FragmentKey>& cache = cachesOf(context).fragment;
    if ((context.dirty & ~(kValuesAlone | dirty::kFixedVertex)) != 0 || !cache.isInstalled(context, Stage::Fragment)) {
        const FragmentKey key = fragmentKey(context);
        cache.install(context, Stage::Fragment, key);
        declareTextures(context, key, cache.shader());
    }
    cache.gather(context);
}

void updateFixedVertex(Context& context, const pipeline::Shader* nextStage) {
    StageCaches& caches = cachesOf(context);
    if (const auto identity = nextStage ? nextStage->identity() : std::array<uint64_t, 2>{};
        identity != caches.nextStage) {
        caches.nextStage = identity;
        caches.wanted = WantedOutputs::by(nextStage);
        context.markDirty(dirty::kFixedVertex);
    }
    if ((context.dirty & (dirty::kFixedVertex | dirty::kRaster)) != 0 ||
        !caches.vertex.isInstalled(context, Stage::Vertex))
        caches.vertex.install(context, Stage::Vertex, vertexKey(context, caches.wanted));
    caches.vertex.gather(context);
}

}  // namespace tessera::gl
