// Selection and feedback: the device shades the vertices, and the host clips and culls what would have been drawn.
#include <algorithm>
#include <cmath>
#include <utility>

#include "gl/legacy/legacy_state.h"

namespace tessera::gl {
namespace {

using pipeline::FillMode;
using pipeline::Topology;
using Polygon = std::vector<ShadedVertex>;
namespace varying = pipeline::varying;

void feedBackVertex(FeedbackState& feedback, const Vector4& window, const ShadedVertex& vertex) {
    const auto write = [&](const Vector4& values, size_t count) {
        for (const float value : std::span(values).first(count)) feedback.buffer.write(value);
    };
    write(window, feedback.type == GL_2D ? 2 : feedback.type == GL_4D_COLOR_TEXTURE ? 4 : 3);
    if (feedback.type >= GL_3D_COLOR) write(vertex.vector(varying::kColor), 4);
    if (feedback.type >= GL_3D_COLOR_TEXTURE) write(vertex.vector(varying::kTextureCoordinate), 4);
}

ShadedVertex crossing(const ShadedVertex& inside, float insideDistance, const ShadedVertex& outside,
                      float outsideDistance) {
    const float t = insideDistance / (insideDistance - outsideDistance);
    ShadedVertex vertex;
    for (size_t i = 0; i < vertex.size(); ++i) vertex[i] = inside[i] + t * (outside[i] - inside[i]);
    return vertex;
}

// Capture cuts quads and polygons into triangles. This undoes one cut, if the triangle lies along an edge.
bool extend(Polygon& polygon, const Polygon& triangle) {
    const auto coincide = [](const ShadedVertex& a, const ShadedVertex& b) { return a.vector(0) == b.vector(0); };
    for (size_t i = polygon.size(); i-- > 0;) {
        for (size_t k = 0; k < 3; ++k) {
            if (!coincide(polygon[i], triangle[(k + 1) % 3]) ||
                !coincide(polygon[(i + 1) % polygon.size()], triangle[k]))
                continue;
            polygon[i][varying::kEdgeFlag] = triangle[(k + 1) % 3][varying::kEdgeFlag];
            polygon.insert(polygon.begin() + static_cast<ptrdiff_t>(i + 1), triangle[(k + 2) % 3]);
            return true;
        }
    }
    return false;
}

class PrimitiveReporter {
public:
    explicit PrimitiveReporter(Context& context)
        : context_(context), raster_(context.drawState.raster), volume_(context.drawState) {}

    void report(const ShadedPrimitives& shaded) {
        const Topology topology = shaded.topology();
        const unsigned size = shaded.verticesPerPrimitive();
        const bool isCut =
            topology == Topology::Polygon || topology == Topology::Quads || topology == Topology::QuadStrip;
        Polygon polygon;
        for (size_t first = 0; first + size <= shaded.size(); first += size) {
            // Picking narrows the view to a few pixels, so nearly everything lies beyond one of its sides.
            if (size == 3 && !isCut) first = shaded.skipTrianglesOutside(first);
            if (first == shaded.size()) break;
            Polygon primitive = read(shaded, first, size);
            const bool continues = topology == Topology::Polygon ||
                                   ((topology == Topology::Quads || topology == Topology::QuadStrip) && first % 6 != 0);
            if (size == 1) {
                point(primitive[0]);
            } else if (size == 2) {
                const bool joined = topology != Topology::Lines && first != 0 && shaded[first - 1] == shaded[first];
                line(primitive[0], primitive[1], !joined);
            } else if (!continues || !extend(polygon, primitive)) {
                face(std::exchange(polygon, std::move(primitive)));
            }
        }
        face(std::move(polygon));
    }

private:
    Polygon read(const ShadedPrimitives& shaded, size_t first, unsigned size) const {
        Polygon vertices;
        for (unsigned i = 0; i < size; ++i) vertices.push_back(shaded[first + i]);
        const ShadedVertex provoking = raster_.firstVertexProvokes ? vertices.front() : vertices.back();
        for (ShadedVertex& vertex : vertices) {
            if (raster_.edgeFlagAttribute < 0) vertex[varying::kEdgeFlag] = 1;
            if (!raster_.flatShading) continue;
            for (const unsigned color : {varying::kColor, varying::kBackColor})
                vertex.setVector(color, provoking.vector(color));
        }
        return vertices;
    }

    void emit(GLenum token, std::span<const ShadedVertex> vertices) {
        if (context_.renderMode == GL_SELECT) {
            for (const ShadedVertex& vertex : vertices) recordHit(context_, volume_.toWindow(vertex)[2]);
            return;
        }
        FeedbackState& feedback = context_.legacy->feedback;
        feedback.buffer.write(static_cast<float>(token));
        if (token == GL_POLYGON_TOKEN) feedback.buffer.write(static_cast<float>(vertices.size()));
        for (const ShadedVertex& vertex : vertices) feedBackVertex(feedback, volume_.toWindow(vertex), vertex);
    }

