// Evaluators. They feed immediate mode, so their vertices are batched like any others.
#include "gl/legacy/evaluators.h"

#include <bit>
#include <limits>

#include "gl/fixed/matrix.h"
#include "gl/legacy/legacy_state.h"
#include "gl/texture/units.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {
namespace {

namespace attribute = pipeline::attribute;

struct MapKind {
    unsigned slot, components;
    Vector4 initial = {0, 0, 0, 1};
};

// In the order of GL's enumerants. Of the maps for one slot, the last that is enabled counts.
constexpr MapKind kMapKinds[kMapCount] = {{attribute::kColor, 4, {1, 1, 1, 1}},
                                          {attribute::kColorIndex, 1, {1, 0, 0, 1}},
                                          {attribute::kNormal, 3, {0, 0, 1, 1}},
                                          {attribute::kTextureCoordinate, 1},
                                          {attribute::kTextureCoordinate, 2},
                                          {attribute::kTextureCoordinate, 3},
                                          {attribute::kTextureCoordinate, 4},
                                          {attribute::kPosition, 3},
                                          {attribute::kPosition, 4}};
constexpr unsigned kVertex3 = 7, kVertex4 = 8;
constexpr GLenum kFirstTarget[] = {GL_MAP1_COLOR_4, GL_MAP2_COLOR_4};

unsigned mapIndex(GLenum target, unsigned dimensions) {
    const unsigned index = target - kFirstTarget[dimensions - 1];
    requireEnum(index < kMapCount, target, "map");
    return index;
}

std::span<const float> pointsOf(const EvaluatorMap& map, const MapKind& kind) {
    return map.points.empty() ? std::span<const float>(kind.initial).first(kind.components) : map.points;
}

template <class Real>
void setMap(Context& context, const MapShape& shape, std::array<std::array<Real, 2>, 2> domain, const Real* points) {
    const std::vector<Real> tight = gatherControlPoints(shape, points);
    EvaluatorMap map = {.points = {tight.begin(), tight.end()}};
    for (unsigned i = 0; i < shape.dimensions; ++i) {
        map.order[i] = shape.axes[i].order;
        map.domain[i] = {static_cast<float>(domain[i][0]), static_cast<float>(domain[i][1])};
        require(map.domain[i].first != map.domain[i].last, GL_INVALID_VALUE, "the domain is empty");
    }
    require(context.texture->activeUnit == 0, GL_INVALID_OPERATION, "the active texture unit is not the first");
    context.legacy->evaluators.maps[shape.dimensions - 1][mapIndex(shape.target, shape.dimensions)] = std::move(map);
}

// The Bernstein polynomials of one order at one point, and their derivatives.
struct Basis {
    Basis(GLint order, Interval domain, float coordinate) {
        const float scale = 1 / (domain.last - domain.first),
                    t = (coordinate - domain.first) / (domain.last - domain.first);
        for (GLint degree = 1; degree < order; ++degree) {
            for (GLint i = degree; i >= 0; --i) {
                const float lower = i > 0 ? weights[i - 1] : 0;
                slopes[i] = static_cast<float>(degree) * scale * (lower - weights[i]);
                weights[i] = t * lower + (1 - t) * weights[i];
            }
        }
    }
    std::array<float, kMaxEvaluatorOrder> weights = {1}, slopes = {};
};

struct SurfacePoint {
    Vector4 value = {}, alongU = {}, alongV = {};
};

SurfacePoint evaluate(const EvaluatorMap& map, const MapKind& kind, float u, float v) {
    const Basis first(map.order[0], map.domain[0], u), second(map.order[1], map.domain[1], v);
    SurfacePoint result;
    const float* point = pointsOf(map, kind).data();
    for (GLint i = 0; i < map.order[0]; ++i) {
        for (GLint j = 0; j < map.order[1]; ++j, point += kind.components) {
            for (unsigned c = 0; c < kind.components; ++c) {
                result.value[c] += first.weights[i] * second.weights[j] * point[c];
                result.alongU[c] += first.slopes[i] * second.weights[j] * point[c];
                result.alongV[c] += first.weights[i] * second.slopes[j] * point[c];
            }
        }
    }
    if (kind.components < 4) result.value[3] = 1;
    return result;
}

Vector4 normalAt(const SurfacePoint& point) {
    // The quotient rule, less its positive denominator.
    Vector3 a, b;
    for (unsigned i = 0; i < 3; ++i) {
        a[i] = point.alongU[i] * point.value[3] - point.alongU[3] * point.value[i];
        b[i] = point.alongV[i] * point.value[3] - point.alongV[3] * point.value[i];
    }
    const auto [x, y, z] =
        normalized({a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]});
    return {x, y, z, 1};
}

