// Makes, compares, names and lays out types.
#include "languages/glsl/types.h"

#include <vector>

#include "languages/glsl/builtin/texture_shape.h"
#include "support/text.h"

namespace tessera::glsl {
namespace {

constexpr unsigned kScalarCount = 5, kTextureKindCount = static_cast<unsigned>(TextureKind::CubeArray) + 1;
constexpr Type kVoid;
constexpr Type kCounter = {Type::Kind::Counter, kCounterType, Type::kCounters, 0, 1};
constexpr Type kExternalSampler = {Type::Kind::Sampler, kExternalSamplerType, Type::kSamplers, 0, 1};

constexpr Layout kBlockLayouts[] = {Layout::Std140, Layout::Std140RowMajor, Layout::Std430, Layout::Std430RowMajor};
constexpr size_t slotOf(Layout layout) { return static_cast<size_t>(layout) - 1; }
constexpr uint32_t matrixStrideOf(Layout layout) {
    return (static_cast<uint32_t>(layout) - static_cast<uint32_t>(Layout::Explicit)) / 2;
}
constexpr bool isStd140(Layout layout) { return layout == Layout::Std140 || layout == Layout::Std140RowMajor; }

constexpr uint8_t vectorAlignment(const BasicType& basic, unsigned size) {
    return static_cast<uint8_t>(basic.scalarWords() * (size == 3 ? 4 : size));
}

// Of an array or structure, from that of its parts.
constexpr uint8_t aggregateAlignment(uint8_t alignment, Layout layout) {
    return std::max<uint8_t>(alignment, isStd140(layout) ? 4 : 1);
}

constexpr auto kNumericTypes = [] {
    constexpr uint16_t kContents[] = {Type::kFloats, Type::kIntegers, Type::kIntegers, Type::kBools, Type::kDoubles};
    std::array<Type, kScalarCount * 16> types;
    for (unsigned i = 0; i < types.size(); ++i) {
        const uint8_t rows = i % 4 + 1, columns = i / 4 % 4 + 1;
        const BasicType basic = {static_cast<Scalar>(i / 16), rows, columns};
        Type& type = types[i] = {Type::Kind::Numeric, basic, kContents[i / 16], 0, basic.words()};
        for (const Layout layout : kBlockLayouts) {
            const bool byRows = columns > 1 && isRowMajor(layout);
            const uint8_t alignment = vectorAlignment(basic, byRows ? columns : rows);
            const uint8_t stride = aggregateAlignment(alignment, layout);
            type.alignments[slotOf(layout)] = columns > 1 ? stride : alignment;
            type.blockWords[slotOf(layout)] = columns > 1 ? stride * (byRows ? rows : columns) : type.components;
        }
    }
    return types;
}();

// The samplers and then the images: by texture kind, then by scalar, with the shadow sampler in the place of bool.
constexpr auto kTextureTypes = [] {
    std::array<Type, 2 * kTextureKindCount * 4> types;
    for (unsigned i = 0; i < types.size(); ++i) {
        const auto scalar = static_cast<Scalar>(i % 4);
        const auto kind = static_cast<TextureKind>(i / 4 % kTextureKindCount);
        const bool shadow = scalar == Scalar::Bool, image = i / 4 >= kTextureKindCount;
        const BasicType basic = textureType(shadow ? Scalar::Float : scalar, kind, shadow, image);
        types[i] = {image ? Type::Kind::Image : Type::Kind::Sampler, basic, image ? Type::kImages : Type::kSamplers, 0,
                    1};
    }
    return types;
}();

uint32_t saturate(uint64_t size) { return static_cast<uint32_t>(std::min<uint64_t>(size, 1 << 28)); }
uint32_t roundUp(uint32_t size, uint32_t alignment) {
    return alignment == 0 ? size : (size + alignment - 1) / alignment * alignment;
}

std::string basicName(const BasicType& basic) {
    constexpr std::string_view kScalars[] = {"float", "int", "uint", "bool", "double"};
    constexpr std::string_view kPrefixes[] = {"", "i", "u", "b", "d"};
    const auto scalar = static_cast<size_t>(basic.scalar);
    const std::string_view prefix = kPrefixes[scalar];
    if (basic.isCounter()) return "atomic_uint";
    if (basic.isExternal()) return "samplerExternalOES";
    if (basic.texture != TextureKind::None) {
        const std::string_view kind = shapeOf(basic.texture).name;
        return text("{}{}{}{}", prefix, basic.isImage() ? "image" : "sampler", kind, basic.shadow ? "Shadow" : "");
    }
    if (basic.rows == 1) return std::string(kScalars[scalar]);
    if (basic.columns == 1) return text("{}vec{}", prefix, basic.rows);
    if (basic.rows == basic.columns) return text("{}mat{}", prefix, basic.rows);
    return text("{}mat{}x{}", prefix, basic.columns, basic.rows);
}

Type makeArray(Arena& arena, const Type* element, uint32_t length) {
    Type type = {.kind = Type::Kind::Array, .element = element, .length = length};
    if (length == 0) type.usedLength = arena.make(0u);
    type.contents = element->contents | Type::kArrays;
    type.depth = element->depth + 1;
    type.components = saturate(uint64_t{element->components} * length);
    for (const Layout layout : kBlockLayouts) {
        const size_t i = slotOf(layout);
        type.alignments[i] = aggregateAlignment(element->alignments[i], layout);
        type.blockWords[i] = saturate(uint64_t{roundUp(element->blockWords[i], type.alignments[i])} * length);
    }
    return type;
}

// Up to its last word, without the padding that a stride leaves behind that.
uint32_t explicitSize(const Type& type, Layout layout) {
    if (type.hasFields()) return type.explicitWords;
    if (type.isArray()) return type.explicitWords - partStride(type, layout) + explicitSize(*type.element, layout);
    if (!type.isMatrix()) return type.components;
    return (type.basic.columns - 1) * partStride(type, layout) + (type.basic.rows - 1) * rowStride(type, layout) +
           type.basic.scalarWords();
}

void visitLeaves(std::string& name, const Type& type, uint32_t offset, Layout layout,
                 FunctionRef<void(const Leaf&)> visit) {
    const Type& part = type.isArray() ? *type.element : type;
    if (!part.hasFields() && !part.isArray()) return visit({name, type, offset, layout});
    const size_t length = name.size();
    for (uint32_t i = 0; i < (type.runtimeSized ? 1 : type.length); ++i) {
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
    if (basic.isCounter()) return &kCounter;
    if (basic.isExternal()) return &kExternalSampler;
    if (basic.texture == TextureKind::None) return numericType(basic.scalar, basic.rows, basic.columns);
    const unsigned kind = static_cast<unsigned>(basic.texture) + (basic.isImage() ? kTextureKindCount : 0);
    return &kTextureTypes[4 * kind + static_cast<unsigned>(basic.shadow ? Scalar::Bool : basic.scalar)];
}

uint32_t Type::elementCount() const {
    return isArray() ? saturate(uint64_t{std::max(length, 1u)} * element->elementCount()) : 1;
}

const Type* partType(const Type& type) {
    return type.isArray() ? type.element : numericType(type.basic.scalar, type.isMatrix() ? type.basic.rows : 1);
}

uint32_t partCount(const Type& type) {
    if (type.isArray()) return type.length;
    return type.isMatrix() ? type.basic.columns : type.basic.rows;
}

const Type* arrayType(Arena& arena, const Type* element, uint32_t length) {
    return arena.make(makeArray(arena, element, length));
}

const Type* runtimeArrayType(Arena& arena, const Type* element) {
    Type type = makeArray(arena, element, 1);
    type.length = 0;
    type.usedLength = arena.make(0u);
    type.runtimeSized = true;
    return arena.make(type);
}

const Type* subroutineType(Arena& arena, const Function& signature, std::string_view name) {
    return arena.make(Type{.kind = Type::Kind::Subroutine,
                           .basic = {.scalar = Scalar::Uint, .opaque = BasicType::Opaque::Subroutine},
                           .contents = Type::kSubroutines,
                           .components = 1,
                           .name = name,
                           .signature = &signature});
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
        for (const Layout layout : kBlockLayouts) {
            const size_t i = slotOf(layout), own = slotOf(fieldLayout(type, field, layout));
            const uint8_t alignment = field.type->alignments[own];
            const uint32_t start = field.givenOffset < 0 ? type.blockWords[i] : field.givenOffset / 4;
            field.blockOffsets[i] = roundUp(start, std::max<uint32_t>(alignment, field.givenAlignment / 4));
            type.blockWords[i] = saturate(field.blockOffsets[i] + field.type->blockWords[own]);
            type.alignments[i] = std::max(type.alignments[i], aggregateAlignment(alignment, layout));
        }
    }
    for (size_t i = 0; i < kBlockLayoutCount; ++i) type.blockWords[i] = roundUp(type.blockWords[i], type.alignments[i]);
    return arena.make(type);
}

const Type* withImpliedLengths(Arena& arena, const Type* type) {
    if (type->isArray() && !type->runtimeSized) {
        const Type* element = withImpliedLengths(arena, type->element);
        if (element == type->element && !type->isUnsized()) return type;
        return arrayType(arena, element, type->isUnsized() ? std::max(*type->usedLength, 1u) : type->length);
    }
    const auto isUnsized = [](const Field& field) { return field.type->isUnsized() && !field.type->runtimeSized; };
    if (!type->isBlock() || std::none_of(type->fields.begin(), type->fields.end(), isUnsized)) return type;
    std::vector<Field> fields(type->fields.begin(), type->fields.end());
    for (Field& field : fields) field.type = withImpliedLengths(arena, field.type);
    return recordType(arena, type->kind, type->name, fields);
}

bool sameType(const Type& a, const Type& b) {
    return &a == &b || (a.isArray() && b.isArray() && a.length == b.length && sameType(*a.element, *b.element));
}

bool completes(const Type& sized, const Type& declared) {
    if (!sized.isArray() || !declared.isArray()) return &sized == &declared;
    return (declared.isUnsized() || declared.length == sized.length) && completes(*sized.element, *declared.element);
}

std::string typeName(const Type& type) {
    if (type.isVoid()) return "void";
    if (type.isArray()) {
        std::string name = typeName(type.withoutArray());
        for (const Type* level = &type; level->isArray(); level = level->element)
            name += level->isUnsized() ? "[]" : text("[{}]", level->length);
        return name;
    }
    if (type.hasFields() || type.isSubroutine())
        return std::string(type.name.empty() ? "an unnamed structure" : type.name);
    return basicName(type.basic);
}

uint32_t locationCount(const Type& type) {
    if (type.isArray()) return saturate(uint64_t{std::max(type.length, 1u)} * locationCount(*type.element));
    if (!type.hasFields()) return type.basic.columns * (type.basic.columnWords() > 4 ? 2 : 1);
    uint32_t count = 0;
    for (const Field& field : type.fields) count = saturate(count + locationCount(*field.type));
    return count;
}

uint32_t sizeOf(const Type& type, Layout layout) {
    if (layout >= Layout::Explicit) return explicitSize(type, layout);
    return layout == Layout::Tight ? type.components : type.blockWords[slotOf(layout)];
}

uint32_t alignmentOf(const Type& type, Layout blockLayout) { return type.alignments[slotOf(blockLayout)]; }

uint32_t partStride(const Type& type, Layout layout) {
    if (layout == Layout::Tight) return partType(type)->components;
    if (layout >= Layout::Explicit) {
        if (type.isArray()) return type.explicitWords / std::max(type.length, 1u);
        return type.isMatrix() && !isRowMajor(layout) ? matrixStrideOf(layout) : type.basic.scalarWords();
    }
    if (type.isArray()) return roundUp(sizeOf(*type.element, layout), type.alignments[slotOf(layout)]);
    return type.isMatrix() && !isRowMajor(layout) ? type.alignments[slotOf(layout)] : type.basic.scalarWords();
}

uint32_t rowStride(const Type& matrix, Layout layout) {
    if (!matrix.isMatrix() || !isRowMajor(layout)) return matrix.basic.scalarWords();
    return layout >= Layout::Explicit ? matrixStrideOf(layout) : matrix.alignments[slotOf(layout)];
}

uint32_t fieldOffset(const Field& field, Layout layout) {
    if (layout >= Layout::Explicit) return field.explicitOffset;
    return layout == Layout::Tight ? field.offset : field.blockOffsets[slotOf(layout)];
}

Layout fieldLayout(const Type& record, const Field& field, Layout layout) {
    if (layout >= Layout::Explicit) return field.explicitLayout;
    if (layout == Layout::Tight || !record.isBlock()) return layout;
    return kBlockLayouts[(isStd140(layout) ? 0 : 2) + (field.rowMajor ? 1 : 0)];
}

const Field& fieldAt(const Type& record, uint32_t word) {
    return *(std::ranges::upper_bound(record.fields, word, {}, &Field::offset) - 1);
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
            for (uint32_t row = 0; row < type.basic.rows; ++row) {
                const uint32_t word = offset + column * across + row * down;
                visit(word, type);
                if (type.basic.scalar == Scalar::Double) visit(word + 1, type);
            }
        }
    }
}

void forEachLeaf(std::string name, const Type& type, Layout layout, FunctionRef<void(const Leaf&)> visit) {
    visitLeaves(name, type, 0, layout, visit);
}

}  // namespace tessera::glsl
