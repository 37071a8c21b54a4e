#include "winsys/config.h"

#include <algorithm>

namespace tessera::winsys {
namespace {

using pipeline::Channels;
using pipeline::Packing;

constexpr pipeline::Format kDepth16 = {Channels::Depth, Packing::Bits16}, kDepth24 = {Channels::Depth, Packing::Bits24};

constexpr pipeline::Format kDepth32 = {Channels::Depth, Packing::Bits32, pipeline::Encoding::Float};
constexpr pipeline::Format kDepth32Stencil8 = {Channels::DepthStencil, Packing::Bits32, pipeline::Encoding::Float};

bool satisfies(const Criterion& criterion, AttributeValues valueOf) {
    switch (criterion.match) {
    case Match::Exact: return valueOf(criterion.name) == criterion.wanted;
    case Match::AtLeast: return valueOf(criterion.name) >= criterion.wanted;
    case Match::Mask: return (valueOf(criterion.name) & criterion.wanted) == criterion.wanted;
    case Match::Ignored: break;
    }
    return true;
}

}  // namespace

int Config::colorBits(unsigned channel) const { return layoutOf(color).fields[channel].bits; }
int Config::bufferBits() const { return colorBits(0) + colorBits(1) + colorBits(2) + colorBits(3); }
int Config::depthBits() const { return depthStencil.hasDepth() ? layoutOf(depthStencil).fields[0].bits : 0; }
int Config::stencilBits() const { return depthStencil.hasStencil() ? layoutOf(depthStencil).stencil.bits : 0; }

bool Config::isCompatibleWith(const Config& other) const {
    return color.channels == other.color.channels && color.packing == other.color.packing &&
           depthStencil == other.depthStencil && samples == other.samples;
}

pipeline::Format depthStencilFormat(int depthBits, int stencilBits) {
    if (stencilBits > 0) return pipeline::kDepth24Stencil8;
    if (depthBits > 16) return kDepth24;
    return depthBits > 0 ? kDepth16 : pipeline::Format{};
}

std::vector<Config> basicConfigs(std::initializer_list<pipeline::Format> colors) {
    std::vector<Config> configs;
    for (const uint32_t samples : {1u, 2u, 4u, 8u, 16u}) {
        for (const pipeline::Format depthStencil :
             {pipeline::kDepth24Stencil8, kDepth24, kDepth16, {}, kDepth32Stencil8, kDepth32}) {
            // An X server has too few visuals for every combination.
            const bool isUsual = samples == 1 || samples == 4;
            if (!isUsual && depthStencil != pipeline::kDepth24Stencil8 && depthStencil.hasDepth()) continue;
            for (const pipeline::Format color : colors) {
                configs.push_back(
                    {{.color = color, .depthStencil = depthStencil, .samples = samples, .doubleBuffered = true}});
            }
        }
    }
    std::stable_partition(configs.begin(), configs.end(), [](const Config& config) { return !config.isSlow(); });
    return configs;
}

bool ConfigRequest::set(int name, int wanted) {
    const auto criterion = std::ranges::find(criteria_, name, &Criterion::name);
    if (criterion == criteria_.end()) return false;
    criterion->wanted = wanted;
    return true;
}

int ConfigRequest::wanted(int name) const { return std::ranges::find(criteria_, name, &Criterion::name)->wanted; }

void ConfigRequest::ignoreAllBut(int name) {
    for (Criterion& criterion : criteria_) {
        if (criterion.name != name) criterion.wanted = kDontCare;
    }
}

bool ConfigRequest::accepts(AttributeValues valueOf) const {
    return std::ranges::all_of(criteria_, [&](const Criterion& criterion) {
        return criterion.wanted == kDontCare || satisfies(criterion, valueOf);
    });
}

int ConfigRequest::bitsInWantedChannels(std::span<const int> names, AttributeValues valueOf) const {
    int bits = 0;
    for (const int name : names) bits += wanted(name) > 0 ? valueOf(name) : 0;
    return bits;
}

}  // namespace tessera::winsys
