// Arithmetic, comparisons and conversions, as GLSL's operators and functions.
#include <algorithm>
#include <bit>

#include "languages/spirv/translator.h"

namespace tessera::spirv {
namespace {

enum class Operands : uint8_t { Reals, Signed, Unsigned, Bools, AsGiven };

struct OperatorRow {
    uint32_t op;
    Operands operands;
    Operator applied;
    bool isNegated = false;  // as an unordered comparison is of the opposite one
};

constexpr OperatorRow kOperatorRows[] = {
    {spv::OpFNegate, Operands::Reals, Operator::Negate},
    {spv::OpFAdd, Operands::Reals, Operator::Add},
    {spv::OpFSub, Operands::Reals, Operator::Subtract},
    {spv::OpFMul, Operands::Reals, Operator::Multiply},
    {spv::OpFDiv, Operands::Reals, Operator::Divide},
    {spv::OpFOrdEqual, Operands::Reals, Operator::Equal},
    {spv::OpFUnordNotEqual, Operands::Reals, Operator::NotEqual},
    {spv::OpFOrdLessThan, Operands::Reals, Operator::Less},
    {spv::OpFOrdGreaterThan, Operands::Reals, Operator::Greater},
    {spv::OpFOrdLessThanEqual, Operands::Reals, Operator::LessEqual},
    {spv::OpFOrdGreaterThanEqual, Operands::Reals, Operator::GreaterEqual},
    {spv::OpFUnordLessThan, Operands::Reals, Operator::GreaterEqual, true},
    {spv::OpFUnordGreaterThan, Operands::Reals, Operator::LessEqual, true},
    {spv::OpFUnordLessThanEqual, Operands::Reals, Operator::Greater, true},
    {spv::OpFUnordGreaterThanEqual, Operands::Reals, Operator::Less, true},
    {spv::OpSNegate, Operands::Signed, Operator::Negate},
    {spv::OpNot, Operands::Signed, Operator::Complement},
    {spv::OpIAdd, Operands::Signed, Operator::Add},
    {spv::OpISub, Operands::Signed, Operator::Subtract},
    {spv::OpIMul, Operands::Signed, Operator::Multiply},
    {spv::OpSDiv, Operands::Signed, Operator::Divide},
    {spv::OpSRem, Operands::Signed, Operator::Remainder},
    {spv::OpShiftLeftLogical, Operands::Signed, Operator::ShiftLeft},
    {spv::OpShiftRightArithmetic, Operands::Signed, Operator::ShiftRight},
    {spv::OpBitwiseAnd, Operands::Signed, Operator::BitAnd},
    {spv::OpBitwiseOr, Operands::Signed, Operator::BitOr},
    {spv::OpBitwiseXor, Operands::Signed, Operator::BitXor},
    {spv::OpIEqual, Operands::Signed, Operator::Equal},
    {spv::OpINotEqual, Operands::Signed, Operator::NotEqual},
    {spv::OpSLessThan, Operands::Signed, Operator::Less},
    {spv::OpSGreaterThan, Operands::Signed, Operator::Greater},
    {spv::OpSLessThanEqual, Operands::Signed, Operator::LessEqual},
    {spv::OpSGreaterThanEqual, Operands::Signed, Operator::GreaterEqual},
    {spv::OpUDiv, Operands::Unsigned, Operator::Divide},
    {spv::OpUMod, Operands::Unsigned, Operator::Remainder},
    {spv::OpShiftRightLogical, Operands::Unsigned, Operator::ShiftRight},
    {spv::OpULessThan, Operands::Unsigned, Operator::Less},
    {spv::OpUGreaterThan, Operands::Unsigned, Operator::Greater},
    {spv::OpULessThanEqual, Operands::Unsigned, Operator::LessEqual},
    {spv::OpUGreaterThanEqual, Operands::Unsigned, Operator::GreaterEqual},
    {spv::OpLogicalNot, Operands::Bools, Operator::Not},
    {spv::OpLogicalAnd, Operands::Bools, Operator::And},
    {spv::OpLogicalOr, Operands::Bools, Operator::Or},
    {spv::OpLogicalEqual, Operands::Bools, Operator::Equal},
    {spv::OpLogicalNotEqual, Operands::Bools, Operator::NotEqual},
};

struct FunctionRow {
    uint32_t op;
    std::string_view name;
    Operands operands = Operands::AsGiven;
};

constexpr FunctionRow kFunctionRows[] = {
    {spv::OpFMod, "mod"},
    {spv::OpDot, "dot"},
    {spv::OpOuterProduct, "outerProduct"},
    {spv::OpTranspose, "transpose"},
    {spv::OpAny, "any"},
    {spv::OpAll, "all"},
    {spv::OpIsNan, "isnan"},
    {spv::OpIsInf, "isinf"},
    {spv::OpBitFieldInsert, "bitfieldInsert", Operands::Signed},
    {spv::OpBitFieldSExtract, "bitfieldExtract", Operands::Signed},
    {spv::OpBitReverse, "bitfieldReverse"},
    {spv::OpBitCount, "bitCount"},
    {spv::OpDPdx, "dFdx"},
    {spv::OpDPdy, "dFdy"},
    {spv::OpFwidth, "fwidth"},
    {spv::OpDPdxFine, "dFdxFine"},
    {spv::OpDPdyFine, "dFdyFine"},
    {spv::OpFwidthFine, "fwidthFine"},
    {spv::OpDPdxCoarse, "dFdxCoarse"},
    {spv::OpDPdyCoarse, "dFdyCoarse"},
    {spv::OpFwidthCoarse, "fwidthCoarse"},
    {spv::OpSubgroupAnyKHR, "anyInvocation"},
    {spv::OpSubgroupAllKHR, "allInvocations"},
    {spv::OpSubgroupAllEqualKHR, "allInvocationsEqual"},
};

bool areOf(Operands operands, const Type& type) {
    if (operands == Operands::AsGiven) return true;
    if (type.isMatrix()) return false;
    return operands == Operands::Reals   ? type.isReal()
           : operands == Operands::Bools ? type.isOf(Scalar::Bool)
                                         : type.isInteger();
}

}  // namespace

Node Translator::call(std::string_view name, std::vector<Node> arguments) {
    std::vector<const Type*> types;
    types.reserve(arguments.size());
    for (const Node argument : arguments) types.push_back(argument->type);
    const glsl::Overload overload = chooseBuiltin(unit_.language, name, types).overload;
    require(overload.result != nullptr, "a {} shader has no {} for these operands", stageName(stage_), name);
    return callBuiltin(unit_, {unit_.names.intern(name), at_}, overload, arguments);
}

// The second of the pair is an out parameter. So is the first, unless it is the result; it then comes last.
Node Translator::callWithOutputs(std::string_view name, std::vector<Node> arguments, const Type& second,
                                 bool returnsFirst) {
    const Node parts[] = {reference(*functionVariable(arguments[0]->type)), reference(*functionVariable(&second))};
    arguments.push_back(parts[1]);
    if (!returnsFirst) arguments.push_back(parts[0]);
    const Node result = call(name, std::move(arguments));
    perform(returnsFirst ? assignment(parts[0], result) : result);
    const Field fields[] = {{"0", parts[0]->type}, {"1", &second}};
    return compose(recordType(arena_, Type::Kind::Struct, "struct", fields), [&](uint32_t i) { return parts[i]; });
}

Node Translator::unary(Operator op, Node operand) {
    return finish(unit_, {.kind = Kind::Unary, .op = op, .location = at_, .type = operand->type}, {operand});
}

// Component by component, of two scalars or vectors of one type.
Node Translator::binary(Operator op, Node left, Node right) {
    const Type* type = left->type;
    require(type == right->type && (type->isScalar() || type->isVector()), "the operands {} and {} do not agree", *type,
            *right->type);
    if (op >= Operator::Less) type = numericType(Scalar::Bool, type->basic.rows);
    if (op < Operator::Equal || type->isScalar())
        return finish(unit_, {.kind = Kind::Binary, .op = op, .location = at_, .type = type}, {left, right});
    return compose(type, [&](uint32_t i) {
        const Node first = part(left, i);
        return binary(op, first, part(right, i));
    });
}

Node Translator::select(Node condition, Node then, Node otherwise) {
    require(condition->type->isOf(Scalar::Bool) && !then->type->contains(Type::kOpaque), "{} cannot select {}",
            *condition->type, *then->type);
    otherwise = fit(otherwise, then->type);
    if (condition->type->isVector()) return call("mix", {otherwise, then, condition});
    if (condition->isConstant()) return condition->words[0] != 0 ? then : otherwise;
    return finish(unit_, {.kind = Kind::Conditional, .location = at_, .type = then->type},
                  {condition, then, otherwise});
}

Node Translator::bitcast(Node node, const Type& type) {
    const auto hasBits = [](const Type& each) { return !each.isMatrix() && (each.isInteger() || each.isReal()); };
    const Type& given = *node->type;
    require(hasBits(given) && hasBits(type) && given.components == type.components, "{} does not have the bits of {}",
            given, type);
    if (&given == &type) return node;
    const Type* words = numericType(Scalar::Uint, type.components);
    const Node bits =
        given.isOf(Scalar::Double)
            ? compose(words, [&](uint32_t i) { return part(call("unpackDouble2x32", {part(node, i / 2)}), i % 2); })
        : given.isReal() ? call("floatBitsToUint", {node})
                         : fit(node, words);
    if (!type.isOf(Scalar::Double)) return type.isReal() ? call("uintBitsToFloat", {bits}) : bits;
    return compose(&type, [&](uint32_t i) {
        const Node pair = compose(numericType(Scalar::Uint, 2), [&](uint32_t k) { return part(bits, 2 * i + k); });
        return call("packDouble2x32", {pair});
    });
}

Node Translator::product(Node left, Node right) {
    require(left->type->isReal() && right->type->isReal(), "{} cannot be multiplied by {}", *left->type, *right->type);
    return makeBinary(unit_, {.kind = glsl::TokenKind::Punctuator, .punctuator = "*", .location = at_}, left, right);
}

// What would be a denormal half is zero.
Node Translator::quantize(Node node) {
    require(node->type->isOf(Scalar::Float) && !node->type->isMatrix(), "{} cannot be quantized", *node->type);
    return compose(node->type, [&](uint32_t i) {
        const Node pair = compose(numericType(Scalar::Float, 2), [&](uint32_t) { return part(node, i); });
        const Node half = part(call("unpackHalf2x16", {call("packHalf2x16", {pair})}), 0);
        const Node least = integer(std::bit_cast<uint32_t>(0x1p-14f), Scalar::Float);
        const Node isDenormal = binary(Operator::Less, call("abs", {half}), least);
        return select(isDenormal, zero(half->type), half);
    });
}

Node Translator::applyTable(const Instruction& instruction) {
    const auto operand = [&](size_t i, Operands operands) {
        const Node node = value(instruction[i]);
        require(areOf(operands, *node->type), "the operation with opcode {} cannot take {}", instruction.op,
                *node->type);
        if (operands != Operands::Signed && operands != Operands::Unsigned) return node;
        return converted(node, operands == Operands::Signed ? Scalar::Int : Scalar::Uint);
    };
    if (const auto* row = std::ranges::find(kOperatorRows, instruction.op, &OperatorRow::op);
        row != std::end(kOperatorRows)) {
        const Node left = operand(0, row->operands);
        if (row->applied >= Operator::Negate) return unary(row->applied, left);
        const Node result = binary(row->applied, left, operand(1, row->operands));
        return row->isNegated ? unary(Operator::Not, result) : result;
    }
    const auto* row = std::ranges::find(kFunctionRows, instruction.op, &FunctionRow::op);
    require(row != std::end(kFunctionRows), "the instruction with opcode {} is not supported here", instruction.op);
    std::vector<Node> arguments(instruction.operands.size());
    for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = operand(i, row->operands);
    return call(row->name, std::move(arguments));
}

Node Translator::compute(const Instruction& instruction) {
    if (instruction.op >= spv::OpVectorExtractDynamic && instruction.op <= spv::OpCompositeInsert)
        return rearrange(instruction);
    const auto operand = [&](size_t i) { return value(instruction[i]); };
    const auto as = [&](Scalar scalar, size_t i) { return converted(operand(i), scalar); };
    const auto instead = [&](uint32_t op) {
        Instruction other = instruction;
        other.op = op;
        return applyTable(other);
    };
    const auto inPair = [&](std::string_view name, Scalar scalar, bool returnsFirst) {
        const Node first = as(scalar, 0),
                   pair = callWithOutputs(name, {first, as(scalar, 1)}, *first->type, returnsFirst);
        return compose(valueType(instruction.type), [&](uint32_t i) { return part(pair, i); });
    };
    const auto toResult = [&](Node node) { return converted(node, valueType(instruction.type)->basic.scalar); };
    switch (instruction.op) {
    case spv::OpConvertFToU: return as(Scalar::Uint, 0);
    case spv::OpConvertFToS: return as(Scalar::Int, 0);
    case spv::OpConvertSToF: return toResult(as(Scalar::Int, 0));
    case spv::OpConvertUToF: return toResult(as(Scalar::Uint, 0));
    case spv::OpUConvert:
    case spv::OpSConvert:
    case spv::OpFConvert: return toResult(operand(0));
    case spv::OpQuantizeToF16: return quantize(operand(0));
    case spv::OpBitcast: {
        const Node given = operand(0);
        return bitcast(given, *valueType(instruction.type));
    }
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: {
        const Node left = operand(0);
        return product(left, operand(1));
    }
    case spv::OpSelect: {
        const Node condition = operand(0), then = operand(1);
        return select(condition, then, operand(2));
    }
    case spv::OpFOrdNotEqual:
    case spv::OpFUnordEqual: {
        const Node less = instead(spv::OpFOrdLessThan),
                   differ = binary(Operator::Or, less, instead(spv::OpFOrdGreaterThan));
        return instruction.op == spv::OpFOrdNotEqual ? differ : unary(Operator::Not, differ);
    }
    case spv::OpFRem: {
        const Node whole = call("trunc", {instead(spv::OpFDiv)}),
                   multiple = binary(Operator::Multiply, whole, operand(1));
        return binary(Operator::Subtract, operand(0), multiple);
    }
    case spv::OpSMod: {
        // The remainder takes the sign of the divisor.
        const Node rest = instead(spv::OpSRem), divisor = as(Scalar::Int, 1), none = zero(rest->type);
        const Node signsDiffer = binary(Operator::Less, binary(Operator::BitXor, rest, divisor), none);
        const Node wraps = binary(Operator::And, signsDiffer, binary(Operator::NotEqual, rest, none));
        return select(wraps, binary(Operator::Add, rest, divisor), rest);
    }
    case spv::OpBitFieldUExtract:
        return call("bitfieldExtract", {as(Scalar::Uint, 0), as(Scalar::Int, 1), as(Scalar::Int, 2)});
    case spv::OpIAddCarry: return inPair("uaddCarry", Scalar::Uint, true);
    case spv::OpISubBorrow: return inPair("usubBorrow", Scalar::Uint, true);
    case spv::OpUMulExtended: return inPair("umulExtended", Scalar::Uint, false);
    case spv::OpSMulExtended: return inPair("imulExtended", Scalar::Int, false);
    default: return applyTable(instruction);
    }
}

}  // namespace tessera::spirv
