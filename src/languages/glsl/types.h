// GLSL's types, and how their components are laid out.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "languages/glsl/arena.h"
#include "languages/glsl/reflection.h"
#include "support/function_ref.h"

namespace tessera::glsl {

using pipeline::TextureKind;

enum class Precision : uint8_t { Unspecified, Low, Medium, High };
enum class Interpolation : uint8_t { Unspecified, Smooth, Flat, NoPerspective };

// How a value passes from one stage to the next.
struct VaryingQualifiers {
    Interpolation interpolation = Interpolation::Unspecified;
    bool centroid = false, invariant = false;
    bool sample = false, patch = false;
    bool operator==(const VaryingQualifiers&) const = default;
};

// How an image or a member of a storage block may be accessed: a set of these.
enum MemoryQualifier : uint8_t { kCoherent = 1, kVolatile = 2, kRestrict = 4, kReadOnly = 8, kWriteOnly = 16 };

// Matrices in a block follow the qualifier of the member that holds them.
// SPIR-V gives every offset and stride itself. The values from Explicit on hold the stride and order of matrices.
enum class Layout : uint16_t { Tight, Std140, Std140RowMajor, Std430, Std430RowMajor, Explicit = 0x200 };
constexpr Layout explicitLayout(uint32_t matrixStride, bool rowMajor) {
    return static_cast<Layout>(static_cast<uint32_t>(Layout::Explicit) + 2 * matrixStride + (rowMajor ? 1 : 0));
}
constexpr size_t kBlockLayoutCount = 4;
constexpr bool isRowMajor(Layout layout) {
    if (layout >= Layout::Explicit) return static_cast<uint16_t>(layout) % 2 != 0;
    return layout == Layout::Std140RowMajor || layout == Layout::Std430RowMajor;
}

constexpr BasicType kCounterType = {.scalar = Scalar::Uint, .opaque = BasicType::Opaque::Counter};

constexpr BasicType kExternalSamplerType = {.texture = TextureKind::Plane, .opaque = BasicType::Opaque::External};

constexpr BasicType textureType(Scalar scalar, TextureKind kind, bool shadow, bool image) {
    return {scalar, 1, 1, kind, shadow, image ? BasicType::Opaque::Image : BasicType::Opaque::None};
}

struct Function;
struct Type;

struct Field {
    std::string_view name;
    const Type* type = nullptr;
    Precision precision = Precision::Unspecified;
    VaryingQualifiers varying;  // these two are for members of interface blocks
    bool rowMajor = false;
    uint32_t offset = 0;  // in words, like the next, which are for each layout after Tight
    std::array<uint32_t, kBlockLayoutCount> blockOffsets = {};
    uint8_t memory = 0;     // with the qualifiers of its block
    int32_t location = -1;  // in a block of inputs or outputs, all members have one or none has
    uint8_t component = 0;
    // From the member's layout, in bytes: its place in a uniform or storage block, and in a transform feedback buffer.
    int32_t givenOffset = -1, givenAlignment = 0, captureOffset = -1;
    uint32_t explicitOffset = 0;
    Layout explicitLayout = Layout::Explicit;
};

// The basic types exist once each. Other types belong to an arena.
struct Type {
    enum class Kind : uint8_t { Void, Numeric, Sampler, Image, Counter, Subroutine, Array, Struct, Block };
    enum Content : uint16_t {
        kFloats = 1,
        kIntegers = 2,
        kBools = 4,
        kSamplers = 8,
        kArrays = 16,
        kStructs = 32,
        kDoubles = 64,
        kImages = 128,
        kCounters = 256,
        kSubroutines = 512,
        kOpaque = kSamplers | kImages | kCounters | kSubroutines,
    };

    Kind kind = Kind::Void;
    BasicType basic;
    uint16_t contents = 0;    // of the type and all its parts
    uint8_t depth = 0;        // of arrays and structures within each other
    uint32_t components = 0;  // in words: a double counts as two, and an opaque type as one
    std::array<uint32_t, kBlockLayoutCount> blockWords = {};  // for each layout after Tight
    std::array<uint8_t, kBlockLayoutCount> alignments = {};

    const Type* element = nullptr;
    uint32_t length = 0;  // 0 if the array is unsized
    // Of an unsized array: the highest constant index so far, plus one. Each declaration has its own count.
    uint32_t* usedLength = nullptr;
    // The unsized array that ends a storage block is as long as its buffer. In sizes it counts as one element.
    bool runtimeSized = false;

    std::string_view name;
    std::span<const Field> fields;
    const Function* signature = nullptr;  // of a subroutine type
    uint32_t explicitWords = 0;           // of an array or structure in an explicit layout

