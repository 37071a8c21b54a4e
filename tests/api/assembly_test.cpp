// ARB_vertex_program and ARB_fragment_program: their objects, and what their instructions and bindings compute.
#include <array>
#include <cmath>

#include "api/harness.h"

namespace tessera::test {
namespace {

using Vector = std::array<float, 4>;
constexpr GLenum kVertex = GL_VERTEX_PROGRAM_ARB, kFragment = GL_FRAGMENT_PROGRAM_ARB;

const char* errorString() { return reinterpret_cast<const char*>(glGetString(GL_PROGRAM_ERROR_STRING_ARB)); }

void loadString(GLenum target, const std::string& text) {
    glProgramStringARB(target, GL_PROGRAM_FORMAT_ASCII_ARB, static_cast<GLsizei>(text.size()), text.data());
}

void load(GLenum target, const std::string& body) {
    loadString(target, (target == kVertex ? "!!ARBvp1.0\n" : "!!ARBfp1.0\n") + body + "\nEND");
    EXPECT_TRUE(errorIs(GL_NO_ERROR)) << body << ": " << errorString();
    glEnable(target);
}

GLint assemblyInteger(GLenum target, GLenum name) {
    GLint value = -1;
    glGetProgramivARB(target, name, &value);
    return value;
}

class Assembly : public CompatibilityTest {
protected:
    static void drawToFloats() {
        GLuint framebuffer = 0, renderbuffer = 0;
        glGenFramebuffers(1, &framebuffer);
        glGenRenderbuffers(1, &renderbuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, 2, 2);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    }

    // Runs statements that leave their answer in the temporary `r`.
    static void loadComputation(GLenum target, const std::string& statements) {
        const bool inVertex = target == kVertex;
        load(kVertex, "TEMP r; MOV result.position, vertex.position;" +
                          (inVertex ? statements + "MOV result.texcoord, r;" : ""));
        load(kFragment,
             inVertex ? "MOV result.color, fragment.texcoord;" : "TEMP r;" + statements + "MOV result.color, r;");
    }

