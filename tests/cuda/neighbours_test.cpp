#include "devices/cuda/runtime/neighbours.h"

#include <gtest/gtest.h>

#include "codegen/interpreter_target.h"
#include "codegen/ptx/ptx.h"
#include "devices/cuda/kernels/jobs.h"

namespace tessera::cuda {
namespace {

using namespace ir;
using Lanes = std::array<uint32_t, kWarpSize>;

Int argument(size_t offset) { return codegen::ptx::input(offset / 4); }

// Stores the derivatives of a value of each pixel's place.
Function differentiate(FunctionRef<Float(Float x, Float y)> value) {
    Builder builder("derivatives");
    const Float f = value(toFloat(argument(offsetof(PixelCall, x))), toFloat(argument(offsetof(PixelCall, y))));
    store(parameter(0), laneIndex() * 4, bitsOf(ddx(f) + ddy(f) * 0.125f), {});
    return builder.finish();
}

// Each lane takes the pixel that this number has in a row of quads.
Lanes run(const Function& function, FunctionRef<Int(Int lane)> pixelOf) {
    Builder builder("placed");
    const Int pixel = pixelOf(laneIndex());
    builder.inlineFunction(function, [&](const Instruction& each) {
        if (each.op != Op::Input) return builder.emit(each);
        return (each.immediate == offsetof(PixelCall, x) / 4 ? pixel >> 1 : (pixel & 1) + 6).id;
    });
    Lanes results = {};
    codegen::InterpreterTarget(kWarpSize).compile(builder.finish())->run(results.data(), nullptr);
    return results;
}

TEST(Neighbours, LanesInAnyOrderGiveTheBitsOfWholeQuads) {
    const Function original = differentiate([](Float x, Float y) { return (x * x + 0.1f) / (x * 0.3f + y); });
    const std::optional<Function> alone = withoutNeighbours(original);
    if (!alone) FAIL() << "not rewritten";

    const Lanes inQuads = run(original, [](Int lane) { return lane; });
    const Lanes scattered = run(*alone, [](Int lane) { return lane * 7 & 31; });
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) EXPECT_EQ(scattered[lane], inQuads[lane * 7 & 31]) << lane;
    EXPECT_NE(run(original, [](Int lane) { return lane * 7 & 31; }), scattered);
}

TEST(Neighbours, AreKeptForAValueThatDependsOnCoverage) {
    EXPECT_FALSE(withoutNeighbours(
        differentiate([](Float x, Float) { return x * toFloat(argument(offsetof(PixelCall, samples))); })));
}

TEST(Neighbours, AreKeptForACostlyValue) {
    EXPECT_FALSE(withoutNeighbours(differentiate([](Float x, Float y) {
        for (int i = 0; i < 100; ++i) x = x * x + y;
        return x;
    })));
}

}  // namespace
}  // namespace tessera::cuda
