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
    bool operator==(const VaryingQualifiers&) const = default;
};

struct Type;

struct Field {
    std::string_view name;
    const Type* type = nullptr;
    Precision precision = Precision::Unspecified;
    VaryingQualifiers varying;  // these two are for members of interface blocks
    bool rowMajor = false;
    uint32_t offset = 0;  // in words, like the next, which are with column-major and with row-major matrices
    std::array<uint32_t, 2> std140Offsets = {};
};

// Matrices in std140 follow the qualifier of the block member that holds them.
enum class Layout : uint8_t { Tight, Std140, Std140RowMajor };

// Scalars, vectors, matrices and samplers exist once each. Other types belong to an arena.
struct Type {
    enum class Kind : uint8_t { Void, Numeric, Sampler, Array, Struct, Block };
    enum Content : uint8_t { kFloats = 1, kIntegers = 2, kBools = 4, kSamplers = 8, kArrays = 16, kStructs = 32 };

    Kind kind = Kind::Void;
    BasicType basic;
    uint8_t contents = 0;                      // of the type and all its parts
    uint8_t depth = 0;                         // of arrays and structures within each other
    uint32_t components = 0;                   // a sampler counts as one
    std::array<uint32_t, 2> std140Words = {};  // with column-major and with row-major matrices

    const Type* element = nullptr;
    uint32_t length = 0;  // 0 if the array is unsized
    // Of an unsized array: the highest constant index so far, plus one. Each declaration has its own count.
    uint32_t* usedLength = nullptr;

    std::string_view name;
    std::span<const Field> fields;

    constexpr bool isVoid() const { return kind == Kind::Void; }
    constexpr bool isNumeric() const { return kind == Kind::Numeric; }  // bools too
    constexpr bool isSampler() const { return kind == Kind::Sampler; }
    constexpr bool isArray() const { return kind == Kind::Array; }
    constexpr bool isUnsized() const { return isArray() && length == 0; }
    constexpr bool isBlock() const { return kind == Kind::Block; }
    constexpr bool hasFields() const { return kind == Kind::Struct || isBlock(); }
    constexpr bool isScalar() const { return isNumeric() && components == 1; }
    constexpr bool isMatrix() const { return isNumeric() && basic.columns > 1; }
    constexpr bool isVector() const { return isNumeric() && !isScalar() && !isMatrix(); }
    constexpr bool isOf(Scalar scalar) const { return isNumeric() && basic.scalar == scalar; }
    constexpr bool isInteger() const { return isOf(Scalar::Int) || isOf(Scalar::Uint); }
    constexpr bool contains(unsigned content) const { return (contents & content) != 0; }
    constexpr const Type& withoutArray() const { return isArray() ? *element : *this; }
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
const Type* recordType(Arena& arena, Type::Kind kind, std::string_view name, std::span<const Field> fields);
// Gives each unsized array in the type the length that its use implies.
const Type* withImpliedLengths(Arena& arena, const Type* type);

// Within one shader, where each declaration of a structure makes a new type.
bool sameType(const Type& a, const Type& b);
std::string typeName(const Type& type);

// Distances are in words.
uint32_t sizeOf(const Type& type, Layout layout);
uint32_t partStride(const Type& type, Layout layout);
uint32_t rowStride(const Type& matrix, Layout layout);
uint32_t fieldOffset(const Field& field, Layout layout);
Layout fieldLayout(const Type& record, const Field& field, Layout layout);

// Visits the components in order, each with the scalar, vector, matrix or sampler that it is a part of.
void forEachComponent(const Type& type, Layout layout, uint32_t offset, FunctionRef<void(uint32_t, const Type&)> visit);

// What the API knows by name: a basic type, or an array of one.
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
