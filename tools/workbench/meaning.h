// What an attribute or a uniform stands for, as far as its name says.
#pragma once

#include <optional>
#include <string>

#include "tools/workbench/options.h"

namespace tessera::workbench {

enum class Meaning : uint8_t {
    Position,
    Normal,
    Color,
    TextureCoordinate,
    Tangent,

    Model,
    View,
    Projection,
    ModelView,
    ViewProjection,
    ModelViewProjection,
    InverseView,
    InverseProjection,
    LightMatrix,
    CubeFace,
    NormalMatrix,
    Camera,
    Near,
    Far,
    Time,
    TimeStep,
    Frame,
    Resolution,
    Mouse,
    FrameRate,
    Date,
    PyramidDepth,
    PyramidLevels,
    PyramidRises,
    TextureSize,
};

enum class Storage : uint8_t { Attribute, Uniform };

// What --bind says, or else what the usual conventions do. Throws if --bind names no meaning for such a variable.
std::optional<Meaning> meaningOf(const std::string& name, Storage storage, const Assignments& bindings);

// The words that --bind takes.
std::string meaningNames(Storage storage);

// The sampler whose size a uniform asks for: u_tex0 for u_tex0Resolution, iChannel2 for iChannelResolution[2].
std::optional<std::string> samplerMeasuredBy(const std::string& uniform);

}  // namespace tessera::workbench
