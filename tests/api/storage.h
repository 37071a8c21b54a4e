// A storage buffer of words, for tests whose shaders write memory.
#pragma once

#include <vector>

#include "api/harness.h"

namespace tessera::test {

template <class Word = GLuint>
class Storage {
public:
    Storage(GLuint binding, const std::vector<Word>& words, GLenum target = GL_SHADER_STORAGE_BUFFER)
        : count_(words.size()) {
        glCreateBuffers(1, &name_);
        glNamedBufferData(name_, bytes(), words.data(), GL_DYNAMIC_COPY);
        glBindBufferBase(target, binding, name_);
    }
    ~Storage() { glDeleteBuffers(1, &name_); }
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;

    GLuint name() const { return name_; }

    std::vector<Word> read() const {
        std::vector<Word> words(count_);
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glGetNamedBufferSubData(name_, 0, bytes(), words.data());
        return words;
    }

private:
    GLsizeiptr bytes() const { return static_cast<GLsizeiptr>(count_ * sizeof(Word)); }

    GLuint name_ = 0;
    size_t count_;
};

}  // namespace tessera::test
