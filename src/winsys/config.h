// What a surface's buffers can be, and the rules of choice that eglChooseConfig and glXChooseFBConfig share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gl/winsys.h"
#include "support/function_ref.h"
#include "winsys/attributes.h"

namespace tessera::winsys {

constexpr uint8_t kAccumulationBits = 16;  // in each channel, where there is such a buffer

struct Config : gl::Drawable::Visual {
    int colorBits(unsigned channel) const;  // red, green, blue or alpha
    int bufferBits() const;
    int depthBits() const;
    int stencilBits() const;
    int sampleBuffers() const { return samples > 1 ? 1 : 0; }
    int sampleCount() const { return samples > 1 ? static_cast<int>(samples) : 0; }
    bool isSrgb() const { return color.encoding == pipeline::Encoding::Srgb; }

    // These lack the renderer's shortcuts for the usual formats. The caveat also sorts them last, so that only the
    // programs that need one get it.
    bool isSlow() const { return color.packing == pipeline::Packing::Bits565 || depthBits() > 24; }

    // Whether a context made for this config may draw to a surface made for the other.
    bool isCompatibleWith(const Config& other) const;
};

constexpr pipeline::Format kRgb565 = {pipeline::Channels::Rgb, pipeline::Packing::Bits565};

// The smallest fixed-point format with that many bits, or else the largest.
pipeline::Format depthStencilFormat(int depthBits, int stencilBits);

// Each combination of these colours with depth, stencil and multisampling, double-buffered. The most useful comes
// first.
std::vector<Config> basicConfigs(std::initializer_list<pipeline::Format> colors = {pipeline::kRgba8, pipeline::kRgb8});

constexpr int kDontCare = -1;  // in both EGL and GLX

enum class Match : uint8_t { Exact, AtLeast, Mask, Ignored };

struct Criterion {
    int name;
    Match match;
    int wanted;
};

// The value of an attribute in one config.
using AttributeValues = FunctionRef<int(int name)>;

class ConfigRequest {
public:
    explicit ConfigRequest(std::span<const Criterion> defaults) : criteria_(defaults.begin(), defaults.end()) {}

    // False if there is no such criterion.
    bool set(int name, int wanted);
    int wanted(int name) const;
    void ignoreAllBut(int name);

    bool accepts(AttributeValues valueOf) const;
    // Sorting prefers more bits only in the channels for which some were asked.
    int bitsInWantedChannels(std::span<const int> names, AttributeValues valueOf) const;

private:
    std::vector<Criterion> criteria_;
};

}  // namespace tessera::winsys
