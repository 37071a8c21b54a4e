// Display lists: what they hold, and how one is compiled.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "gl/dispatch/call.h"
#include "gl/legacy/immediate.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {

constexpr unsigned kMaxListNesting = 64;

// A command whose pointers lead to copies of the client's memory.
struct ListedCall {
    Call call;
    std::vector<std::vector<std::byte>> memory;
    bool unpacks = false;  // it runs with kTightClientMemory
};

// Whole primitives, compiled to a buffer. `values` are current for the draws, and stay so.
struct Geometry {
    std::vector<VertexCommand> values;
    BatchLayout layout;
    std::vector<pipeline::DrawCall> calls;
    std::shared_ptr<pipeline::Buffer> buffer;
    size_t indexOffset = 0;
};

// An error that was found while compiling, and is raised whenever the list runs.
struct DeferredError {
    const char* command;
    Error error;
};

using ListNode = std::variant<ListedCall, Geometry, std::vector<VertexCommand>, DeferredError>;

struct DisplayList : Object {
    using Object::Object;
    std::vector<ListNode> nodes;
};

// Ordered, as names come and go in ranges. A name from glGenLists has no list until it needs one.
struct SharedLegacyState {
    std::map<GLuint, std::unique_ptr<DisplayList>> lists;
};

class ListCompiler {
public:
    explicit ListCompiler(Context& context) : context_(context) {}

    void add(const VertexCommand& command);
    // The same for an attribute, and shorter for those that make up nearly all of a large list.
    void addAttribute(unsigned slot, const Bits4& value, AttributeKind kind) {
        const bool isVertex = slot == pipeline::attribute::kPosition;
        if (stage_ != Stage::AmongVertices || (!isVertex && (known_ >> slot & 1) == 0)) [[unlikely]]
            return add({VertexCommand::Kind::Attribute, kind, slot, value});
        whileMemoryLasts([&] { isVertex ? batch_.addVertex(value) : setKnown(slot, value, kind); });
    }
    void add(ListNode node);
    // Throws std::bad_alloc if any step has run out of memory.
    std::vector<ListNode> finish();

    // A list that lacks a command could do harm, as one with a glBegin and no glEnd would. So all of it is given up.
    template <class Step>
    void whileMemoryLasts(const Step& step) {
        try {
            if (!ranOut_) step();
        } catch (const std::bad_alloc&) {
            giveUp();
        }
    }

    GLenum primitiveMode() const { return primitiveMode_; }
    // For commands that stand for whole primitives.
    void requireOutsideBegin() const {
        require(!insideBegin_, GL_INVALID_OPERATION, "not allowed between glBegin and glEnd");
    }

private:
    enum class Stage : uint8_t {
        Outside,
        BeforeVertices,  // these two are of a primitive that goes to the batch
        AmongVertices,
        Loose,  // in a primitive that stays as commands
    };

    bool isBatching() const { return stage_ == Stage::BeforeVertices || stage_ == Stage::AmongVertices; }
    void compile(const VertexCommand& command);
    void set(const VertexCommand& command);
    void setKnown(unsigned slot, const Bits4& value, AttributeKind kind) {
        batch_.set(slot, value, values_[slot].bits);
        values_[slot] = {value, kind};
        unwritten_ |= uint64_t{1} << slot;
    }
    void keep(const VertexCommand& command);
    void unbatchPrimitive();
    std::vector<VertexCommand>& looseCommands();
    void closeBatch();
    void endSeries();
    void giveUp();

    Context& context_;
    std::vector<ListNode> nodes_;

    // The present series of vertex commands.
    VertexBatch batch_;
    Stage stage_ = Stage::Outside;
    GLenum batchedMode_ = GL_POINTS;
    bool hasPrimitives_ = false;  // even empty ones are an error after glBegin
    std::array<CurrentValue, kCurrentValues> values_;
    uint64_t known_ = 0, unwritten_ = 0;  // slots that the series has set, and those of them that no node holds yet

    GLenum primitiveMode_ = GL_POINTS;
    bool insideBegin_ = false, ranOut_ = false;
};

struct ListState {
    GLuint base = 0;
    unsigned nesting = 0;
    // From glNewList to glEndList.
    GLuint name = 0;
    GLenum mode = 0;
    std::unique_ptr<ListCompiler> compiler;
};

inline bool isAnyOf(Command command, std::initializer_list<Command> choices) {
    return std::find(choices.begin(), choices.end(), command) != choices.end();
}

// Adds a command to the list with what it reads of the client's memory, or else the error that prevents that.
void captureCall(Context& context, ListCompiler& compiler, const Call& call);

// Runs `action`. While a list is open its error goes to that list, and is raised now only if commands also execute.
void deferErrorsWhileCompiling(Context& context, const char* command, FunctionRef<void()> action);

// The size of one name of glCallLists.
size_t listNameBytes(GLenum type);

}  // namespace tessera::gl
