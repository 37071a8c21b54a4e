// Pages of machine code.
#pragma once

#include "codegen/jit/assembler.h"

namespace tessera::codegen {

// Writable while it is filled and executable afterwards, never both. Throws std::bad_alloc if the system refuses.
class ExecutableMemory {
public:
    explicit ExecutableMemory(const Assembly& assembly);
    ~ExecutableMemory();
    ExecutableMemory(const ExecutableMemory&) = delete;
    ExecutableMemory& operator=(const ExecutableMemory&) = delete;

    // False where a security policy forbids making memory executable.
    static bool isAllowed();

    std::span<const uint8_t> code() const { return code_; }

private:
    std::span<uint8_t> pages_, code_;
};

}  // namespace tessera::codegen