    void point(const ShadedVertex& vertex) {
        if (volume_.contains(vertex)) emit(GL_POINT_TOKEN, {&vertex, 1});
    }

    void line(ShadedVertex start, ShadedVertex end, bool resetsStipple) {
        for (unsigned plane = 0; plane < ClipVolume::kPlanes; ++plane) {
            const float from = volume_.distance(start, plane), to = volume_.distance(end, plane);
            if (!(from >= 0) && !(to >= 0)) return;
            if (from < 0) start = crossing(end, to, start, from);
            if (to < 0) end = crossing(start, from, end, to);
        }
        emit(resetsStipple ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN, std::array{start, end});
    }

    void clip(Polygon& polygon, unsigned plane) const {
        const auto isInside = [&](const ShadedVertex& vertex) { return volume_.distance(vertex, plane) >= 0; };
        if (std::all_of(polygon.begin(), polygon.end(), isInside)) return;
        Polygon clipped;
        for (size_t i = 0; i < polygon.size(); ++i) {
            const ShadedVertex &start = polygon[i], &end = polygon[(i + 1) % polygon.size()];
            const float from = volume_.distance(start, plane), to = volume_.distance(end, plane);
            if (from >= 0) clipped.push_back(start);
            if ((from >= 0) == (to >= 0)) continue;
            clipped.push_back(from >= 0 ? crossing(start, from, end, to) : crossing(end, to, start, from));
            // An edge along the plane is hidden: it would make every outline around a pick region a hit.
            clipped.back()[varying::kEdgeFlag] = from >= 0 ? 0 : start[varying::kEdgeFlag];
        }
        polygon = std::move(clipped);
    }

    bool facesFront(const Polygon& polygon) const {
        double area = 0;
        for (size_t i = 0; i < polygon.size(); ++i) {
            const Vector4 a = volume_.toWindow(polygon[i]), b = volume_.toWindow(polygon[(i + 1) % polygon.size()]);
            area += double{a[0]} * b[1] - double{b[0]} * a[1];
        }
        return (area > 0) == (raster_.frontIsClockwise == raster_.flipY);
    }

    void face(Polygon polygon) {
        for (unsigned plane = 0; plane < ClipVolume::kPlanes && !polygon.empty(); ++plane) clip(polygon, plane);
        if (polygon.size() < 3) return;
        const bool front = facesFront(polygon);
        if (front ? raster_.cullFront : raster_.cullBack) return;
        if (!front && raster_.twoSidedColor)
            for (ShadedVertex& vertex : polygon) vertex.setVector(varying::kColor, vertex.vector(varying::kBackColor));

        const FillMode mode = raster_.fill[front ? 0 : 1];
        if (mode == FillMode::Fill) return emit(GL_POLYGON_TOKEN, polygon);
        for (size_t i = 0; i < polygon.size(); ++i) {
            if (polygon[i][varying::kEdgeFlag] == 0) continue;
            const std::array edge = {polygon[i], polygon[(i + 1) % polygon.size()]};
            if (mode == FillMode::Point)
                emit(GL_POINT_TOKEN, std::span(edge).first(1));
            else
                emit(i == 0 ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN, edge);
        }
    }

