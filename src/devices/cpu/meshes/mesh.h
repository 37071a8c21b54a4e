// What is kept about a draw whose geometry stays the same from one use to the next.
//
// Its triangles are cut, in their order, into clusters that have at most 32 distinct positions. A cluster has its own
// copy of the words that its positions are computed from, the columns, and their bounds. So it can be dropped by its
// bounds, and otherwise be transformed and culled in registers, without a look at the draw's buffers. Vertices that
// differ only in their other attributes, as those of a flat-shaded model do, are one position.
//
//     mesh --> group --> bounds     [column][low, high][cluster]
//              group     columns    [cluster][column][position]
//              ...       corners    [triangle]: three slots, each 32 * cluster + position
#pragma once

#include <span>
#include <vector>

#include "devices/cpu/draw.h"
#include "devices/cpu/geometry/strips.h"
#include "devices/cpu/kernels/mesh_jobs.h"

namespace tessera::cpu {

// The draw's triangles are filled, and reach the rasteriser as the vertex shader leaves them.
bool hasPlainTriangles(const Draw& draw);

class Mesh {
public:
    static constexpr size_t kMostColumns = 16;

    // Of all draws with the same indices, topology and columns.
    explicit Mesh(const Draw& draw);

    // About how much one will need.
    static size_t bytesFor(size_t triangles, size_t columns) { return triangles * (4 + 5 * columns); }
    size_t bytes() const { return bytes_; }

    const std::vector<ClusterGroup>& groups() const { return groups_; }
    const Strips& strips() const { return strips_; }

private:
    Strips strips_;
    std::vector<ClusterGroup> groups_;
    std::vector<std::unique_ptr<CacheLine[]>> memory_;  // of each group
    size_t bytes_ = 0;
};

}  // namespace tessera::cpu
