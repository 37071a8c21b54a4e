#include "support/digest.h"

#include <algorithm>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tessera {

Digest Digester::finish() const {
    const XXH128_hash_t hash = XXH3_128bits(pending_.data(), size_);
    return {hash.low64, hash.high64};
}

Digester& Digester::addBytes(const void* bytes, size_t count) {
    for (const auto* next = static_cast<const std::byte*>(bytes); count > 0;) {
        if (size_ == pending_.size()) {
            const Digest soFar = finish();
            std::memcpy(pending_.data(), soFar.data(), size_ = sizeof soFar);
        }
        const size_t part = std::min(count, pending_.size() - size_);
        std::memcpy(&pending_[size_], next, part);
        size_ += part;
        next += part;
        count -= part;
    }
    return *this;
}

}  // namespace tessera
