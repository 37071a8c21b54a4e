// Parametric curves and surfaces: a Bezier patch and a Bezier curve from evaluators, with their control points.
#include <array>
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::parametric_scene {
namespace {

template <size_t kCount>
void drawPolygon(const std::array<vec3, kCount>& points) {
    for (const GLenum primitive : {GL_LINE_STRIP, GL_POINTS}) {
        glBegin(primitive);
        for (const vec3& point : points) glVertex3fv(&point.x);
        glEnd();
    }
}

void drawPatch(float time) {
    std::array<std::array<vec3, 4>, 4> rows, columns;
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            const vec2 place = vec2(column, row) - 1.5f;
            const float height = 0.8f * std::sin(1.9f * place.x + time) * std::cos(1.1f * place.y + 0.6f * time);
            rows[row][column] = columns[column][row] = {place.x, height, -place.y};
        }
    }
    const vec4 cornerColors[] = {
        {1, 0.35f, 0.25f, 1}, {1, 0.85f, 0.3f, 1}, {0.6f, 0.35f, 1, 1}, {0.2f, 0.85f, 0.9f, 1}};
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 4, 0, 1, 12, 4, &rows[0][0].x);
    glMap2f(GL_MAP2_COLOR_4, 0, 1, 4, 2, 0, 1, 8, 2, &cornerColors[0].r);
    glMapGrid2f(32, 0, 1, 32, 0, 1);
    glEnable(GL_LIGHTING);
    glEvalMesh2(GL_FILL, 0, 32, 0, 32);
    glDisable(GL_LIGHTING);

    glColor3f(0.7f, 0.75f, 0.85f);
    for (const auto& row : rows) drawPolygon(row);
    for (const auto& column : columns) drawPolygon(column);
}

void drawCurve(float time) {
    const std::array<vec3, 4> points = {
        {{-2.6f, 0.7f, -1.5f}, {-1.4f + 0.5f * std::sin(time), 1.9f, -1.5f}, {0.4f, 0.5f, -1.5f}, {1.8f, 1.8f, -1.5f}}};
    drawPolygon(points);
    glMap1f(GL_MAP1_VERTEX_3, 0, 1, 3, 4, &points[0].x);
    glMapGrid1f(64, 0, 1);
    glColor3f(1, 0.8f, 0.2f);
    glLineWidth(3);
    glEvalMesh1(GL_LINE, 0, 64);
    glLineWidth(1);
}

class Parametric : public Scene {
public:
    Parametric() {
        camera = {.target = {0, 0.45f, 0}, .distance = 6.2f, .yaw = 0.3f, .pitch = 0.45f};
        for (const GLenum map : {GL_MAP1_VERTEX_3, GL_MAP2_VERTEX_3, GL_MAP2_COLOR_4}) glEnable(map);
        for (const GLenum feature : {GL_AUTO_NORMAL, GL_LIGHT0, GL_COLOR_MATERIAL}) glEnable(feature);
        const vec4 toLight = {-0.6f, 1, 0.5f, 0};
        glLightfv(GL_LIGHT0, GL_POSITION, &toLight.x);
        glPointSize(4);
    }

    void draw(const Frame& frame) override {
        frame.loadMatrices();
        drawPatch(frame.time);
        drawCurve(frame.time);
    }
};

const bool kExhibited = exhibit<Parametric>({"parametric", Api::Gl21, "A Bezier patch and curve from evaluators"});

}  // namespace
}  // namespace gallery::parametric_scene
