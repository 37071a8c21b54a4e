// Lays out the constant block of an assembly program.
#include "languages/arb/parameters.h"

#include <algorithm>
#include <charconv>

#include "ir/shader_ops.h"

namespace tessera::arb {

std::string_view takeUntil(std::string_view& rest, char separator) {
    const std::string_view taken = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    return taken;
}

uint32_t toInteger(std::string_view digits) {
    uint32_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
}

bool ParameterBlock::makeAddressable(ParameterArray& array) {
    if (array.start) return true;
    array.start = static_cast<uint32_t>(constants_.values.size());
    for (const Parameter& element : array.elements) {
        if (!addressable_.insert(element).second) {
            if (element.kind != Parameter::Kind::Literal) return false;
            ++repeatedLiterals_;
        }
        places_.emplace(element, append(element));
    }
    return true;
}

ir::Float4 ParameterBlock::read(const Parameter& parameter) {
    const auto& literal = parameter.literal;
    if (parameter.kind == Parameter::Kind::Literal) return {literal[0], literal[1], literal[2], literal[3]};
    const auto [place, isNew] = places_.try_emplace(parameter);
    if (isNew) place->second = append(parameter);
    return load(4 * place->second);
}

ir::Float4 ParameterBlock::read(const ParameterArray& addressable, ir::Int index) const {
    constexpr int32_t kBeyondAnyBlock = 1 << 30;
    const ir::Bool inside = ir::lessUnsigned(index, static_cast<uint32_t>(addressable.elements.size()));
    return load(ir::select(inside, (index << 4) + 4 * addressable.start.value_or(0), ir::Int(kBeyondAnyBlock)));
}

ir::Float4 ParameterBlock::load(ir::Int byteOffset) const {
    ir::Float4 vector;
    for (uint32_t i = 0; i < 4; ++i) vector[i] = ir::floatFromBits(ir::uniform(block_, byteOffset + 4 * i));
    return vector;
}

uint32_t ParameterBlock::append(const Parameter& parameter) {
    std::vector<float>& values = constants_.values;
    const auto place = static_cast<uint32_t>(values.size());
    if (parameter.kind == Parameter::Kind::State) {
        appendState(parameter.recipe);
        return place;
    }
    values.insert(values.end(), parameter.literal.begin(), parameter.literal.end());
    if (parameter.kind == Parameter::Kind::Literal) return place;

    const bool local = parameter.kind == Parameter::Kind::Local;
    ParameterCopy* run = constants_.parameters.empty() ? nullptr : &constants_.parameters.back();
    if (run && run->local == local && run->first + run->count == parameter.index &&
        run->destination + 4 * run->count == place) {
        ++run->count;
    } else {
        constants_.parameters.push_back({local, parameter.index, 1, place});
    }
    return place;
}

void ParameterBlock::appendState(std::string_view recipe) {
    std::vector<float>& values = constants_.values;
    while (!recipe.empty()) {
        std::string_view part = takeUntil(recipe, ' ');
        if (part == "0" || part == "1") {
            values.push_back(static_cast<float>(toInteger(part)));
            continue;
        }
        StateCopy copy = {std::string(takeUntil(part, ':')), 0, 1, static_cast<uint32_t>(values.size())};
        if (!part.empty()) {
            copy.first = toInteger(takeUntil(part, ':'));
            copy.count = toInteger(part);
        }
        values.resize(values.size() + copy.count);
        constants_.state.push_back(std::move(copy));
    }
}

}  // namespace tessera::arb
