// Name tables: an array for the small names that we hand out, and a hash table for the rest.
#include "gl/object.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tessera::gl {
namespace {

// A name that the client chooses goes to the array only below this.
constexpr GLuint kDenseNames = 1 << 17;

}  // namespace

GLuint ObjectTable::reserve() {
    while (!freed_.empty()) {
        std::pop_heap(freed_.begin(), freed_.end(), std::greater());
        const GLuint name = freed_.back();
        freed_.pop_back();
        Entry& freed = dense_[name];
        freed.isInHeap = false;
        if (!std::exchange(freed.reserved, true)) return name;
    }
    while (isReserved(nextFresh_)) ++nextFresh_;
    // The array takes over the name, and any that the client has chosen on the way to it.
    for (auto name = static_cast<GLuint>(dense_.size()); name <= nextFresh_; ++name) {
        dense_.emplace_back();
        if (auto chosen = sparse_.extract(name)) dense_.back() = std::move(chosen.mapped());
    }
    freed_.reserve(dense_.capacity());  // so that erasing cannot fail
    claim(nextFresh_);
    return nextFresh_++;
}

void ObjectTable::reserve(GLuint name) { claim(name); }

void ObjectTable::generate(GLsizei count, GLuint* names) {
    for (GLuint& name : nameList(count, names)) name = reserve();
}

void ObjectTable::erase(GLuint name) {
    if (!isReserved(name)) return;
    // The object's destructor may erase other names, so it runs last.
    Entry& erased = claim(name);
    const std::shared_ptr<Object> object = std::move(erased.object);
    erased.reserved = false;
    if (name < nextFresh_ && !std::exchange(erased.isInHeap, true)) {
        freed_.push_back(name);
        std::push_heap(freed_.begin(), freed_.end(), std::greater());
    }
    sparse_.erase(name);
}

ObjectTable::Entry& ObjectTable::claim(GLuint name) {
    if (name >= dense_.size() && name < kDenseNames) dense_.resize(name + 1);
    Entry& claimed = name < dense_.size() ? dense_[name] : sparse_[name];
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
