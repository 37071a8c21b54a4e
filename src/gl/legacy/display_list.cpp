// The commands that make, delete and run display lists.
#include "gl/legacy/display_list.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "gl/debug/debug.h"
#include "gl/hooks.h"
#include "gl/legacy/legacy_state.h"
#include "gl/pixel/pixel_state.h"

namespace tessera::gl {
namespace {

// glGenLists keeps an entry for every name, so it finds no room for a larger range.
constexpr GLsizei kMaxNameRange = 1 << 22;

void reportErrors(Context& context, const char* command, FunctionRef<void()> action) {
    try {
        action();
    } catch (...) {
        recordCurrentException(context, command);
    }
}

void replay(Context& context, const ListedCall& listed) {
    if (!listed.unpacks) return execute(context, listed.call);
    const auto unpack = std::exchange(context.pixel->unpack, kTightClientMemory);
    execute(context, listed.call);
    context.pixel->unpack = unpack;
}

void replay(Context& context, const Geometry& geometry) {
    reportErrors(context, "glCallList", [&] {
        require((context.gate & gate::kInsideBegin) == 0, GL_INVALID_OPERATION,
                "the list has primitives of its own, and the last glBegin has had no glEnd");
        flushVertices(context);
        for (const VertexCommand& value : geometry.values) run(context, value);
        drawBatch(context, geometry.layout, geometry.calls, {geometry.buffer.get(), 0, geometry.indexOffset});
    });
}

void replay(Context& context, const std::vector<VertexCommand>& commands) {
    for (const VertexCommand& command : commands) reportErrors(context, "glCallList", [&] { run(context, command); });
}

void replay(Context& context, const DeferredError& deferred) {
    reportErrors(context, deferred.command, [&] { throw deferred.error; });
}

bool isInstancedOrIndirect(Command command) {
    return isAnyOf(command,
                   {Command::DrawArraysInstanced, Command::DrawArraysInstancedBaseInstance,
                    Command::DrawElementsInstanced, Command::DrawElementsInstancedBaseInstance,
                    Command::DrawElementsInstancedBaseVertex, Command::DrawElementsInstancedBaseVertexBaseInstance,
                    Command::DrawArraysIndirect, Command::DrawElementsIndirect, Command::MultiDrawArraysIndirect,
                    Command::MultiDrawElementsIndirect, Command::MultiDrawArraysIndirectCount,
                    Command::MultiDrawElementsIndirectCount, Command::DispatchComputeIndirect});
}

// A proxy is a question, and is answered at once.
bool specifiesProxy(const Call& call) {
    return isAnyOf(call.command,
                   {Command::TexImage1D, Command::TexImage2D, Command::TexImage3D, Command::CompressedTexImage1D,
                    Command::CompressedTexImage2D, Command::CompressedTexImage3D}) &&
           isOneOf(call.arguments[0].as<GLenum>(), GL_PROXY_TEXTURE_1D, GL_PROXY_TEXTURE_2D, GL_PROXY_TEXTURE_3D,
                   GL_PROXY_TEXTURE_CUBE_MAP, GL_PROXY_TEXTURE_RECTANGLE, GL_PROXY_TEXTURE_1D_ARRAY,
                   GL_PROXY_TEXTURE_2D_ARRAY, GL_PROXY_TEXTURE_CUBE_MAP_ARRAY);
}

template <class T>
T elementAt(const void* array, size_t index) {
    T element;
    std::memcpy(&element, static_cast<const std::byte*>(array) + index * sizeof(T), sizeof(T));
    return element;
}

GLuint listNameAt(GLenum type, const void* names, size_t index) {
    switch (type) {
    case GL_BYTE: return static_cast<GLuint>(GLint{elementAt<GLbyte>(names, index)});
    case GL_SHORT: return static_cast<GLuint>(GLint{elementAt<GLshort>(names, index)});
    case GL_UNSIGNED_SHORT: return elementAt<GLushort>(names, index);
    case GL_INT:
    case GL_UNSIGNED_INT: return elementAt<GLuint>(names, index);
    case GL_FLOAT: return roundToInt(std::floor(elementAt<GLfloat>(names, index)));
    default: {
        const size_t size = listNameBytes(type);
        GLuint name = 0;
        for (size_t i = 0; i < size; ++i) name = name << 8 | elementAt<GLubyte>(names, index * size + i);
        return name;
    }
    }
}

// The first of `range` free names in a row, or 0.
GLuint findFreeNames(const SharedLegacyState& shared, uint64_t range) {
    const uint64_t highest = shared.lists.empty() ? 0 : shared.lists.rbegin()->first;
    if (highest + range <= std::numeric_limits<GLuint>::max()) return static_cast<GLuint>(highest + 1);
    GLuint previous = 0;
    for (const auto& [name, list] : shared.lists) {
        if (name - previous > range) return previous + 1;
        previous = name;
    }
    return 0;
}

}  // namespace

size_t listNameBytes(GLenum type) {
    if (isOneOf(type, GL_BYTE, GL_UNSIGNED_BYTE)) return 1;
    if (isOneOf(type, GL_SHORT, GL_UNSIGNED_SHORT, GL_2_BYTES)) return 2;
    requireEnum(isOneOf(type, GL_3_BYTES, GL_INT, GL_UNSIGNED_INT, GL_FLOAT, GL_4_BYTES), type, "type of list name");
    return type == GL_3_BYTES ? 3 : 4;
}

void deferErrorsWhileCompiling(Context& context, const char* command, FunctionRef<void()> action) {
    try {
        action();
    } catch (const Error& error) {
        if ((context.gate & gate::kCompiling) == 0) throw;
        context.legacy->lists.compiler->add(DeferredError{command, error});
        if (context.legacy->lists.mode != GL_COMPILE) throw;
    }
}

void compileCall(Context& context, const Call& call) {
    ListState& lists = context.legacy->lists;
    require(!isInstancedOrIndirect(call.command), GL_INVALID_OPERATION,
            "a display list cannot hold an instanced or indirect command");
    if (!specifiesProxy(call)) {
        lists.compiler->whileMemoryLasts([&] { captureCall(context, *lists.compiler, call); });
        if (lists.mode == GL_COMPILE) return;
    }
    // What the command does in turn, as glCallList does, is not compiled again.
    context.gate &= ~gate::kCompiling;
    execute(context, call);
    context.gate |= gate::kCompiling;
}

Object* findDisplayList(Context& context, GLuint name) {
    auto& lists = context.shared->legacy->lists;
    const auto found = lists.find(name);
    if (found == lists.end()) return nullptr;
    if (!found->second) found->second = std::make_unique<DisplayList>(name);
    return found->second.get();
}

void NewList(Context& context, GLuint list, GLenum mode) {
    ListState& lists = context.legacy->lists;
    require(list != 0, GL_INVALID_VALUE, "0 cannot name a list");
    requireEnum(isOneOf(mode, GL_COMPILE, GL_COMPILE_AND_EXECUTE), mode, "list mode");
    require(!lists.compiler, GL_INVALID_OPERATION, "list {} is still open", lists.name);
    lists.compiler = std::make_unique<ListCompiler>(context);
    lists.name = list;
    lists.mode = mode;
    context.gate |= gate::kCompiling;
}

void EndList(Context& context) {
    ListState& lists = context.legacy->lists;
    require(lists.compiler != nullptr, GL_INVALID_OPERATION, "no list is open");
    const std::unique_ptr<ListCompiler> compiler = std::move(lists.compiler);
    const GLuint name = std::exchange(lists.name, 0);
    lists.mode = 0;
    context.gate &= ~gate::kCompiling;
    std::vector<ListNode> nodes = compiler->finish();
    std::unique_ptr<DisplayList>& list = context.shared->legacy->lists[name];
    if (!list) list = std::make_unique<DisplayList>(name);
    list->nodes = std::move(nodes);
}

void CallList(Context& context, GLuint list) {
    const auto& lists = context.shared->legacy->lists;
    const auto found = lists.find(list);
    unsigned& nesting = context.legacy->lists.nesting;
    if (found == lists.end() || !found->second || nesting == kMaxListNesting) return;
    ++nesting;
    for (const ListNode& node : found->second->nodes)
        std::visit([&](const auto& content) { replay(context, content); }, node);
    --nesting;
}

void CallLists(Context& context, GLsizei n, GLenum type, const void* lists) {
    listNameBytes(type);
    require(n >= 0, GL_INVALID_VALUE, "the count {} is negative", n);
    const GLuint base = context.legacy->lists.base;
    for (GLsizei i = 0; lists && i < n; ++i) CallList(context, base + listNameAt(type, lists, i));
}

void ListBase(Context& context, GLuint base) { context.legacy->lists.base = base; }

GLuint GenLists(Context& context, GLsizei range) {
    require(range >= 0, GL_INVALID_VALUE, "the range {} is negative", range);
    SharedLegacyState& shared = *context.shared->legacy;
    const GLuint first = range == 0 || range > kMaxNameRange ? 0 : findFreeNames(shared, range);
    for (GLsizei i = 0; first != 0 && i < range; ++i) shared.lists.try_emplace(shared.lists.end(), first + i);
    return first;
}

void DeleteLists(Context& context, GLuint list, GLsizei range) {
    require(range >= 0, GL_INVALID_VALUE, "the range {} is negative", range);
    auto& lists = context.shared->legacy->lists;
    for (auto entry = lists.lower_bound(list);
         entry != lists.end() && entry->first - list < static_cast<GLuint>(range);)
        entry = lists.erase(entry);
}

GLboolean IsList(Context& context, GLuint list) { return context.shared->legacy->lists.contains(list); }

}  // namespace tessera::gl
