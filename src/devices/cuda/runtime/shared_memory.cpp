#include "devices/cuda/runtime/shared_memory.h"

#include <fcntl.h>

#include "support/scope_exit.h"

namespace tessera::cuda {

SharedMemory::SharedMemory(const Gpu& gpu, size_t bytes, FileDescriptor& exported) : gpu_(gpu) {
    const Gpu::Scope scope(gpu);
    const PhysicalProperties properties = {.device = gpu.device()};
    size_t unit = 0;
    check(driver().physicalGranularity(&unit, &properties, 0));
    size_ = (bytes + unit - 1) / unit * unit;
    PhysicalHandle memory = 0;
    check(driver().physicalCreate(&memory, size_, &properties, 0));
    const ScopeExit release([&] { driver().physicalRelease(memory); });
    int number = -1;
    check(driver().physicalExport(&number, memory, kFileDescriptorHandle, 0));
    exported = FileDescriptor(number);
    fcntl(number, F_SETFD, FD_CLOEXEC);
    map(memory);
}

SharedMemory::SharedMemory(const Gpu& gpu, const FileDescriptor& exported, size_t bytes) : gpu_(gpu), size_(bytes) {
    const Gpu::Scope scope(gpu);
    PhysicalHandle memory = 0;
    check(driver().physicalImport(&memory, pointerTo(exported.get()), kFileDescriptorHandle));
    const ScopeExit release([&] { driver().physicalRelease(memory); });
    map(memory);
}

SharedMemory::~SharedMemory() {
    const Gpu::Scope scope(gpu_);
    unmap();
}

void SharedMemory::map(PhysicalHandle memory) {
    check(driver().addressReserve(&address_, size_, 0, 0, 0));
    const MappingAccess access = {.device = gpu_.device()};
    Result result = driver().map(address_, size_, 0, memory, 0);
    if (result == Result::Success) result = driver().setAccess(address_, size_, &access, 1);
    if (result != Result::Success) unmap();
    check(result);
}

void SharedMemory::unmap() const {
    driver().unmap(address_, size_);
    driver().addressFree(address_, size_);
}

}  // namespace tessera::cuda
