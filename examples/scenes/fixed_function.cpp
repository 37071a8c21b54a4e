// Fixed function alone: light, texture, fog, a sphere map, a clip plane, edge flags and bitmap text.
#include <cmath>

#include "examples/support/scene.h"

namespace gallery::fixed_function_scene {
namespace {

constexpr vec4 kFogColor = {0.72f, 0.78f, 0.86f, 1};

// What a mirrored ball shows of its surroundings.
vec3 sphereMap(vec2 uv) {
    const vec2 place = 2.0f * uv - 1.0f;
    const vec3 normal = {place, std::sqrt(std::max(1 - glm::dot(place, place), 0.0f))};
    return surroundings(glm::reflect(-kAxisZ, normal));
}

void drawText(vec3 position, const std::string& text) {
    Image letters = lettering(text, 1);
    const int rowBytes = (letters.size.x + 7) / 8;
    std::vector<GLubyte> bits(static_cast<size_t>(rowBytes) * letters.size.y);
    for (int y = 0; y < letters.size.y; ++y) {
        for (int x = 0; x < letters.size.x; ++x) bits[y * rowBytes + x / 8] |= (letters.at({x, y}).r & 0x80) >> x % 8;
    }
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glRasterPos3fv(&position.x);
    glBitmap(letters.size.x, letters.size.y, static_cast<float>(letters.size.x) / 2, 0, 0, 0, bits.data());
}

class FixedFunction : public Scene {
public:
    FixedFunction() {
        camera = {.target = {0, 1, 0}, .distance = 7, .yaw = 0, .pitch = 0.22f};
        glFogi(GL_FOG_MODE, GL_EXP2);
        glFogf(GL_FOG_DENSITY, 0.06f);
        glFogfv(GL_FOG_COLOR, &kFogColor.r);
        for (const GLenum coordinate : {GL_S, GL_T}) glTexGeni(coordinate, GL_TEXTURE_GEN_MODE, GL_SPHERE_MAP);
        const vec4 ambient = {0.4f, 0.4f, 0.4f, 1};
        glLightModelfv(GL_LIGHT_MODEL_AMBIENT, &ambient.r);
        glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
        for (const GLenum feature : {GL_FOG, GL_LIGHT0, GL_NORMALIZE}) glEnable(feature);
    }

    void draw(const Frame& frame) override {
        glClearColor(kFogColor.r, kFogColor.g, kFogColor.b, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        frame.loadMatrices();
        const vec4 toSun = {-1, 2, 2, 0};
        glLightfv(GL_LIGHT0, GL_POSITION, &toSun.x);

        const mat4 spin = rotation(0.5f * frame.time, kAxisY);
        place(scaling(vec3(40)), [&] { drawGround(); });
        place(translation({-2.15f, 0.9f, 0}) * spin * scaling(vec3(0.9f)), [&] { drawCutBall(); });
        place(translation({0, 1.1f, 0}) * spin * scaling(vec3(1.15f)), [&] { drawMirror(); });
        place(translation({2.15f, 0.65f, 0}) * spin * scaling(vec3(0.62f)), [&] { drawWireframe(); });

        glColor3f(0, 0, 0.1f);
        drawText({-2.15f, 2.4f, 0}, "clip plane");
        drawText({0, 2.4f, 0}, "sphere map");
        drawText({2.15f, 2.4f, 0}, "edge flags");
    }

private:
    static void place(const mat4& transform, const std::function<void()>& drawObject) {
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glPushMatrix();
        glMultMatrixf(&transform[0][0]);
        drawObject();
        glPopMatrix();
        glPopAttrib();
    }

    void drawGround() const {
        const vec4 planeS = {20, 0, 0, 0}, planeT = {0, 0, 20, 0};
        for (const GLenum coordinate : {GL_S, GL_T}) {
            glTexGeni(coordinate, GL_TEXTURE_GEN_MODE, GL_OBJECT_LINEAR);
            glTexGenfv(coordinate, GL_OBJECT_PLANE, coordinate == GL_S ? &planeS.x : &planeT.x);
        }
        for (const GLenum feature : {GL_LIGHTING, GL_TEXTURE_2D, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T}) glEnable(feature);
        glBindTexture(GL_TEXTURE_2D, tiles_);
        ground_.drawConventional();
    }

    void drawCutBall() const {
        const vec4 skin = {0.1f, 0.45f, 0.85f, 1}, lining = {1, 0.55f, 0.1f, 1}, gloss = {0.7f, 0.7f, 0.7f, 1};
        glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, &skin.r);
        glMaterialfv(GL_BACK, GL_AMBIENT_AND_DIFFUSE, &lining.r);
        glMaterialfv(GL_FRONT_AND_BACK, GL_SPECULAR, &gloss.r);
        glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, 40);
        const GLdouble plane[] = {-0.3, -0.8, -0.5, 0.5};
        glClipPlane(GL_CLIP_PLANE0, plane);
        glEnable(GL_CLIP_PLANE0);
        glEnable(GL_LIGHTING);
        ball_.drawConventional();
    }

    void drawMirror() const {
        for (const GLenum feature : {GL_TEXTURE_2D, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T}) glEnable(feature);
        glBindTexture(GL_TEXTURE_2D, sphereMap_);
        glColor3f(1, 1, 1);
        knot_.drawConventional();
    }

    // A cube of triangles. The flags hide the diagonal of each face.
    void drawWireframe() const {
        glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
        glLineWidth(2);
        glColor3f(0.75f, 0.05f, 0.2f);
        glBegin(GL_TRIANGLES);
        for (size_t i = 0; i < cube_.indices.size(); ++i) {
            glEdgeFlag(i % 6 != 2 && i % 6 != 3);
            glVertex3fv(&cube_.vertices[cube_.indices[i]].position.x);
        }
        glEnd();
    }

    Shape cube_ = cube();
    Mesh ground_{ground(32)}, ball_{sphere()}, knot_{knot()};
    GLuint tiles_ = mipmappedTexture(checkers({0.95f, 0.95f, 0.9f}, {0.4f, 0.55f, 0.45f}));
    GLuint sphereMap_ = mipmappedTexture(paint({256, 256}, sphereMap), GL_CLAMP_TO_EDGE);
};

const bool kExhibited = exhibit<FixedFunction>(
    {"fixed-function", Api::Gl21, "Light, texture and fog, with a sphere map, a clip plane, edge flags and text"});

}  // namespace
}  // namespace gallery::fixed_function_scene
