// The shader being checked: its scopes, and what its text has declared so far.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "ir/builder.h"
#include "languages/glsl/ast.h"
#include "languages/glsl/text/token.h"

namespace tessera::glsl {

// A variable, a member of an interface block without an instance name, or a structure or subroutine type.
struct Symbol {
    Variable* variable = nullptr;
    int member = -1;
    const Type* structure = nullptr;
    unsigned depth = 0;
    Symbol* hidden = nullptr;
};

struct Identifier {
    Name* name = nullptr;  // null where it may be, and is, left out
    Location location;

    std::string_view text() const { return name ? name->text : ""; }
};

// For float, int, and each type of sampler and image.
using DefaultPrecisions = std::array<Precision, 96>;

class Unit : public Diagnostics {
public:
    Unit(Shader& shader, const Limits& limits);

    Shader& shader;
    Arena& arena;
    Language& language;
    const Limits& limits;
    NameTable names;

    struct CounterBuffer {
        int32_t nextOffset = 0;
        std::vector<bool> taken;  // by word
    };
    std::map<int32_t, CounterBuffer> counterBuffers;  // by binding
    LayoutQualifiers& blockDefaults(StorageClass storage) {
        return blockDefaults_[storage == StorageClass::Buffer ? 1 : 0];
    }
    int32_t defaultStream = 0, defaultCaptureBuffer = 0;
    // Of a geometry shader's input or a control shader's output, once a sized array has told, or a layout has settled
    // it.
    uint32_t vertices = 0;
    bool verticesAreSettled = false;
    std::vector<Node> calls;  // of the function in hand
    bool inConstantInitializer = false;
    bool runsUnconditionally = false;  // the statement in hand is one that main always reaches

    // Records an error if the language lacks the feature.
    bool need(const Availability& feature, Location at, std::string_view what);
    const Type* checkedDepth(const Type* type, Location at);
    // The bounds on size apply to what an expression names, since shaders include headers of which they use little.
    void noteUse(Variable& variable, Location at);
    // Keeps the linker's work bounded.
    void dropUnusedBeyondBounds();
    // Makes a builder current on which constant expressions fold.
    void prepareToFold(size_t components, Location at);

    class Scope {
    public:
        explicit Scope(Unit& unit);
        ~Scope();
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        Unit& unit_;
        size_t declared_;
        DefaultPrecisions precisions_;
    };

    bool atGlobalScope() const { return depth_ == 0; }
    // A built-in is declared when it is first looked up.
    Symbol* find(Name& name);
    Symbol* findInThisScope(Name& name) const;
    void declare(const Identifier& identifier, const Symbol& symbol);
    void addGlobal(Variable& variable);
    void checkUserName(const Identifier& identifier);
    [[noreturn]] void failUndeclared(const Identifier& identifier);

    Precision& defaultPrecision(const Type& type);
    // The precision that a declaration has, checking that it may and must have one.
    Precision resolvePrecision(Precision given, const Type& type, Location at);

    const Type* typeOf(const BuiltinVariable& builtin);

private:
    void declareBuiltin(Name& name);
    int32_t limitOf(const BuiltinVariable& builtin) const;
    Node valueOf(const BuiltinVariable& constant);
    const Type* perVertexType();

    unsigned depth_ = 0;
    std::vector<Name*> declared_;
    DefaultPrecisions precisions_ = {};
    std::array<LayoutQualifiers, 2> blockDefaults_;
    std::optional<ir::Builder> folder_;
    size_t foldedComponents_ = 0, globalComponents_ = 0;
};

}  // namespace tessera::glsl
