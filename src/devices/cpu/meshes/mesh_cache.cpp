// A mesh is known by where its indices and columns come from, and is current while none of those buffers has been
// written. Building one costs about as much as two uses save, so geometry has to be drawn in a few passes unchanged
// first, and more often if it has disappointed before.
#include "devices/cpu/meshes/mesh_cache.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "support/digest.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

constexpr size_t kBudget = 128 << 20, kEntriesBetweenPurges = 1 << 15;
constexpr uint32_t kFewestTriangles = 32, kFirstPatience = 2, kMostPatience = 256, kUsesThatRepay = 4;

struct Sources {
    Digest key;
    uint64_t version = 0;  // the latest of the buffers'
    std::array<BufferMemory*, Mesh::kMostColumns + 1> buffers;
    size_t bufferCount = 0;
    bool areLasting = true;

    // The program may write a buffer with a fixed address at any time.
    bool add(BufferMemory* buffer) {
        if (buffer == nullptr || buffer->isFixed()) return false;
        version = std::max(version, buffer->version());
        areLasting &= buffer->isLasting();
        buffers[bufferCount++] = buffer;
        return true;
    }
};

std::optional<Sources> sourcesOf(const Draw& draw, const PassBuffers& buffers) {
    Sources sources;
    Digester key;
    if (draw.indices.bytes != 0 && !sources.add(buffers.at(draw.indices.data))) return std::nullopt;
    key.add(draw.indices.data)
        .add(draw.indices.available)
        .add(draw.indices.bytes)
        .add(draw.firstVertex)
        .add(draw.count);
    key.add(draw.topology).add(draw.restarts).add(draw.restartIndex).add(draw.raster->state.firstVertexProvokes);
    uint8_t previous = PositionShader::Column::kVertexId;
    for (const auto [attribute, channel] : draw.position().columns) {
        key.add(attribute == PositionShader::Column::kVertexId ? attribute : channel).add(attribute == previous);
        if (attribute == PositionShader::Column::kVertexId || attribute == std::exchange(previous, attribute)) continue;
        const AttributeStream& stream = draw.bindings.attributes[attribute].stream;
        if (!sources.add(buffers.at(stream.data))) return std::nullopt;
        key.add(draw.program->variant().attributes[attribute].mode);
        key.add(stream.data).add(stream.stride).add(stream.first).add(stream.count);
    }
    sources.key = key.finish();
    return sources;
}

class MeshCache {
public:
    std::shared_ptr<const Mesh> find(const Draw& draw, const Sources& sources, size_t expectedBytes, MeshNeed need) {
        {
            const std::lock_guard lock(mutex_);
            Entry& entry = use(sources);
            if (entry.mesh != nullptr) return entry.mesh;
            if (need != MeshNeed::Now && entry.uses < entry.patience) return nullptr;
            entry.uses = 0;
            if (!makeRoom(expectedBytes)) return nullptr;
        }
        const auto mesh = std::make_shared<const Mesh>(draw);
        std::vector<std::weak_ptr<const Resource>> owners;
        for (size_t i = 0; i < sources.bufferCount; ++i) owners.push_back(sources.buffers[i]->weak_from_this());

        const std::lock_guard lock(mutex_);
        Entry& entry = use(sources);
        if (entry.mesh != nullptr) return entry.mesh;
        entry.mesh = mesh;
        entry.owners = std::move(owners);
        bytes_ += mesh->bytes();
        return mesh;
    }

    void dropStale() {
        const std::lock_guard lock(mutex_);
        sweep();
    }

private:
    struct Entry {
        uint64_t version = 0, lastUse = 0;
        uint32_t uses = 0;  // since it changed, or since its mesh was built
        uint32_t patience = kFirstPatience;
        std::shared_ptr<const Mesh> mesh;
        std::vector<std::weak_ptr<const Resource>> owners;

        bool isStale() const {
            return std::ranges::any_of(owners, [&](const auto& owner) {
                const auto buffer = std::static_pointer_cast<const BufferMemory>(owner.lock());
                return buffer == nullptr || buffer->version() > version;
            });
        }
    };

