// A mesh is built in sections, side by side. A cluster takes triangle after triangle until one does not fit. It finds
// equal positions through a small table of hashes, whose collisions only cost a position more.
#include "devices/cpu/meshes/mesh.h"

#include <algorithm>
#include <numeric>

#include "devices/cpu/geometry/vertex_cache.h"
#include "pipeline/geometry/triangle_rules.h"
#include "support/settings.h"
#include "support/tasks/scheduler.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {
namespace {

constexpr uint32_t kSectionTriangles = 8192;

struct Section {
    std::vector<ClusterGroup> groups;
    std::vector<std::unique_ptr<CacheLine[]>> memory;
    size_t bytes = 0;
};

// Floats in their order as signed integers, with NaNs beyond the infinities. It is its own inverse.
int32_t ordered(int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

class SectionBuilder {
public:
    Section build(const Draw& draw, const Strips& strips, uint32_t first, uint32_t count) {
        fetch(draw, strips, first, count);
        Section section;
        for (uint32_t next = 0; next < count;) {
            ClusterGroup group = {.firstTriangle = first + next};
            corners_.clear();
            for (; group.clusters < kClustersInGroup && next < count; ++group.clusters) {
                next = fillCluster(group.clusters, next, count);
                group.starts[group.clusters + 1] = static_cast<uint16_t>(corners_.size());
            }
            store(group, section);
        }
        return section;
    }

private:
    void fetch(const Draw& draw, const Strips& strips, uint32_t first, uint32_t count) {
        triangles_.resize(count);
        std::iota(triangles_.begin(), triangles_.end(), first);
        cache_.gather(draw, strips, triangles_, 3);
        std::vector<uint32_t>& numbers = cache_.numbers();
        numbers.resize(inWholeVectors(numbers.size()), numbers.back());
        vertices_ = numbers.size();
        columns_ = draw.position().columns.size();
        words_.resize(columns_ * vertices_);
        const ColumnJob job = {numbers.data(), words_.data(), static_cast<uint32_t>(vertices_)};
        draw.run(KernelKind::Columns, &job);

        hashes_.assign(vertices_, 0);
        for (size_t column = 0; column < columns_; ++column)
            for (size_t i = 0; i < vertices_; ++i) {
                const uint32_t mixed = (hashes_[i] ^ word(column, i)) * 0x9e3779b1;
                hashes_[i] = mixed ^ mixed >> 15;
            }
    }

    uint32_t word(size_t column, size_t vertex) const { return words_[column * vertices_ + vertex]; }

    bool haveOnePosition(uint16_t a, uint16_t b) const {
        uint32_t differences = 0;
        for (size_t column = 0; column < columns_; ++column) differences |= word(column, a) ^ word(column, b);
        return differences == 0;
    }

    // Returns the first triangle that is left.
    uint32_t fillCluster(uint32_t cluster, uint32_t first, uint32_t count) {
        Members& members = members_[cluster];
        uint32_t size = 0, next = first;
        for (; next < std::min(count, first + kMostClusterTriangles); ++next) {
            uint32_t grown = size, corners = 0;
            for (unsigned corner = 0; corner < 3; ++corner) {
                const uint16_t vertex = cache_.slots()[3 * next + corner];
                uint8_t& recent = recent_[hashes_[vertex] >> 22];
                members[grown] = vertex;
                const uint32_t candidate = std::min<uint32_t>(recent, grown);
                const uint32_t position = haveOnePosition(members[candidate], vertex) ? candidate : grown;
                recent = static_cast<uint8_t>(position);
                grown += position == grown ? 1 : 0;
                corners |= (cluster * kClusterPositions + position) << corner * ClusterGroup::kSlotBits;
            }
            if (grown > kClusterPositions) break;
            size = grown;
            corners_.push_back(corners);
        }
        std::fill(members.begin() + size, members.end(), members[0]);
        return next;
    }

    void store(ClusterGroup group, Section& section) const {
        const size_t boundWords = columns_ * 2 * kClustersInGroup;
        const size_t columnWords = group.clusters * columns_ * kClusterPositions;
        const size_t lines = (boundWords + columnWords + corners_.size()) * sizeof(uint32_t) / sizeof(CacheLine) + 2;
        section.bytes += lines * sizeof(CacheLine) + sizeof group;
        uint32_t* const bounds = section.memory.emplace_back(std::make_unique<CacheLine[]>(lines))[0].words.data();
        uint32_t* next = bounds + boundWords;
        group.bounds = bounds;
        group.columns = next;
        for (uint32_t cluster = 0; cluster < group.clusters; ++cluster) {
            for (size_t column = 0; column < columns_; ++column) {
                int32_t low = INT32_MAX, high = INT32_MIN;
                for (uint32_t position = 0; position < kClusterPositions; ++position) {
                    const int32_t key =
                        ordered(static_cast<int32_t>(*next++ = word(column, members_[cluster][position])));
                    low = std::min(low, key);
                    high = std::max(high, key);
                }
                bounds[2 * column * kClustersInGroup + cluster] = ordered(low);
                bounds[(2 * column + 1) * kClustersInGroup + cluster] = ordered(high);
            }
        }
        group.corners = next;
        std::ranges::copy(corners_, next);
        section.groups.push_back(group);
    }

    using Members = std::array<uint16_t, kClusterPositions + 3>;  // with room for the triangle that does not fit

    VertexCache cache_;
    std::vector<uint32_t> triangles_, words_, hashes_, corners_;
    size_t vertices_ = 0, columns_ = 0;
    std::array<Members, kClustersInGroup> members_ = {};
    std::array<uint8_t, 1024> recent_ = {};  // an entry is checked before it is believed
};

}  // namespace

bool hasPlainTriangles(const Draw& draw) {
    return draw.kind == pipeline::PrimitiveKind::Polygon && draw.geometryShader() == nullptr &&
           draw.program->drawsPixels() && draw.raster->layers == 1 && draw.views == 1 && isFilled(draw.raster->state) &&
           !draw.program->modes().fragment.smooth && !debugging(DebugFlag::NoFastPaths);
}

Mesh::Mesh(const Draw& draw) : strips_(draw), bytes_(strips_.bytes()) {
    const uint32_t triangles = strips_.primitives();
    std::vector<Section> sections((triangles + kSectionTriangles - 1) / kSectionTriangles);
    parallelFor(sections.size(), [&](size_t index) {
        const auto first = static_cast<uint32_t>(index * kSectionTriangles);
        sections[index] =
            threadScratch<SectionBuilder>().build(draw, strips_, first, std::min(triangles - first, kSectionTriangles));
    });
    for (Section& section : sections) {
        groups_.insert(groups_.end(), section.groups.begin(), section.groups.end());
        std::ranges::move(section.memory, std::back_inserter(memory_));
        bytes_ += section.bytes;
    }
}

}  // namespace tessera::cpu
