// A taint analysis. The results of the lookups taint what is computed from them, and what is done under a tainted
// condition. The lookups can be foreseen if no taint reaches a lookup, a derivative or the end of a loop.
#include "pipeline/stages/depth_lookups.h"

#include <algorithm>

#include "ir/op_info.h"
#include "ir/regions.h"

namespace tessera::pipeline {
namespace {

using ir::Op;
using ir::Value;
using TextureSet = std::bitset<kMaxTextures>;

// A region counts as tainted as a whole, whichever of its conditions is.
std::vector<bool> findTainted(const ir::Function& function, const TextureSet& sources) {
    const ir::Regions regions(function);
    std::vector<bool> tainted(function.code.size());
    for (bool changed = true; changed;) {
        changed = false;
        const auto taint = [&](Value value) {
            changed |= !tainted[value];
            tainted[value] = true;
        };
        for (Value i = 0; i < function.code.size(); ++i) {
            const ir::Instruction& instruction = function.code[i];
            const auto isTainted = [&](Value value) { return value != ir::kNoValue && tainted[value]; };
            const Value first = instruction.operands[0], arm = regions.armOf(i);
            const bool reads = instruction.op == Op::Extract && function.code[first].op == Op::Texture &&
                               sources[ir::samplerOf(function.code[first])];
            const bool isConditional = instruction.op != Op::Constant && arm != ir::kNoValue &&
                                       tainted[function.code[arm].op == Op::Else ? regions.headOf(arm) : arm];
            if (!reads && !isConditional && std::ranges::none_of(instruction.operands, isTainted)) continue;
            taint(i);
            if (instruction.op == Op::Set || instruction.op == Op::SetElement || instruction.op == Op::Exit)
                taint(first);
        }
    }
    return tainted;
}

bool canForesee(const ir::Function& function, const TextureSet& sources) {
    const std::vector<bool> tainted = findTainted(function, sources);
    // A discard ends the loops that follow it.
    const bool hasLoop = std::ranges::any_of(function.code, [](const auto& each) { return each.op == Op::Loop; });
    for (Value i = 0; i < function.code.size(); ++i) {
        const Op op = function.code[i].op;
        const bool mustBeClean = op == Op::Texture || op == Op::Loop || (op == Op::Discard && hasLoop) ||
                                 op == Op::QuadSwizzle || op == Op::Ballot || op == Op::FirstWhere;
        if (mustBeClean && tainted[i]) return false;
    }
    return true;
}

// The ways in which a stored depth may move.
constexpr unsigned kDown = 1, kUp = 2;

unsigned movesByWriting(const TestMode& tests) {
    if (!tests.depthWrite || tests.depthTest == Compare::Never || tests.depthTest == Compare::Equal) return 0;
    if (tests.depthTest == Compare::Less || tests.depthTest == Compare::LessEqual) return kDown;
    return tests.depthTest == Compare::Greater || tests.depthTest == Compare::GreaterEqual ? kUp : kDown | kUp;
}

unsigned movesThatLetMorePass(Compare test) {
    if (test == Compare::Never || test == Compare::Always) return 0;
    if (test == Compare::Less || test == Compare::LessEqual) return kUp;
    return test == Compare::Greater || test == Compare::GreaterEqual ? kDown : kDown | kUp;
}

}  // namespace

uint32_t foreseeableTextures(const Shader& fragmentShader, const Variant& variant) {
    const std::vector<SamplerKey>& keys = variant.samplers[static_cast<size_t>(Stage::Fragment)];
    // Where a shader has shadow maps, its other depth textures tend to say where to look in those.
    const bool compares = std::ranges::any_of(keys, [](const SamplerKey& key) { return key.mode.compares; });
    TextureSet textures;
    uint32_t ranks = 0;
    for (size_t rank = 0; rank < std::min<size_t>(keys.size(), 32); ++rank) {
        const SamplerMode& mode = keys[rank].mode;
        const bool isFlat = mode.kind == TextureKind::Plane || mode.kind == TextureKind::Rectangle;
        if (!isFlat || !mode.format.hasDepth() || mode.mip != MipFilter::None || mode.compares != compares) continue;
        textures.set(fragmentShader.usage().textures[rank]);
        ranks |= 1u << rank;
    }
    return ranks != 0 && !fragmentShader.usage().accessesMemory() && canForesee(fragmentShader.source().code, textures)
               ? ranks
               : 0;
}

void DepthMoves::add(const TestMode& tests) { directions_ |= movesByWriting(tests); }

// Foresight may find more samples than drawing, and so another centroid.
bool DepthMoves::allowForesight(const Linkage& linkage) const {
    return !linkage.seesCoverage && !linkage.runsPerSample && linkage.fetchedTargets == 0 &&
           (directions_ & movesThatLetMorePass(linkage.harmlessTests().depthTest)) == 0;
}

}  // namespace tessera::pipeline