    constexpr bool isVoid() const { return kind == Kind::Void; }
    constexpr bool isNumeric() const { return kind == Kind::Numeric; }  // bools too
    constexpr bool isSampler() const { return kind == Kind::Sampler; }
    constexpr bool isImage() const { return kind == Kind::Image; }
    constexpr bool isCounter() const { return kind == Kind::Counter; }
    constexpr bool isSubroutine() const { return kind == Kind::Subroutine; }
    constexpr bool isTexture() const { return isSampler() || isImage(); }
    constexpr bool isArray() const { return kind == Kind::Array; }
    constexpr bool isUnsized() const { return isArray() && length == 0; }
    constexpr bool hasUnsizedElements() const {
        return isArray() && (element->isUnsized() || element->hasUnsizedElements());
    }
    constexpr bool lacksSize() const { return isUnsized() || hasUnsizedElements(); }
    constexpr bool isBlock() const { return kind == Kind::Block; }
    constexpr bool hasFields() const { return kind == Kind::Struct || isBlock(); }
    constexpr bool isScalar() const { return isNumeric() && basic.components() == 1; }
    constexpr bool isMatrix() const { return isNumeric() && basic.columns > 1; }
    constexpr bool isVector() const { return isNumeric() && !isScalar() && !isMatrix(); }
    constexpr bool isOf(Scalar scalar) const { return isNumeric() && basic.scalar == scalar; }
    constexpr bool isInteger() const { return isOf(Scalar::Int) || isOf(Scalar::Uint); }
    constexpr bool isReal() const { return isOf(Scalar::Float) || isOf(Scalar::Double); }
    constexpr bool contains(unsigned content) const { return (contents & content) != 0; }
    constexpr const Type& withoutArray() const { return isArray() ? element->withoutArray() : *this; }
    // How many of those there are, through all levels of arrays. A level without a size counts as one.
    uint32_t elementCount() const;
};

const Type* voidType();
const Type* basicType(const BasicType& basic);
const Type* numericType(Scalar scalar, unsigned rows = 1, unsigned columns = 1);
// What a subscript gives: an element, a column or a component.
const Type* partType(const Type& type);
// How many such parts there are.
uint32_t partCount(const Type& type);

// Sizes saturate, so that a caller may check them afterwards.
const Type* arrayType(Arena& arena, const Type* element, uint32_t length);
const Type* runtimeArrayType(Arena& arena, const Type* element);
const Type* subroutineType(Arena& arena, const Function& signature, std::string_view name);
const Type* recordType(Arena& arena, Type::Kind kind, std::string_view name, std::span<const Field> fields);
// Gives each unsized array in the type the length that its use implies.
const Type* withImpliedLengths(Arena& arena, const Type* type);

// Within one shader, where each declaration of a structure makes a new type.
bool sameType(const Type& a, const Type& b);
// Whether the first is the second with a size for each array that has none.
bool completes(const Type& sized, const Type& declared);
std::string typeName(const Type& type);

// As an input or output between stages, where a dvec3 or dvec4 takes two.
uint32_t locationCount(const Type& type);

// Distances are in words.
uint32_t sizeOf(const Type& type, Layout layout);
uint32_t alignmentOf(const Type& type, Layout blockLayout);
uint32_t partStride(const Type& type, Layout layout);
uint32_t rowStride(const Type& matrix, Layout layout);
uint32_t fieldOffset(const Field& field, Layout layout);
Layout fieldLayout(const Type& record, const Field& field, Layout layout);
// The one that holds a word of the tight layout.
const Field& fieldAt(const Type& record, uint32_t word);

// Visits the words in order, each with the basic type that it is a part of. A double has two, the low one first.
void forEachComponent(const Type& type, Layout layout, uint32_t offset, FunctionRef<void(uint32_t, const Type&)> visit);

// What the API knows by name: a basic type, or an array of one. Of a runtime-sized array of others, only the first.
struct Leaf {
    const std::string& name;
    const Type& type;
    uint32_t offset;
    Layout layout;

    Resource resource() const { return {name, type.withoutArray().basic, type.length}; }
};

void forEachLeaf(std::string name, const Type& type, Layout layout, FunctionRef<void(const Leaf&)> visit);

}  // namespace tessera::glsl

template <>
struct fmt::formatter<tessera::glsl::Type> {
    constexpr auto parse(format_parse_context& context) { return context.begin(); }
    auto format(const tessera::glsl::Type& type, format_context& context) const {
        const std::string name = typeName(type);
        return std::copy(name.begin(), name.end(), context.out());
    }
};