    Context& context_;
    const pipeline::RasterState& raster_;
    ClipVolume volume_;
};

// A list of separate primitives is read back in slices that stay in the cache. Any other draw is one slice.
uint32_t verticesPerSlice(const pipeline::DrawState& state, const pipeline::DrawCall& call, unsigned components) {
    constexpr uint32_t kSliceWords = 128 << 10, kWholePrimitives = 6;
    const bool isList =
        call.topology == Topology::Points || call.topology == Topology::Lines || call.topology == Topology::Triangles;
    const bool numbersPrimitives = state.shaders[static_cast<size_t>(pipeline::Stage::Geometry)] != nullptr;
    if (!isList || call.restarts || call.instances != 1 || numbersPrimitives) return call.count;
    return kSliceWords / components / kWholePrimitives * kWholePrimitives;
}

void writeHitRecord(SelectionState& selection) {
    if (!std::exchange(selection.hit, false)) return;
    selection.buffer.write(static_cast<GLuint>(selection.names.size()));
    for (const double depth : {selection.nearest, selection.farthest})
        selection.buffer.write(static_cast<GLuint>(std::llround(depth * 0xffffffff)));
    for (const GLuint name : selection.names) selection.buffer.write(name);
    ++selection.records;
}

// The names, once any hit under them is written. Null outside selection, where the name commands do nothing.
std::vector<GLuint>* namesToChange(Context& context) {
    if (context.renderMode != GL_SELECT) return nullptr;
    writeHitRecord(context.legacy->selection);
    return &context.legacy->selection.names;
}

// What glRenderMode returns: `count`, unless the buffer overflowed.
template <class T>
GLint finish(ResultBuffer<T>& buffer, size_t count) {
    return std::exchange(buffer.written, 0) > buffer.size ? -1 : static_cast<GLint>(count);
}

template <class T>
void give(ResultBuffer<T>& buffer, GLsizei size, T* data) {
    require(size >= 0, GL_INVALID_VALUE, "the size {} is negative", size);
    require(size == 0 || data != nullptr, GL_INVALID_VALUE, "the buffer is null");
    buffer = {.data = data, .size = static_cast<size_t>(size), .given = true};
}

}  // namespace

void recordHit(Context& context, float depth) {
    SelectionState& selection = context.legacy->selection;
    depth = saturate(depth);
    selection.nearest = selection.hit ? std::min(selection.nearest, depth) : depth;
    selection.farthest = selection.hit ? std::max(selection.farthest, depth) : depth;
    selection.hit = true;
}

void feedBackRasterPosition(Context& context, GLenum token) {
    LegacyState& state = *context.legacy;
    state.feedback.buffer.write(static_cast<float>(token));
    feedBackVertex(state.feedback, state.raster.window, state.raster.attributes);
}

void drawForRenderMode(Context& context, const pipeline::DrawCall& call) {
    if (context.drawState.raster.discard) return;
    const pipeline::RasterState& raster = context.drawState.raster;
    const unsigned toSelect = raster.clipMask != 0            ? varying::kColor
                              : raster.edgeFlagAttribute >= 0 ? varying::kEdgeFlag + 1
                                                              : 4;
    const unsigned components = context.renderMode == GL_SELECT ? toSelect : varying::kTextureCoordinate + 4;
    PrimitiveReporter reporter(context);
    const uint32_t step = verticesPerSlice(context.drawState, call, components);
    pipeline::DrawCall slice = call;
    for (uint32_t left = call.count; left != 0; left -= slice.count) {
        slice.count = std::min(left, step);
        reporter.report(ShadedPrimitives(context, *context.queue, context.drawState, slice, components));
        slice.first += slice.count;
        slice.indexOffset += size_t{slice.count} * call.indexBytes;
    }
}

GLint RenderMode(Context& context, GLenum mode) {
    SelectionState& selection = context.legacy->selection;
    ResultBuffer<GLfloat>& feedback = context.legacy->feedback.buffer;
    requireEnum(isOneOf(mode, GL_RENDER, GL_SELECT, GL_FEEDBACK), mode, "render mode");
    require(mode != GL_SELECT || selection.buffer.given, GL_INVALID_OPERATION, "there is no selection buffer");
    require(mode != GL_FEEDBACK || feedback.given, GL_INVALID_OPERATION, "there is no feedback buffer");
    InitNames(context);
    context.markDirty(dirty::kFixedVertex);
    switch (std::exchange(context.renderMode, mode)) {
    case GL_SELECT: return finish(selection.buffer, std::exchange(selection.records, 0));
    case GL_FEEDBACK: return finish(feedback, feedback.written);
    default: return 0;
    }
}

void SelectBuffer(Context& context, GLsizei size, GLuint* buffer) {
    require(context.renderMode != GL_SELECT, GL_INVALID_OPERATION, "the render mode is GL_SELECT");
    give(context.legacy->selection.buffer, size, buffer);
}

void FeedbackBuffer(Context& context, GLsizei size, GLenum type, GLfloat* buffer) {
    require(context.renderMode != GL_FEEDBACK, GL_INVALID_OPERATION, "the render mode is GL_FEEDBACK");
    requireEnum(type >= GL_2D && type <= GL_4D_COLOR_TEXTURE, type, "feedback type");
    give(context.legacy->feedback.buffer, size, buffer);
    context.legacy->feedback.type = type;
}

void PassThrough(Context& context, GLfloat token) {
    if (context.renderMode != GL_FEEDBACK) return;
    context.legacy->feedback.buffer.write(GL_PASS_THROUGH_TOKEN);
    context.legacy->feedback.buffer.write(token);
}

void InitNames(Context& context) {
    if (auto* names = namesToChange(context)) names->clear();
}

void PushName(Context& context, GLuint name) {
    if (auto* names = namesToChange(context)) {
        require(names->size() < kMaxNameStackDepth, GL_STACK_OVERFLOW, "the name stack is full");
        names->push_back(name);
    }
}

void PopName(Context& context) {
    if (auto* names = namesToChange(context)) {
        require(!names->empty(), GL_STACK_UNDERFLOW, "the name stack is empty");
        names->pop_back();
    }
}

void LoadName(Context& context, GLuint name) {
    if (auto* names = namesToChange(context)) {
        require(!names->empty(), GL_INVALID_OPERATION, "the name stack is empty");
        names->back() = name;
    }
}

}  // namespace tessera::gl
