// The state of immediate mode, display lists and the other commands that only the compatibility profile has.
#pragma once

#include <memory>
#include <vector>

#include "gl/legacy/display_list.h"
#include "gl/legacy/evaluators.h"
#include "gl/legacy/shaded_vertex.h"

namespace tessera::gl {

constexpr unsigned kMaxAttributeStackDepth = 32, kMaxNameStackDepth = 128;

struct RasterPosition {
    bool valid = true;
    Vector4 window = {0, 0, 0, 1};  // the last is the clip w
    float index = 1;
    ShadedVertex attributes = ShadedVertex::initial();  // its colours, distance and texture coordinates
};

// The client's array for selection or feedback. What does not fit is counted, and dropped.
template <class T>
struct ResultBuffer {
    T* data = nullptr;
    size_t size = 0, written = 0;
    bool given = false;

    void write(T value) {
        if (written < size) data[written] = value;
        ++written;
    }
};

struct SelectionState {
    ResultBuffer<GLuint> buffer;
    std::vector<GLuint> names;
    GLint records = 0;
    bool hit = false;
    float nearest = 1, farthest = 0;
};

struct FeedbackState {
    ResultBuffer<GLfloat> buffer;
    GLenum type = GL_2D;
};

// Small settings that glPushAttrib saves.
struct LegacySettings {
    std::array<uint32_t, 32> polygonStipple;  // as pipeline::RasterState has it
    std::array<float, 2> zoom = {1, 1};
    Vector4 clearAccumulation = {};
    float clearIndex = 0;
    bool programTwoSided = false;
};

struct SavedAttributes;
struct SavedClientAttributes;
struct RectangleShaders;

struct LegacyState {
    VertexBatch batch;
    std::vector<VertexCommand> lateMaterials;  // they take effect at glEnd
    // Working memory for drawing a batch.
    DrawPlan plan;
    std::array<pipeline::VertexAttribute, kCurrentValues> batchAttributes;

    ListState lists;
    LegacySettings settings;
    RasterPosition raster;
    EvaluatorState evaluators;
    SelectionState selection;
    FeedbackState feedback;
    std::vector<std::shared_ptr<const SavedAttributes>> attributeStack;
    std::vector<std::shared_ptr<const SavedClientAttributes>> clientAttributeStack;
    std::shared_ptr<RectangleShaders> rectangleShaders;  // these two are made on first use
    std::shared_ptr<pipeline::Shader> drawTextureShader;
    std::unique_ptr<pipeline::Queue> rasterQueue;
    std::shared_ptr<pipeline::Image> rectangleImage;   // kept for the next pixel rectangle of its shape
    std::shared_ptr<pipeline::Buffer> shadedVertices;  // kept for the next ShadedPrimitives
};

// For the render modes: a hit at this window depth, and a pixel command's token with the raster position.
void recordHit(Context& context, float depth);
void feedBackRasterPosition(Context& context, GLenum token);

}  // namespace tessera::gl
