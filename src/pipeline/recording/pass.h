// The draws to one framebuffer that have been recorded and not yet run, and everything that they keep alive. A device
// says where the records and resources are.
#pragma once

#include <unordered_map>

#include "pipeline/recording/draw.h"
#include "pipeline/recording/program.h"

namespace tessera::pipeline {

// Sets of a framebuffer's attachments.
namespace attachments {
constexpr uint8_t kColors = 1, kDepthStencil = 2;
}  // namespace attachments

class Pass {
public:
    virtual ~Pass() = default;

    bool isOpen() const { return open_; }
    void open(const Framebuffer& framebuffer);
    // Forgets everything.
    virtual void close();

    const Framebuffer& framebuffer() const { return framebuffer_; }
    const std::vector<Image*>& sampledImages() const { return sampledImages_; }
    bool isOverBudget() const;

    // Whether a draw that samples and writes these attachments has to wait for those before it.
    bool conflictsWith(uint8_t samples, uint8_t writes) const {
        return (samples & written_) != 0 || (writes & sampled_) != 0;
    }
    // The draws that are added from now on have this program.
    virtual const Program& useProgram(const Shaders& shaders, const Variant& variant) = 0;
    void add(const Draw& draw, const DrawCall& call, uint8_t samples, uint8_t writes);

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
    // Where the device finds a record.
    template <class T>
    const T* onDevice(const T* record) const {
        return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(record) + deviceOffset_);
    }
    // On the device, and enough for any vertex attribute.
    const std::byte* zeros() const { return zeros_; }

    void keep(const Resource& resource) { use(resource); }
    // These two return the device's address of the storage that the pass will use.
    virtual std::byte* keep(Buffer& buffer) = 0;
    virtual std::byte* keepForWriting(Buffer& buffer, size_t end) = 0;
    // Returns the attachments that are among its levels.
    uint8_t keep(const MipChain& chain);
    // On the device, for a chain that is kept.
    virtual const ImageMemory* levelsOf(const MipChain& chain) = 0;
    virtual const std::byte* readOnHost(Buffer& buffer) = 0;

    bool uses(const Resource& resource) const { return uses_.contains(&resource); }

protected:
    struct Use {
        std::shared_ptr<const void> owner;
        std::byte* storage = nullptr;  // a buffer's, or the device's copy of a chain
        uint8_t attachments = 0;       // that a chain or image is
        bool sampled = false;
        size_t bytes = 0;  // of a buffer or chain
    };

    Use& use(const Resource& resource);
    // These two return whether it is new to the pass.
    bool keepProgram(const std::shared_ptr<const Program>& program);
    bool keepStorage(const Buffer& buffer, std::byte* storage);
    bool usesStorage(const Buffer& buffer, const std::byte* storage) const;
    void setDeviceOffset(ptrdiff_t offset) { deviceOffset_ = offset; }

private:
    virtual void append(const Draw& draw, const DrawCall& call) = 0;
    virtual size_t recordBytes() const = 0;
    void weigh(Use& resource, size_t bytes);

    bool open_ = false;
    Framebuffer framebuffer_;
    ptrdiff_t deviceOffset_ = 0;
    const std::byte* zeros_ = nullptr;
    std::unordered_map<const void*, Use> uses_;
    std::vector<Image*> sampledImages_;
    size_t replacedBytes_ = 0, deletedBytes_ = 0;  // that only the pass keeps alive
    size_t bytesSinceCensus_ = 0;
    uint8_t sampled_ = 0, written_ = 0;
};

}  // namespace tessera::pipeline
