#include "pipeline/output/sample_group.h"

#include "pipeline/output/sample_pattern.h"

namespace tessera::pipeline {

using ir::Int;

ir::Bool SampleGroup::isEnabled(unsigned sample) const {
    const uint32_t mask = mode_.sampleMask[0] | mode_.sampleMask[1] << 8;
    return mask == (1u << mode_.allSamples()) - 1 ? ir::Bool(true) : isInMask(mask, sample);
}

// A word holds one coordinate of eight samples, in four bits each.
std::array<Int, 2> SampleGroup::stepsOf(Int number) const {
    const auto along = [&](int SampleOffset::*axis) {
        std::array<uint32_t, 2> words = {};
        for (unsigned sample = 0; sample < mode_.coveredSamples(); ++sample)
            words[sample / 8] |= (sampleOffset(mode_.coveredSamples(), sample).*axis & 15u) << sample % 8 * 4;
        const Int word = mode_.coveredSamples() > 8 ? select(number < 8, Int(words[0]), Int(words[1])) : Int(words[0]);
        return words[0] == 0 ? Int(0) : shiftRightSigned(word >> number * 4 << 28, 28);
    };
    return {along(&SampleOffset::x), along(&SampleOffset::y)};
}

PixelOffset SampleGroup::offsetOf(Int number) const {
    const auto [x, y] = stepsOf(number);
    return {toFloat(x) * (1.0f / kSampleGrid), toFloat(y) * (1.0f / kSampleGrid)};
}

}  // namespace tessera::pipeline
