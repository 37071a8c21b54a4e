// Copies what a command reads of the client's memory into a display list: arrays, images, maps and vertices.
#include <algorithm>
#include <optional>

#include "gl/draw/draw.h"
#include "gl/legacy/display_list.h"
#include "gl/legacy/evaluators.h"
#include "gl/pixel/client_blocks.h"
#include "gl/pixel/pixel_state.h"
#include "gl/vertex/array_reader.h"
#include "pipeline/commands/indices.h"

namespace tessera::gl {
namespace {

using Kind = VertexCommand::Kind;

// Reads a call's argument as whichever type it is assigned to.
struct Arguments {
    const Call& call;

    struct Any {
        Argument argument;
        template <class T>
        operator T() const {
            return argument.as<T>();
        }
    };
    Any operator[](size_t index) const { return {call.arguments[index]}; }
};

void keep(ListedCall& listed, unsigned argument, std::vector<std::byte> bytes) {
    listed.call.arguments[argument] = Argument(bytes.empty() ? nullptr : bytes.data());
    listed.memory.push_back(std::move(bytes));
}

std::vector<std::byte> copyOf(const void* data, size_t size) {
    const auto* bytes = static_cast<const std::byte*>(data);
    return {bytes, bytes ? bytes + size : nullptr};
}

// ---- Images and other data

// Where a command has its image's size and format. The type and the pointer follow the format.
struct ImageArguments {
    unsigned dimensions, size, format;
};

std::optional<ImageArguments> imageArguments(Command command) {
    switch (command) {
    case Command::DrawPixels: return {{2, 0, 2}};
    case Command::TexImage1D: return {{1, 3, 5}};
    case Command::TexImage2D: return {{2, 3, 6}};
    case Command::TexImage3D: return {{3, 3, 7}};
    case Command::TexSubImage1D: return {{1, 3, 4}};
    case Command::TexSubImage2D: return {{2, 4, 6}};
    case Command::TexSubImage3D: return {{3, 5, 8}};
    default: return {};
    }
}

bool mayReadPixelBuffer(Command command) {
    return isAnyOf(
        command, {Command::CompressedTexImage1D, Command::CompressedTexImage2D, Command::CompressedTexImage3D,
                  Command::CompressedTexSubImage1D, Command::CompressedTexSubImage2D, Command::CompressedTexSubImage3D,
                  Command::PixelMapfv, Command::PixelMapuiv, Command::PixelMapusv});
}

// The count of bytes and the pointer are the last two arguments.
struct BlockArguments {
    unsigned dimensions, size, format, bytes;
};

std::optional<BlockArguments> blockArguments(Command command) {
    switch (command) {
    case Command::CompressedTexImage2D: return {{2, 3, 2, 6}};
    case Command::CompressedTexImage3D: return {{3, 3, 2, 7}};
    case Command::CompressedTexSubImage2D: return {{2, 4, 6, 7}};
    case Command::CompressedTexSubImage3D: return {{3, 5, 8, 9}};
    default: return {};
    }
}

// Blocks that the store state has spread out are gathered. False for any other data.
bool keepBlocks(Context& context, ListedCall& listed) {
    const std::optional<BlockArguments> at = blockArguments(listed.call.command);
    if (!at || context.pixel->unpack.blockBytes == 0) return false;
    const Arguments arguments = {listed.call};
    const InternalFormat* format = findInternalFormat(context, arguments[at->format]);
    const Extent size = {arguments[at->size], arguments[at->size + 1],
                         at->dimensions == 3 ? GLsizei{arguments[at->size + 2]} : 1};
    if (!format || !format->isCompressed() || size.empty()) return false;
    keep(listed, at->bytes + 1,
         captureBlocks(context,
                       {*format, size, arguments[at->bytes + 1], at->dimensions, GLsizei{arguments[at->bytes]}}));
    return true;
}

void keepImage(Context& context, ListedCall& listed, unsigned argument, PixelRequest request) {
    request.pointer = Arguments{listed.call}[argument];
    keep(listed, argument, capturePixels(context, request));
    listed.unpacks = true;
}

// The control points, without the gaps that the strides leave.
template <class Real>
void keepMap(ListedCall& listed, unsigned dimensions) {
    const Arguments arguments = {listed.call};
    const unsigned pointer = 1 + 4 * dimensions;
    MapShape shape = {arguments[0], dimensions};
    for (unsigned i = 0; i < dimensions; ++i) shape.axes[i] = {arguments[3 + 4 * i], arguments[4 + 4 * i]};
    const std::vector<Real> points = gatherControlPoints<Real>(shape, arguments[pointer]);
    keep(listed, pointer, copyOf(points.data(), points.size() * sizeof(Real)));
    auto stride = static_cast<GLint>(points.size());
    for (unsigned i = 0; i < dimensions; ++i)
        listed.call.arguments[3 + 4 * i] = Argument(stride /= shape.axes[i].order);
}

ListedCall withItsData(Context& context, const Call& call) {
    constexpr ClientFormat kBitmap = {GL_COLOR_INDEX, GL_BITMAP};
    const Arguments arguments = {call};
    ListedCall listed = {.call = call, .unpacks = mayReadPixelBuffer(call.command)};
    if (keepBlocks(context, listed)) return listed;
    for (const ClientData& data : clientData(call)) {
        const void* pointer = arguments[data.argument];
        keep(listed, data.argument,
             copyOf(listed.unpacks ? unpackBytes(context, pointer, data.bytes) : pointer, data.bytes));
    }
    if (const auto image = imageArguments(call.command)) {
        const auto size = [&](unsigned axis) {
            return axis < image->dimensions ? GLsizei{arguments[image->size + axis]} : 1;
        };
        keepImage(context, listed, image->format + 2,
                  {.client = {arguments[image->format], arguments[image->format + 1]},
                   .size = {size(0), size(1), size(2)},
                   .dimensions = image->dimensions});
    }
    switch (call.command) {
    case Command::Bitmap: keepImage(context, listed, 6, {kBitmap, {arguments[0], arguments[1]}}); break;
    case Command::PolygonStipple: keepImage(context, listed, 0, {kBitmap, {32, 32}}); break;
    case Command::Map1f: keepMap<GLfloat>(listed, 1); break;
    case Command::Map1d: keepMap<GLdouble>(listed, 1); break;
    case Command::Map2f: keepMap<GLfloat>(listed, 2); break;
    case Command::Map2d: keepMap<GLdouble>(listed, 2); break;
    case Command::CallLists:
        keep(listed, 2, copyOf(arguments[2], std::max(GLsizei{arguments[0]}, 0) * listNameBytes(arguments[1])));
        break;
    default: break;
    }
    return listed;
}

// ---- Draws, as the glBegin, glArrayElement and glEnd that they stand for

class DrawExpander {
public:
    DrawExpander(Context& context, ListCompiler& compiler) : context_(context), compiler_(compiler) {}

