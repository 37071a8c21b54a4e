// The state of one entry point's translation.
//
// An instruction becomes a node of the GLSL compiler's typed tree, so that both languages share built-ins, linker and
// lowering. Those trust the tree, so every node is checked here: a module need not be valid.
#pragma once

#include <deque>
#include <initializer_list>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "languages/glsl/check/declarations.h"
#include "languages/glsl/check/expressions.h"
#include "languages/spirv/compiler.h"
#include "languages/spirv/module.h"

namespace tessera::spirv {

using glsl::Expression, glsl::Node, glsl::Operator, glsl::Statement;
using glsl::Field, glsl::Scalar, glsl::Type, glsl::numericType;
using glsl::Function, glsl::LayoutId, glsl::Qualifiers, glsl::Stage, glsl::stageName, glsl::StorageClass,
    glsl::Variable;

inline uint32_t partsOf(const Type& type) {
    if (type.hasFields()) return static_cast<uint32_t>(type.fields.size());
    return type.isArray() || type.isVector() || type.isMatrix() ? partCount(type) : 0;
}

inline bool isLookup(uint32_t op) { return op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageDrefGather; }
bool isComparison(uint32_t op);

class Translator {
public:
    Translator(const Module& module, glsl::Unit& unit, const Specialization& specialization);
    void run();

private:
    using Kind = Expression::Kind;
    using Statements = std::vector<const Statement*>;

    struct TypeInfo {
        const Type* type = nullptr;  // of a pointer, what it points to
        Id pointee = 0;
        Id element = 0;            // itself, or what is left without arrays
        size_t parts = 1;          // with those of its members, but an array's only once
        bool isLaidOut = true;     // it has the offsets and strides that a block needs
        bool isOpenEnded = false;  // it has a runtime array
    };

    // A constant, a variable that holds a result, or what a pointer points to.
    struct Value {
        Node node = nullptr;
        const Function* owner = nullptr;
        bool isPointer = false;
        const Instruction* builtins = nullptr;        // a block of them, whose members are variables of their own
        Node vertex = nullptr;                        // chosen from an array of such blocks
        Node coordinate = nullptr, sample = nullptr;  // of a texel of the image
    };

    struct Block {
        std::span<const Instruction> instructions;        // after its label
        std::vector<std::pair<Variable*, Id>> phiInputs;  // what it gives to the phis of its successors
        bool isTranslated = false;
    };

    // A block that ends an enclosing construct.
    struct Exit {
        Statement* region = nullptr;
        bool isTaken = false;
    };

    // Where a result is declared, for as long as only its own scope has used it.
    struct Declared {
        Statement* statement = nullptr;
        size_t scope = 0;
    };

    // The function in hand.
    struct Body {
        Function* function = nullptr;
        std::map<Id, Block> blocks;
        std::unordered_map<Id, Variable*> phis;
        std::map<Id, std::vector<Exit*>> exits;  // the innermost is last
        std::unordered_map<const Variable*, Declared> results;
        std::vector<bool> openScopes;
        Statements prologue;
        Statements* statements = nullptr;
        size_t scope = 0, returns = 0;
        std::vector<Node> calls;
    };

    template <class... Arguments>
    void require(bool holds, fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
        unit_.require(holds, at_, pattern, arguments...);
    }

    // ---- The module (translator.cpp)
    void begin(const Instruction& instruction);
    void spend(size_t steps);
    void declare(const Instruction& instruction);
    void applyMode(const Instruction& mode, Qualifiers& inputs, Qualifiers& outputs);
    void applyModes(Id entryPoint);
    int32_t number(Target target, spv::Decoration kind) const;

    // ---- Types and constants (types.cpp)
    const TypeInfo& typeInfo(Id id);
    const Type* valueType(Id id);
    const Type* scalarType(const Instruction& instruction);
    void findComparisons();
    const Type* imageType(const Instruction& instruction);
    uint32_t wordsIn(Target target, spv::Decoration kind);
    TypeInfo arrayOf(const Instruction& instruction);
    TypeInfo structureOf(const Instruction& instruction);
    TypeInfo pointerTo(const Instruction& instruction);
    TypeInfo translateType(const Instruction& instruction);
    const Type* withElement(const Type& arrays, const Type* element);
    bool areAlike(const Type& a, const Type& b);
    Node zero(const Type* type);
    Node scalarConstant(const Instruction& instruction);
    Node translateConstant(const Instruction& instruction);