void evaluateVertex(Context& context, unsigned dimensions, float u, float v) {
    const EvaluatorState& state = context.legacy->evaluators;
    const auto& maps = state.maps[dimensions - 1];
    const unsigned enabled = state.modes.enabled[dimensions - 1];
    if (enabled >> kVertex3 == 0) return;
    const auto apply = [&](unsigned slot, const Vector4& value) {
        applyAttribute(context, slot, std::bit_cast<Bits4>(value));
    };

    // Evaluated attributes do not become current.
    constexpr unsigned kSlots[] = {attribute::kColor, attribute::kColorIndex, attribute::kNormal,
                                   attribute::kTextureCoordinate};
    std::array<Bits4, std::size(kSlots)> current;
    for (size_t i = 0; i < current.size(); ++i) current[i] = context.vertex->current[kSlots[i]].bits;

    for (unsigned index = 0; index < kVertex3; ++index)
        if (enabled >> index & 1) apply(kMapKinds[index].slot, evaluate(maps[index], kMapKinds[index], u, v).value);
    const unsigned vertex = enabled >> kVertex4 & 1 ? kVertex4 : kVertex3;
    const SurfacePoint point = evaluate(maps[vertex], kMapKinds[vertex], u, v);
    if (dimensions == 2 && state.modes.autoNormal) apply(attribute::kNormal, normalAt(point));
    apply(attribute::kPosition, point.value);

    for (size_t i = 0; i < current.size(); ++i) applyAttribute(context, kSlots[i], current[i]);
}

float gridCoordinate(const GridAxis& axis, GLint index) {
    const auto [first, last] = axis.domain;
    return index == axis.segments
               ? last
               : static_cast<float>(index) * ((last - first) / static_cast<float>(axis.segments)) + first;
}

GridAxis gridAxis(GLint segments, double first, double last) {
    require(segments > 0, GL_INVALID_VALUE, "the number of segments, {}, is not positive", segments);
    return {segments, {static_cast<float>(first), static_cast<float>(last)}};
}

void forEach(GLint first, GLint last, FunctionRef<void(GLint)> visit) {
    for (int64_t index = first; index <= last; ++index) visit(static_cast<GLint>(index));
}

void drawSeries(Context& context, GLenum mode, GLint first, GLint last, FunctionRef<void(GLint)> addVertices) {
    beginPrimitive(context, mode);
    forEach(first, last, addVertices);
    endPrimitive(context);
}

std::vector<float> mapQuery(const Context& context, GLenum target, GLenum query) {
    const unsigned dimensions = target < GL_MAP2_COLOR_4 ? 1 : 2, index = mapIndex(target, dimensions);
    const EvaluatorMap& map = context.legacy->evaluators.maps[dimensions - 1][index];
    requireEnum(isOneOf(query, GL_COEFF, GL_ORDER, GL_DOMAIN), query, "map query");
    if (query == GL_COEFF) {
        const auto points = pointsOf(map, kMapKinds[index]);
        return {points.begin(), points.end()};
    }
    std::vector<float> values;
    for (unsigned i = 0; i < dimensions; ++i) {
        if (query == GL_ORDER)
            values.push_back(static_cast<float>(map.order[i]));
        else
            values.insert(values.end(), {map.domain[i].first, map.domain[i].last});
    }
    return values;
}