    // False if the call is not a draw.
    bool expand(const Call& call) {
        const Arguments a = {call};
        switch (call.command) {
        case Command::DrawArrays: arrays(a[0], a[1], a[2]); break;
        case Command::DrawElements: elements(a[0], a[1], a[2], a[3], 0); break;
        case Command::DrawElementsBaseVertex: elements(a[0], a[1], a[2], a[3], a[4]); break;
        case Command::DrawRangeElements: rangeElements(a, 0); break;
        case Command::DrawRangeElementsBaseVertex: rangeElements(a, a[6]); break;
        case Command::MultiDrawArrays: multiArrays(a[0], a[1], a[2], a[3]); break;
        case Command::MultiDrawElements: multiElements(a[0], a[1], a[2], a[3], a[4], nullptr); break;
        case Command::MultiDrawElementsBaseVertex: multiElements(a[0], a[1], a[2], a[3], a[4], a[5]); break;
        default: return false;
        }
        return true;
    }

private:
    void check(GLenum mode, const GLsizei* counts, GLsizei draws) const {
        compiler_.requireOutsideBegin();
        topologyOf(context_, mode);
        require(draws >= 0, GL_INVALID_VALUE, "the number of draws, {}, is negative", draws);
        require(draws == 0 || counts, GL_INVALID_VALUE, "the array of counts is null");
        for (const GLsizei count : std::span(counts, draws))
            require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
    }

