// The fixed-function stages and built-in state, against values worked out from the specification.
#include <array>
#include <cmath>
#include <functional>

#include "api/harness.h"

namespace tessera::test {
namespace {

using FixedFunction = CompatibilityTest;
using Vector = std::array<GLfloat, 4>;

Color colorOf(const Vector& value) {
    const auto byte = [](float channel) {
        return static_cast<uint8_t>(std::lround(std::fmin(std::fmax(channel, 0), 1) * 255));
    };
    return {byte(value[0]), byte(value[1]), byte(value[2]), byte(value[3])};
}

void light(GLenum name, const Vector& value) { glLightfv(GL_LIGHT0, name, value.data()); }
void material(GLenum face, GLenum name, const Vector& value) { glMaterialfv(face, name, value.data()); }

void enableTexture(GLenum unit, GLint format, const Vector& texel) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, GL_RGBA, GL_FLOAT, texel.data());
    glEnable(GL_TEXTURE_2D);
}

struct Scene {
    const char* name;
    std::function<void()> setUp;
    Vector expected;
};

// Each scene starts from the state that the caller has set, and is one vertex at the origin.
void expectColors(std::initializer_list<Scene> scenes) {
    glPointSize(kSize);
    for (const Scene& scene : scenes) {
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glPushMatrix();
        scene.setUp();
        glBegin(GL_POINTS);
        glVertex2f(0, 0);
        glEnd();
        glPopMatrix();
        glPopAttrib();
        EXPECT_TRUE(allPixelsAre(colorOf(scene.expected), 1)) << scene.name;
    }
}

TEST_F(FixedFunction, MatrixCommandsMultiplyOnTheRight) {
    glTranslatef(1, 2, 3);
    glRotatef(90, 0, 0, 5);
    glScalef(2, 3, 4);
    std::array<GLfloat, 16> matrix;
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix.data());
    EXPECT_EQ(matrix, (std::array<GLfloat, 16>{0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 1, 2, 3, 1}));
}

TEST_F(FixedFunction, RotationIsAccurateAtEveryAngle) {
    for (int degrees = -1000; degrees <= 1000; degrees += 7) {
        glLoadIdentity();
        glRotated(degrees, 0, 0, 1);
        std::array<GLfloat, 16> matrix;
        glGetFloatv(GL_MODELVIEW_MATRIX, matrix.data());
        EXPECT_NEAR(matrix[0], std::cos(degrees * M_PI / 180), 6e-8) << degrees;
        EXPECT_NEAR(matrix[1], std::sin(degrees * M_PI / 180), 6e-8) << degrees;
    }
}

TEST_F(FixedFunction, MatrixStacksAreBounded) {
    glPopMatrix();
    EXPECT_TRUE(errorIs(GL_STACK_UNDERFLOW));
    for (int depth = 1; depth < getInteger(GL_MAX_MODELVIEW_STACK_DEPTH); ++depth) glPushMatrix();
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    glPushMatrix();
    EXPECT_TRUE(errorIs(GL_STACK_OVERFLOW));
}

TEST_F(FixedFunction, LightingFollowsTheEquation) {
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, Vector{}.data());
    material(GL_FRONT, GL_DIFFUSE, {1, 0.5f, 0, 0.25f});
    const auto pointLight = [] { light(GL_POSITION, {0, 0, 4, 2}); };
    const auto spotAt = [&](float cutoff) {
        pointLight();
        light(GL_SPOT_DIRECTION, {0, 0.6f, -0.8f});
        light(GL_SPOT_CUTOFF, {cutoff});
        light(GL_SPOT_EXPONENT, {2});
    };
    const auto shiny = [](float shininess) {
        light(GL_DIFFUSE, {});
        material(GL_FRONT, GL_SPECULAR, {0, 0, 1, 1});
        material(GL_FRONT, GL_SHININESS, {shininess});
        glNormal3f(0, 0.6f, 0.8f);
    };
    // clang-format off
    expectColors({
        {"head on", [] {}, {1, 0.5f, 0, 0.25f}},
        {"oblique", [] { light(GL_POSITION, {0, 4, 3, 0}); }, {0.6f, 0.3f, 0, 0.25f}},
        {"from behind", [] { light(GL_POSITION, {0, 0, -1, 0}); }, {0, 0, 0, 0.25f}},
        {"attenuated", [&] { pointLight(); light(GL_QUADRATIC_ATTENUATION, {1}); }, {0.2f, 0.1f, 0, 0.25f}},
        {"inside a spot", [&] { spotAt(40); }, {0.64f, 0.32f, 0, 0.25f}},
        {"outside a spot", [&] { spotAt(35); }, {0, 0, 0, 0.25f}},
        {"highlight", [&] { shiny(3); }, {0, 0, 0.512f, 0.25f}},
        {"no shininess", [&] { shiny(0); }, {0, 0, 1, 0.25f}},
        {"separate highlight", [&] { shiny(3); enableTexture(GL_TEXTURE0, GL_RGB, {});
             glLightModeli(GL_LIGHT_MODEL_COLOR_CONTROL, GL_SEPARATE_SPECULAR_COLOR); }, {0, 0, 0.512f, 0.25f}},
        {"scaled", [] { glScalef(2, 2, 2); }, {0.5f, 0.25f, 0, 0.25f}},
        {"rescaled", [] { glScalef(2, 2, 2); glEnable(GL_RESCALE_NORMAL); }, {1, 0.5f, 0, 0.25f}},
        {"normalised", [] { glNormal3f(0, 8, 6); glEnable(GL_NORMALIZE); }, {0.6f, 0.3f, 0, 0.25f}},
        {"colour material", [] { glEnable(GL_COLOR_MATERIAL); glColor4f(0, 1, 0, 1); }, {0, 1, 0, 1}},
        {"colour material, off again", [] { glColor4f(0, 0, 1, 1); glEnable(GL_COLOR_MATERIAL);
             glDisable(GL_COLOR_MATERIAL); glColor4f(1, 1, 1, 1); }, {0, 0, 1, 1}},
        {"emission and ambience", [] { light(GL_DIFFUSE, {}); light(GL_AMBIENT, {1, 1, 0, 1});
             material(GL_FRONT, GL_EMISSION, {0.5f, 0, 0.5f, 1}); }, {0.7f, 0.2f, 0.5f, 0.25f}},
    });
    // clang-format on
}

