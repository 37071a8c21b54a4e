// The objects behind a window system's handles, so that a stale or foreign handle is an error and not a crash.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace tessera::winsys {

// Guards every table of handles, and who has what current. It is held briefly, and never while rendering or calling
// out.
std::mutex& globalMutex();

// Lookups return owners, so another thread may destroy a handle that is in use. Objects die outside the lock.
template <class Object, class Key = const void*>
class Handles {
public:
    using Table = std::map<Key, std::shared_ptr<Object>>;

    void add(const Key& key, std::shared_ptr<Object> object) {
        const std::lock_guard lock(globalMutex());
        objects_[key].swap(object);
    }
    // The handle is the object's address.
    Object* add(const std::shared_ptr<Object>& object) {
        add(object.get(), object);
        return object.get();
    }
    std::shared_ptr<Object> find(const Key& key) const {
        const std::lock_guard lock(globalMutex());
        const auto found = objects_.find(key);
        return found == objects_.end() ? nullptr : found->second;
    }
    // `make` runs outside the lock. If two threads race, both get the winner's object.
    template <class Make>
    std::shared_ptr<Object> findOrAdd(const Key& key, const Make& make) {
        if (auto found = find(key)) return found;
        const std::shared_ptr<Object> made = make();
        const std::lock_guard lock(globalMutex());
        return objects_.emplace(key, made).first->second;
    }
    std::shared_ptr<Object> remove(const Key& key) {
        const std::lock_guard lock(globalMutex());
        const auto node = objects_.extract(key);
        return node ? node.mapped() : nullptr;
    }
    Table all() const {
        const std::lock_guard lock(globalMutex());
        return objects_;
    }
    Table removeAll() {
        const std::lock_guard lock(globalMutex());
        return std::exchange(objects_, {});
    }

private:
    Table objects_;
};

// The process's one T. It is made on first use and never destroyed, since programs call us from their exit handlers.
template <class T>
T& lasting() {
    static T& instance = *new T;
    return instance;
}

}  // namespace tessera::winsys