    void begin(GLenum mode) { compiler_.add({.kind = Kind::Begin, .target = mode}); }
    void end() { compiler_.add({.kind = Kind::End}); }
    void vertex(const ArrayReader& reader, uint32_t element) {
        reader.read(element, [this](unsigned slot, const CurrentValue& value) {
            compiler_.addAttribute(slot, value.bits, value.kind);
        });
    }

    void arrays(GLenum mode, GLint first, GLsizei count) {
        check(mode, &count, 1);
        require(first >= 0, GL_INVALID_VALUE, "the first vertex {} is negative", first);
        const ArrayReader reader(context_);
        begin(mode);
        for (GLsizei i = 0; i < count; ++i) vertex(reader, static_cast<uint32_t>(first) + i);
        end();
    }

    void elements(GLenum mode, GLsizei count, GLenum type, const void* pointer, GLint baseVertex) {
        check(mode, &count, 1);
        requireEnum(isOneOf(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT), type, "index type");
        const size_t size = type == GL_UNSIGNED_BYTE ? 1 : type == GL_UNSIGNED_SHORT ? 2 : 4;
        if (const auto& buffer = context_.vertex->array->elements)
            pointer = accessBuffer(context_, *buffer, reinterpret_cast<uintptr_t>(pointer), size * count,
                                   pipeline::Access::Read);
        const pipeline::Indices indices = {static_cast<const std::byte*>(pointer),
                                           pointer ? static_cast<uint32_t>(count) : 0, static_cast<uint8_t>(size)};
        const RestartState& restart = context_.vertex->restart;
        const uint32_t restartIndex = restart.fixedIndex ? ~0u >> (32 - 8 * size) : restart.index;
        const ArrayReader reader(context_);
        begin(mode);
        for (uint32_t position = 0; position < indices.available; ++position) {
            const uint32_t index =
                withIndexType(indices, [&]<class Index>(Index) { return indexAt<Index>(indices, position); });
            if (restart.appliesTo(mode) && index == restartIndex) {
                end();
                begin(mode);
            } else {
                vertex(reader, index + baseVertex);
            }
        }
        end();
    }

    void rangeElements(const Arguments& a, GLint baseVertex) {
        require(GLuint{a[1]} <= GLuint{a[2]}, GL_INVALID_VALUE, "the range ends before it starts");
        elements(a[0], a[3], a[4], a[5], baseVertex);
    }

    void multiArrays(GLenum mode, const GLint* firsts, const GLsizei* counts, GLsizei draws) {
        check(mode, counts, draws);
        for (GLsizei i = 0; firsts && i < draws; ++i) arrays(mode, firsts[i], counts[i]);
    }

    void multiElements(GLenum mode, const GLsizei* counts, GLenum type, const void* const* pointers, GLsizei draws,
                       const GLint* baseVertices) {
        check(mode, counts, draws);
        for (GLsizei i = 0; pointers && i < draws; ++i)
            elements(mode, counts[i], type, pointers[i], baseVertices ? baseVertices[i] : 0);
    }

    Context& context_;
    ListCompiler& compiler_;
};

}  // namespace

void captureCall(Context& context, ListCompiler& compiler, const Call& call) {
    try {
        if (!DrawExpander(context, compiler).expand(call)) compiler.add(withItsData(context, call));
    } catch (const Error& error) {
        compiler.add(DeferredError{commandName(call.command), error});
    }
}

}  // namespace tessera::gl
