// Tables that pair GL's enumerants with the values in which state is kept.
#pragma once

#include <cstddef>

#include "gl/error.h"

namespace tessera::gl {

template <class T>
struct EnumPair {
    GLenum name;
    T value;
};

// GL_INVALID_ENUM for a name that the table lacks.
template <class T, size_t kCount>
T valueNamed(const EnumPair<T> (&table)[kCount], GLenum name, const char* role) {
    for (const EnumPair<T>& pair : table) {
        if (pair.name == name) return pair.value;
    }
    failEnum(name, role);
}

template <class T, size_t kCount>
GLenum nameOfValue(const EnumPair<T> (&table)[kCount], T value) {
    for (const EnumPair<T>& pair : table) {
        if (pair.value == value) return pair.name;
    }
    return GL_NONE;
}

}  // namespace tessera::gl
