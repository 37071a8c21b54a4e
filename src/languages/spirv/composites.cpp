// Takes composites apart and puts them together.
#include "languages/spirv/translator.h"

namespace tessera::spirv {

Node Translator::integer(uint32_t bits, Scalar scalar) { return makeLiteral(unit_, at_, scalar, bits); }

// SPIR-V's operations take integers of either sign.
Node Translator::fit(Node node, const Type* type) {
    const Type& given = *node->type;
    if (given.isInteger() && type->isInteger() && given.components == type->components)
        return converted(node, type->basic.scalar);
    if (!areAlike(given, *type)) unit_.fail(at_, "{} stands where {} is needed", given, *type);
    return node;
}

Node Translator::converted(Node node, Scalar scalar) {
    const Type& given = *node->type;
    require(given.isScalar() || given.isVector(), "{} is not a scalar or vector", given);
    if (given.isOf(scalar)) return node;
    return finish(unit_, {.kind = Kind::Construct, .location = at_, .type = numericType(scalar, given.basic.rows)},
                  {node});
}

Node Translator::part(Node base, uint32_t index) {
    const Type& type = *base->type;
    spend(1);
    if (type.isScalar() && index == 0) return base;
    require(index < partsOf(type), "{} has no part {}", type, index);
    const Type* result = type.hasFields() ? type.fields[index].type : partType(type);
    if (base->isConstant()) {
        const size_t first = type.hasFields() ? type.fields[index].offset : size_t{index} * result->components;
        return makeConstant(unit_, at_, result, base->words.subspan(first, result->components));
    }
    if (type.hasFields())
        return finish(unit_, {.kind = Kind::Field, .location = at_, .type = result, .field = index}, {base});
    return finish(unit_, {.kind = Kind::Index, .location = at_, .type = result}, {base, integer(index)});
}

// Even a constant may be out of range, in code that specialization has made dead.
Node Translator::subscript(Node base, Node index) {
    const Type& type = *base->type;
    require(index->type->isScalar() && index->type->isInteger(), "an index cannot be {}", *index->type);
    if (index->isConstant() && index->words[0] < partsOf(type)) return part(base, index->words[0]);
    require(type.isArray() || type.isVector() || type.isMatrix(), "{} cannot take this index", type);
    if (Variable* root = rootOf(base); root && !type.isVector()) root->usage.dynamicallyIndexed = true;
    return finish(unit_, {.kind = Kind::Index, .location = at_, .type = partType(type)}, {base, index});
}

Node Translator::leading(Node vector, unsigned count) {
    const Type& type = *vector->type;
    require((type.isScalar() || type.isVector()) && type.basic.rows >= count, "{} has fewer than {} components", type,
            count);
    if (type.basic.rows == count) return vector;
    return compose(numericType(type.basic.scalar, count), [&](uint32_t i) { return part(vector, i); });
}

Node Translator::compose(const Type* type, FunctionRef<Node(uint32_t)> makePart) {
    if (type->isScalar()) return fit(makePart(0), type);
    spend(partsOf(*type));
    std::vector<Node> parts;
    for (uint32_t i = 0; i < partsOf(*type); ++i)
        parts.push_back(fit(makePart(i), type->hasFields() ? type->fields[i].type : partType(*type)));
    return finish(unit_, {.kind = Kind::Construct, .location = at_, .type = type}, parts);
}

Node Translator::insert(Node composite, Node object, Words path) {
    if (path.empty()) return object;
    require(path[0] < partsOf(*composite->type), "{} has no part {}", *composite->type, path[0]);
    return compose(composite->type, [&](uint32_t i) {
        return i == path[0] ? insert(part(composite, i), object, path.subspan(1)) : part(composite, i);
    });
}

Node Translator::rearrange(const Instruction& instruction) {
    Node first = value(instruction[0]);
    if (instruction.op == spv::OpCompositeExtract) {
        for (const uint32_t index : instruction.from(1)) first = part(first, index);
        return first;
    }
    const Type* type = valueType(instruction.type);
    std::vector<Node> parts;
    const auto appendComponents = [&](Id id) {
        const Node vector = value(id);
        for (uint32_t i = 0; i < vector->type->basic.rows; ++i) parts.push_back(part(vector, i));
    };
    switch (instruction.op) {
    case spv::OpVectorExtractDynamic:
        require(first->type->isVector(), "{} is not a vector", *first->type);
        return subscript(first, value(instruction[1]));
    case spv::OpVectorInsertDynamic:
        return compose(type, [&](uint32_t i) {
            const Node chosen = binary(Operator::Equal, converted(value(instruction[2]), Scalar::Int), integer(i));
            const Node inserted = value(instruction[1]);
            return select(chosen, inserted, part(first, i));
        });
    case spv::OpVectorShuffle:
        appendComponents(instruction[0]);
        appendComponents(instruction[1]);
        return compose(type,
                       [&](uint32_t i) { return parts[instruction[2 + i] < parts.size() ? instruction[2 + i] : 0]; });
    case spv::OpCompositeInsert: return insert(fit(value(instruction[1]), type), first, instruction.from(2));
    default:
        for (const Id id : instruction.operands) type->isVector() ? appendComponents(id) : parts.push_back(value(id));
        require(parts.size() == partsOf(*type), "{} needs {} parts, not {}", *type, partsOf(*type), parts.size());
        return compose(type, [&](uint32_t i) { return parts[i]; });
    }
}

}  // namespace tessera::spirv