    static testing::AssertionResult computes(const Vector& expected) {
        drawRectangle();
        Vector actual = {};
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, actual.data());
        for (size_t i = 0; i < 4; ++i) {
            if (!(std::abs(actual[i] - expected[i]) < 1e-4f))
                return testing::AssertionFailure() << "it computes " << testing::PrintToString(actual);
        }
        return testing::AssertionSuccess();
    }
};

struct Computation {
    GLenum target;
    const char* statements;
    Vector expected;
};

TEST_F(Assembly, InstructionsComputeWhatTheSpecificationSays) {
    constexpr Computation kComputations[] = {
        {kVertex, "ABS r, a;", {1, 2, 0.5f, 4}},
        {kVertex, "ADD r, a, -b.wzyx;", {0, -1, -2.5f, 2}},
        {kVertex, "MAD r, a, b, 1; SUB r.xz, r, b;", {1, -5, 1.5f, 5}},
        {kVertex, "DP3 r.x, a, b; DP4 r.y, a, b; DPH r.z, a, b; MUL r.w, a, a;", {-4.5f, -0.5f, -3.5f, 16}},
        {kVertex, "DST r, a, b;", {1, -6, 0.5f, 1}},
        {kVertex, "MOV r, a; XPD r.xyz, r, b;", {0.5f, 2, 7, 4}},
        {kVertex, "FLR r.xy, -1.7; FRC r.zw, -1.7;", {-2, -2, 0.3f, 0.3f}},
        {kVertex, "MIN r.xy, a, b; MAX r.zw, a, b;", {1, -2, 0.5f, 4}},
        {kVertex, "SGE r.xy, a, 1; SLT r.zw, a, 4;", {1, 0, 1, 0}},
        {kVertex, "RCP r.x, a.w; RSQ r.y, -a.w; EX2 r.z, a.y; LG2 r.w, a.z;", {0.25f, 0.5f, 0.25f, -1}},
        {kVertex, "EXP r, -a.z;", {0.5f, 0.5f, 0.70711f, 1}},
        {kVertex, "LOG r, -b.y;", {1, 1.5f, 1.58496f, 1}},
        {kVertex, "POW r, b.y, b.x;", {9, 9, 9, 9}},
        {kVertex, "LIT r, a.xzzw;", {1, 1, 0.0625f, 1}},
        {kVertex, "LIT r, {0.5, 0, 0, 0};", {1, 0.5f, 1, 1}},
        {kVertex, "LIT r, -a.xyyw;", {1, 0, 0, 1}},
        {kVertex, "SWZ r, a, -w, 0, -1, y;", {-4, 0, -1, -2}},
        {kVertex, "ADDRESS i; PARAM p[] = {5, program.env[0..1]}; ARL i.x, -a.z; MOV r, p[i.x + 3];", {2, 3, -1, 1}},
        {kVertex, "ADDRESS i; PARAM p[] = {5, 6}; ARL i.x, a.y; ADD r, p[i.x], p[i.x + 4];", {0, 0, 0, 0}},
        {kFragment, "CMP r, a, 7, b;", {2, 7, -1, 1}},
        {kFragment, "LRP r, a.b, a, b;", {1.5f, 0.5f, -0.25f, 2.5f}},
        {kFragment, "MOV_SAT r, a;", {1, 0, 0.5f, 1}},
        {kFragment, "SCS r.xy, a.x; SIN r.z, a.y; COS r.w, a.y;", {0.5403f, 0.84147f, -0.9093f, -0.41615f}},
        {kFragment, "MOV r, fragment.position;", {0.5f, 0.5f, 0.5f, 1}},
    };
    drawToFloats();
    const float operands[] = {1, -2, 0.5f, 4, 2, 3, -1, 1};
    for (const GLenum target : {kVertex, kFragment}) glProgramEnvParameters4fvEXT(target, 0, 2, operands);
    for (const auto& [target, statements, expected] : kComputations) {
        loadComputation(target, std::string("PARAM a = program.env[0]; PARAM b = program.env[1];") + statements);
        EXPECT_TRUE(computes(expected)) << statements;
    }
}

TEST_F(Assembly, BindingsReadTheFixedFunctionState) {
    const Vector color = {0.5f, 0.25f, 1, 0.75f};
    glLightfv(GL_LIGHT2, GL_DIFFUSE, color.data());
    glLightf(GL_LIGHT2, GL_SPOT_EXPONENT, 9);
    glMaterialfv(GL_BACK, GL_DIFFUSE, color.data());
    glFogf(GL_FOG_END, 4);
    glDepthRange(0.25, 1);
    glMatrixMode(GL_MATRIX3_ARB);
    glTranslatef(1, 2, 3);
    drawToFloats();
    constexpr Computation kBindings[] = {
        {kVertex, "state.light[2].attenuation", {1, 0, 0, 9}},
        {kVertex, "state.lightprod[2].back.diffuse", {0.25f, 0.0625f, 1, 0.75f}},
        {kVertex, "state.lightmodel.back.scenecolor", {0.04f, 0.04f, 0.04f, 0.75f}},
        {kVertex, "state.texgen[1].object.t", {0, 1, 0, 0}},
        {kVertex, "state.matrix.program[3].row[1]", {0, 1, 0, 2}},
        {kVertex, "state.matrix.program[3].invtrans.row[3]", {-1, -2, -3, 1}},
        {kVertex, "vertex.normal", {0, 0, 1, 1}},
        {kFragment, "state.fog.params", {1, 0, 4, 0.25f}},
        {kFragment, "state.depth.range", {0.25f, 1, 0.75f, 1}},
    };
    for (const auto& [target, binding, expected] : kBindings) {
        loadComputation(target, std::string("MOV r, ") + binding + ";");
        EXPECT_TRUE(computes(expected)) << binding;
    }
    glDepthRange(0, 0.5);
    EXPECT_TRUE(computes({0, 0.5f, 0.5f, 1}));
}

TEST_F(Assembly, LocalParametersBelongToTheProgram) {
    for (const GLuint name : {7, 8}) {
        glBindProgramARB(kFragment, name);
        glProgramLocalParameter4fARB(kFragment, 90, name == 7, 0, 0, 1);
        load(kFragment, "ADD result.color, program.local[90], program.env[3];");
    }
    glProgramEnvParameter4dARB(kFragment, 3, 0, 1, 0, 0);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
    glBindProgramARB(kFragment, 7);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre({255, 255, 0}));

