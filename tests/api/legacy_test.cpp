// Immediate mode, display lists, attribute stacks, evaluators, render modes and pixel rectangles.
#include <array>
#include <vector>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Vector = std::array<GLfloat, 4>;

Vector getVector(GLenum name) {
    Vector value = {};
    glGetFloatv(name, value.data());
    return value;
}

// The window as four upright bands.
Area band(int index) { return {index * kSize / 4, 0, kSize / 4, kSize}; }

void bandVertices(int index) {
    const float left = static_cast<float>(index) / 2 - 1;
    glVertex2f(left, -1);
    glVertex2f(left + 0.5f, -1);
    glVertex2f(left + 0.5f, 1);
    glVertex2f(left, 1);
}

void drawBand(int index, GLenum mode = GL_QUADS) {
    glBegin(mode);
    bandVertices(index);
    glEnd();
}

void expectBands(const std::array<Color, 4>& colors) {
    for (int i = 0; i < 4; ++i) EXPECT_TRUE(areaIs(band(i), colors[i])) << "band " << i;
}

template <class Commands>
GLuint compile(Commands commands) {
    const GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    commands();
    glEndList();
    return list;
}

// Sequences that must draw the same at once and from a list. The current colour is blue when they start.
void changingTopologies() {
    drawBand(0, GL_POLYGON);
    drawBand(1, GL_POLYGON);
    glColor3f(1, 0, 0);
    drawBand(2, GL_TRIANGLE_FAN);
    glColor3f(0, 1, 0);
    drawBand(3);
}

void colorsInsideOnePrimitive() {
    glBegin(GL_QUADS);
    bandVertices(0);
    bandVertices(1);
    glColor3f(1, 0, 0);
    bandVertices(2);
    glColor3f(0, 1, 0);
    bandVertices(3);
    glVertex2f(0, 0);
    glEnd();
}

void materialsInsideOnePrimitive() {
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, Vector{}.data());
    glBegin(GL_QUADS);
    int index = 0;
    for (const Vector& emission : {Vector{0, 0, 1, 1}, {0, 0, 1, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}}) {
        glMaterialfv(GL_FRONT, GL_EMISSION, emission.data());
        bandVertices(index++);
    }
    glEnd();
    glDisable(GL_LIGHTING);
}

void arraysThatChangeAfterwards() {
    std::array<GLfloat, 8> corners = {-1, -1, 0, -1, 0, 1, -1, 1};
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, corners.data());
    glDrawArrays(GL_QUADS, 0, 4);
    glColor3f(1, 0, 0);
    corners = {0, -1, 1, -1, 1, 1, 0, 1};
    glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, std::array<GLubyte, 6>{0, 1, 2, 0, 2, 3}.data());
    glColor3f(0, 1, 0);
    corners[0] = corners[6] = 0.5f;
    glBegin(GL_POLYGON);
    for (int i = 0; i < 4; ++i) glArrayElement(i);
    glEnd();
    corners = {};
    glDisableClientState(GL_VERTEX_ARRAY);
}

using Immediate = CompatibilityTest;

TEST_F(Immediate, BatchesAndListsKeepEveryVertexsValues) {
    for (void (*commands)() :
         {changingTopologies, colorsInsideOnePrimitive, materialsInsideOnePrimitive, arraysThatChangeAfterwards}) {
        for (const bool listed : {false, true}) {
            SCOPED_TRACE(listed ? "from a list" : "at once");
            glClear(GL_COLOR_BUFFER_BIT);
            const GLuint list = listed ? compile(commands) : 0;
            glColor3f(0, 0, 1);
            listed ? glCallList(list) : commands();
            expectBands({kBlue, kBlue, kRed, kGreen});
        }
    }
}

TEST_F(Immediate, OnlyVertexCommandsMayFollowBegin) {
    glEnd();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glBegin(GL_QUADS);
    glTranslatef(1, 0, 0);
    bandVertices(0);
    glEnd();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    expectBands({kWhite, kTransparent, kTransparent, kTransparent});
}

