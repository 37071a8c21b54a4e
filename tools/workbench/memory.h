// The storage buffers and images that shaders write. They start at zero, and last from frame to frame.
#pragma once

#include <list>

#include "tools/workbench/canvas.h"
#include "tools/workbench/program.h"

namespace tessera::workbench {

class StorageBuffers {
public:
    // An array without a size gets this many elements.
    explicit StorageBuffers(int count) : count_(count) {}

    // A block is the same in all programs that give it one name, or one binding above zero.
    void add(const Program& program);
    void bind(const Program& program) const;
    void erase() const;
    bool isUsedBy(const Program& program) const { return bindings_.contains(&program); }

private:
    struct Block {
        std::string name;
        GLint binding = 0;
        GLsizeiptr size = 0;
        BufferObject buffer{glCreateBuffers};
    };

    GLsizeiptr sizeOf(GLuint program, GLuint index) const;

    int count_;
    std::list<Block> blocks_;
    std::map<const Program*, std::vector<const Block*>> bindings_;
};

// The format in an image's layout, which GL does not tell. Without one it is RGBA32F.
GLenum formatOfImage(const Pass& pass, const std::string& name);

}  // namespace tessera::workbench