    // ---- Global variables (globals.cpp, builtins.cpp)
    void declareGlobal(const Instruction& instruction);
    Node addGlobal(Variable variable);
    void qualifyVarying(Target target, glsl::VaryingQualifiers& varying) const;
    void describeVarying(Variable& variable, Id id, Id element);
    void describeCapture(Target target, glsl::LayoutQualifiers& layout);
    void describeMembers(Variable& variable, Id structure);
    void describeBlock(Variable& variable, Id id, const TypeInfo& type);
    void describeUniform(Variable& variable, Id id);
    Node builtinVariable(uint32_t builtin, StorageClass storage, const Type* type, Target decorated, Id id);
    Node builtinMember(const Instruction& block, uint32_t member);

    // ---- Results and memory (values.cpp)
    const Value& find(Id id);
    Node value(Id id);
    Node pointee(Id id);
    uint32_t constantInteger(Id id);
    void keepInScope(Node node);
    Statement* statement(Statement statement);
    Statement* emit(const Statement& added);
    void perform(Node node);
    Variable* local(const Type* type);
    Variable* functionVariable(const Type* type, Node initializer = nullptr);
    Node reference(Variable& variable);
    Node assignment(Node target, Node source);
    Node ofOwnVertex(Node target);
    void store(Node target, Node source);
    void define(const Instruction& instruction, Node node);
    Value accessChain(const Instruction& instruction);
    void execute(const Instruction& instruction);

    // ---- Composites (composites.cpp)
    Node integer(uint32_t bits, Scalar scalar = Scalar::Int);
    Node fit(Node node, const Type* type);
    Node converted(Node node, Scalar scalar);
    Node part(Node base, uint32_t index);
    Node subscript(Node base, Node index);
    Node leading(Node vector, unsigned count);
    Node compose(const Type* type, FunctionRef<Node(uint32_t)> makePart);
    Node insert(Node composite, Node object, Words path);
    Node rearrange(const Instruction& instruction);

    // ---- Arithmetic (operations.cpp, extended.cpp)
    Node call(std::string_view name, std::vector<Node> arguments);
    Node callWithOutputs(std::string_view name, std::vector<Node> arguments, const Type& second, bool returnsFirst);
    Node unary(Operator op, Node operand);
    Node binary(Operator op, Node left, Node right);
    Node select(Node condition, Node then, Node otherwise);
    Node bitcast(Node node, const Type& type);
    Node product(Node left, Node right);
    Node quantize(Node node);
    Node applyTable(const Instruction& instruction);
    Node compute(const Instruction& instruction);
    Node extended(const Instruction& instruction);

    // ---- Textures, images and atomics (images.cpp)
    Node lookUp(const Instruction& instruction);
    std::vector<Node> texelArguments(Node image, Node coordinate, Node sample);
    Node accessImage(const Instruction& instruction);
    Node atomic(const Instruction& instruction);

    // ---- Functions (functions.cpp)
    Function* functionAt(Id id);
    Node callFunction(const Instruction& instruction);
    void findBlocks(const Instruction& header, Id& entry);
    void translateFunction(const Instruction& header, Function& function);

    // ---- Control flow (flow.cpp)
    std::span<const Statement* const> scoped(FunctionRef<void()> fill);
    bool within(Id label, Statement* region, FunctionRef<void()> fill);
    bool scopeEndingAt(Id label, FunctionRef<void()> fill);
    Exit* exitAt(Id label);
    void leave(Exit& exit, Node condition);
    void follow(Id label, Id next);
    Id translateLoop(Id header, Block& block, const Instruction& merge);
    Id translateBlock(Block& block, Id next);
    Id branch(const Instruction& instruction, Id next);
    void emitIf(Node condition, Id then, Id otherwise, Id next);
    void emitSwitch(const Instruction& instruction);

    const Module& module_;
    glsl::Unit& unit_;
    glsl::Arena& arena_;
    const Stage stage_;
    const std::string& entryPoint_;
    std::unordered_map<uint32_t, uint32_t> specialized_;

    std::unordered_map<Id, TypeInfo> types_;
    std::map<Id, bool> comparedImages_;  // by type: whether the lookups in such images compare
    std::unordered_map<Id, Value> values_;
    std::map<std::pair<Id, uint32_t>, Node> builtinMembers_;
    std::unordered_map<Id, Function*> functions_;
    std::deque<Id> untranslated_;
    Body body_;
    Node groupSize_ = nullptr, invocation_ = nullptr;
    glsl::LayoutQualifiers fragCoordLayout_;
    Id standardSet_ = 0;

    glsl::Location at_;
    size_t steps_ = 0;
    unsigned depth_ = 0;
};

}  // namespace tessera::spirv
