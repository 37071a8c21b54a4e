// The names of buffers, and their binding points.
#include "gl/buffer/bindings.h"

#include <algorithm>

#include "gl/draw/capture.h"
#include "gl/multi_bind.h"
#include "gl/state/tables.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {
namespace {

constexpr unsigned kMapAlignment = 64, kCaptureAlignment = 4;

struct Target {
    GLenum target, query;
    std::shared_ptr<Buffer> BufferState::*binding;
};

constexpr std::array<Target, 14> kTargets = {{
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, &BufferState::array},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, &BufferState::uniform},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, &BufferState::copyRead},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, &BufferState::copyWrite},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, &BufferState::pixelPack},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, &BufferState::pixelUnpack},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING, &BufferState::texture},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, &BufferState::capture},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, &BufferState::storage},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, &BufferState::counter},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING, &BufferState::drawIndirect},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING, &BufferState::dispatchIndirect},
    {GL_PARAMETER_BUFFER, GL_PARAMETER_BUFFER_BINDING, &BufferState::parameter},
    {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING, &BufferState::query},
}};

std::shared_ptr<Buffer>& bindingPoint(Context& context, GLenum target) {
    if (target == GL_ELEMENT_ARRAY_BUFFER) return context.vertex->array->elements;
    const auto row = std::find_if(kTargets.begin(), kTargets.end(), [&](auto& each) { return each.target == target; });
    requireEnum(row != kTargets.end() && context.knows(target), target, "buffer target");
    return *context.buffer.*row->binding;
}

struct IndexedTarget {
    GLenum target, query, start, size;
    unsigned alignment;  // of offsets
};

constexpr std::array<IndexedTarget, 4> kIndexedTargets = {{
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE,
     kUniformBufferAlignment},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
     GL_SHADER_STORAGE_BUFFER_SIZE, kStorageBufferAlignment},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
     GL_ATOMIC_COUNTER_BUFFER_SIZE, 4},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, GL_TRANSFORM_FEEDBACK_BUFFER_START,
     GL_TRANSFORM_FEEDBACK_BUFFER_SIZE, kCaptureAlignment},
}};

std::span<IndexedBinding> indexedPoints(Context& context, GLenum target) {
    switch (target) {
    case GL_UNIFORM_BUFFER: return context.buffer->uniformBindings;
    case GL_SHADER_STORAGE_BUFFER: return context.buffer->storageBindings;
    case GL_ATOMIC_COUNTER_BUFFER: return context.buffer->counterBindings;
    case GL_TRANSFORM_FEEDBACK_BUFFER: return context.capture->bound->bindings;
    default: failEnum(target, "indexed buffer target");
    }
}

IndexedBinding& indexedPoint(Context& context, GLenum target, GLuint index) {
    const std::span<IndexedBinding> points = indexedPoints(context, target);
    require(index < points.size(), GL_INVALID_VALUE, "index {} is beyond the {} bindings of {}", index, points.size(),
            Enum{target});
    return points[index];
}

void bindIndexed(Context& context, GLenum target, GLuint index, IndexedBinding binding) {
    IndexedBinding& point = indexedPoint(context, target, index);
    if (target == GL_TRANSFORM_FEEDBACK_BUFFER) requireInactive(*context.capture->bound);
    bindingPoint(context, target) = binding.buffer;
    point = std::move(binding);
    context.markDirty(dirty::kUniformBuffers);
}

// Unlike the single commands, these leave the target's general binding alone, and make no buffers.
template <class BindingOf>
void bindSeveral(Context& context, Command command, GLenum target, GLuint first, GLsizei count, const GLuint* buffers,
                 BindingOf bindingOf) {
    const size_t limit = indexedPoints(context, target).size();
    if (target == GL_TRANSFORM_FEEDBACK_BUFFER) requireInactive(*context.capture->bound);
    bindEach(context, command, first, count, limit, [&](GLuint index, GLuint entry) {
        indexedPoint(context, target, index) =
            buffers ? bindingOf(bufferToAttach(context, buffers[entry]), entry) : IndexedBinding{};
        context.markDirty(dirty::kUniformBuffers);
    });
}

// Deletion reaches the context's own binding points and its bound containers, and no others.
void unbindEverywhere(Context& context, const Buffer* buffer) {
    const auto unbind = [&](std::shared_ptr<Buffer>& point) {
        if (point.get() == buffer) point.reset();
    };
    for (const Target& row : kTargets) unbind(*context.buffer.*row.binding);
    unbind(context.vertex->array->elements);
    for (VertexBinding& binding : context.vertex->array->bindings) unbind(binding.buffer);
    for (const IndexedTarget& row : kIndexedTargets) {
        for (IndexedBinding& point : indexedPoints(context, row.target)) {
            if (point.buffer.get() == buffer) point = {};
        }
    }
    context.markDirty(kBufferUsers);
}

}  // namespace

pipeline::BufferRange IndexedBinding::range() const {
    if (!buffer || offset >= buffer->size()) return {};
    const size_t available = buffer->size() - offset;
    return {buffer->storage.get(), offset, size == 0 ? available : std::min(size, available)};
}

Buffer& boundBuffer(Context& context, GLenum target, GLenum error) {
    Buffer* buffer = bindingPoint(context, target).get();
    require(buffer != nullptr, error, "no buffer is bound to {}", Enum{target});
    return *buffer;
}

Buffer& namedBuffer(Context& context, GLuint name) { return context.shared->buffers.get(name, "buffer"); }

std::shared_ptr<Buffer> bufferToAttach(Context& context, GLuint name) {
    if (name != 0) namedBuffer(context, name);
    return context.shared->buffers.share(name);
}

