// Runs a generator on every target, and at several lane counts, and checks that they all agree.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <vector>

#include "codegen/interpreter_target.h"
#include "ir/typed.h"
#include "pipeline/formats/format.h"
#include "support/float_mode.h"

namespace tessera::pipeline {

using Floats = std::array<float, 4>;
inline ColorBits bitsOfFloats(const Floats& floats) { return std::bit_cast<ColorBits>(floats); }
inline Floats floatsOfBits(const ColorBits& bits) { return std::bit_cast<Floats>(bits); }

struct LaneInput {
    ColorBits first = {}, second = {};
};

using LaneGenerator = FunctionRef<ir::Word4(const ir::Word4& first, const ir::Word4& second, ir::Pointer data)>;

inline std::vector<ColorBits> runLanes(const codegen::Target& target, const ir::Function& function,
                                       const std::vector<LaneInput>& inputs, const void* data) {
    const auto kernel = target.compile(function);
    std::vector<ColorBits> results(inputs.size());
    for (size_t start = 0; start < inputs.size(); start += target.lanes()) {
        const size_t count = std::min<size_t>(target.lanes(), inputs.size() - start);
        alignas(64) uint32_t words[8][codegen::kMaxLanes] = {};
        for (size_t lane = 0; lane < count; ++lane)
            for (size_t i = 0; i < 8; ++i)
                words[i][lane] = (i < 4 ? inputs[start + lane].first : inputs[start + lane].second)[i % 4];
        const FloatModeScope mode;
        kernel->run(words, data);
        for (size_t lane = 0; lane < count; ++lane)
            results[start + lane] = {words[0][lane], words[1][lane], words[2][lane], words[3][lane]};
    }
    return results;
}

// Absent results are zero.
inline std::vector<ColorBits> runLanes(const std::vector<LaneInput>& inputs, const void* data, LaneGenerator generate) {
    constexpr size_t kRowBytes = 4 * codegen::kMaxLanes;
    ir::Builder builder;
    std::array<ir::Word4, 2> operands;
    for (size_t i = 0; i < 8; ++i) operands[i / 4][i % 4] = ir::loadLanes(ir::parameter(0), {kRowBytes * i});
    const ir::Word4 result = generate(operands[0], operands[1], ir::parameter(1));
    for (size_t i = 0; i < 4; ++i)
        ir::storeLanes(ir::parameter(0), result[i].present() ? result[i] : 0, {}, {kRowBytes * i});
    const ir::Function function = builder.finish();

    auto reference = runLanes(codegen::InterpreterTarget(4), function, inputs, data);
    for (const codegen::Target* target : codegen::availableTargets())
        EXPECT_TRUE(runLanes(*target, function, inputs, data) == reference) << target->name() << " disagrees";
    return reference;
}

}  // namespace tessera::pipeline
