// The state of one stage's lowering.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "languages/glsl/builtin/operators.h"
#include "languages/glsl/lower/lower.h"
#include "languages/glsl/lower/place.h"

namespace tessera::glsl {

// A variable with its subscripts and selections, as the source has it.
std::string spell(Node node);

inline bool needsStorage(const Variable& local) { return local.usage.referenced || local.initializer; }

class Lowering {
public:
    Lowering(Linker& linker, const LinkedStage& stage, std::span<const ComponentBinding> outputs,
             FunctionRef<UniformAddress(const Variable&)> locateUniform);
    ir::Function run(FunctionRef<uint32_t(const Variable&, uint32_t)> placeOutput);

private:
    using Statements = std::span<const Statement* const>;

    // Beyond this many words, one array is cheaper than a variable for each, and a loop than a copy of each.
    static constexpr uint32_t kMostVariables = 256;

    // Where the jumps of the function in hand lead.
    struct Frame {
        ir::Region breaks, continues, returns;
        Place result;                    // if it returns early
        Components* returned = nullptr;  // if it does not
        bool precise = false;            // it or a caller is in a shader that says so, and nothing is fused
    };

    // ---- Variables (lower.cpp)
    void declareGlobal(const Variable& global);
    Components suppliedValue(const Variable& builtin) const;
    bool mayChange(const Variable& memory) const;
    const Place& placeOf(const Variable& variable);
    const Storage& keep(std::unique_ptr<Storage> storage);
    Place allocate(const Type& type, bool indexable);
    Place temporary(const Type& type, Components value);
    Place bind(const Variable& variable, const Place& initial);
    Place declare(const Variable& variable);
    void fetchOutputs();
    void writeOutputs();
    void bindControlOutputs(ir::Function& code, FunctionRef<uint32_t(const Variable&, uint32_t)> placeOutput) const;
    void spend(size_t operations);
    NestingGuard enter(Location at);
    void locate(Location at);

    // ---- Expressions (expressions.cpp)
    Components value(Node node);
    Place place(Node node);
    Components read(const Place& from);
    void write(const Place& to, const Components& value);
    void copy(const Place& to, const Place& from);
    void perform(Node node);
    bool isSum(const Expression& node) const;
    std::vector<Operand> operands(Node node);
    Components binaryChain(Node last);
    Components combine(const Expression& node, const Type& leftType, FunctionRef<Components()> left);
    Components multiplyAdd(const Expression& sum, const Components& a, const Components& b, const Components& c,
                           bool productIsLeft);
    Components shortCircuit(const Expression& node, ir::Bool left);
    Components conditional(Node node);
    Components assign(Node node);

    // ---- Calls (calls.cpp)
    Components callBuiltin(Node node);
    uint32_t streamOf(Node call);
    Components evaluateBuiltin(Node node);
    Components interpolate(Node node);
    ir::Int modifyMemory(Node node);
    ir::Int modifyCounter(Node node);
    Components accessTextureOrImage(Node node);
    Place pass(const Variable& parameter, const Place& argument);
    Components inlineCall(Node node, const Function& function, FunctionRef<Place(size_t)> argument);
    Components callSubroutine(Node node);
    Components call(Node node);

    // ---- Statements (statements.cpp)
    Components inlineBody(const Function& function);
    void lowerAll(Statements statements);
    void lowerStatement(const Statement& statement);
    void lowerArms(Statements arms);
    void lowerLongChain(Statements arms);
    void lowerSwitch(const Statement& statement);
    void lowerCases(Statements children, ir::Int selector);
    void lowerLoop(const Statement& loop);
    void lowerReturn(const Statement& statement);

    // ---- Markers (markers.cpp)
    bool tracesValues() const { return linker_.traces && stage_.language.isIn(kInFragment | kInCompute); }
    uint32_t tracePlace(Location at);
    void mark(TraceSite site, std::span<const Component> words);
    void markValue(TraceSite::Kind kind, std::string name, const Type& type, const Components& value);
    void markInputs();
    void markIfUndefined(std::string_view function, std::span<const Operand> arguments);
    void markIfOutOfRange(Node subscript, const Type& base, Component index);
    void noteOutputs();
    void print(Node node);

    Linker& linker_;
    const LinkedStage& stage_;
    std::span<const ComponentBinding> outputs_;
    FunctionRef<UniformAddress(const Variable&)> locateUniform_;

    ir::Builder builder_;
    std::vector<std::unique_ptr<Storage>> storages_;
    std::vector<std::optional<Place>> globals_;
    std::unordered_map<const Variable*, Place> locals_;  // without recursion, each is live in one call at a time
    std::map<std::pair<const uint32_t*, size_t>, const Storage*> tables_;
    std::vector<std::pair<uint8_t, const Type*>> textures_;  // those that the code has reached so far
    std::optional<ir::Variable<ir::Bool>> discarded_;
    Frame frame_;
    std::unordered_map<const Statement*, ir::Region> regions_;
    std::unordered_map<uint64_t, uint32_t> tracePlaces_;

    Location location_;
    unsigned depth_ = 0;
    size_t operations_ = 0, arrayWords_ = 0;
};

}  // namespace tessera::glsl
