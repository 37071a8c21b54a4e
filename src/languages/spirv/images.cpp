// Texture lookups, images and atomic operations, as GLSL's functions.
#include <algorithm>

#include "languages/glsl/builtin/texture_shape.h"
#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

// The ids that follow a mask of image operands, or zero.
struct ImageOperands {
    Id bias = 0, lod = 0, dx = 0, dy = 0, offset = 0, offsets = 0, sample = 0;
};

ImageOperands imageOperands(const Instruction& instruction, size_t next) {
    ImageOperands given;
    const uint32_t mask = next < instruction.operands.size() ? instruction[next++] : 0;
    const std::pair<uint32_t, Id*> order[] = {{spv::ImageOperandsBiasMask, &given.bias},
                                              {spv::ImageOperandsLodMask, &given.lod},
                                              {spv::ImageOperandsGradMask, &given.dx},
                                              {spv::ImageOperandsGradMask, &given.dy},
                                              {spv::ImageOperandsConstOffsetMask, &given.offset},
                                              {spv::ImageOperandsOffsetMask, &given.offset},
                                              {spv::ImageOperandsConstOffsetsMask, &given.offsets},
                                              {spv::ImageOperandsSampleMask, &given.sample}};
    for (const auto& [bit, id] : order) {
        if ((mask & bit) != 0) *id = instruction[next++];
    }
    return given;
}

struct AtomicRow {
    uint32_t op;
    std::string_view suffix;
    Scalar scalar = Scalar::Uint;
    std::optional<uint32_t> operand = {};  // if the instruction has none
};

constexpr AtomicRow kAtomicRows[] = {
    {spv::OpAtomicLoad, "Or", Scalar::Uint, 0},
    {spv::OpAtomicStore, "Exchange"},
    {spv::OpAtomicExchange, "Exchange"},
    {spv::OpAtomicCompareExchange, "CompSwap"},
    {spv::OpAtomicCompareExchangeWeak, "CompSwap"},
    {spv::OpAtomicIIncrement, "Add", Scalar::Uint, 1},
    {spv::OpAtomicIDecrement, "Add", Scalar::Uint, ~0u},
    {spv::OpAtomicIAdd, "Add"},
    {spv::OpAtomicISub, "Add"},
    {spv::OpAtomicSMin, "Min", Scalar::Int},
    {spv::OpAtomicUMin, "Min"},
    {spv::OpAtomicSMax, "Max", Scalar::Int},
    {spv::OpAtomicUMax, "Max"},
    {spv::OpAtomicAnd, "And"},
    {spv::OpAtomicOr, "Or"},
    {spv::OpAtomicXor, "Xor"},
};
static_assert(std::size(kAtomicRows) == spv::OpAtomicXor - spv::OpAtomicLoad + 1);

}  // namespace

bool isComparison(uint32_t op) {
    constexpr uint32_t kComparisons[] = {spv::OpImageSampleDrefImplicitLod, spv::OpImageSampleDrefExplicitLod,
                                         spv::OpImageSampleProjDrefImplicitLod, spv::OpImageSampleProjDrefExplicitLod,
                                         spv::OpImageDrefGather};
    return std::ranges::count(kComparisons, op) != 0;
}

// OpenGL ignores what a type says of depth, so its lookups tell whether it is that of a shadow sampler.
void Translator::findComparisons() {
    for (const Instruction& instruction : module_.instructions()) {
        const Instruction* image = isLookup(instruction.op) ? module_.definition(instruction[0]) : nullptr;
        const Instruction* type = image ? module_.definition(image->type) : nullptr;
        if (type)
            comparedImages_[type->op == spv::OpTypeSampledImage ? (*type)[0] : type->result] |=
                isComparison(instruction.op);
    }
}

Node Translator::lookUp(const Instruction& instruction) {
    const uint32_t op = instruction.op;
    const Node sampler = value(instruction[0]), given = value(instruction[1]);
    require(sampler->type->isSampler(), "{} cannot be sampled", *sampler->type);
    const glsl::TextureShape& shape = glsl::shapeOf(sampler->type->basic.texture);
    const bool fetches = op == spv::OpImageFetch, gathers = op >= spv::OpImageGather;
    const bool projects = op >= spv::OpImageSampleProjImplicitLod && op <= spv::OpImageSampleProjDrefExplicitLod;
    const bool compares = isComparison(op);
    require(compares == sampler->type->basic.shadow, "either all lookups in a type of image compare, or none does");
    const ImageOperands operands = imageOperands(instruction, compares || gathers ? 3 : 2);
    const auto asIntegers = [&](Id id) { return converted(value(id), Scalar::Int); };

    // GLSL has the reference among the coordinates, wherever there is room.
    const unsigned count = shape.coordinates();
    const bool holdsReference = compares && !gathers && shape.reference() < 4;
    Node coordinates = leading(fetches ? converted(given, Scalar::Int) : given, count);
    if (holdsReference || projects) {
        coordinates =
            compose(numericType(Scalar::Float, holdsReference ? shape.reference() + 1 : count), [&](uint32_t i) {
                const Node each = i < count ? part(given, i) : value(instruction[2]);
                return projects ? binary(Operator::Divide, each, part(given, count)) : each;
            });
    }
    std::string name = fetches ? "texelFetch" : gathers ? "textureGather" : "texture";
    std::vector<Node> arguments = {sampler, coordinates};
    if (compares && !holdsReference) arguments.push_back(value(instruction[2]));
    if (fetches && (shape.hasLevels || shape.multisampled)) {
        const Id level = shape.multisampled ? operands.sample : operands.lod;
        arguments.push_back(level != 0 ? asIntegers(level) : integer(0));
    } else if (operands.lod != 0 && shape.hasLevels) {
        name += "Lod";
        arguments.push_back(value(operands.lod));
    } else if (operands.dx != 0) {
        name += "Grad";
        arguments.insert(arguments.end(), {value(operands.dx), value(operands.dy)});
    }
    if (operands.offset != 0) {
        name += "Offset";
        arguments.push_back(asIntegers(operands.offset));
    } else if (operands.offsets != 0) {
        name += "Offsets";
        arguments.push_back(value(operands.offsets));
    }
    if (operands.bias != 0) arguments.push_back(value(operands.bias));
    if (op == spv::OpImageGather) arguments.push_back(asIntegers(instruction[2]));
    return call(name, std::move(arguments));
}