std::shared_ptr<Buffer> bufferToBind(Context& context, GLuint name) {
    NameTable<Buffer>& buffers = context.shared->buffers;
    if (name == 0 || buffers.find(name)) return buffers.share(name);
    require(!context.isCore() || buffers.isReserved(name), GL_INVALID_OPERATION, "{} is not a name from glGenBuffers",
            name);
    return buffers.create(name);
}

IndexedBinding rangeBinding(GLenum target, std::shared_ptr<Buffer> buffer, GLintptr offset, GLsizeiptr size) {
    // ARB_shader_storage_buffer_object wants its offsets aligned even for no buffer.
    if (!buffer && (target != GL_SHADER_STORAGE_BUFFER || offset % kStorageBufferAlignment == 0)) return {};
    const bool isCapture = target == GL_TRANSFORM_FEEDBACK_BUFFER;
    const unsigned alignment = std::ranges::find(kIndexedTargets, target, &IndexedTarget::target)->alignment;
    require(offset >= 0, GL_INVALID_VALUE, "the offset {} is negative", offset);
    require(offset % alignment == 0, GL_INVALID_VALUE, "the offset {} is not a multiple of {}", offset, alignment);
    require(size > 0, GL_INVALID_VALUE, "the size {} is not positive", size);
    require(!isCapture || size % alignment == 0, GL_INVALID_VALUE, "the size {} is not a multiple of {}", size,
            alignment);
    return {std::move(buffer), static_cast<size_t>(offset), static_cast<size_t>(size)};
}

void GenBuffers(Context& context, GLsizei n, GLuint* buffers) { context.shared->buffers.generate(n, buffers); }

void CreateBuffers(Context& context, GLsizei n, GLuint* buffers) {
    NameTable<Buffer>& table = context.shared->buffers;
    for (GLuint& name : nameList(n, buffers)) name = table.create(table.reserve())->name;
}

void DeleteBuffers(Context& context, GLsizei n, const GLuint* buffers) {
    for (const GLuint name : nameList(n, buffers)) {
        if (Buffer* buffer = context.shared->buffers.find(name)) {
            buffer->mapping = {};
            unbindEverywhere(context, buffer);
        }
        context.shared->buffers.erase(name);
    }
}

GLboolean IsBuffer(Context& context, GLuint buffer) { return context.shared->buffers.find(buffer) != nullptr; }

void BindBuffer(Context& context, GLenum target, GLuint buffer) {
    std::shared_ptr<Buffer>& point = bindingPoint(context, target);
    point = bufferToBind(context, buffer);
}

void BindBufferBase(Context& context, GLenum target, GLuint index, GLuint buffer) {
    indexedPoint(context, target, index);
    bindIndexed(context, target, index, {bufferToBind(context, buffer)});
}

void BindBufferRange(Context& context, GLenum target, GLuint index, GLuint buffer, GLintptr offset, GLsizeiptr size) {
    indexedPoint(context, target, index);
    bindIndexed(context, target, index, rangeBinding(target, bufferToBind(context, buffer), offset, size));
}

void BindBuffersBase(Context& context, GLenum target, GLuint first, GLsizei count, const GLuint* buffers) {
    bindSeveral(context, Command::BindBuffersBase, target, first, count, buffers,
                [](std::shared_ptr<Buffer> buffer, GLuint) { return IndexedBinding{std::move(buffer)}; });
}

void BindBuffersRange(Context& context, GLenum target, GLuint first, GLsizei count, const GLuint* buffers,
                      const GLintptr* offsets, const GLsizeiptr* sizes) {
    bindSeveral(context, Command::BindBuffersRange, target, first, count, buffers,
                [&](std::shared_ptr<Buffer> buffer, GLuint entry) {
                    require(offsets && sizes, GL_INVALID_VALUE, "the offsets or the sizes are null");
                    return rangeBinding(target, std::move(buffer), offsets[entry], sizes[entry]);
                });
}

void BindBufferOffsetEXT(Context& context, GLenum target, GLuint index, GLuint buffer, GLintptr offset) {
    requireEnum(target == GL_TRANSFORM_FEEDBACK_BUFFER, target, "indexed buffer target");
    IndexedBinding binding = rangeBinding(target, bufferToBind(context, buffer), offset, kCaptureAlignment);
    binding.size = 0;
    bindIndexed(context, target, index, std::move(binding));
}

Value queryBufferState(Context& context, GLenum name) {
    for (const Target& row : kTargets) {
        if (row.query == name) return Value::mask(nameOf(*context.buffer.*row.binding));
    }
    switch (name) {
    case GL_ELEMENT_ARRAY_BUFFER_BINDING: return Value::mask(nameOf(context.vertex->array->elements));
    case GL_MAX_UNIFORM_BUFFER_BINDINGS: return kMaxUniformBufferBindings;
    case GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS: return kMaxStorageBufferBindings;
    case GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS: return kMaxCounterBufferBindings;
    case GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT: return kStorageBufferAlignment;
    case GL_MIN_MAP_BUFFER_ALIGNMENT: return kMapAlignment;
    case GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT: return kUniformBufferAlignment;
    default: return {};
    }
}

Value queryIndexedBinding(const IndexedBinding& binding, GLenum name) {
    for (const IndexedTarget& row : kIndexedTargets) {
        if (name == row.start) return binding.offset;
        if (name == row.size) return binding.size;
    }
    return Value::mask(nameOf(binding.buffer));
}

Value queryIndexedBufferState(Context& context, GLenum name, GLuint index) {
    for (const IndexedTarget& row : kIndexedTargets) {
        if (isOneOf(name, row.query, row.start, row.size))
            return queryIndexedBinding(indexedPoint(context, row.target, index), name);
    }
    return {};
}

}  // namespace tessera::gl
