// Named objects, and the tables that hold them. Deleting one drops its name; bindings keep the object alive.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "gl/error.h"
#include "support/function_ref.h"

namespace tessera::gl {

struct Object {
    explicit Object(GLuint objectName = 0) : name(objectName) {}
    Object(const Object&) = default;
    Object& operator=(const Object&) = default;
    virtual ~Object() = default;

    GLuint name;
    std::string label;
};

template <class T>
GLuint nameOf(const std::shared_ptr<T>& object) {
    return object ? object->name : 0;
}

// The `n` and `names` of glGen*, glCreate* and glDelete*, checked.
template <class Name>
std::span<Name> nameList(GLsizei count, Name* names) {
    require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
    return {names, names ? static_cast<size_t>(count) : 0};
}

// A name is free, reserved (by glGen*) or an object's. Name 0 is always free.
class ObjectTable {
public:
    bool isReserved(GLuint name) const { return entry(name).reserved; }  // true for an object's name too
    GLuint reserve();
    void reserve(GLuint name);
    void generate(GLsizei count, GLuint* names);
    void erase(GLuint name);
    Object* findObject(GLuint name) const { return entry(name).object.get(); }

protected:
    struct Entry {
        std::shared_ptr<Object> object;
        bool reserved = false, isInHeap = false;
    };
    const Entry& entry(GLuint name) const { return name < dense_.size() ? dense_[name] : sparseEntry(name); }
    Entry& claim(GLuint name);
    void visit(FunctionRef<void(Object&)> visitor) const;

private:
    const Entry& sparseEntry(GLuint name) const;

    std::vector<Entry> dense_;
    std::unordered_map<GLuint, Entry> sparse_;  // large names, which clients may choose
    // The lowest free name is handed out. Each is either at least `nextFresh_`, or in this heap, which may also hold
    // names that a client has since chosen by itself.
    GLuint nextFresh_ = 1;
    std::vector<GLuint> freed_;
};

// T derives from Object, and need be complete only where the table is used.
template <class T>
class NameTable : public ObjectTable {
public:
    T* find(GLuint name) const { return static_cast<T*>(findObject(name)); }
    std::shared_ptr<T> share(GLuint name) const { return std::static_pointer_cast<T>(entry(name).object); }

    // For direct state access: GL_INVALID_OPERATION, with "7 is not the name of a `kind`".
    T& get(GLuint name, const char* kind) const {
        T* object = find(name);
        require(object != nullptr, GL_INVALID_OPERATION, "{} is not the name of a {}", name, kind);
        return *object;
    }

    // Makes T(name, arguments...).
    template <class Made = T, class... Arguments>
    std::shared_ptr<Made> create(GLuint name, Arguments&&... arguments) {
        auto object = std::make_shared<Made>(name, std::forward<Arguments>(arguments)...);
        claim(name).object = object;
        return object;
    }

    void forEach(FunctionRef<void(T&)> visitor) const {
        visit([&](Object& object) { visitor(static_cast<T&>(object)); });
    }
};

}  // namespace tessera::gl
