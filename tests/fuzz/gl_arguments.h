// Turns a fuzzer's bytes into the arguments of GL calls. They may be wrong in any way but one: memory that a call is
// entitled to read or write through a pointer exists.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "gl/dispatch/call.h"

namespace tessera::fuzz {

// Gives zeros once it has run out.
class Input {
public:
    explicit Input(std::span<const uint8_t> bytes) : bytes_(bytes) {}

    bool isEmpty() const { return bytes_.empty(); }
    // Takes one byte, or two for a limit above 256.
    size_t below(size_t limit);

    template <class Choices>
    auto pick(const Choices& choices) {
        return choices[below(std::size(choices))];
    }

private:
    std::span<const uint8_t> bytes_;
};

struct Parameter {
    std::string_view type, name;
    std::span<const GLenum> suggestions;
};

struct Signature {
    // `declarations` is as in C: "(GLenum mode, GLint first)".
    Signature(std::string_view commandName, std::string_view declarations);

    std::string_view name;
    std::vector<Parameter> parameters;
};

// Pointers among them hold until the next call of this.
std::vector<gl::Argument> makeArguments(const gl::Context& context, const Signature& signature, Input& input);

// Binds a buffer of small counts for indirect draws and dispatches. Any other contents could ask for days of work.
void supplyIndirectCommands(gl::Context& context, Input& input);

}  // namespace tessera::fuzz
