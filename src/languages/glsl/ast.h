// A checked shader: typed trees in which names are resolved, conversions explicit and constant expressions folded.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "languages/glsl/arena.h"
#include "languages/glsl/diagnostics.h"
#include "languages/glsl/language.h"
#include "languages/glsl/types.h"

namespace tessera::glsl {

struct BuiltinFunction;
struct BuiltinVariable;
struct Expression;
struct TextureFunction;

using Node = const Expression*;

// Attribute, Varying and a global InOut are only what the source says: variables have In or Out in their place.
enum class StorageClass : uint8_t { None, In, Out, InOut, Uniform, Attribute, Varying, Buffer, Shared };

enum class LayoutId : uint8_t {
    Location,
    Component,
    Index,
    Binding,
    Packing,
    RowMajor,
    OriginUpperLeft,
    PixelCenterInteger,
    Primitive,  // a pipeline::Topology
    MaxVertices,
    Invocations,
    Stream,
    Vertices,   // of a control shader's output patch
    Domain,     // a pipeline::TessDomain
    Spacing,    // a pipeline::TessSpacing
    Clockwise,  // 0 or 1
    PointMode,
    LocalSizeX,
    LocalSizeY,
    LocalSizeZ,
    Offset,  // of an atomic counter or a block's member, in bytes like the next three
    Align,
    CaptureOffset,
    CaptureStride,
    CaptureBuffer,  // every output that mentions one of these three has this
    Format,         // of an image: see imageFormatName
    EarlyFragmentTests,
    Depth,         // a DepthPromise
    BlendSupport,  // as ShaderLayout::advancedBlendOps
};
constexpr size_t kLayoutIdCount = static_cast<size_t>(LayoutId::BlendSupport) + 1;
constexpr LayoutId kLocalSizes[] = {LayoutId::LocalSizeX, LayoutId::LocalSizeY, LayoutId::LocalSizeZ};
enum class Packing : uint8_t { Shared, Packed, Std140, Std430, Explicit };
enum class DepthPromise : uint8_t { Any, Greater, Less, Unchanged };

class LayoutQualifiers {
public:
    LayoutQualifiers() { values_.fill(-1); }
    // Negative if it is not given.
    int32_t operator[](LayoutId id) const { return values_[static_cast<size_t>(id)]; }
    int32_t& operator[](LayoutId id) { return values_[static_cast<size_t>(id)]; }
    bool has(LayoutId id) const { return (*this)[id] >= 0; }
    bool operator==(const LayoutQualifiers&) const = default;

private:
    std::array<int32_t, kLayoutIdCount> values_;
};

struct Qualifiers {
    StorageClass storage = StorageClass::None;
    bool isConst = false;
    Precision precision = Precision::Unspecified;
    VaryingQualifiers varying;
    LayoutQualifiers layout;
    uint8_t memory = 0;  // a set of MemoryQualifier
    bool precise = false;
    bool fetched = false;  // a fragment output that starts as the colour it would replace
    bool subroutine = false;
    std::span<const Type* const> subroutineTypes;  // those that a function can stand for

    // Of a block, in its buffer.
    Layout blockLayout() const {
        if (layout[LayoutId::Packing] == static_cast<int32_t>(Packing::Explicit)) return Layout::Explicit;
        return layout[LayoutId::Packing] == static_cast<int32_t>(Packing::Std430) ? Layout::Std430 : Layout::Std140;
    }
};

// How a shader's text uses a variable, whether or not that code runs.
struct Usage {
    bool referenced = false, dynamicallyIndexed = false;
    // An array that is only ever subscripted by constants needs no more elements than the highest of them reaches.
    uint32_t otherUses = 0, reachedElements = 0;
    uint32_t references = 0;
    uint32_t assignedElements = 0;  // a bit each; all of them unless the subscript is a small constant

    bool assigned() const { return assignedElements != 0; }
};

struct Variable {
    std::string_view name;  // empty for an interface block without an instance name
    const Type* type = nullptr;
    Location location;
    Qualifiers qualifiers;
    Node initializer = nullptr;
    const BuiltinVariable* builtin = nullptr;
    bool isGlobal = false, redeclared = false;
    Usage usage;

