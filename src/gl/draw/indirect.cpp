// Draws whose counts lie in a buffer. The host reads them, once the commands that write that buffer are done.
#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <vector>

#include "gl/buffer/buffer.h"
#include "gl/draw/array_draws.h"
#include "gl/draw/draw.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

struct ArraysCommand {
    uint32_t count, instances, first, baseInstance;
};

struct ElementsCommand {
    uint32_t count, instances, first;
    int32_t baseVertex;
    uint32_t baseInstance;
};

// The direct commands cannot express more, and the specifications leave the result open.
template <class Command>
bool isExpressible(const Command& command) {
    return std::max({command.count, command.instances, command.first}) <= std::numeric_limits<GLsizei>::max();
}

void requireArraysInBuffers(const Context& context) {
    if (!context.isEs()) return;
    const VertexArray& array = *context.vertex->array;
    require(array.name != 0, GL_INVALID_OPERATION, "an indirect draw needs a vertex array object bound");
    for (uint32_t rest = array.enabled; rest != 0; rest &= rest - 1) {
        const unsigned index = std::countr_zero(rest);
        require(array.bindings[array.arrays[index].binding].buffer != nullptr, GL_INVALID_OPERATION,
                "vertex array {} is enabled, and has no buffer", index);
    }
}

// They are copied, since one draw may write what the next is read from.
template <class Command>
std::vector<Command> readCommands(Context& context, const void* indirect, GLsizei drawCount, GLsizei givenStride) {
    const auto offset = reinterpret_cast<uintptr_t>(indirect);
    const size_t count = checkedCount(drawCount, "draw count");
    const size_t stride = givenStride == 0 ? sizeof(Command) : checkedCount(givenStride, "stride");
    require(stride % 4 == 0, GL_INVALID_VALUE, "the stride {} is not a multiple of four", stride);
    require(offset % 4 == 0, GL_INVALID_VALUE, "the offset {} is not a multiple of four", offset);
    requireArraysInBuffers(context);

    Buffer* buffer = context.buffer->drawIndirect.get();
    require(buffer || (context.isCompatibility() && indirect), GL_INVALID_OPERATION,
            "no buffer is bound to GL_DRAW_INDIRECT_BUFFER");
    if (count == 0) return {};
    const size_t size = (count - 1) * stride + sizeof(Command);
    const std::byte* bytes = buffer ? accessBuffer(context, *buffer, offset, size, pipeline::Access::Read)
                                    : static_cast<const std::byte*>(indirect);
    std::vector<Command> commands(count);
    for (size_t i = 0; i < count; ++i) std::memcpy(&commands[i], bytes + i * stride, sizeof(Command));
    return commands;
}

}  // namespace

void MultiDrawArraysIndirect(Context& context, GLenum mode, const void* indirect, GLsizei drawcount, GLsizei stride) {
    const pipeline::Topology topology = topologyOf(context, mode);
    const std::vector commands = readCommands<ArraysCommand>(context, indirect, drawcount, stride);
    if (!prepareArrayDraw(context, mode)) return;
    for (uint32_t i = 0; i < commands.size(); ++i) {
        const auto [count, instances, first, baseInstance] = commands[i];
        if (isExpressible(commands[i])) drawVertices(context, {topology, first, count, instances, baseInstance}, i);
    }
}

void MultiDrawElementsIndirect(Context& context, GLenum mode, GLenum type, const void* indirect, GLsizei drawcount,
                               GLsizei stride) {
    pipeline::DrawCall call = indexedCall(context, mode, type);
    const std::vector commands = readCommands<ElementsCommand>(context, indirect, drawcount, stride);
    require(context.vertex->array->elements != nullptr, GL_INVALID_OPERATION,
            "no buffer is bound to GL_ELEMENT_ARRAY_BUFFER");
    if (!prepareArrayDraw(context, mode)) return;
    for (uint32_t i = 0; i < commands.size(); ++i) {
        const ElementsCommand& command = commands[i];
        if (!isExpressible(command)) continue;
        call.count = command.count;
        call.instances = command.instances;
        call.baseVertex = command.baseVertex;
        call.baseInstance = command.baseInstance;
        drawIndices(context, call, reinterpret_cast<const void*>(uintptr_t{command.first} * call.indexBytes), i);
    }
}

void DrawArraysIndirect(Context& context, GLenum mode, const void* indirect) {
    MultiDrawArraysIndirect(context, mode, indirect, 1, 0);
}

void DrawElementsIndirect(Context& context, GLenum mode, GLenum type, const void* indirect) {
    MultiDrawElementsIndirect(context, mode, type, indirect, 1, 0);
}

}  // namespace tessera::gl