template <class T>
void getMap(const Context& context, GLenum target, GLenum query, T* destination,
            GLsizei capacity = std::numeric_limits<GLsizei>::max()) {
    const std::vector<float> values = mapQuery(context, target, query);
    require(capacity >= 0 && values.size() * sizeof(T) <= static_cast<size_t>(capacity), GL_INVALID_OPERATION,
            "{} bytes do not hold {} values", capacity, values.size());
    for (size_t i = 0; destination && i < values.size(); ++i) Value(values[i]).store(destination + i);
}

}  // namespace

template <class Real>
std::vector<Real> gatherControlPoints(const MapShape& shape, const Real* points) {
    const auto components = static_cast<GLint>(kMapKinds[mapIndex(shape.target, shape.dimensions)].components);
    for (const auto [stride, order] : std::span(shape.axes).first(shape.dimensions)) {
        require(order >= 1 && order <= kMaxEvaluatorOrder, GL_INVALID_VALUE, "the order {} is out of range", order);
        require(stride >= components, GL_INVALID_VALUE, "the stride {} is less than a control point", stride);
    }
    require(points != nullptr, GL_INVALID_VALUE, "the pointer is null");
    std::vector<Real> tight;
    for (ptrdiff_t i = 0; i < shape.axes[0].order; ++i) {
        for (ptrdiff_t j = 0; j < shape.axes[1].order; ++j) {
            const Real* point = points + i * shape.axes[0].stride + j * shape.axes[1].stride;
            tight.insert(tight.end(), point, point + components);
        }
    }
    return tight;
}
template std::vector<GLfloat> gatherControlPoints(const MapShape&, const GLfloat*);
template std::vector<GLdouble> gatherControlPoints(const MapShape&, const GLdouble*);

Value queryEvaluatorState(const EvaluatorModes& modes, GLenum name) {
    const auto& [u, v] = modes.patchGrid;
    switch (name) {
    case GL_MAX_EVAL_ORDER: return kMaxEvaluatorOrder;
    case GL_MAP1_GRID_SEGMENTS: return modes.curveGrid.segments;
    case GL_MAP1_GRID_DOMAIN: return std::array{modes.curveGrid.domain.first, modes.curveGrid.domain.last};
    case GL_MAP2_GRID_SEGMENTS: return std::array{u.segments, v.segments};
    case GL_MAP2_GRID_DOMAIN: return std::array{u.domain.first, u.domain.last, v.domain.first, v.domain.last};
    default: return {};
    }
}

Capability findEvaluatorCapability(EvaluatorModes& modes, GLenum name) {
    for (unsigned i = 0; i < 2; ++i)
        if (name - kFirstTarget[i] < kMapCount) return {modes.enabled[i], 1u << (name - kFirstTarget[i]), 0};
    return name == GL_AUTO_NORMAL ? Capability(modes.autoNormal, 0) : Capability();
}

void Map1f(Context& context, GLenum target, GLfloat u1, GLfloat u2, GLint stride, GLint order, const GLfloat* points) {
    setMap(context, {target, 1, {{{stride, order}}}}, {{{u1, u2}}}, points);
}

void Map1d(Context& context, GLenum target, GLdouble u1, GLdouble u2, GLint stride, GLint order,
           const GLdouble* points) {
    setMap(context, {target, 1, {{{stride, order}}}}, {{{u1, u2}}}, points);
}

void Map2f(Context& context, GLenum target, GLfloat u1, GLfloat u2, GLint ustride, GLint uorder, GLfloat v1, GLfloat v2,
           GLint vstride, GLint vorder, const GLfloat* points) {
    setMap(context, {target, 2, {{{ustride, uorder}, {vstride, vorder}}}}, {{{u1, u2}, {v1, v2}}}, points);
}

