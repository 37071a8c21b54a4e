#include "devices/cuda/runtime/neighbours.h"

#include <algorithm>
#include <unordered_map>

#include "codegen/ptx/ptx.h"
#include "devices/cuda/kernels/jobs.h"
#include "ir/op_info.h"
#include "ir/optimize.h"

namespace tessera::cuda {
namespace {

constexpr size_t kMostAddedInstructions = 160;

// The inputs that hold the pixel's place, and the bit of a lane's number in its quad that each decides.
constexpr std::array<uint32_t, 2> kPlaceInputs = {offsetof(PixelCall, x) / 4, offsetof(PixelCall, y) / 4};
constexpr std::array<uint32_t, 2> kLaneBits = {2, 1};

// A value in the quad's other column, and in its other row.
using Mirrors = std::array<ir::Value, 2>;

bool isSwizzle(const ir::Instruction& instruction) { return instruction.op == ir::Op::QuadSwizzle; }

bool isRepeatable(const ir::Instruction& instruction) {
    using enum ir::Op;
    const ir::Op op = instruction.op;
    if (op == Input) return instruction.immediate != offsetof(PixelCall, samples) / 4;
    return isLaneWise(op) || op == Constant || op == Parameter || op == Data || op == Offset ||
           (op == Load && isShareable(instruction));
}

// Mirrors all that it can, and leaves it to the optimiser to drop what no derivative needs.
class Mirroring {
public:
    explicit Mirroring(ir::Builder& builder) : builder_(builder) {}

    ir::Value translate(const ir::Instruction& instruction) {
        if (isSwizzle(instruction)) return swizzle(instruction);
        const ir::Value value = builder_.emit(instruction);
        const auto& operands = instruction.operands;
        if (isRepeatable(instruction) && std::all_of(operands.begin(), operands.end(), [&](ir::Value operand) {
                return operand == ir::kNoValue || isMirrored(operand);
            }))
            mirrors_.try_emplace(value, Mirrors{mirror(instruction, 0), mirror(instruction, 1)});
        return value;
    }

private:
    bool isMirrored(ir::Value value) const {
        const auto found = mirrors_.find(value);
        return found != mirrors_.end() && builder_.isVisible(found->second[0]) && builder_.isVisible(found->second[1]);
    }

    ir::Value mirror(ir::Instruction instruction, unsigned axis) {
        if (instruction.op == ir::Op::Input && instruction.immediate == kPlaceInputs[axis])
            return (codegen::ptx::input(kPlaceInputs[axis]) ^ 1).id;
        for (ir::Value& operand : instruction.operands)
            if (operand != ir::kNoValue) operand = mirrors_[operand][axis];
        return builder_.emit(instruction);
    }

    // A derivative's swizzle gives both pixels along an axis the value of one of them.
    ir::Value swizzle(const ir::Instruction& instruction) {
        const ir::Value own = instruction.operands[0];
        for (unsigned axis = 0; axis < 2 && isMirrored(own); ++axis) {
            for (const uint32_t side : {0, 1}) {
                uint32_t sources = 0;
                for (uint32_t lane = 0; lane < 4; ++lane)
                    sources |= ((lane & ~kLaneBits[axis]) | side * kLaneBits[axis]) << 2 * lane;
                if (sources != instruction.immediate) continue;
                const ir::Bool isOnSide = (codegen::ptx::input(kPlaceInputs[axis]) & 1) == side;
                return builder_.emit(ir::Op::Select, isOnSide.id, own, mirrors_[own][axis]);
            }
        }
        return builder_.emit(instruction);
    }

    ir::Builder& builder_;
    std::unordered_map<ir::Value, Mirrors> mirrors_;
};

bool readsNeighbours(const ir::Function& function) {
    return std::any_of(function.code.begin(), function.code.end(), isSwizzle);
}

}  // namespace

std::optional<ir::Function> withoutNeighbours(const ir::Function& function) {
    if (!readsNeighbours(function)) return function;
    const ir::Function original = ir::optimize(function);
    ir::Builder builder(original.name);
    Mirroring mirroring(builder);
    builder.inlineFunction(original, [&](const ir::Instruction& each) { return mirroring.translate(each); });
    ir::Function result = ir::optimize(builder.finish());
    if (readsNeighbours(result) || result.code.size() > original.code.size() + kMostAddedInstructions) return {};
    return result;
}

}  // namespace tessera::cuda
