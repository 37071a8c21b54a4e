// Makes, compares, names and lays out types.
#include "languages/glsl/types.h"

#include <vector>

#include "support/text.h"

namespace tessera::glsl {
namespace {

constexpr unsigned kScalarCount = 4, kTextureKindCount = static_cast<unsigned>(TextureKind::Buffer) + 1;
constexpr Type kVoid;

constexpr auto kNumericTypes = [] {
    constexpr uint8_t kContents[] = {Type::kFloats, Type::kIntegers, Type::kIntegers, Type::kBools};
    std::array<Type, kScalarCount * 16> types;
    for (unsigned i = 0; i < types.size(); ++i) {
        const uint8_t rows = i % 4 + 1, columns = i / 4 % 4 + 1;
        const BasicType basic = {static_cast<Scalar>(i / 16), rows, columns};
        types[i] = {Type::Kind::Numeric, basic, kContents[i / 16], 0, basic.components(), {rows, rows}};
        if (columns > 1) types[i].std140Words = {4u * columns, 4u * rows};
    }
    return types;
}();

// By texture kind, then by scalar, with the shadow sampler in the place of bool.
constexpr auto kSamplerTypes = [] {
    std::array<Type, kTextureKindCount * kScalarCount> types;
    for (unsigned i = 0; i < types.size(); ++i) {
        const auto scalar = static_cast<Scalar>(i % kScalarCount);
        const bool shadow = scalar == Scalar::Bool;
        const BasicType basic = {shadow ? Scalar::Float : scalar, 1, 1, static_cast<TextureKind>(i / 4), shadow};
        types[i] = {Type::Kind::Sampler, basic, Type::kSamplers, 0, 1, {1, 1}};
    }
    return types;
}();

uint32_t saturate(uint64_t size) { return static_cast<uint32_t>(std::min<uint64_t>(size, 1 << 28)); }
uint32_t roundUp(uint32_t size, uint32_t alignment) { return (size + alignment - 1) / alignment * alignment; }

uint32_t std140Alignment(const Type& type) { return type.isNumeric() && type.components <= 2 ? type.components : 4; }

std::string basicName(const BasicType& basic) {
    constexpr std::string_view kScalars[] = {"float", "int", "uint", "bool"}, kPrefixes[] = {"", "i", "u", "b"};
    constexpr std::string_view kKinds[] = {"",        "1D",      "2D",   "3D",        "Cube",  "2DRect",
                                           "1DArray", "2DArray", "2DMS", "2DMSArray", "Buffer"};
    const auto scalar = static_cast<size_t>(basic.scalar);
    if (basic.isSampler()) {
        const std::string_view kind = kKinds[static_cast<size_t>(basic.texture)];
        return text("{}sampler{}{}", kPrefixes[scalar], kind, basic.shadow ? "Shadow" : "");
    }
    if (basic.rows == 1) return std::string(kScalars[scalar]);
    if (basic.columns == 1) return text("{}vec{}", kPrefixes[scalar], basic.rows);
    return basic.rows == basic.columns ? text("mat{}", basic.rows) : text("mat{}x{}", basic.columns, basic.rows);
}

void visitLeaves(std::string& name, const Type& type, uint32_t offset, Layout layout,
                 FunctionRef<void(const Leaf&)> visit) {
    if (!type.withoutArray().hasFields()) return visit({name, type, offset, layout});
    const size_t length = name.size();
    for (uint32_t i = 0; i < type.length; ++i) {
        name.append("[").append(std::to_string(i)).append("]");
        visitLeaves(name, *type.element, offset + i * partStride(type, layout), layout, visit);
        name.resize(length);
    }
    for (const Field& field : type.fields) {
        name.append(length == 0 ? "" : ".").append(field.name);
        visitLeaves(name, *field.type, offset + fieldOffset(field, layout), fieldLayout(type, field, layout), visit);
        name.resize(length);
    }
}

}  // namespace

const Type* voidType() { return &kVoid; }

const Type* numericType(Scalar scalar, unsigned rows, unsigned columns) {
    return &kNumericTypes[static_cast<unsigned>(scalar) * 16 + (columns - 1) * 4 + rows - 1];
}

const Type* basicType(const BasicType& basic) {
    if (!basic.isSampler()) return numericType(basic.scalar, basic.rows, basic.columns);
    const Scalar scalar = basic.shadow ? Scalar::Bool : basic.scalar;
    return &kSamplerTypes[static_cast<unsigned>(basic.texture) * kScalarCount + static_cast<unsigned>(scalar)];
}

const Type* partType(const Type& type) {
    return type.isArray() ? type.element : numericType(type.basic.scalar, type.isMatrix() ? type.basic.rows : 1);
}

uint32_t partCount(const Type& type) {
    if (type.isArray()) return type.length;
    return type.isMatrix() ? type.basic.columns : type.basic.rows;
}

const Type* arrayType(Arena& arena, const Type* element, uint32_t length) {
    Type type = {.kind = Type::Kind::Array, .element = element, .length = length};
    if (length == 0) type.usedLength = arena.make(0u);
    type.contents = element->contents | Type::kArrays;
    type.depth = element->depth + 1;
    type.components = saturate(uint64_t{element->components} * length);
    for (size_t i = 0; i < 2; ++i)
        type.std140Words[i] = saturate(uint64_t{roundUp(element->std140Words[i], 4)} * length);
    return arena.make(type);
}

const Type* recordType(Arena& arena, Type::Kind kind, std::string_view name, std::span<const Field> fields) {
    const std::span<Field> placed = arena.copy(fields);
    Type type = {.kind = kind, .name = name, .fields = placed};
    type.contents = kind == Type::Kind::Struct ? Type::kStructs : 0;
    for (Field& field : placed) {
        type.contents |= field.type->contents;
        type.depth = std::max<uint8_t>(type.depth, field.type->depth + 1);
        field.offset = type.components;
        type.components = saturate(type.components + field.type->components);
        for (size_t i = 0; i < 2; ++i) {
            field.std140Offsets[i] = roundUp(type.std140Words[i], std140Alignment(*field.type));
            const bool rowMajor = type.isBlock() ? field.rowMajor : i == 1;
            type.std140Words[i] = saturate(field.std140Offsets[i] + field.type->std140Words[rowMajor ? 1 : 0]);
        }
    }
    for (uint32_t& words : type.std140Words) words = roundUp(words, 4);
    return arena.make(type);
}

const Type* withImpliedLengths(Arena& arena, const Type* type) {
    if (type->isArray()) {
        const Type* element = withImpliedLengths(arena, type->element);
        if (element == type->element && !type->isUnsized()) return type;
        return arrayType(arena, element, type->isUnsized() ? std::max(*type->usedLength, 1u) : type->length);
    }
    const auto isUnsized = [](const Field& field) { return field.type->isUnsized(); };
    if (!type->isBlock() || std::none_of(type->fields.begin(), type->fields.end(), isUnsized)) return type;
    std::vector<Field> fields(type->fields.begin(), type->fields.end());
    for (Field& field : fields) field.type = withImpliedLengths(arena, field.type);
    return recordType(arena, type->kind, type->name, fields);
}

bool sameType(const Type& a, const Type& b) {
    return &a == &b || (a.isArray() && b.isArray() && a.length == b.length && sameType(*a.element, *b.element));
}

std::string typeName(const Type& type) {
    if (type.isVoid()) return "void";
    if (type.isUnsized()) return text("{}[]", *type.element);
    if (type.isArray()) return text("{}[{}]", *type.element, type.length);
    if (type.hasFields()) return std::string(type.name.empty() ? "an unnamed structure" : type.name);
    return basicName(type.basic);
}

uint32_t sizeOf(const Type& type, Layout layout) {
    return layout == Layout::Tight ? type.components : type.std140Words[layout == Layout::Std140 ? 0 : 1];
}

uint32_t partStride(const Type& type, Layout layout) {
    if (layout == Layout::Tight) return partType(type)->components;
    if (type.isArray()) return roundUp(sizeOf(*type.element, layout), 4);
    return type.isMatrix() && layout == Layout::Std140 ? 4 : 1;
}

uint32_t rowStride(const Type& matrix, Layout layout) {
    return matrix.isMatrix() && layout == Layout::Std140RowMajor ? 4 : 1;
}

uint32_t fieldOffset(const Field& field, Layout layout) {
    return layout == Layout::Tight ? field.offset : field.std140Offsets[layout == Layout::Std140 ? 0 : 1];
}

Layout fieldLayout(const Type& record, const Field& field, Layout layout) {
    if (layout == Layout::Tight || !record.isBlock()) return layout;
    return field.rowMajor ? Layout::Std140RowMajor : Layout::Std140;
}

void forEachComponent(const Type& type, Layout layout, uint32_t offset,
                      FunctionRef<void(uint32_t, const Type&)> visit) {
    if (type.isArray()) {
        const uint32_t stride = partStride(type, layout);
        for (uint32_t i = 0; i < type.length; ++i) forEachComponent(*type.element, layout, offset + i * stride, visit);
    } else if (type.hasFields()) {
        for (const Field& field : type.fields) {
            forEachComponent(*field.type, fieldLayout(type, field, layout), offset + fieldOffset(field, layout), visit);
        }
    } else if (!type.isVoid()) {
        const uint32_t across = partStride(type, layout), down = rowStride(type, layout);
        for (uint32_t column = 0; column < type.basic.columns; ++column) {
            for (uint32_t row = 0; row < type.basic.rows; ++row) visit(offset + column * across + row * down, type);
        }
    }
}

void forEachLeaf(std::string name, const Type& type, Layout layout, FunctionRef<void(const Leaf&)> visit) {
    visitLeaves(name, type, 0, layout, visit);
}

}  // namespace tessera::glsl
