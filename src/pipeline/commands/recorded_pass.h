// A pass whose draws are records, as generated code reads them. A device says where those lie, and executes it.
#pragma once

#include "pipeline/commands/draw.h"
#include "pipeline/commands/pass.h"
#include "pipeline/commands/program.h"

namespace tessera::pipeline {

class RecordedPass : public Pass {
public:
    // The draws that are appended from now on have this program.
    virtual const Program& useProgram(const Shaders& shaders, const Variant& variant) = 0;
    virtual void append(const Draw& draw, const DrawCall& call) = 0;

    // Memory for records: uninitialised, and aligned to 16 bytes.
    virtual std::byte* allocate(size_t bytes) = 0;
    template <class T>
    T* allocateArray(size_t count) {
        return reinterpret_cast<T*>(allocate(count * sizeof(T)));
    }
    template <class T>
    T* copy(const T& value) {
        return new (allocateArray<T>(1)) T(value);
    }
    // Where the device finds a record, and the other way round.
    template <class T>
    const T* onDevice(const T* record) const {
        return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(record) + deviceOffset_);
    }
    template <class T>
    const T* onHost(const T* record) const {
        return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(record) - deviceOffset_);
    }
    // On the device, for a chain that is kept.
    virtual const ImageMemory* levelsOf(const MipChain& chain) = 0;
    uint32_t* clock() const { return health()->clock().word(); }

    // Brings the host's copy up to date. No earlier command still writes it.
    const std::byte* readOnHost(BufferMemory& memory) const {
        health()->attempt([&] { memory.updateHost(); });
        return memory.host();
    }

protected:
    void setDeviceOffset(ptrdiff_t offset) { deviceOffset_ = offset; }

private:
    ptrdiff_t deviceOffset_ = 0;
};

}  // namespace tessera::pipeline
