// A location comes from the shader's layout, else from the client's binding, else is the lowest that is free.
#include "languages/glsl/link/locations.h"

#include <algorithm>
#include <bit>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/link/interface.h"
#include "languages/glsl/link/varyings.h"
#include "shader/attribute_slots.h"

namespace tessera::glsl {
namespace {

struct Claim {
    const Variable* variable;
    int64_t location = -1;
    uint32_t index = 0;

    const BasicType& type() const { return variable->type->withoutArray().basic; }
    uint32_t slots() const { return variable->type->components / type().columnWords(); }
    uint8_t firstChannel() const {
        return static_cast<uint8_t>(std::max(variable->qualifiers.layout[LayoutId::Component], 0));
    }
    uint32_t channels() const { return ((1u << type().columnWords()) - 1) << firstChannel(); }
    uint32_t component(uint32_t word) const {
        const uint32_t slot = static_cast<uint32_t>(location) + word / type().columnWords();
        const uint32_t channel = firstChannel() + word % type().columnWords();
        return 4 * (channel < 4 ? slot : pipeline::attribute::upperHalfOf(slot)) + channel % 4;
    }

    void reflect(Stage stage, std::vector<Port>& ports) const {
        forEachLeaf(std::string(variable->name), *variable->type, Layout::Tight, [&](const Leaf& leaf) {
            const int64_t first = location < 0 ? -1 : location + leaf.offset / type().columnWords();
            ports.push_back({leaf.resource(), static_cast<int32_t>(first), type().columns, static_cast<uint8_t>(index),
                             false, stageBit(stage), firstChannel()});
        });
    }
};

Claim claimFor(const Variable& variable, std::span<const LocationBinding> bindings) {
    const LayoutQualifiers& layout = variable.qualifiers.layout;
    if (layout.has(LayoutId::Location))
        return {&variable, layout[LayoutId::Location], layout[LayoutId::Index] == 1 ? 1u : 0u};
    Claim claim = {&variable};
    for (const LocationBinding& binding : bindings) {
        const bool namesFirstElement = variable.type->isArray() && binding.name == text("{}[0]", variable.name);
        if (binding.name == variable.name || namesFirstElement) claim = {&variable, binding.location, binding.index};
    }
    return claim;
}

class Slots {
public:
    Slots(Linker& linker, int32_t count, std::string_view what) : linker_(linker), count_(count), what_(what) {}

    void reserveFirst() { taken_ |= 1; }

    void take(const Claim& claim, bool mayAlias) {
        linker_.require(claim.location + claim.slots() <= count_, claim.variable->location,
                        "the {} '{}' does not fit at location {}, as there are only {}", what_, claim.variable->name,
                        claim.location, count_);
        for (uint32_t i = 0; i < claim.slots() && !mayAlias; ++i) {
            Holder& holder = holders_[claim.location + i];
            linker_.require((holder.channels & claim.channels()) == 0, claim.variable->location,
                            "the {} '{}' shares its location with another", what_, claim.variable->name);
            linker_.require(!holder.type || mayShareLocation(*holder.type, *claim.variable->type),
                            claim.variable->location, "the {} '{}' shares its location with another kind of number",
                            what_, claim.variable->name);
            holder = {claim.variable->type, holder.channels | claim.channels()};
        }
        taken_ |= maskOf(claim);
    }

    // Places those that have no location yet, largest first.
    void fit(std::span<Claim> claims) {
        std::vector<Claim*> unplaced;
        for (Claim& claim : claims) {
            if (claim.location < 0) unplaced.push_back(&claim);
        }
        std::stable_sort(unplaced.begin(), unplaced.end(),
                         [](const Claim* a, const Claim* b) { return a->slots() > b->slots(); });
        for (Claim* claim : unplaced) {
            do {
                linker_.require(++claim->location + claim->slots() <= count_, claim->variable->location,
                                "there is no room for the {} '{}' in {} locations", what_, claim->variable->name,
                                count_);
            } while ((taken_ & maskOf(*claim)) != 0);
            taken_ |= maskOf(*claim);
        }
    }

    static uint64_t maskOf(const Claim& claim) { return ((uint64_t{1} << claim.slots()) - 1) << claim.location; }

private:
    struct Holder {
        const Type* type = nullptr;
        uint32_t channels = 0;
    };

