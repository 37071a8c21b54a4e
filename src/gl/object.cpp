// Name tables: an array for the small names that we hand out, and a hash table for the rest.
#include "gl/object.h"

#include <algorithm>
#include <utility>

namespace tessera::gl {
namespace {

constexpr GLuint kDenseNames = 1 << 17;

}  // namespace

GLuint ObjectTable::reserve() {
    while (isReserved(firstCandidate_)) ++firstCandidate_;
    claim(firstCandidate_);
    return firstCandidate_++;
}

void ObjectTable::reserve(GLuint name) { claim(name); }

void ObjectTable::generate(GLsizei count, GLuint* names) {
    for (GLuint& name : nameList(count, names)) name = reserve();
}

void ObjectTable::erase(GLuint name) {
    if (!isReserved(name)) return;
    // The object's destructor may erase other names, so it runs last.
    const Entry erased = std::exchange(claim(name), {});
    sparse_.erase(name);
    firstCandidate_ = std::min(firstCandidate_, name);
}

ObjectTable::Entry& ObjectTable::claim(GLuint name) {
    if (name >= dense_.size() && name < kDenseNames) dense_.resize(name + 1);
    Entry& claimed = name < kDenseNames ? dense_[name] : sparse_[name];
    claimed.reserved = name != 0;
    return claimed;
}

void ObjectTable::visit(FunctionRef<void(Object&)> visitor) const {
    for (const Entry& each : dense_) {
        if (each.object) visitor(*each.object);
    }
    for (const auto& [name, each] : sparse_) {
        if (each.object) visitor(*each.object);
    }
}

const ObjectTable::Entry& ObjectTable::sparseEntry(GLuint name) const {
    static const Entry kFree;
    const auto found = sparse_.find(name);
    return found != sparse_.end() ? found->second : kFree;
}

}  // namespace tessera::gl
