// The shader being checked: its scopes, and what its text has declared so far.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/builder.h"
#include "languages/glsl/ast.h"
#include "languages/glsl/text/token.h"

namespace tessera::glsl {

// A variable, a member of an interface block without an instance name, or a structure.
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

class Unit : public Diagnostics {
public:
    Unit(Shader& shader, const Limits& limits);

    Shader& shader;
    Arena& arena;
    Language& language;
    const Limits& limits;
    NameTable names;

    LayoutQualifiers uniformDefaults;
    uint32_t inputVertices = 0;  // of a geometry shader, once a layout or a sized input has told
    std::vector<Node> calls;     // of the function in hand
    bool inConstantInitializer = false;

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
        std::array<Precision, 64> precisions_;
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
    const Type* perVertexType();

    unsigned depth_ = 0;
    std::vector<Name*> declared_;
    std::array<Precision, 64> precisions_ = {};
    std::optional<ir::Builder> folder_;
    size_t foldedComponents_ = 0, globalComponents_ = 0;
};

}  // namespace tessera::glsl
