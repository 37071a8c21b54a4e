// Numbers a stage's subroutines and the locations of its subroutine uniforms. Those that the source numbers keep
// theirs, and the others get the lowest that are free.
#include <algorithm>
#include <utility>

#include "languages/glsl/link/uniforms.h"

namespace tessera::glsl {
namespace {

class Numbers {
public:
    explicit Numbers(int32_t count) : taken_(static_cast<size_t>(count)) {}

    // False if one of them is taken, or lies beyond the last.
    bool take(size_t first, size_t count) {
        if (first + count > taken_.size()) return false;
        const auto range = std::span(taken_).subspan(first, count);
        if (std::ranges::count(range, 1) != 0) return false;
        std::ranges::fill(range, 1);
        return true;
    }

    std::optional<uint32_t> takeLowest(size_t count) {
        for (uint32_t first = 0; first < taken_.size(); ++first) {
            if (take(first, count)) return first;
        }
        return std::nullopt;
    }

private:
    std::vector<uint8_t> taken_;
};

}  // namespace

bool canStandFor(const Function& function, std::string_view subroutineType) {
    return std::ranges::any_of(function.subroutineTypes,
                               [&](const Type* type) { return type->name == subroutineType; });
}

void numberSubroutines(Linker& linker, LinkedStage& stage, std::span<const Function* const> functions) {
    if (functions.empty()) return;
    Numbers indices(linker.limits.subroutines);
    for (const Function* function : functions) {
        linker.require(function->subroutineIndex < 0 || indices.take(function->subroutineIndex, 1), function->location,
                       "the index of the subroutine '{}' is taken, or lies beyond the last", function->name);
    }
    for (const Function* function : functions) {
        const std::optional<uint32_t> index =
            function->subroutineIndex < 0 ? indices.takeLowest(1) : static_cast<uint32_t>(function->subroutineIndex);
        if (!index) {
            linker.fail(function->location, "the {} shader has more than {} subroutines", stageName(stage.stage),
                        linker.limits.subroutines);
        }
        stage.subroutines.emplace_back(*index, function);
        linker.reflection.subroutines[pipeline::indexOf(stage.stage)].functions.push_back(
            {std::string(function->name), *index});
    }
}

// All of them are active, and each begins with the first function that suits it.
void UniformTable::placeSubroutineUniforms(const LinkedStage& stage) {
    std::vector<uint32_t> indices;
    for (const Variable& global : stage.globals) {
        if (global.isInterface(StorageClass::Uniform) && global.type->contains(Type::kSubroutines))
            indices.push_back(entriesOfGlobals_[pipeline::indexOf(stage.stage)][stage.indexOf(global)]);
    }
    if (indices.empty()) return;
    std::stable_partition(indices.begin(), indices.end(), [&](uint32_t index) {
        return entries_[index].variable.qualifiers.layout.has(LayoutId::Location);
    });

    StageSubroutines& reflected = linker_.reflection.subroutines[pipeline::indexOf(stage.stage)];
    Numbers locations(linker_.limits.subroutineUniformLocations);
    for (const uint32_t index : indices) {
        Entry& entry = entries_[index];
        Variable& variable = entry.variable;
        variable.type = withImpliedLengths(linker_.arena, variable.type);
        const uint32_t count = variable.type->elementCount();
        const int32_t given = variable.qualifiers.layout[LayoutId::Location];
        const std::optional<uint32_t> first = given < 0 ? locations.takeLowest(count) : static_cast<uint32_t>(given);
        if (!first || (given >= 0 && !locations.take(*first, count))) {
            linker_.fail(variable.location, "the subroutine uniform '{}' has no room among the {} locations",
                         variable.name, linker_.limits.subroutineUniformLocations);
        }
        std::vector<uint32_t> compatible;
        for (const auto& [number, function] : stage.subroutines) {
            if (canStandFor(*function, entry.element().name)) compatible.push_back(number);
        }
        linker_.require(!compatible.empty(), variable.location, "no function suits the subroutine uniform '{}'",
                        variable.name);

        place(entry, index);
        const uint32_t firstWord = entry.address->firstWord;
        std::fill_n(linker_.reflection.defaultBlock.begin() + firstWord, count, compatible.front());
        forEachLeaf(std::string(variable.name), *variable.type, Layout::Tight, [&](const Leaf& leaf) {
            reflected.uniforms.push_back({leaf.resource(), *first + leaf.offset, firstWord + leaf.offset, compatible});
        });
        reflected.locations = std::max(reflected.locations, *first + count);
    }
}

}  // namespace tessera::glsl
