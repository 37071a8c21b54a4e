// An open-addressed table of the distinct rows. Its accesses are scattered, so a group of rows is hashed and their
// entries are fetched before any is looked up.
#include "gl/legacy/welding.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tessera::gl {
namespace {

uint32_t hashOfRow(std::span<const Bits4> row) {
    uint64_t hash = 0;
    for (const Bits4& column : row) {
        const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(column);
        hash = (std::rotl(hash, 29) ^ low) * 0x9e3779b97f4a7c15;
        hash = (std::rotl(hash, 29) ^ high) * 0xbf58476d1ce4e5b9;
    }
    return static_cast<uint32_t>((hash ^ hash >> 32) * 0x94d049bb133111eb >> 32);
}

// Of a constant length, which needs no call.
constexpr auto kIsSameColumn = [](const Bits4& a, const Bits4& b) { return std::memcmp(&a, &b, sizeof a) == 0; };

class RowTable {
public:
    // It starts with the room that a closed mesh needs, whose vertices each belong to about six triangles.
    explicit RowTable(size_t vertices) : entries_(std::bit_ceil(vertices / 3 + 1)) {}

    void prefetch(uint32_t hash) const { __builtin_prefetch(&entries_[hash & (entries_.size() - 1)]); }

    // The number of the row that `matches` accepts. If there is none, the row is added with the next number.
    template <class Matches>
    uint32_t findOrAdd(uint32_t hash, const Matches& matches) {
        if (2 * (size_t{count_} + 1) > entries_.size()) grow();
        Entry& entry = find(hash, [&](const Entry& each) { return each.hash == hash && matches(each.number); });
        if (entry.number == kFree) entry = {hash, count_++};
        return entry.number;
    }

private:
    static constexpr uint32_t kFree = ~0u;
    struct Entry {
        uint32_t hash = 0, number = kFree;
    };

    template <class Accepts>
    Entry& find(uint32_t hash, const Accepts& accepts) {
        for (size_t place = hash;; ++place) {
            Entry& entry = entries_[place & (entries_.size() - 1)];
            if (entry.number == kFree || accepts(entry)) return entry;
        }
    }

    void grow() {
        for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size())))
            if (entry.number != kFree) find(entry.hash, [](const Entry&) { return false; }) = entry;
    }

    std::vector<Entry> entries_;
    uint32_t count_ = 0;
};

}  // namespace

WeldedRows weld(const VertexBatch& batch) {
    constexpr uint32_t kGroup = 32;
    const size_t mostDistinct = size_t{batch.count()} * 3 / 4;
    WeldedRows welded;
    welded.renumbered.reserve(batch.count());
    RowTable table(batch.count());
    for (uint32_t first = 0, count = 0; first < batch.count(); first += count) {
        count = std::min(batch.count() - first, kGroup);
        std::array<uint32_t, kGroup> hashes;
        for (uint32_t i = 0; i < count; ++i) table.prefetch(hashes[i] = hashOfRow(batch.row(first + i)));
        for (uint32_t i = 0; i < count; ++i) {
            const std::span<const Bits4> row = batch.row(first + i);
            const uint32_t number = table.findOrAdd(hashes[i], [&](uint32_t other) {
                return std::ranges::equal(row, batch.row(welded.distinct[other]), kIsSameColumn);
            });
            if (number == welded.distinct.size()) welded.distinct.push_back(first + i);
            welded.renumbered.push_back(number);
        }
        if (welded.distinct.size() > mostDistinct) return {};
    }
    return welded;
}

}  // namespace tessera::gl