using DisplayList = CompatibilityTest;

TEST_F(DisplayList, LeavesItsLastValuesCurrent) {
    const GLuint list = compile(changingTopologies);
    EXPECT_EQ(getVector(GL_CURRENT_COLOR), (Vector{1, 1, 1, 1}));
    glCallList(list);
    EXPECT_EQ(getVector(GL_CURRENT_COLOR), (Vector{0, 1, 0, 1}));
}

TEST_F(DisplayList, MayHoldPartOfAPrimitive) {
    const GLuint opening = compile([] { glBegin(GL_QUADS); }), corners = compile([] { bandVertices(1); });
    glCallLists(2, GL_UNSIGNED_INT, std::array{opening, corners}.data());
    glEnd();
    expectBands({kTransparent, kWhite, kTransparent, kTransparent});
}

TEST_F(DisplayList, KeepsImagesAsTheyWereUnpacked) {
    std::array<Color, 2> pixels = {kRed, kGreen};
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    const GLuint list = compile([&] { glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data()); });
    pixels = {};
    glCallList(list);
    EXPECT_TRUE(pixelIs(0, 0, kGreen));
}

TEST_F(DisplayList, RaisesErrorsWhenItRuns) {
    const GLuint list = compile([] { glDrawPixels(1, 1, GL_FOG, GL_UNSIGNED_BYTE, nullptr); });
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    glCallList(list);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

TEST_F(DisplayList, WholePrimitivesMayNotFollowBegin) {
    for (void (*command)() : {+[] { glRectf(-1, -1, 1, 1); }, +[] { glDrawArrays(GL_POINTS, 0, 1); }}) {
        const auto insideBand = [](auto action) {
            glBegin(GL_QUADS);
            action();
            bandVertices(0);
            glEnd();
        };
        glCallList(compile([&] { insideBand(command); }));
        EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
        const GLuint list = compile(command);
        insideBand([&] { glCallList(list); });
        EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
        expectBands({kWhite, kTransparent, kTransparent, kTransparent});
    }
}

TEST_F(DisplayList, RecursionStopsAtTheNestingLimit) {
    glNewList(7, GL_COMPILE);
    glTranslatef(1, 0, 0);
    glCallList(7);
    glEndList();
    glCallList(7);
    std::array<GLint, 16> matrix;
    glGetIntegerv(GL_MODELVIEW_MATRIX, matrix.data());
    EXPECT_EQ(matrix[12], getInteger(GL_MAX_LIST_NESTING));
}

TEST_F(DisplayList, NamesComeAndGoInRanges) {
    glNewList(~0u, GL_COMPILE);
    glEndList();
    const GLuint first = glGenLists(3);
    EXPECT_TRUE(glIsList(first + 2));
    glDeleteLists(first + 1, 0x7fffffff);
    EXPECT_TRUE(glIsList(first) && glIsList(~0u));
    EXPECT_FALSE(glIsList(first + 2));
}

TEST_F(DisplayList, IsSharedBetweenContexts) {
    const GLuint list = compile([] { drawBand(3); });
    const Context other(Api::Compatibility, {.share = &context});
    glCallList(list);
    expectBands({kTransparent, kTransparent, kTransparent, kWhite});
}

using AttributeStack = CompatibilityTest;

TEST_F(AttributeStack, RestoresOnlyTheNamedGroups) {
    glPushAttrib(GL_ENABLE_BIT | GL_LINE_BIT);
    glEnable(GL_LIGHT3);
    glEnable(GL_BLEND);
    glLineWidth(3);
    glPointSize(3);
    glPopAttrib();
    EXPECT_FALSE(glIsEnabled(GL_LIGHT3) || glIsEnabled(GL_BLEND));
    EXPECT_EQ(getInteger(GL_LINE_WIDTH), 1);
    EXPECT_EQ(getInteger(GL_POINT_SIZE), 3);

    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glEnableClientState(GL_NORMAL_ARRAY);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPopClientAttrib();
    EXPECT_FALSE(glIsEnabled(GL_NORMAL_ARRAY));
    EXPECT_EQ(getInteger(GL_UNPACK_ALIGNMENT), 1);
    glPopClientAttrib();
    EXPECT_TRUE(errorIs(GL_STACK_UNDERFLOW));
}

template <class Commands>
std::vector<GLfloat> feedbackOf(GLenum type, Commands commands) {
    std::vector<GLfloat> values(256);
    glFeedbackBuffer(static_cast<GLsizei>(values.size()), type, values.data());
    glRenderMode(GL_FEEDBACK);
    commands();
    values.resize(glRenderMode(GL_RENDER));
    return values;
}

using RenderMode = CompatibilityTest;

TEST_F(RenderMode, FeedbackIsClippedAndCulled) {
    glEnable(GL_CULL_FACE);
    const auto values = feedbackOf(GL_2D, [] {
        glRectf(1, -1, -1, 1);
        glPassThrough(5);
        glBegin(GL_LINE_STRIP);
        glVertex2f(0, 0);
        glVertex2f(0.5f, 0);
        glVertex2f(0.5f, 3);
        glEnd();
    });
    EXPECT_EQ(values, (std::vector<GLfloat>{GL_PASS_THROUGH_TOKEN, 5, GL_LINE_RESET_TOKEN, 32, 32, 48, 32,
                                            GL_LINE_TOKEN, 48, 32, 48, 64}));
    EXPECT_TRUE(allPixelsAre(kTransparent));
}

TEST_F(RenderMode, SelectionReportsNamesAndDepths) {
    std::array<GLuint, 5> buffer = {};
    const auto select = [&](GLsizei size) {
        glSelectBuffer(size, buffer.data());
        glRenderMode(GL_SELECT);
        glPushName(8);
        glRectf(2, 2, 3, 3);
        glPushName(9);
        glBegin(GL_TRIANGLES);
        glVertex3f(0, 0, -3);
        glVertex3f(1, 0, 3);
        glVertex3f(0, 1, 0);
        glEnd();
        return glRenderMode(GL_RENDER);
    };
    EXPECT_EQ(select(5), 1);
    EXPECT_EQ(buffer, (std::array<GLuint, 5>{2, 0, ~0u, 8, 9}));
    EXPECT_EQ(select(4), -1);
}

TEST_F(RenderMode, AnOutlineHasNoDiagonal) {
    std::array<GLuint, 8> buffer;
    glSelectBuffer(buffer.size(), buffer.data());
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glRenderMode(GL_SELECT);
    glRectf(-2, -2, 2, 2);
    EXPECT_EQ(glRenderMode(GL_RENDER), 0);
}

using Evaluator = CompatibilityTest;

TEST_F(Evaluator, CurvesPassThroughTheirBezierPoints) {
    const std::array<GLfloat, 12> points = {-1, -1, 0, 9, 0, 1, 0, 9, 1, -1, 0, 9};
    glCallList(compile([&] { glMap1f(GL_MAP1_VERTEX_3, 2, 4, 4, 3, points.data()); }));
    glEnable(GL_MAP1_VERTEX_3);
    glMapGrid1f(4, 2, 4);
    EXPECT_EQ(feedbackOf(GL_2D, [] { glEvalMesh1(GL_POINT, 1, 2); }),
              (std::vector<GLfloat>{GL_POINT_TOKEN, 16, 24, GL_POINT_TOKEN, 32, 32}));
}

TEST_F(Evaluator, PatchesHaveNormalsThatDoNotBecomeCurrent) {
    const std::array<GLdouble, 12> points = {-1, -1, 0, -1, 1, 0, 1, -1, 0, 1, 1, 0};
    glMap2d(GL_MAP2_VERTEX_3, 0, 1, 6, 2, 0, 1, 3, 2, points.data());
    for (const GLenum capability : {GL_MAP2_VERTEX_3, GL_AUTO_NORMAL, GL_LIGHTING, GL_LIGHT0}) glEnable(capability);
    glMapGrid2f(3, 0, 1, 5, 0, 1);
    glNormal3f(1, 0, 0);
    glEvalMesh2(GL_FILL, 0, 3, 0, 5);
    EXPECT_TRUE(allPixelsAre({214, 214, 214}, 1));
    EXPECT_EQ(getVector(GL_CURRENT_NORMAL), (Vector{1, 0, 0}));
}

using PixelRectangle = CompatibilityTest;

TEST_F(PixelRectangle, TheRasterPositionIsShadedAndClipped) {
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, Vector{}.data());
    glMaterialfv(GL_FRONT, GL_EMISSION, Vector{0.5f, 2, 0, 1}.data());
    glTranslatef(0.5f, 0, -0.5f);
    glRasterPos2f(0, 0);
    EXPECT_EQ(getVector(GL_CURRENT_RASTER_POSITION), (Vector{48, 32, 0.25f, 1}));
    EXPECT_EQ(getVector(GL_CURRENT_RASTER_COLOR), (Vector{0.5f, 1, 0, 1}));
    EXPECT_EQ(getVector(GL_CURRENT_RASTER_DISTANCE)[0], 0.5f);
    glRasterPos2f(1, 0);
    EXPECT_FALSE(getInteger(GL_CURRENT_RASTER_POSITION_VALID));
}

