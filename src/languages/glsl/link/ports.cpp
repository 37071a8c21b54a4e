// Lists the varyings that enter a program's first stage or leave its last, as the client may ask about them.
#include <algorithm>
#include <bit>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/link/instructions.h"
#include "languages/glsl/link/interface.h"
#include "languages/glsl/link/locations.h"
#include "languages/glsl/link/varyings.h"

namespace tessera::glsl {
namespace {

// The components that the code reads of gl_in, or writes of gl_out.
pipeline::ComponentSet usedComponents(const LinkedStage& stage, const Variable& block, const ir::Function& code) {
    pipeline::ComponentSet used;
    for (const ir::Instruction& instruction : code.code) {
        const auto slot = std::bit_cast<ir::InputSlot>(instruction.immediate);
        if (block.isInterface(StorageClass::Out)) {
            if (instruction.op == ir::Op::WriteOutput && slot.vertex != ir::InputSlot::kPatch) used.set(slot.component);
        } else if (readsInput(instruction.op) && slot.vertex == stage.indexOf(block)) {
            used.set(builtinComponent(block, slot.component % block.type->element->components));
        }
    }
    return used;
}

void listVarying(const LinkedStage& stage, const Variable& varying, const ir::Function& code,
                 std::vector<Port>& ports) {
    const Type& ofVertex = vertexType(stage, varying);
    const std::vector<uint16_t> places = placesOf(stage, varying);
    const bool isSifted = varying.builtin && varying.isBlock();
    const pipeline::ComponentSet used = isSifted ? usedComponents(stage, varying, code) : pipeline::ComponentSet();

    // The members of an array of blocks are listed once.
    const Type& listed = varying.isBlock() ? varying.type->withoutArray() : *varying.type;
    forEachLeaf(
        std::string(varying.name.empty() ? "" : varying.linkName()), listed, Layout::Tight, [&](const Leaf& leaf) {
            bool isActive = !isSifted;
            for (uint32_t word = 0; !isActive && word < leaf.type.components; ++word)
                isActive = used[builtinComponent(varying, leaf.offset + word)];
            if (!isActive) return;
            const bool isOfVertices = &leaf.type == varying.type && &ofVertex != varying.type;
            const uint16_t place = places.empty() ? 0 : places[leaf.offset % ofVertex.components];
            ports.push_back({leaf.resource(), places.empty() ? -1 : place / 4,
                             static_cast<uint8_t>(isOfVertices ? 0 : locationCount(leaf.type.withoutArray())), 0,
                             varying.qualifiers.varying.patch, stageBit(stage.stage), static_cast<uint8_t>(place % 4)});
        });
}

}  // namespace

std::vector<Port> listVaryings(const LinkedStage& stage, StorageClass storage, const ir::Function& code,
                               bool separable) {
    std::vector<Port> ports;
    for (const Variable& global : stage.globals) {
        const bool isActive = global.usage.referenced || (separable && !global.builtin);
        if (global.isInterface(storage) && isActive) listVarying(stage, global, code, ports);
    }
    return ports;
}

}  // namespace tessera::glsl