TEST_F(FixedFunction, BackFacesTakeTheBackMaterial) {
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, Vector{}.data());
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
    material(GL_FRONT, GL_EMISSION, {1, 0, 0, 1});
    material(GL_BACK, GL_EMISSION, {0, 1, 0, 1});
    glRectf(-1, -1, 0, 1);
    glRectf(1, -1, 0, 1);
    EXPECT_TRUE(pixelIs(8, 8, kRed));
    EXPECT_TRUE(pixelIs(56, 8, kGreen));
}

TEST_F(FixedFunction, FragmentsAreTexturedSummedAndFogged) {
    constexpr Vector kTexel = {0.8f, 0.4f, 0.2f, 0.6f};
    glColor4f(0.5f, 0.25f, 1, 0.5f);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, Vector{1, 0, 0, 1}.data());
    const auto set = [](GLenum name, GLint value) { glTexEnvi(GL_TEXTURE_ENV, name, value); };
    const auto function = [&](GLint mode, GLint format) {
        enableTexture(GL_TEXTURE0, format, kTexel);
        set(GL_TEXTURE_ENV_MODE, mode);
    };
    const auto combine = [&](GLint op) {
        function(GL_COMBINE, GL_RGBA);
        set(GL_COMBINE_RGB, op);
    };
    const auto fog = [](GLint mode) {
        glEnable(GL_FOG);
        glFogi(GL_FOG_MODE, mode);
        glTranslatef(0, 0, -0.5f);
    };
    // clang-format off
    expectColors({
        {"modulate", [&] { function(GL_MODULATE, GL_RGBA); }, {0.4f, 0.1f, 0.2f, 0.3f}},
        {"replace RGB", [&] { function(GL_REPLACE, GL_RGB); }, {0.8f, 0.4f, 0.2f, 0.5f}},
        {"replace alpha", [&] { function(GL_REPLACE, GL_ALPHA); }, {0.5f, 0.25f, 1, 0.6f}},
        {"decal", [&] { function(GL_DECAL, GL_RGBA); }, {0.68f, 0.34f, 0.52f, 0.5f}},
        {"blend intensity", [&] { function(GL_BLEND, GL_INTENSITY); }, {0.9f, 0.05f, 0.2f, 0.9f}},
        {"add", [&] { function(GL_ADD, GL_RGBA); }, {1, 0.65f, 1, 0.3f}},
        {"clamp between units", [&] { function(GL_ADD, GL_RGBA); enableTexture(GL_TEXTURE1, GL_RGB, kTexel); },
         {0.8f, 0.26f, 0.2f, 0.3f}},
        {"subtract, scaled", [&] { combine(GL_SUBTRACT); set(GL_RGB_SCALE, 2); }, {0.6f, 0.3f, 0, 0.3f}},
        {"dot3", [&] { combine(GL_DOT3_RGBA); set(GL_OPERAND0_RGB, GL_ONE_MINUS_SRC_COLOR); }, {0.5f, 0.5f, 0.5f, 0.5f}},
        {"crossbar to a unit that is off", [&] { combine(GL_REPLACE); set(GL_SRC0_RGB, GL_TEXTURE3); },
         {0.5f, 0.25f, 1, 0.5f}},
        {"incomplete texture", [] { glEnable(GL_TEXTURE_2D); }, {0.5f, 0.25f, 1, 0.5f}},
        {"colour sum", [] { glEnable(GL_COLOR_SUM); glSecondaryColor3f(0.25f, 0.25f, 0.25f); }, {0.75f, 0.5f, 1, 0.5f}},
        {"linear fog", [&] { fog(GL_LINEAR); }, {0.25f, 0.125f, 0.5f, 0.5f}},
        {"exponential fog", [&] { fog(GL_EXP); }, {0.3033f, 0.1516f, 0.6065f, 0.5f}},
        {"fog from a coordinate", [&] { fog(GL_EXP2); glFogi(GL_FOG_COORD_SRC, GL_FOG_COORD); glFogCoordf(1); },
         {0.1839f, 0.092f, 0.3679f, 0.5f}},
    });
    // clang-format on
}