std::vector<Node> Translator::texelArguments(Node image, Node coordinate, Node sample) {
    require(image->type->isImage(), "{} is not a storage image", *image->type);
    const glsl::TextureShape& shape = glsl::shapeOf(image->type->basic.texture);
    std::vector<Node> arguments = {image,
                                   leading(converted(coordinate, Scalar::Int), std::min(shape.coordinates(), 3u))};
    if (shape.multisampled) arguments.push_back(sample ? converted(sample, Scalar::Int) : integer(0));
    return arguments;
}

Node Translator::accessImage(const Instruction& instruction) {
    const Node image = value(instruction[0]);
    require(image->type->isTexture(), "{} is not an image", *image->type);
    const bool isStorage = image->type->isImage();
    switch (instruction.op) {
    case spv::OpImageQuerySize: return call(isStorage ? "imageSize" : "textureSize", {image});
    case spv::OpImageQuerySizeLod: return call("textureSize", {image, converted(value(instruction[1]), Scalar::Int)});
    case spv::OpImageQueryLevels: return call("textureQueryLevels", {image});
    case spv::OpImageQuerySamples: return call(isStorage ? "imageSamples" : "textureSamples", {image});
    case spv::OpImageQueryLod:
        return call("textureQueryLod",
                    {image, leading(value(instruction[1]), glsl::shapeOf(image->type->basic.texture).dimensions)});
    case spv::OpImageRead:
    case spv::OpImageWrite: break;
    default: return applyTable(instruction);
    }
    const bool reads = instruction.op == spv::OpImageRead;
    const Id sample = imageOperands(instruction, reads ? 2 : 3).sample;
    const Node coordinate = value(instruction[1]);
    std::vector<Node> arguments = texelArguments(image, coordinate, sample != 0 ? value(sample) : nullptr);
    if (reads) {
        const unsigned count = valueType(instruction.type)->basic.rows;
        return leading(call("imageLoad", std::move(arguments)), count);
    }
    const Node texel = value(instruction[2]);
    arguments.push_back(compose(numericType(image->type->basic.scalar, 4),
                                [&](uint32_t i) { return part(texel, i < texel->type->basic.rows ? i : 0); }));
    return call("imageStore", std::move(arguments));
}

Node Translator::atomic(const Instruction& instruction) {
    const AtomicRow& row = *std::ranges::find(kAtomicRows, instruction.op, &AtomicRow::op);
    const Value pointer = find(instruction[0]);
    std::vector<Node> operands;
    if (row.suffix == "CompSwap") {
        operands = {value(instruction[5]), value(instruction[4])};
    } else {
        operands = {row.operand ? integer(*row.operand) : value(instruction[3])};
    }
    if (instruction.op == spv::OpAtomicISub) operands[0] = unary(Operator::Negate, converted(operands[0], Scalar::Int));
    if (pointer.coordinate) {
        std::vector<Node> arguments = texelArguments(pointer.node, pointer.coordinate, pointer.sample);
        for (const Node operand : operands)
            arguments.push_back(fit(operand, numericType(pointer.node->type->basic.scalar)));
        return call(text("imageAtomic{}", row.suffix), std::move(arguments));
    }

    // The node's type gives the sign of the operation, whatever that of the memory.
    const Node target = pointee(instruction[0]);
    Variable& root = *rootOf(target);
    const bool isInMemory = root.isInterface(StorageClass::Buffer) || root.isInterface(StorageClass::Shared);
    require(target->type->isCounter() || (isInMemory && target->type->isScalar() && target->type->isInteger()),
            "an atomic operation needs a counter, or an integer of a buffer or work group");
    if (isInMemory) root.usage.assignedElements = ~0u;
    const Type* type = numericType(row.scalar);
    for (Node& operand : operands) operand = fit(operand, type);
    operands.insert(operands.begin(), target);
    const glsl::BuiltinFunction* function = glsl::builtinFunctionsNamed(text("atomic{}", row.suffix)).data();
    return finish(unit_, {.kind = Kind::Builtin, .location = at_, .type = type, .builtin = function}, operands);
}

}  // namespace tessera::spirv
