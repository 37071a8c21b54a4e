#include "devices/cuda/server/objects.h"

#include "devices/cuda/server/checks.h"

namespace tessera::cuda::server {

void Objects::add(Handle handle, Entry entry) {
    expect(handle != 0 && entries_.try_emplace(handle, std::move(entry)).second, "a handle is taken");
}

template <class Kind>
Kind& Objects::find(Handle handle) {
    const auto found = entries_.find(handle);
    Kind* const entry = found != entries_.end() ? std::get_if<Kind>(&found->second) : nullptr;
    expect(entry != nullptr, "a handle names no such object");
    return *entry;
}

void Objects::addImage(Handle handle, const pipeline::ImageShape& shape, std::shared_ptr<Image> existing) {
    check(shape);
    expect(pipeline::fitsIn(shape, engine_.gpu().memoryBytes()), "an image is larger than the GPU");
    add(handle, ImageEntry{shape, std::move(existing)});
    image(handle);
}

void Objects::addBuffer(Handle handle, size_t bytes) {
    expect(pipeline::fitsIn(bytes, engine_.gpu().memoryBytes()), "a buffer is larger than the GPU");
    add(handle, BufferEntry{bytes, nullptr});
    buffer(handle);
}

void Objects::addCounter(Handle handle) {
    add(handle, CounterEntry{});
    counter(handle);
}

std::shared_ptr<Image> Objects::remove(Handle handle) {
    const auto removed = entries_.extract(handle);
    const ImageEntry* const entry = removed ? std::get_if<ImageEntry>(&removed.mapped()) : nullptr;
    return entry != nullptr ? entry->made : nullptr;
}

const std::shared_ptr<Image>& Objects::image(Handle handle) {
    auto& [shape, made] = find<ImageEntry>(handle);
    if (made == nullptr) made = std::make_shared<Image>(engine_, shape);
    return made;
}

pipeline::Buffer& Objects::buffer(Handle handle) {
    auto& [bytes, made] = find<BufferEntry>(handle);
    if (made == nullptr) made = std::make_shared<pipeline::Buffer>(std::make_shared<BufferMemory>(engine_, bytes));
    return *made;
}

Counter& Objects::counter(Handle handle) {
    auto& [made] = find<CounterEntry>(handle);
    if (made == nullptr) made = std::make_shared<Counter>(engine_);
    return *made;
}

pipeline::Shader& Objects::shader(const Digest& name) const {
    const auto found = shaders_.find(name);
    expect(found != shaders_.end(), "a shader is unknown");
    return *found->second;
}

}  // namespace tessera::cuda::server
