// The objects of one connection, by the client's names for them. A lookup throws a protocol::Violation if there is no
// such object of that kind.
#pragma once

#include <unordered_map>
#include <variant>

#include "devices/cuda/buffer.h"
#include "devices/cuda/image.h"
#include "devices/cuda/protocol/messages.h"
#include "devices/cuda/protocol/packing.h"

namespace tessera::cuda::server {

using protocol::Handle;

// A request to create has no answer. So an object that finds no memory is still there, and tries again when it is used.
class Objects {
public:
    explicit Objects(Engine& engine) : engine_(engine) {}

    void addImage(Handle handle, const pipeline::ImageShape& shape, std::shared_ptr<Image> existing = nullptr);
    void addBuffer(Handle handle, size_t bytes);
    void addCounter(Handle handle);
    // Returns it, if it is an image that has memory.
    std::shared_ptr<Image> remove(Handle handle);

    const std::shared_ptr<Image>& image(Handle handle);
    pipeline::Buffer& buffer(Handle handle);
    Counter& counter(Handle handle);

    void addShader(const Digest& name, std::shared_ptr<pipeline::Shader> shader) { shaders_[name] = std::move(shader); }
    void removeShader(const Digest& name) { shaders_.erase(name); }
    pipeline::Shader& shader(const Digest& name) const;

private:
    struct ImageEntry {
        pipeline::ImageShape shape;
        std::shared_ptr<Image> made;
    };
    struct BufferEntry {
        size_t bytes;
        std::shared_ptr<pipeline::Buffer> made;
    };
    struct CounterEntry {
        std::shared_ptr<Counter> made;
    };
    using Entry = std::variant<ImageEntry, BufferEntry, CounterEntry>;

    void add(Handle handle, Entry entry);
    template <class Kind>
    Kind& find(Handle handle);

    Engine& engine_;
    std::unordered_map<Handle, Entry> entries_;
    std::unordered_map<Digest, std::shared_ptr<pipeline::Shader>, DigestHash> shaders_;
};

}  // namespace tessera::cuda::server