void Map2d(Context& context, GLenum target, GLdouble u1, GLdouble u2, GLint ustride, GLint uorder, GLdouble v1,
           GLdouble v2, GLint vstride, GLint vorder, const GLdouble* points) {
    setMap(context, {target, 2, {{{ustride, uorder}, {vstride, vorder}}}}, {{{u1, u2}, {v1, v2}}}, points);
}

void MapGrid1f(Context& context, GLint un, GLfloat u1, GLfloat u2) { MapGrid1d(context, un, u1, u2); }

void MapGrid1d(Context& context, GLint un, GLdouble u1, GLdouble u2) {
    context.legacy->evaluators.modes.curveGrid = gridAxis(un, u1, u2);
}

void MapGrid2f(Context& context, GLint un, GLfloat u1, GLfloat u2, GLint vn, GLfloat v1, GLfloat v2) {
    MapGrid2d(context, un, u1, u2, vn, v1, v2);
}

void MapGrid2d(Context& context, GLint un, GLdouble u1, GLdouble u2, GLint vn, GLdouble v1, GLdouble v2) {
    context.legacy->evaluators.modes.patchGrid = {gridAxis(un, u1, u2), gridAxis(vn, v1, v2)};
}

void EvalCoord1f(Context& context, GLfloat u) { evaluateVertex(context, 1, u, 0); }
void EvalCoord2f(Context& context, GLfloat u, GLfloat v) { evaluateVertex(context, 2, u, v); }

void EvalPoint1(Context& context, GLint i) {
    EvalCoord1f(context, gridCoordinate(context.legacy->evaluators.modes.curveGrid, i));
}

void EvalPoint2(Context& context, GLint i, GLint j) {
    const auto& [u, v] = context.legacy->evaluators.modes.patchGrid;
    EvalCoord2f(context, gridCoordinate(u, i), gridCoordinate(v, j));
}

void EvalMesh1(Context& context, GLenum mode, GLint i1, GLint i2) {
    requireEnum(isOneOf(mode, GL_POINT, GL_LINE), mode, "mesh mode");
    drawSeries(context, mode == GL_POINT ? GL_POINTS : GL_LINE_STRIP, i1, i2, [&](GLint i) { EvalPoint1(context, i); });
}

void EvalMesh2(Context& context, GLenum mode, GLint i1, GLint i2, GLint j1, GLint j2) {
    requireEnum(isOneOf(mode, GL_POINT, GL_LINE, GL_FILL), mode, "mesh mode");
    forEach(j1, j2, [&](GLint j) {
        if (mode == GL_FILL && j == j2) return;
        const GLenum primitive = mode == GL_FILL ? GL_QUAD_STRIP : mode == GL_LINE ? GL_LINE_STRIP : GL_POINTS;
        drawSeries(context, primitive, i1, i2, [&](GLint i) {
            EvalPoint2(context, i, j);
            if (mode == GL_FILL) EvalPoint2(context, i, j + 1);
        });
    });
    if (mode != GL_LINE) return;
    forEach(i1, i2,
            [&](GLint i) { drawSeries(context, GL_LINE_STRIP, j1, j2, [&](GLint j) { EvalPoint2(context, i, j); }); });
}

void GetMapdv(Context& context, GLenum target, GLenum query, GLdouble* v) { getMap(context, target, query, v); }
void GetMapfv(Context& context, GLenum target, GLenum query, GLfloat* v) { getMap(context, target, query, v); }
void GetMapiv(Context& context, GLenum target, GLenum query, GLint* v) { getMap(context, target, query, v); }

void GetnMapdv(Context& context, GLenum target, GLenum query, GLsizei bufSize, GLdouble* v) {
    getMap(context, target, query, v, bufSize);
}

void GetnMapfv(Context& context, GLenum target, GLenum query, GLsizei bufSize, GLfloat* v) {
    getMap(context, target, query, v, bufSize);
}

void GetnMapiv(Context& context, GLenum target, GLenum query, GLsizei bufSize, GLint* v) {
    getMap(context, target, query, v, bufSize);
}

}  // namespace tessera::gl