    Entry& use(const Sources& sources) {
        if (entries_.size() >= nextPurge_) purge();
        Entry& entry = entries_[sources.key];
        if (entry.version != sources.version) dropMesh(entry);
        entry.version = sources.version;
        entry.lastUse = ++clock_;
        entry.uses = std::min(entry.uses + 1, kMostPatience);
        return entry;
    }

    void dropMesh(Entry& entry) {
        if (entry.mesh != nullptr) {
            bytes_ -= entry.mesh->bytes();
            entry.patience = entry.uses < kUsesThatRepay ? std::min(4 * entry.patience, kMostPatience) : kFirstPatience;
        }
        entry.mesh = nullptr;
        entry.owners = {};
        entry.uses = 0;
    }

    void purge() {
        sweep();
        std::erase_if(entries_, [](const auto& item) { return item.second.mesh == nullptr; });
        nextPurge_ = entries_.size() + kEntriesBetweenPurges;
    }

    void sweep() {
        for (auto& [key, entry] : entries_)
            if (entry.isStale()) dropMesh(entry);
        nextSweep_ = bytes_ + std::max<size_t>(bytes_ / 4, 1 << 20);
    }

    // Where a frame has more than fits, evicting what was used longest ago would rebuild every mesh for every use. So
    // only those go that have not been used for a long time, and the rest of the frame is drawn without.
    bool makeRoom(size_t bytes) {
        if (bytes_ + bytes > nextSweep_ && bytes_ + bytes <= kBudget) sweep();
        if (bytes_ + bytes <= kBudget) return true;
        const uint64_t longTime = 4 * entries_.size();
        if (clock_ - lastEviction_ < longTime) return false;
        for (auto& [key, entry] : entries_)
            if (entry.lastUse < lastEviction_ || entry.isStale()) dropMesh(entry);
        lastEviction_ = clock_;
        return bytes_ + bytes <= kBudget;
    }

    std::mutex mutex_;
    std::unordered_map<Digest, Entry, DigestHash> entries_;
    size_t bytes_ = 0, nextSweep_ = 0, nextPurge_ = kEntriesBetweenPurges;
    uint64_t clock_ = 0, lastEviction_ = 0;  // in uses
};

MeshCache& meshCache() {
    static auto* const kCache = new MeshCache;
    return *kCache;
}

}  // namespace

PassBuffers::PassBuffers(std::span<pipeline::BufferMemory* const> buffers) {
    for (pipeline::BufferMemory* buffer : buffers) sorted_.push_back(static_cast<BufferMemory*>(buffer));
    for (BufferMemory* buffer : sorted_) {
        buffer->notePass();
        hasLasting_ |= buffer->isLasting();
    }
    std::ranges::sort(sorted_, {}, &BufferMemory::host);
}

BufferMemory* PassBuffers::at(const std::byte* address) const {
    const auto after = std::ranges::upper_bound(sorted_, address, {}, &BufferMemory::host);
    return after != sorted_.begin() && address < after[-1]->host() + after[-1]->bytes() ? after[-1] : nullptr;
}

std::shared_ptr<const Mesh> findMesh(const Draw& draw, const PassBuffers& buffers, MeshNeed need) {
    const size_t triangles = primitiveCount(draw.topology, draw.count);
    if (need != MeshNeed::Now && (triangles < kFewestTriangles || !buffers.hasLasting())) return nullptr;
    if (!hasPlainTriangles(draw) || draw.capture != nullptr || draw.counters->primitivesGenerated != nullptr ||
        draw.program->linkage().geometryWritesMemory)
        return nullptr;
    const size_t columns = draw.position().columns.size(), bytes = Mesh::bytesFor(triangles, columns);
    if (columns > Mesh::kMostColumns || bytes > kBudget) return nullptr;
    const std::optional<Sources> sources = sourcesOf(draw, buffers);
    if (!sources || (need != MeshNeed::Now && !sources->areLasting)) return nullptr;
    return meshCache().find(draw, *sources, bytes, need);
}

void dropStaleMeshes() { meshCache().dropStale(); }

}  // namespace tessera::cpu