    glProgramLocalParameter4fARB(kFragment, assemblyInteger(kFragment, GL_MAX_PROGRAM_LOCAL_PARAMETERS_ARB), 0, 0, 0,
                                 0);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
    glBindProgramARB(kVertex, 7);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    const GLuint bound = 7;
    glDeleteProgramsARB(1, &bound);
    EXPECT_EQ(assemblyInteger(kFragment, GL_PROGRAM_BINDING_ARB), 0);
    EXPECT_FALSE(glIsProgramARB(7));
}

TEST_F(Assembly, AStringThatFailsLeavesTheProgramAsItWas) {
    glEnable(kFragment);
    drawRectangle();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));

    load(kFragment, "MOV result.color, {0, 1, 0};");
    EXPECT_EQ(getInteger(GL_PROGRAM_ERROR_POSITION_ARB), -1);
    loadString(kFragment, "!!ARBfp1.0 MOV x, 1; END");
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    EXPECT_EQ(getInteger(GL_PROGRAM_ERROR_POSITION_ARB), 15);
    EXPECT_STREQ(errorString(), "line 1, column 16: 'x' is not declared");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(Assembly, EachStageIsGlslThenAssemblyThenFixed) {
    glColor3f(1, 0, 0);
    load(kVertex, "MOV result.position, vertex.position; MOV result.color, {0, 1, 0};");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));

    load(kFragment, "MOV result.color, fragment.color.brga;");
    glUseProgram(
        linkProgram({{GL_VERTEX_SHADER, "void main() { gl_Position = gl_Vertex; gl_FrontColor = vec4(1); }"}}));
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
    glUseProgram(0);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kBlue));
    glDisable(kVertex);
    glDisable(kFragment);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kRed));
}

TEST_F(Assembly, InvariantPositionsHaveTheDepthAndClippingOfFixedFunction) {
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.3, 0.31, -0.29, 0.3, 0.7, 9);
    glMatrixMode(GL_MODELVIEW);
    glTranslatef(0.1f, 0, -2.3f);
    glRotatef(37, 1, 0.3f, 0.2f);
    const GLdouble plane[] = {1, 0.4, 0, 0.3};
    glClipPlane(GL_CLIP_PLANE0, plane);
    glEnable(GL_CLIP_PLANE0);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    drawRectangle();
    const std::vector<Color> fixed = readColors();
    ASSERT_EQ(colorAt(kSize / 2, kSize / 2), kWhite);

    glClear(GL_COLOR_BUFFER_BIT);
    glDepthFunc(GL_EQUAL);
    load(kVertex, "OPTION ARB_position_invariant; MOV result.color, 1;");
    drawRectangle();
    EXPECT_EQ(readColors(), fixed);
}

TEST_F(Assembly, FragmentsCanBeKilledAndFogged) {
    const Vector blue = {0, 0, 1, 1};
    glFogfv(GL_FOG_COLOR, blue.data());
    load(kVertex, "MOV result.position, vertex.position; MOV result.fogcoord, 0.25;");
    load(kFragment,
         "OPTION ARB_fog_linear; TEMP t; SUB t, fragment.position.x, 32; KIL t; MOV result.color, {2, 0, 0};");
    drawRectangle();
    EXPECT_TRUE(areaIs({0, 0, 32, kSize}, kTransparent));
    EXPECT_TRUE(areaIs({32, 0, 32, kSize}, {191, 0, 64}, 1));
}

}  // namespace
}  // namespace tessera::test