    bool isInterface(StorageClass storage) const { return isGlobal && qualifiers.storage == storage; }
    bool isBlock() const { return type->withoutArray().isBlock(); }
    // Whether its outermost array has an element for each vertex of a primitive or patch.
    bool isPerVertex(Stage stage) const {
        const bool isInput = isInterface(StorageClass::In) && stageBit(stage) & (kInTessellation | kInGeometry);
        const bool isOutput = isInterface(StorageClass::Out) && stage == Stage::TessControl;
        return (isInput || isOutput) && !qualifiers.varying.patch && type->isArray();
    }
    Layout blockLayout() const { return qualifiers.blockLayout(); }
    // What other shaders know it by.
    std::string_view linkName() const { return isBlock() ? type->withoutArray().name : name; }
};

enum class Operator : uint8_t {
    None,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
    Plus,
    Negate,
    Not,
    Complement,
};

struct Expression {
    enum class Kind : uint8_t {
        Constant,
        Variable,
        Field,
        Swizzle,
        Index,
        Unary,
        Binary,
        Construct,  // conversions too
        Builtin,
        Texture,
        Call,           // through a subroutine uniform, which is the last operand, if the function is a signature
        Length,         // of an array that only the linker or the buffer can tell
        Assign,         // with `op` for a compound assignment, and for ++ and -- before their operand
        PostIncrement,  // as Assign, but its value is the old one
        Conditional,
        Sequence,
        Print,
    };
    // The cost of what has side effects, or must not run needlessly for another reason.
    static constexpr uint16_t kHighestCost = 1000;

    Kind kind = Kind::Constant;
    Operator op = Operator::None;
    uint8_t memory = 0;  // the qualifiers of the image or buffer variable that it is a part of
    uint16_t depth = 0;  // of recursion in lowering
    uint16_t cost = 0;   // roughly, in operations
    Location location;
    const Type* type = nullptr;
    std::span<const Node> operands;

    std::span<const uint32_t> words;  // of a constant; a bool is 0 or 1
    Variable* variable = nullptr;
    uint32_t field = 0;
    std::array<uint8_t, 4> channels = {};  // of a swizzle
    const Function* function = nullptr;
    const BuiltinFunction* builtin = nullptr;
    const TextureFunction* texture = nullptr;
    std::string_view spelling;  // of a swizzle, a named constant, or the format of debugPrintfEXT

    bool isConstant() const { return kind == Kind::Constant; }
    bool isAccess() const { return kind == Kind::Field || kind == Kind::Swizzle || kind == Kind::Index; }
};

// The variable that a chain of subscripts and selections starts from, if any.
inline Variable* rootOf(Node node) {
    while (node->isAccess()) node = node->operands[0];
    return node->variable;
}

struct Statement {
    enum class Kind : uint8_t {
        Block,
        Declaration,
        Expression,
        If,      // its children are the arms of a whole chain of else-ifs
        Arm,     // `expression` is absent for else
        Switch,  // its children are labels and statements
        Label,   // `expression` is absent for default
        Loop,    // `variable` is one that the condition declares
        Break,
        Continue,
        Return,
        Discard,
        Scope,  // these two are for SPIR-V: a block that can be left,
        Leave,  // and an exit from `target`, which is a scope or loop, if `expression` is absent or true
    };

    Kind kind = Kind::Block;
    Location location;
    Node expression = nullptr;  // or the condition
    const Variable* variable = nullptr;
    std::span<const Statement* const> children;
    Node step = nullptr;
    bool testsLast = false, continues = false;
    const Statement* target = nullptr;
};

struct Function {
    std::string_view name;
    Location location;
    const Type* result = nullptr;
    Precision precision = Precision::Unspecified;
    std::span<Variable* const> parameters;
    const Statement* body = nullptr;
    std::span<const Node> calls;
    bool returnsEarly = false;  // anywhere but as its last statement
    Function* nextOverload = nullptr;
    const Shader* shader = nullptr;
    bool isSignature = false;                      // of the subroutine type of the same name
    std::span<const Type* const> subroutineTypes;  // those that it can stand for
    int32_t subroutineIndex = -1;                  // if the source gives it
};

using CaptureStrides = std::array<std::optional<uint32_t>, pipeline::kMaxCaptureBuffers>;

struct Shader {
    Arena arena;
    Language language;
    std::vector<Variable*> globals;  // in order of declaration, with the built-ins that it names
    std::vector<const Function*> functions;
    LayoutQualifiers inputLayout, outputLayout;
    const Type* perVertexOutputs = nullptr;  // if it redeclares that block
    bool discards = false, precise = false;
    uint8_t streams = 0;            // a bit for each that a call emits to or ends a primitive on
    bool describesCapture = false;  // it has an xfb layout
    CaptureStrides captureStrides;
    std::vector<std::string_view> paths;  // see pathNumbered
};

}  // namespace tessera::glsl
