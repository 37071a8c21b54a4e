// Translates types, with their explicit layouts, and constants.
#include <algorithm>

#include "languages/glsl/builtin/texture_shape.h"
#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

using glsl::TextureKind;

constexpr uint64_t kMostWords = 1 << 27;  // so that no sum of offsets overflows
constexpr uint32_t kWidestMatrixStride = 255;

struct ImageShape {
    uint32_t dimensions;
    bool arrayed, multisampled;
    TextureKind kind;
};

constexpr ImageShape kImageShapes[] = {
    {spv::Dim1D, false, false, TextureKind::Line},       {spv::Dim1D, true, false, TextureKind::LineArray},
    {spv::Dim2D, false, false, TextureKind::Plane},      {spv::Dim2D, true, false, TextureKind::PlaneArray},
    {spv::Dim2D, false, true, TextureKind::Multisample}, {spv::Dim2D, true, true, TextureKind::MultisampleArray},
    {spv::Dim3D, false, false, TextureKind::Volume},     {spv::DimCube, false, false, TextureKind::Cube},
    {spv::DimCube, true, false, TextureKind::CubeArray}, {spv::DimRect, false, false, TextureKind::Rectangle},
    {spv::DimBuffer, false, false, TextureKind::Buffer},
};

}  // namespace

const Translator::TypeInfo& Translator::typeInfo(Id id) {
    const auto found = types_.find(id);
    require(found != types_.end(), "%{} is not a type", id);
    return found->second;
}

// One that a variable of a function can have.
const Type* Translator::valueType(Id id) {
    const TypeInfo& info = typeInfo(id);
    require(info.pointee == 0 && !info.isOpenEnded && !info.type->isVoid() && !info.type->contains(Type::kOpaque),
            "%{} is not the type of a value", id);
    unit_.enforce(glsl::kTypeSizeBound, info.type->components, at_);
    return info.type;
}

const Type* Translator::scalarType(const Instruction& instruction) {
    const bool isFloat = instruction.op == spv::OpTypeFloat;
    if (isFloat && instruction[0] == 64) return numericType(Scalar::Double);
    require(instruction[0] == 32, "{} of {} bits are not supported", isFloat ? "floats" : "integers", instruction[0]);
    return numericType(isFloat ? Scalar::Float : instruction[1] != 0 ? Scalar::Int : Scalar::Uint);
}

const Type* Translator::imageType(const Instruction& instruction) {
    const Type& texel = *valueType(instruction[0]);
    require(texel.isScalar() && (texel.isInteger() || texel.isOf(Scalar::Float)), "an image cannot hold {}", texel);
    const ImageShape* shape = std::ranges::find_if(kImageShapes, [&](const ImageShape& row) {
        return row.dimensions == instruction[1] && row.arrayed == (instruction[3] != 0) &&
               row.multisampled == (instruction[4] != 0);
    });
    require(shape != std::end(kImageShapes), "OpenGL has no image of this shape");
    const bool isStorage = instruction[5] == 2;
    const bool isOfDepths = comparedImages_.emplace(instruction.result, instruction[2] == 1).first->second;
    const bool compares = isOfDepths && !isStorage && texel.isOf(Scalar::Float) && glsl::shapeOf(shape->kind).filters &&
                          shape->kind != TextureKind::Volume;
    return basicType(textureType(texel.basic.scalar, shape->kind, compares, isStorage));
}

// Of an offset or stride, or zero if there is none.
uint32_t Translator::wordsIn(Target target, spv::Decoration kind) {
    const uint32_t bytes = module_.decoration(target, kind).value_or(0);
    require(bytes % 4 == 0, "the offset or stride {} of %{} is not a multiple of 4", bytes, target.id);
    return bytes / 4;
}

Translator::TypeInfo Translator::arrayOf(const Instruction& instruction) {
    TypeInfo info = typeInfo(instruction[0]);
    const bool isRuntime = instruction.op == spv::OpTypeRuntimeArray;
    require(info.pointee == 0 && !info.type->isVoid() && !info.type->runtimeSized && !(isRuntime && info.isOpenEnded),
            "an array cannot hold %{}", instruction[0]);
    const uint32_t length = isRuntime ? 1 : constantInteger(instruction[1]);
    const uint32_t stride = wordsIn({instruction.result}, spv::DecorationArrayStride);
    require(length != 0 && uint64_t{length} * std::max(stride, info.type->components) <= kMostWords,
            "an array cannot have {} such elements", length);
    Type array = *(isRuntime ? runtimeArrayType(arena_, info.type) : arrayType(arena_, info.type, length));
    array.explicitWords = stride * length;
    info.type = unit_.checkedDepth(arena_.make(array), at_);
    info.isLaidOut &= stride != 0;
    info.isOpenEnded |= isRuntime;
    ++info.parts;
    return info;
}

