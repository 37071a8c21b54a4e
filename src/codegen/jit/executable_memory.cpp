// Pages of machine code.
#include "codegen/jit/executable_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace tessera::codegen {

ExecutableMemory::ExecutableMemory(const Assembly& assembly) {
    const size_t codeBegin = (assembly.constants.size() + 63) / 64 * 64, size = codeBegin + assembly.code.size();
    void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    pages_ = {static_cast<uint8_t*>(address), size};
    code_ = pages_.subspan(codeBegin);
    std::ranges::copy_backward(assembly.constants, code_.data());
    std::ranges::copy(assembly.code, code_.data());
    __builtin___clear_cache(static_cast<char*>(address), static_cast<char*>(address) + size);
    if (mprotect(address, size, PROT_READ | PROT_EXEC) != 0) {
        munmap(address, size);
        throw std::bad_alloc();
    }
}

bool ExecutableMemory::isAllowed() {
    void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) throw std::bad_alloc();
    const bool allowed = mprotect(page, 1, PROT_READ | PROT_EXEC) == 0;
    munmap(page, 1);
    return allowed;
}

ExecutableMemory::~ExecutableMemory() { munmap(pages_.data(), pages_.size()); }

}  // namespace tessera::codegen
