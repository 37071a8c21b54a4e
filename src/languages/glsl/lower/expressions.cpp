// Lowers expressions, from left to right. A product that is written as an operand of a sum is fused with it, and no
// other is, so an expression gives the same bits wherever it stands.
#include <algorithm>

#include "languages/glsl/lower/lowering.h"

namespace tessera::glsl {
namespace {

using Kind = Expression::Kind;

// An operand that costs no more than this is evaluated even if it may not be needed, which spares a branch.
// Traced code does not, as it would report what the shader has guarded against.
constexpr uint16_t kCheap = 16;

bool isProduct(const Expression& node) {
    return node.kind == Kind::Binary && node.op == Operator::Multiply && node.type->isOf(Scalar::Float) &&
           !isMatrixProduct(node.op, *node.operands[0]->type, *node.operands[1]->type);
}

}  // namespace

Components Lowering::read(const Place& from) {
    spend(from.cost());
    return from.read();
}

void Lowering::write(const Place& to, const Components& value) {
    spend(to.cost());
    to.write(value);
}

void Lowering::copy(const Place& to, const Place& from) {
    const Type& type = to.type();
    if (type.components <= kMostVariables || !to.storage().isIndexable() || !from.storage().isIndexable())
        return write(to, read(from));
    const NestingGuard guard = enter(location_);
    for (uint32_t i = 0; i < type.fields.size(); ++i) copy(to.field(i), from.field(i));
    if (!type.isArray()) return;
    ir::forRange(0, type.length, 1, [&](ir::Int i) {
        const Place element = to.subscript(i);
        copy(element, from.subscript(i));
    });
}

// For its effects alone.
void Lowering::perform(Node node) {
    if (node->kind == Kind::Assign && node->type->components > kMostVariables && !tracesValues()) {
        const Place target = place(node->operands[0]);
        copy(target, place(node->operands[1]));
    } else if (node->kind == Kind::Variable || node->isAccess()) {
        place(node);
    } else {
        value(node);
    }
}

bool Lowering::isSum(const Expression& node) const {
    return (node.op == Operator::Add || node.op == Operator::Subtract) && node.type->isOf(Scalar::Float) &&
           !frame_.precise;
}

Place Lowering::place(Node node) {
    if (node->kind == Kind::Variable) return placeOf(*node->variable);
    if (node->isConstant() && node->type->isArray()) {
        // One table serves all the uses of a constant array.
        const Storage*& table = tables_[{node->words.data(), node->words.size()}];
        if (!table) table = &keep(constantStorage(node->words));
        return {*table, *node->type};
    }
    if (node->isConstant()) return {keep(constantStorage(node->words)), *node->type};
    if (!node->isAccess()) return temporary(*node->type, value(node));

    const NestingGuard guard = enter(node->location);
    const Place base = place(node->operands[0]);
    if (node->kind == Kind::Field) return base.field(node->field);
    if (node->kind == Kind::Swizzle) return base.swizzle(std::span(node->channels).first(node->type->basic.rows));
    const Component index = value(node->operands[1])[0];
    if (linker_.traces) markIfOutOfRange(node, base.type(), index);
    return base.subscript(index.asInt());
}

Components Lowering::value(Node node) {
    if (node->kind == Kind::Variable || node->isAccess()) return read(place(node));
    const NestingGuard guard = enter(node->location);
    spend(node->type->components);
    switch (node->kind) {
    case Kind::Constant: return constantComponents(*node->type, node->words);
    case Kind::Binary: return binaryChain(node);
    case Kind::Builtin: return callBuiltin(node);
    case Kind::Texture: return accessTextureOrImage(node);
    case Kind::Call: return call(node);
    case Kind::Length: return {place(node->operands[0]).length()};
    case Kind::Assign:
    case Kind::PostIncrement: return assign(node);
    case Kind::Conditional: return conditional(node);
    case Kind::Sequence:
        for (const Node operand : node->operands.first(node->operands.size() - 1)) perform(operand);
        return value(node->operands.back());
    case Kind::Print: print(node); return {};
    default: return evaluate(*node, operands(node));
    }
}

std::vector<Operand> Lowering::operands(Node node) {
    std::vector<Operand> values;
    values.reserve(node->operands.size());
    for (const Node operand : node->operands) values.push_back({operand->type, value(operand)});
    locate(node->location);
    return values;
}

// Such as a + b + c + ..., which may be far longer than the stack is deep.
Components Lowering::binaryChain(Node last) {
    std::vector<Node> chain = {last};
    while (chain.back()->operands[0]->kind == Kind::Binary) chain.push_back(chain.back()->operands[0]);
    Components result = value(chain.back()->operands[0]);
    for (size_t i = chain.size(); i-- > 0;) {
        const Expression& node = *chain[i];
        spend(node.type->components);
        if (node.op == Operator::And || node.op == Operator::Or) {
            result = shortCircuit(node, result[0].asBool());
        } else if (i > 0 && isProduct(node) && isSum(*chain[i - 1])) {
            const Expression& sum = *chain[--i];
            const Components factor = value(node.operands[1]);
            result = multiplyAdd(sum, result, factor, value(sum.operands[1]), true);
        } else {
            result = combine(node, *node.operands[0]->type, [&] { return std::move(result); });
        }
    }
    return result;
}

// Evaluates the right operand of a binary operator or compound assignment, then asks for the left, and applies it.
Components Lowering::combine(const Expression& node, const Type& leftType, FunctionRef<Components()> left) {
    const Node right = node.operands[1];
    if (isSum(node) && isProduct(*right)) {
        const NestingGuard guard = enter(right->location);
        const std::vector<Operand> factors = operands(right);
        return multiplyAdd(node, factors[0].value, factors[1].value, left(), false);
    }
    const Operand second = {right->type, value(right)};
    locate(node.location);
    return applyBinary(node.op, {&leftType, left()}, second);
}

Components Lowering::multiplyAdd(const Expression& sum, const Components& a, const Components& b, const Components& c,
                                 bool productIsLeft) {
    const bool subtracts = sum.op == Operator::Subtract;
    locate(sum.location);
    return generate(sum.type->components, [&](size_t i) {
        const ir::Float factor = spread(a, i).asFloat(), addend = spread(c, i).asFloat();
        return fma(subtracts && !productIsLeft ? -factor : factor, spread(b, i).asFloat(),
                   subtracts && productIsLeft ? -addend : addend);
    });
}

Components Lowering::shortCircuit(const Expression& node, ir::Bool left) {
    const Node right = node.operands[1];
    if (right->cost <= kCheap && !linker_.traces) return {applyToScalars(node.op, Scalar::Bool, left, value(right)[0])};
    const ir::Variable<ir::Bool> result(left);
    when(node.op == Operator::And ? left : !left, [&] { result.set(value(right)[0].asBool()); });
    return {result.get()};
}

Components Lowering::conditional(Node node) {
    const ir::Bool condition = value(node->operands[0])[0].asBool();
    const Node then = node->operands[1], otherwise = node->operands[2];
    if (then->cost + otherwise->cost <= kCheap && !linker_.traces) {
        const Components a = value(then), b = value(otherwise);
        return generate(a.size(), [&](size_t i) { return choose(condition, a[i], b[i]); });
    }
    const Place result = allocate(*node->type, false);
    when(
        condition, [&] { write(result, value(then)); }, [&] { write(result, value(otherwise)); });
    return read(result);
}

Components Lowering::assign(Node node) {
    const Place target = place(node->operands[0]);
    Components old;
    Components result = node->op == Operator::None ? value(node->operands[1])
                                                   : combine(*node, *node->type, [&] { return old = read(target); });
    locate(node->location);
    write(target, result);
    if (tracesValues()) markValue(TraceSite::Kind::Assignment, spell(node->operands[0]), *node->type, result);
    return node->kind == Kind::PostIncrement ? old : result;
}

}  // namespace tessera::glsl