Translator::TypeInfo Translator::structureOf(const Instruction& instruction) {
    TypeInfo info = {.element = instruction.result};
    require(!instruction.operands.empty(), "a structure needs a member");
    unit_.enforce(glsl::kMemberBound, instruction.operands.size(), at_);
    std::vector<Field> fields;
    uint64_t end = 0, components = 0;
    for (const Id id : instruction.operands) {
        const Target target = {instruction.result, static_cast<uint32_t>(fields.size())};
        const TypeInfo& member = typeInfo(id);
        require(member.pointee == 0 && !member.type->isVoid() && !info.isOpenEnded &&
                    member.isOpenEnded == member.type->runtimeSized,
                "a structure cannot hold %{} there", id);
        Field& field = fields.emplace_back(Field{arena_.copyText(std::to_string(target.member)), member.type});
        const uint32_t matrixStride = wordsIn(target, spv::DecorationMatrixStride);
        require(matrixStride <= kWidestMatrixStride, "a matrix's stride can be at most {}", 4 * kWidestMatrixStride);
        field.explicitLayout = glsl::explicitLayout(matrixStride, module_.has(target, spv::DecorationRowMajor));
        field.explicitOffset = wordsIn(target, spv::DecorationOffset);
        end = std::max(end, uint64_t{field.explicitOffset} + sizeOf(*field.type, field.explicitLayout));
        components += field.type->components;
        info.isLaidOut &= member.isLaidOut && module_.has(target, spv::DecorationOffset) &&
                          (matrixStride != 0 || !field.type->withoutArray().isMatrix());
        info.isOpenEnded = member.isOpenEnded;
        info.parts += member.parts;
    }
    unit_.enforce(kStepBound, info.parts, at_);
    require(std::max(end, components) <= kMostWords, "a structure can have at most {} bytes", 4 * kMostWords);
    Type structure = *recordType(arena_, Type::Kind::Struct, "struct", fields);
    structure.explicitWords = static_cast<uint32_t>(end);
    info.type = unit_.checkedDepth(arena_.make(structure), at_);
    return info;
}

Translator::TypeInfo Translator::pointerTo(const Instruction& instruction) {
    TypeInfo info = typeInfo(instruction[1]);
    require(info.pointee == 0 && !info.type->isVoid(), "nothing can point to %{}", instruction[1]);
    info.pointee = instruction[1];
    if (instruction[0] != spv::StorageClassAtomicCounter) return info;
    require(info.type->withoutArray().isScalar() && info.type->withoutArray().isInteger() && !info.isOpenEnded,
            "an atomic counter cannot be {}", *info.type);
    info.type = withElement(*info.type, basicType(glsl::kCounterType));
    return info;
}

Translator::TypeInfo Translator::translateType(const Instruction& instruction) {
    const auto plain = [&](const Type* type) { return TypeInfo{.type = type, .element = instruction.result}; };
    switch (instruction.op) {
    case spv::OpTypeVoid: return plain(glsl::voidType());
    case spv::OpTypeBool: return plain(numericType(Scalar::Bool));
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return plain(scalarType(instruction));
    case spv::OpTypeVector:
    case spv::OpTypeMatrix: {
        const Type& part = *valueType(instruction[0]);
        const uint32_t count = instruction[1];
        const bool isVector = instruction.op == spv::OpTypeVector;
        require(count >= 2 && count <= 4 && (isVector ? part.isScalar() : part.isVector() && part.isReal()),
                "a {} cannot be {} of {}", isVector ? "vector" : "matrix", count, part);
        return plain(numericType(part.basic.scalar, isVector ? count : part.basic.rows, isVector ? 1 : count));
    }
    case spv::OpTypeImage: return plain(imageType(instruction));
    case spv::OpTypeSampledImage:
        require(typeInfo(instruction[0]).type->isSampler(), "%{} cannot be sampled", instruction[0]);
        return plain(typeInfo(instruction[0]).type);
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return arrayOf(instruction);
    case spv::OpTypeStruct: return structureOf(instruction);
    case spv::OpTypePointer: return pointerTo(instruction);
    default: unit_.fail(at_, "OpenGL has no type with opcode {}", instruction.op);
    }
}

const Type* Translator::withElement(const Type& arrays, const Type* element) {
    spend(1);
    return arrays.isArray() ? arrayType(arena_, withElement(*arrays.element, element), arrays.length) : element;
}

// Whether they differ at most in their decorations.
bool Translator::areAlike(const Type& a, const Type& b) {
    if (&a == &b) return true;
    spend(1);
    if (a.isArray() && b.isArray()) return a.length == b.length && areAlike(*a.element, *b.element);
    const auto agree = [&](const Field& x, const Field& y) { return areAlike(*x.type, *y.type); };
    return a.hasFields() && b.hasFields() && std::ranges::equal(a.fields, b.fields, agree);
}

Node Translator::zero(const Type* type) {
    unit_.prepareToFold(type->components, at_);
    return makeConstant(unit_, at_, type, arena_.copy(std::vector<uint32_t>(type->components)));
}

Node Translator::scalarConstant(const Instruction& instruction) {
    const Type& type = *valueType(instruction.type);
    const bool isNumber = instruction.op == spv::OpConstant || instruction.op == spv::OpSpecConstant;
    require(type.isScalar() && type.isOf(Scalar::Bool) != isNumber, "this constant cannot be {}", type);
    uint64_t bits = instruction.op == spv::OpConstantTrue || instruction.op == spv::OpSpecConstantTrue ? 1 : 0;
    for (uint32_t i = 0; isNumber && i < type.components; ++i) bits |= uint64_t{instruction[i]} << 32 * i;
    const std::optional<uint32_t> id = module_.decoration({instruction.result}, spv::DecorationSpecId);
    if (const auto given = id ? specialized_.find(*id) : specialized_.end(); given != specialized_.end())
        bits = isNumber ? given->second : std::min(given->second, 1u);
    return makeLiteral(unit_, at_, type.basic.scalar, bits);
}

Node Translator::translateConstant(const Instruction& instruction) {
    const Type* type = valueType(instruction.type);
    Instruction operation = instruction;
    switch (instruction.op) {
    case spv::OpUndef:
    case spv::OpConstantNull: return zero(type);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: operation.op = spv::OpCompositeConstruct; break;
    case spv::OpSpecConstantOp:
        operation.op = instruction[0];
        operation.operands = instruction.from(1);
        break;
    default: return scalarConstant(instruction);
    }
    return fit(compute(operation), type);
}

}  // namespace tessera::spirv
