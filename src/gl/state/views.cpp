// Viewports, depth ranges and scissor boxes, of which there is one for each viewport index.
#include <algorithm>
#include <span>

#include "gl/draw/draw.h"
#include "gl/draw/update.h"
#include "gl/state/render_state.h"
#include "gl/state/tables.h"

namespace tessera::gl {
namespace {

using pipeline::kMaxViewports;

// Anything further out is invisible either way, and these keep window coordinates exact.
constexpr float kLowestCorner = -2 * kMaxViewportSize, kHighestCorner = 2 * kMaxViewportSize - 1;

// NaN gives the lower bound.
float bounded(float value, float low, float high) { return value > low ? std::min(value, high) : low; }

template <class Size>
void requireSize(Size width, Size height) {
    require(!(width < 0 || height < 0), GL_INVALID_VALUE, "the size {}x{} is negative", width, height);
}

ViewportArea areaOf(float x, float y, float width, float height) {
    requireSize(width, height);
    return {bounded(x, kLowestCorner, kHighestCorner), bounded(y, kLowestCorner, kHighestCorner),
            bounded(width, 0, kMaxViewportSize), bounded(height, 0, kMaxViewportSize)};
}

// The `size` values that an array has for each of `count` viewports.
template <class T>
std::span<const T> valuesFor(GLuint first, GLsizei count, const T* values, size_t size) {
    require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
    require(uint64_t{first} + count <= kMaxViewports, GL_INVALID_VALUE,
            "{} viewports from {} go beyond GL_MAX_VIEWPORTS", count, first);
    require(count == 0 || values != nullptr, GL_INVALID_VALUE, "the pointer is null");
    return {values, size * count};
}

// All are checked before any is set.
template <class T>
std::span<const T> rectanglesFor(GLuint first, GLsizei count, const T* values) {
    const std::span<const T> checked = valuesFor(first, count, values, 4);
    for (size_t i = 0; i < checked.size(); i += 4) requireSize(checked[i + 2], checked[i + 3]);
    return checked;
}

void setDepthRange(Context& context, ViewportState& viewport, double near, double far) {
    // Shaders read the range too, as gl_DepthRange.
    constexpr uint32_t kDirty = dirty::kRaster | dirty::kFixedValues;
    change(context, viewport.near, saturate(near), kDirty);
    change(context, viewport.far, saturate(far), kDirty);
}

template <class Real>
void setDepthRanges(Context& context, GLuint first, GLsizei count, const Real* values) {
    const std::span ranges = valuesFor(first, count, values, 2);
    for (size_t i = 0; i < ranges.size(); i += 2)
        setDepthRange(context, context.render->viewports[first + i / 2], ranges[i], ranges[i + 1]);
}

pipeline::Viewport viewportOf(const ViewportState& viewport) {
    const auto [x, y, width, height] = viewport.area;
    return {x, y, width, height, static_cast<float>(viewport.near), static_cast<float>(viewport.far)};
}

Value queryView(const RenderState& state, GLenum name, GLuint index) {
    const auto& [area, near, far] = state.viewports[index];
    const pipeline::Rect& box = state.scissor.boxes[index];
    switch (name) {
    case GL_DEPTH_RANGE: return Value::normalized(std::array{near, far});
    case GL_SCISSOR_BOX: return std::array{box.x, box.y, box.width, box.height};
    case GL_SCISSOR_TEST: return state.scissor.enabled >> index & 1;
    case GL_VIEWPORT: return std::array{area.x, area.y, area.width, area.height};
    default: return {};
    }
}

}  // namespace

GLuint viewportIndex(GLuint index) {
    require(index < kMaxViewports, GL_INVALID_VALUE, "viewport {} is beyond GL_MAX_VIEWPORTS", index);
    return index;
}

pipeline::Rect scissorArea(const Context& context, unsigned viewport) {
    constexpr int32_t kEnd = pipeline::kMaxImageSize;
    if ((context.render->scissor.enabled >> viewport & 1) == 0) return {0, 0, kEnd, kEnd};
    const pipeline::Rect& box = context.render->scissor.boxes[viewport];
    const auto inside = [](int64_t position) { return static_cast<int32_t>(std::clamp<int64_t>(position, 0, +kEnd)); };
    const int32_t x = inside(box.x), y = inside(box.y);
    return {x, y, inside(int64_t{box.x} + box.width) - x, inside(int64_t{box.y} + box.height) - y};
}

void resetViews(Context& context, int32_t width, int32_t height) {
    for (ViewportState& viewport : context.render->viewports)
        viewport.area = {0, 0, static_cast<float>(width), static_cast<float>(height)};
    context.render->scissor.boxes.fill({0, 0, width, height});
}

void updateViews(Context& context) {
    const auto& viewports = context.render->viewports;
    pipeline::DrawState& state = context.drawState;
    state.raster.viewport = viewportOf(viewports[0]);
    state.raster.scissor = scissorArea(context);
    const pipeline::Shader* last = lastVertexStage(state);
    if (!last || !last->usage().outputs[pipeline::varying::kViewportIndex]) return;
    for (unsigned i = 1; i < kMaxViewports; ++i)
        state.furtherViews[i - 1] = {viewportOf(viewports[i]), scissorArea(context, i)};
}

void Viewport(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    const ViewportArea area =
        areaOf(static_cast<float>(x), static_cast<float>(y), static_cast<float>(width), static_cast<float>(height));
    for (ViewportState& viewport : context.render->viewports) change(context, viewport.area, area, dirty::kRaster);
    if (context.drawDrawable) context.drawDrawable->checkSize(context);
}

void ViewportArrayv(Context& context, GLuint first, GLsizei count, const GLfloat* v) {
    for (std::span rest = rectanglesFor(first, count, v); !rest.empty(); rest = rest.subspan(4))
        ViewportIndexedf(context, first++, rest[0], rest[1], rest[2], rest[3]);
}

void ViewportIndexedf(Context& context, GLuint index, GLfloat x, GLfloat y, GLfloat w, GLfloat h) {
    ViewportState& viewport = context.render->viewports[viewportIndex(index)];
    change(context, viewport.area, areaOf(x, y, w, h), dirty::kRaster);
    if (context.drawDrawable) context.drawDrawable->checkSize(context);
}

void ViewportIndexedfv(Context& context, GLuint index, const GLfloat* v) { ViewportArrayv(context, index, 1, v); }

void DepthRange(Context& context, GLdouble n, GLdouble f) {
    for (ViewportState& viewport : context.render->viewports) setDepthRange(context, viewport, n, f);
}

void DepthRangef(Context& context, GLfloat n, GLfloat f) { DepthRange(context, n, f); }

void DepthRangeArrayv(Context& context, GLuint first, GLsizei count, const GLdouble* v) {
    setDepthRanges(context, first, count, v);
}

void DepthRangeArrayfvOES(Context& context, GLuint first, GLsizei count, const GLfloat* v) {
    setDepthRanges(context, first, count, v);
}

void DepthRangeIndexed(Context& context, GLuint index, GLdouble n, GLdouble f) {
    setDepthRange(context, context.render->viewports[viewportIndex(index)], n, f);
}

void DepthRangeIndexedfOES(Context& context, GLuint index, GLfloat n, GLfloat f) {
    DepthRangeIndexed(context, index, n, f);
}

void Scissor(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    requireSize(width, height);
    for (pipeline::Rect& box : context.render->scissor.boxes)
        change(context, box, {x, y, width, height}, dirty::kRaster);
}

void ScissorArrayv(Context& context, GLuint first, GLsizei count, const GLint* v) {
    for (std::span rest = rectanglesFor(first, count, v); !rest.empty(); rest = rest.subspan(4))
        ScissorIndexed(context, first++, rest[0], rest[1], rest[2], rest[3]);
}

void ScissorIndexed(Context& context, GLuint index, GLint left, GLint bottom, GLsizei width, GLsizei height) {
    requireSize(width, height);
    change(context, context.render->scissor.boxes[viewportIndex(index)], {left, bottom, width, height}, dirty::kRaster);
}

void ScissorIndexedv(Context& context, GLuint index, const GLint* v) { ScissorArrayv(context, index, 1, v); }

Value queryViewState(Context& context, GLenum name) {
    switch (name) {
    case GL_LAYER_PROVOKING_VERTEX:
    case GL_VIEWPORT_INDEX_PROVOKING_VERTEX: return context.isEs() ? GL_LAST_VERTEX_CONVENTION : GL_PROVOKING_VERTEX;
    case GL_MAX_VIEWPORT_DIMS: return std::array{kMaxViewportSize, kMaxViewportSize};
    case GL_MAX_VIEWPORTS: return kMaxViewports;
    case GL_VIEWPORT_BOUNDS_RANGE: return std::array{kLowestCorner, kHighestCorner};
    default: return queryView(*context.render, name, 0);
    }
}

Value queryIndexedViewState(Context& context, GLenum name, GLuint index) {
    return queryView(*context.render, name, 0) ? queryView(*context.render, name, viewportIndex(index)) : Value();
}

}  // namespace tessera::gl
