// Draws whose counts lie in a buffer. The host reads them, once the commands that write that buffer are done.
#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <optional>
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

// The commands of one call: `most` of them, unless the parameter buffer has a smaller count at `countOffset`.
struct CommandList {
    const void* indirect;
    GLsizei most, stride;
    std::optional<GLintptr> countOffset = {};
};

size_t readDrawCount(Context& context, GLintptr offset) {
    require(offset % 4 == 0, GL_INVALID_VALUE, "the draw count's offset {} is not a multiple of four", offset);
    Buffer* buffer = context.buffer->parameter.get();
    require(buffer != nullptr, GL_INVALID_OPERATION, "no buffer is bound to GL_PARAMETER_BUFFER");
    uint32_t count = 0;
    std::memcpy(&count,
                accessBuffer(context, *buffer, static_cast<size_t>(offset), sizeof count, pipeline::Access::Read),
                sizeof count);
    return count;
}

// They are copied, since one draw may write what the next is read from.
template <class Command>
std::vector<Command> readCommands(Context& context, const CommandList& list) {
    const void* indirect = list.indirect;
    const auto offset = reinterpret_cast<uintptr_t>(indirect);
    const size_t most = checkedCount(list.most, "draw count");
    const size_t stride = list.stride == 0 ? sizeof(Command) : checkedCount(list.stride, "stride");
    require(stride % 4 == 0, GL_INVALID_VALUE, "the stride {} is not a multiple of four", stride);
    require(offset % 4 == 0, GL_INVALID_VALUE, "the offset {} is not a multiple of four", offset);
    requireArraysInBuffers(context);

    Buffer* buffer = context.buffer->drawIndirect.get();
    require(buffer || (context.isCompatibility() && indirect), GL_INVALID_OPERATION,
            "no buffer is bound to GL_DRAW_INDIRECT_BUFFER");
    const size_t count = list.countOffset ? std::min(most, readDrawCount(context, *list.countOffset)) : most;
    if (most == 0) return {};
    const size_t size = (most - 1) * stride + sizeof(Command);
    const std::byte* bytes = buffer ? accessBuffer(context, *buffer, offset, size, pipeline::Access::Read)
                                    : static_cast<const std::byte*>(indirect);
    std::vector<Command> commands(count);
    for (size_t i = 0; i < count; ++i) std::memcpy(&commands[i], bytes + i * stride, sizeof(Command));
    return commands;
}

void drawListedArrays(Context& context, GLenum mode, const CommandList& list) {
    const pipeline::Topology topology = topologyOf(context, mode);
    const std::vector commands = readCommands<ArraysCommand>(context, list);
    if (!prepareArrayDraw(context, mode)) return;
    for (uint32_t i = 0; i < commands.size(); ++i) {
        const auto [count, instances, first, baseInstance] = commands[i];
        if (isExpressible(commands[i])) drawVertices(context, {topology, first, count, instances, baseInstance}, i);
    }
}

void drawListedElements(Context& context, GLenum mode, GLenum type, const CommandList& list) {
    pipeline::DrawCall call = indexedCall(context, mode, type);
    const std::vector commands = readCommands<ElementsCommand>(context, list);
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

}  // namespace

void DrawArraysIndirect(Context& context, GLenum mode, const void* indirect) {
    drawListedArrays(context, mode, {indirect, 1, 0});
}

void MultiDrawArraysIndirect(Context& context, GLenum mode, const void* indirect, GLsizei drawcount, GLsizei stride) {
    drawListedArrays(context, mode, {indirect, drawcount, stride});
}

void MultiDrawArraysIndirectCount(Context& context, GLenum mode, const void* indirect, GLintptr drawcount,
                                  GLsizei maxdrawcount, GLsizei stride) {
    drawListedArrays(context, mode, {indirect, maxdrawcount, stride, drawcount});
}

void DrawElementsIndirect(Context& context, GLenum mode, GLenum type, const void* indirect) {
    drawListedElements(context, mode, type, {indirect, 1, 0});
}

void MultiDrawElementsIndirect(Context& context, GLenum mode, GLenum type, const void* indirect, GLsizei drawcount,
                               GLsizei stride) {
    drawListedElements(context, mode, type, {indirect, drawcount, stride});
}

void MultiDrawElementsIndirectCount(Context& context, GLenum mode, GLenum type, const void* indirect,
                                    GLintptr drawcount, GLsizei maxdrawcount, GLsizei stride) {
    drawListedElements(context, mode, type, {indirect, maxdrawcount, stride, drawcount});
}

}  // namespace tessera::gl
