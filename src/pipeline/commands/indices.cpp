#include "pipeline/commands/indices.h"

#include <algorithm>

namespace tessera::pipeline {

uint32_t findRestart(const Indices& indices, uint32_t restartIndex, uint32_t begin, uint32_t count) {
    const uint32_t end = std::min(count, indices.available);
    return withIndexType(indices, [&]<class Index>(Index) {
        // Whole groups are compared without a branch, which the compiler vectorises.
        constexpr uint32_t kGroup = 64;
        uint32_t position = begin;
        for (; position + kGroup <= end; position += kGroup) {
            uint32_t found = 0;
            for (size_t i = 0; i < kGroup; ++i) found |= indexAt<Index>(indices, position + i) == restartIndex ? 1 : 0;
            if (found != 0) break;
        }
        while (position < end && indexAt<Index>(indices, position) != restartIndex) ++position;
        return position < end ? position : count;
    });
}

}  // namespace tessera::pipeline