    Linker& linker_;
    int64_t count_;
    std::string_view what_;
    uint64_t taken_ = 0;
    std::array<Holder, 64> holders_;
};

std::vector<bool> activeInputs(const LinkedStage& stage, const ir::Function& code) {
    std::vector<bool> active(stage.globals.size());
    uint32_t systemValues = 0;
    for (const ir::Instruction& instruction : code.code) {
        if (instruction.op == ir::Op::Input) active[std::bit_cast<ir::InputSlot>(instruction.immediate).vertex] = true;
        if (instruction.op == ir::Op::System) systemValues |= 1u << instruction.immediate;
    }
    for (const Variable& global : stage.globals) {
        if (!global.builtin) continue;
        if (global.builtin->role == BuiltinVariable::Role::System)
            active[stage.indexOf(global)] = (systemValues >> global.builtin->slot & 1) != 0;
        if (global.builtin->role == BuiltinVariable::Role::Call)
            active[stage.indexOf(global)] = global.usage.referenced;
    }
    return active;
}

}  // namespace

void assignAttributes(Linker& linker, const LinkedStage& stage, std::span<const LocationBinding> bindings,
                      ir::Function& code) {
    const std::vector<bool> active = activeInputs(stage, code);
    const bool mayAlias = stage.language.has(kBeforeEs300);  // where they may not, even inactive ones count
    Slots slots(linker, linker.limits.vertexAttributes, "attribute");
    std::vector<Claim> claims;
    uint32_t conventional = 0;
    for (const Variable& global : stage.globals) {
        if (!global.isInterface(StorageClass::In)) continue;
        if (!active[stage.indexOf(global)]) {
            const Claim unused = claimFor(global, bindings);
            if (!mayAlias && unused.location >= 0) slots.take(unused, false);
        } else if (global.builtin) {
            if (global.name == "gl_Vertex") slots.reserveFirst();
            if (global.builtin->role == BuiltinVariable::Role::Input) conventional |= 1u << global.builtin->slot / 4;
            Claim{&global}.reflect(stage.stage, linker.reflection.attributes);
        } else if (claims.emplace_back(claimFor(global, bindings)).location >= 0) {
            slots.take(claims.back(), mayAlias);
        }
    }
    slots.fit(claims);
    for (const Claim& claim : claims) {
        const uint64_t upperHalves = Slots::maskOf(claim) << pipeline::attribute::upperHalfOf(0);
        linker.require(claim.type().columnWords() <= 4 || (upperHalves & conventional) == 0, claim.variable->location,
                       "'{}' needs the room of a built-in attribute, so give it another location",
                       claim.variable->name);
        claim.reflect(stage.stage, linker.reflection.attributes);
    }

    for (ir::Instruction& instruction : code.code) {
        if (instruction.op != ir::Op::Input) continue;
        const auto [word, global] = std::bit_cast<ir::InputSlot>(instruction.immediate);
        const Variable& input = stage.globals[global];
        const auto claim =
            std::find_if(claims.begin(), claims.end(), [&](const Claim& each) { return each.variable == &input; });
        const uint32_t component = input.builtin ? input.builtin->slot + word : claim->component(word);
        instruction.immediate = std::bit_cast<uint32_t>(ir::InputSlot{static_cast<uint16_t>(component)});
    }
}

std::vector<ComponentBinding> assignFragmentOutputs(Linker& linker, const LinkedStage& stage,
                                                    std::span<const LocationBinding> bindings) {
    Slots slots[] = {{linker, linker.limits.drawBuffers, "output"},
                     {linker, linker.limits.dualSourceDrawBuffers, "second source"}};
    std::vector<Claim> claims;
    bool allPlaced = true;
    for (const Variable& global : stage.globals) {
        if (!global.isInterface(StorageClass::Out)) continue;
        if (global.builtin) {
            if (global.usage.assigned()) Claim{&global}.reflect(stage.stage, linker.reflection.outputs);
            continue;
        }
        const Claim& claim = claims.emplace_back(claimFor(global, bindings));
        if (claim.location >= 0) slots[claim.index].take(claim, false);
        allPlaced &= claim.location >= 0;
    }
    const bool placesOutputs = !stage.language.es || stage.language.has({.extensions = extension::kDualSource});
    linker.require(placesOutputs || allPlaced || claims.size() == 1, {},
                   "each of several fragment outputs needs a location");
    slots[0].fit(claims);

    std::vector<ComponentBinding> outputs;
    appendBuiltinOutputs(stage, outputs);
    for (const Claim& claim : claims) {
        claim.reflect(stage.stage, linker.reflection.outputs);
        if (!claim.variable->usage.assigned() && !claim.variable->qualifiers.fetched) continue;
        const uint32_t first =
            claim.index == 0 ? pipeline::fragment_output::kColor : pipeline::fragment_output::kSecondSource;
        for (uint32_t word = 0; word < claim.variable->type->components; ++word) {
            outputs.push_back({stage.indexOf(*claim.variable), word, first + claim.component(word)});
        }
    }
    return outputs;
}

}  // namespace tessera::glsl
