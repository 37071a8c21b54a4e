// Built-in state as shaders read it: one mechanism for fixed function, GLSL's gl_* uniforms and assembly programs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tessera::gl {

struct Context;

// The built-in values that one constant block holds, and where. Only they are gathered, and only after a change.
class StateBindings {
public:
    // Puts the value with this GLSL name, such as "gl_LightSource[2].diffuse" or "gl_TextureMatrixInverse[1]", at a
    // byte offset, as tightly packed floats, column by column. With an `arraySize` the name has no index and stands for
    // that many elements. Assembly programs also have gl_ProgramMatrix. Returns the number of floats: 0 for an unknown
    // name.
    unsigned bind(std::string_view name, uint32_t offset, uint32_t arraySize = 0);

    // Brings the block up to date, and says whether it wrote to it. It is the same block in every call.
    bool gather(const Context& context, std::byte* block);

    bool empty() const { return bindings_.empty(); }

private:
    struct Binding {
        uint32_t offset;
        uint8_t value, index, variant;
    };
    std::vector<Binding> bindings_;
    uint32_t groups_ = 0;
    uint64_t gatheredAt_ = 0;
};

}  // namespace tessera::gl
