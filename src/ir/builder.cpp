// The builder: result types, scoped value numbering and inlining.
#include "ir/builder.h"

#include <algorithm>
#include <cassert>

#include "ir/fold.h"
#include "ir/numbering.h"
#include "ir/op_info.h"

namespace tessera::ir {
namespace {

thread_local Builder* currentBuilder = nullptr;

}  // namespace

struct Builder::State {
    struct Table {
        uint32_t begin, size;
    };

    Builder* outer = nullptr;
    Function function;
    SourcePosition position;
    std::vector<Table> tables;

    // Arms are numbered as they open. Arm 0 is the whole function.
    std::vector<uint32_t> armOfValue, openArms = {0};
    std::vector<uint8_t> armIsOpen = {true};

    ValueNumbering numbering;

    Value number(const Instruction& instruction) {
        Value& entry = numbering.entryFor(instruction, function.code);
        if (entry != kNoValue && armIsOpen[armOfValue[entry]]) return entry;

        return entry = append(instruction);
    }

    Value append(const Instruction& instruction) {
        const Op op = instruction.op;
        if (op == Op::Else || op == Op::End) {
            assert(openArms.size() > 1);
            armIsOpen[openArms.back()] = false;
            openArms.pop_back();
        }
        armOfValue.push_back(op == Op::Constant ? 0 : openArms.back());
        function.code.push_back(instruction);
        if (op == Op::Else || opensRegion(op)) {
            openArms.push_back(static_cast<uint32_t>(armIsOpen.size()));
            armIsOpen.push_back(true);
        }
        return static_cast<Value>(function.code.size() - 1);
    }
};

Builder::Builder(std::string name) : state_(std::make_unique<State>()) {
    state_->function.name = std::move(name);
    state_->outer = currentBuilder;
    currentBuilder = this;
}

Builder::~Builder() { currentBuilder = state_->outer; }

Builder& Builder::current() {
    assert(currentBuilder);
    return *currentBuilder;
}

Value Builder::emit(Op op, Value a, Value b, Value c, Value d) { return emit({.op = op, .operands = {a, b, c, d}}); }

Value Builder::emit(Instruction instruction) {
    if (instruction.position.line == 0) instruction.position = state_->position;
    instruction.type = resultType(instruction, code());
    if (const Value folded = fold(*this, instruction); folded != kNoValue) return folded;
    return isShareable(instruction) ? state_->number(instruction) : state_->append(instruction);
}

Value Builder::constant(uint32_t bits, Type type) { return state_->number({.type = type, .immediate = bits}); }

uint32_t Builder::addData(std::span<const uint32_t> words) {
    std::vector<uint32_t>& data = state_->function.data;
    for (const State::Table& table : state_->tables) {
        if (std::ranges::equal(words, std::span(data).subspan(table.begin, table.size))) return table.begin;
    }
    state_->tables.push_back({static_cast<uint32_t>(data.size()), static_cast<uint32_t>(words.size())});
    data.insert(data.end(), words.begin(), words.end());
    return state_->tables.back().begin;
}

Value Builder::table(std::span<const uint32_t> words) { return emit({.op = Op::Data, .immediate = addData(words)}); }

void Builder::inlineFunction(const Function& source, FunctionRef<Value(const Instruction&)> replace) {
    const uint32_t dataBegin = addData(source.data);
    const SourcePosition callerPosition = state_->position;
    std::vector<Value> translated;
    translated.reserve(source.code.size());
    for (Instruction instruction : source.code) {
        for (Value& operand : instruction.operands) {
            if (operand != kNoValue) operand = translated[operand];
        }
        if (instruction.op == Op::Data) instruction.immediate += dataBegin;
        state_->position = instruction.position;
        translated.push_back(replace(instruction));
    }
    state_->position = callerPosition;
}

void Builder::setPosition(SourcePosition position) { state_->position = position; }

const Instruction& Builder::operator[](Value value) const {
    assert(value < size());
    return state_->function.code[value];
}

std::span<const Instruction> Builder::code() const { return state_->function.code; }
size_t Builder::size() const { return state_->function.code.size(); }
bool Builder::isVisible(Value value) const { return state_->armIsOpen[state_->armOfValue[value]]; }

void Builder::reserve(size_t instructions) {
    state_->function.code.reserve(instructions);
    state_->armOfValue.reserve(instructions);
    state_->numbering.reserve(instructions, code());
}

Function Builder::finish() {
    assert(state_->openArms.size() == 1);
    return std::move(state_->function);
}

}  // namespace tessera::ir