TEST_F(FixedFunction, GeneratedCoordinatesReachAFragmentShader) {
    glUseProgram(linkProgram({{GL_FRAGMENT_SHADER, "void main() { gl_FragColor = gl_TexCoord[0]; }"}}));
    glTranslatef(0, 0, -0.5f);
    glTexCoord4f(0.1f, 0.2f, 0.3f, 0.4f);
    glNormal3f(0.6f, 0, 0.8f);
    const auto generate = [](GLint mode) {
        glEnable(GL_TEXTURE_GEN_S);
        glTexGeni(GL_S, GL_TEXTURE_GEN_MODE, mode);
        for (const GLenum plane : {GL_OBJECT_PLANE, GL_EYE_PLANE})
            glTexGenfv(GL_S, plane, Vector{0, 0, 1, 0.5f}.data());
        glTranslatef(0, 0, 0.25f);
    };
    expectColors({{"object", [&] { generate(GL_OBJECT_LINEAR); }, {0.5f, 0.2f, 0.3f, 0.4f}},
                  {"eye", [&] { generate(GL_EYE_LINEAR); }, {0.75f, 0.2f, 0.3f, 0.4f}},
                  {"sphere", [&] { generate(GL_SPHERE_MAP); }, {0.8f, 0.2f, 0.3f, 0.4f}},
                  {"reflection", [&] { generate(GL_REFLECTION_MAP); }, {0.96f, 0.2f, 0.3f, 0.4f}},
                  {"normal", [&] { generate(GL_NORMAL_MAP); }, {0.6f, 0.2f, 0.3f, 0.4f}}});
}

TEST_F(FixedFunction, ClipPlanesAreInEyeSpace) {
    glTranslatef(0.5f, 0, 0);
    glClipPlane(GL_CLIP_PLANE3, std::array<GLdouble, 4>{1, 0, 0, 0}.data());
    glEnable(GL_CLIP_PLANE3);
    glLoadIdentity();
    glRectf(-1, -1, 1, 1);
    EXPECT_TRUE(areaIs({0, 0, 48, kSize}, kTransparent));
    EXPECT_TRUE(areaIs({48, 0, 16, kSize}, kWhite));
}

TEST_F(FixedFunction, ShadersSeeEachChangeOfBuiltInState) {
    useProgram("void main() { gl_Position = gl_Vertex; }", R"(void main() {
        gl_FragColor = vec4(gl_FrontLightProduct[0].diffuse.r, gl_ModelViewMatrixInverse[0].x, gl_DepthRange.far,
                            gl_TextureEnvColor[1].a); })");
    const auto setEnvironment = [] {
        glActiveTexture(GL_TEXTURE1);
        glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, Vector{0, 0, 0, 1}.data());
    };
    expectColors({{"initial", [] {}, {0.8f, 1, 1, 0}},
                  {"light", [] { light(GL_DIFFUSE, {0.5f}); }, {0.4f, 1, 1, 0}},
                  {"matrix", [] { glScalef(4, 1, 1); }, {0.8f, 0.25f, 1, 0}},
                  {"depth range", [] { glDepthRange(0, 0.5); }, {0.8f, 1, 0.5f, 0}},
                  {"environment", setEnvironment, {0.8f, 1, 1, 1}}});
}

TEST_F(FixedFunction, PositionsEqualThoseOfFtransform) {
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.3, 0.3, -0.3, 0.3, 0.7, 13);
    glMatrixMode(GL_MODELVIEW);
    glTranslatef(0.1f, 0.2f, -3.3f);
    glRotatef(23, 1, 2, 3);
    glRectf(-4, -4, 4, 4);
    useProgram("void main() { gl_Position = ftransform(); }", "void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
    glDepthFunc(GL_EQUAL);
    glRectf(-4, -4, 4, 4);
    EXPECT_TRUE(allPixelsAre(kGreen));
}

}  // namespace
}  // namespace tessera::test
