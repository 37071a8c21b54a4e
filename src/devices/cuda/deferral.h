// A pass into a large depth image that is put off, since a small picture reads little of its shadow map.
//
//     clear, draws --> deferred --+--> sampled: the reader marks tiles, the pass runs on those, and stays deferred
//                                 +--> any other use, or a write to a buffer that it reads: it runs whole
//                                 +--> cleared again: it is dropped
#pragma once

#include "devices/cuda/image.h"
#include "devices/cuda/pass.h"
#include "devices/cuda/planning/planner.h"

namespace tessera::cuda {

struct DeferredPass {
    std::shared_ptr<Pass> pass;
    RoundPlan plan;
    pipeline::PlaneClear clear;
    uint32_t readers = 0;  // so far

    Image& image() const { return Image::of(*clear.image); }
};

bool coversDepth(const pipeline::PlaneClear& clear);

// The load that a pass's depth image starts from, if the pass only writes depths, to a large image with one layer
// and one sample.
std::optional<pipeline::PlaneClear> depthClearOf(const Pass& pass);
std::vector<pipeline::PlaneClear> loadsBeside(const Pass& pass, const std::optional<pipeline::PlaneClear>& depthClear);
// For a pass that has one: whether nothing else can see when it runs.
bool canDefer(const Pass& pass, const RoundPlan& plan);

// Whether all of a pass's lookups in the image can be marked, and are few enough for that to pay.
bool canMarkLookups(const Pass& pass, const Image& image, bool isCrowded);
// For such images.
void giveMarkTables(Engine& engine, Pass& pass, std::span<Image* const> images);

}  // namespace tessera::cuda
