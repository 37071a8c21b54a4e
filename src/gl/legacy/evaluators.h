// Evaluators: Bézier curves and patches that produce vertices.
#pragma once

#include <array>
#include <vector>

#include "gl/hooks.h"

namespace tessera::gl {

constexpr GLint kMaxEvaluatorOrder = 32;
constexpr unsigned kMapCount = 9;  // of each dimension, from GL_MAP1_COLOR_4 to GL_MAP1_VERTEX_4

struct Interval {
    float first = 0, last = 1;
};

// A curve is a patch of order one in v.
struct EvaluatorMap {
    std::array<GLint, 2> order = {1, 1};
    std::array<Interval, 2> domain;
    std::vector<float> points;  // v varies fastest; empty until the client gives some
};

struct GridAxis {
    GLint segments = 1;
    Interval domain;
};

// What GL_EVAL_BIT saves.
struct EvaluatorModes {
    std::array<uint16_t, 2> enabled = {};  // for curves and for patches, a bit for each map
    bool autoNormal = false;
    GridAxis curveGrid;
    std::array<GridAxis, 2> patchGrid;
};

struct EvaluatorState {
    EvaluatorModes modes;
    std::array<std::array<EvaluatorMap, kMapCount>, 2> maps;
};

// How glMap1 and glMap2 find their control points.
struct MapShape {
    struct Axis {
        GLint stride = 0, order = 1;
    };
    GLenum target = GL_NONE;
    unsigned dimensions = 1;
    std::array<Axis, 2> axes;
};

// Checks the shape, and packs the points tightly.
template <class Real>
std::vector<Real> gatherControlPoints(const MapShape& shape, const Real* points);

Value queryEvaluatorState(const EvaluatorModes& modes, GLenum name);
Capability findEvaluatorCapability(EvaluatorModes& modes, GLenum name);

}  // namespace tessera::gl