TEST_F(PixelRectangle, BitmapsTakeTheRasterColorAndAdvance) {
    glColor3f(1, 0, 0);
    glWindowPos2i(1, 0);
    glColor3f(0, 1, 0);
    const GLubyte bits = 0b10100000;
    for (int i = 0; i < 2; ++i) glBitmap(3, 1, 2, 0, 3, 0, &bits);
    EXPECT_EQ(readColors({0, 0, 6, 1}), (std::vector{kTransparent, kRed, kRed, kTransparent, kRed, kTransparent}));
}

TEST_F(PixelRectangle, ZoomStretchesAndMirrors) {
    const std::array pixels = {kWhite, kRed, kGreen, kBlue, kWhite, kBlack};
    glWindowPos2i(kSize * 5 / 4, 0);
    glPixelZoom(-kSize / 4.0f, kSize);
    glDrawPixels(pixels.size(), 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    expectBands({kWhite, kBlue, kGreen, kRed});

    glWindowPos2i(kSize / 4, 0);
    glPixelZoom(1, 1);
    glCopyPixels(0, 0, kSize, kSize, GL_COLOR);
    expectBands({kWhite, kWhite, kBlue, kGreen});
}

TEST_F(PixelRectangle, PixelsRunTheFragmentShader) {
    glUseProgram(linkProgram({{GL_FRAGMENT_SHADER, "void main() { gl_FragColor = gl_Color.bgra + gl_TexCoord[0]; }"}}));
    glTexCoord2f(0, 1);
    glWindowPos2i(0, 0);
    glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kRed);
    EXPECT_TRUE(pixelIs(0, 0, {0, 255, 255}));
}

TEST_F(PixelRectangle, DepthAndStencilObeyTheirMasks) {
    glClearStencil(0xff);
    glClear(GL_STENCIL_BUFFER_BIT);
    glStencilMask(0x3f);
    const GLuint pixel = 0x40000000 | 0x15;
    glDrawPixels(1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &pixel);
    GLuint result = 0;
    glReadPixels(0, 0, 1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &result);
    EXPECT_EQ(result, 0x400000d5u);
    EXPECT_TRUE(pixelIs(0, 0, kTransparent));
}

}  // namespace
}  // namespace tessera::test
