// Entry points, errors and debug output, and the queries of state.
#include <EGL/egl.h>

#include <array>
#include <cfenv>
#include <climits>
#include <sstream>

#include "api/harness.h"

namespace tessera::test {
namespace {

// Collects the current context's debug messages.
struct Messages {
    Messages() {
        glEnable(GL_DEBUG_OUTPUT);
        glDebugMessageCallback(receive, this);
    }
    ~Messages() { glDebugMessageCallback(nullptr, nullptr); }

    static void receive(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar* message, const void* self) {
        static_cast<const Messages*>(self)->texts.emplace_back(message);
    }
    mutable std::vector<std::string> texts;
};

template <class Result, class... Arguments>
void callWithZeros(const char* name, Result (*)(Arguments...)) {
    reinterpret_cast<Result (*)(Arguments...)>(eglGetProcAddress(name))(Arguments()...);
}

struct EntryPoint {
    const char* name;
    void (*call)(const char* name);
};

template <class Function>
void callAs(const char* name) {
    callWithZeros(name, static_cast<Function*>(nullptr));
}

using GLclampx = GLfixed;  // which only the headers of OpenGL ES 1 have

// All that the registry gives to our versions and advertised extensions.
constexpr EntryPoint kEntryPoints[] = {
#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments) {#name, callAs<Result parameters>},
#include "gl/entry_points.def"
#undef TESSERA_ENTRY_POINT
};

TEST(EntryPoints, AreAllBuiltAndSurviveZerosAndNullPointers) {
    for (const Api api : {Api::Compatibility, Api::Core, Api::Es, Api::Es1}) {
        const Context context(api);
        for (const auto& [name, call] : kEntryPoints) {
            const Messages messages;
            call(name);
            if (std::string_view(name) == "glBegin") glEnd();
            for (const std::string& text : messages.texts) EXPECT_EQ(text.find("no such function"), text.npos) << text;
        }
    }
}

using CoreState = CoreTest;
using LegacyState = CompatibilityTest;
using EsState = EsTest;

TEST_F(CoreState, AnotherApisCommandReportsItsName) {
    const Messages messages;
    glLoadIdentity();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    EXPECT_EQ(messages.texts, std::vector<std::string>{"GL_INVALID_OPERATION in glLoadIdentity: not part of OpenGL "
                                                       "4.6 with the core profile or of its extensions"});
}

TEST_F(LegacyState, TheImagingSubsetsBoundedQueriesAreErrors) {
    glGetnMinmaxARB(GL_MINMAX, GL_FALSE, GL_RGBA, GL_FLOAT, 0, nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
}

TEST_F(CoreState, TheEsLanguagesKeepTheirExtensions) {
    EXPECT_EQ(shaderLog(compileShader(GL_FRAGMENT_SHADER, R"(#version 310 es
        #extension GL_OES_sample_variables : require
        void main() { gl_SampleMask[0] = gl_SampleID; })")),
              "");
}

TEST_F(CoreState, TheBackBufferMayBeTheOnlyDrawBuffer) {
    const GLenum buffers[] = {GL_BACK, GL_NONE};
    glDrawBuffers(2, buffers);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glDrawBuffer(GL_NONE);
    glDrawBuffers(1, buffers);
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_TRUE(allPixelsAre(kGreen));
}

TEST_F(CoreState, RemovedCommandsAndEnumerantsAreErrors) {
    glShadeModel(GL_FLAT);
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    glEnable(GL_ALPHA_TEST);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    getInteger(GL_LINE_STIPPLE_PATTERN);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    EXPECT_EQ(glGetString(GL_EXTENSIONS), nullptr);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
}

TEST_F(EsState, HasNoDesktopState) {
    for (const GLenum name : {GL_PROGRAM_POINT_SIZE, GL_MULTISAMPLE, GL_PRIMITIVE_RESTART}) {
        glEnable(name);
        EXPECT_TRUE(errorIs(GL_INVALID_ENUM)) << name;
    }
    EXPECT_TRUE(hasExtension("GL_OES_mapbuffer"));
    EXPECT_FALSE(hasExtension("GL_ARB_sync"));
}

TEST_F(LegacyState, OnlyTheFirstErrorIsKept) {
    glLineWidth(0);
    glCullFace(GL_CW);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

TEST_F(LegacyState, CommandsInsideBeginChangeNothing) {
    glBegin(GL_POINTS);
    glDepthFunc(GL_GREATER);
    glEnd();
    EXPECT_TRUE(errorIs(GL_INVALID_OPERATION));
    EXPECT_EQ(getInteger(GL_DEPTH_FUNC), GL_LESS);
}

TEST_F(LegacyState, BothListsOfExtensionsAgree) {
    std::istringstream words(reinterpret_cast<const char*>(glGetString(GL_EXTENSIONS)));
    GLint count = 0;
    for (std::string word; words >> word; ++count)
        EXPECT_EQ(word, reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, count)));
    EXPECT_EQ(count, getInteger(GL_NUM_EXTENSIONS));
}

TEST_F(LegacyState, QueriesConvertBetweenTypes) {
    glLineWidth(2.6f);
    EXPECT_EQ(getInteger(GL_LINE_WIDTH), 3);

    std::array<GLint, 4> color = {};
    glBlendColor(0, 0.5f, 1, 7);
    glGetIntegerv(GL_BLEND_COLOR, color.data());
    EXPECT_EQ(color, (std::array{0, INT_MAX / 2, INT_MAX, INT_MAX}));

    GLint64 wide = 0;
    glGetInteger64v(GL_MAX_ELEMENT_INDEX, &wide);
    EXPECT_EQ(wide, UINT_MAX);
    EXPECT_EQ(getInteger(GL_MAX_ELEMENT_INDEX), INT_MAX);
    EXPECT_EQ(getInteger(GL_STENCIL_WRITEMASK), -1);

    GLboolean truth = GL_FALSE;
    glGetBooleanv(GL_LINE_WIDTH, &truth);
    EXPECT_EQ(truth, GL_TRUE);
    GLdouble real = 0;
    glGetDoublev(GL_DITHER, &real);
    EXPECT_EQ(real, 1.0);
}

TEST_F(LegacyState, ConversionsIgnoreTheCallersRoundingMode) {
    const auto convertIn = [](int mode) {
        std::array<GLfloat, 4> value = {};
        std::fesetround(mode);
        glVertexAttrib4Nusv(1, std::array<GLushort, 4>{1, 77, 4321, 65534}.data());
        glGetVertexAttribfv(1, GL_CURRENT_VERTEX_ATTRIB, value.data());
        EXPECT_EQ(std::fegetround(), mode);
        std::fesetround(FE_TONEAREST);
        return value;
    };
    EXPECT_EQ(convertIn(FE_UPWARD), convertIn(FE_DOWNWARD));
}

TEST_F(CoreState, DrawBuffersBlendSeparately) {
    glEnable(GL_BLEND);
    glDisablei(GL_BLEND, 0);
    glBlendFunci(3, GL_DST_COLOR, GL_ONE);
    EXPECT_FALSE(glIsEnabled(GL_BLEND));
    EXPECT_TRUE(glIsEnabledi(GL_BLEND, 7));
    GLint factor = 0;
    glGetIntegeri_v(GL_BLEND_SRC_RGB, 3, &factor);
    EXPECT_EQ(factor, GL_DST_COLOR);
    EXPECT_EQ(getInteger(GL_BLEND_SRC_RGB), GL_ONE);
    glGetIntegeri_v(GL_BLEND_SRC_RGB, getInteger(GL_MAX_DRAW_BUFFERS), &factor);
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

TEST_F(CoreState, AScissorBoxAtTheEndOfTheIntegersDoesNotWrap) {
    glEnable(GL_SCISSOR_TEST);
    glClearColor(1, 0, 0, 1);
    glScissor(INT_MAX, INT_MAX, INT_MAX, INT_MAX);
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_TRUE(allPixelsAre(kTransparent));
    glScissor(-5, -5, INT_MAX, INT_MAX);
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_TRUE(allPixelsAre(kRed));
}

TEST_F(CoreState, AnErrorsMessageNamesTheCommandAndTheValue) {
    const Messages messages;
    glDepthFunc(GL_FRONT);
    EXPECT_TRUE(errorIs(GL_INVALID_ENUM));
    EXPECT_EQ(messages.texts,
              std::vector<std::string>{"GL_INVALID_ENUM in glDepthFunc: GL_FRONT is not a valid comparison"});
}

TEST_F(CoreState, ADebugGroupsFiltersEndWithIt) {
    const auto say = [](GLuint id, const char* text) {
        glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, id, GL_DEBUG_SEVERITY_HIGH, -1, text);
    };
    const Messages messages;
    const GLuint silenced = 5;
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group");
    glDebugMessageControl(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, GL_DONT_CARE, 1, &silenced, GL_FALSE);
    say(silenced, "hidden");
    say(6, "other");
    glPopDebugGroup();
    say(silenced, "again");
    EXPECT_EQ(messages.texts, (std::vector<std::string>{"group", "other", "group", "again"}));
    glPopDebugGroup();
    EXPECT_TRUE(errorIs(GL_STACK_UNDERFLOW));
}

TEST_F(CoreState, LabelsAreCutToTheClientsBuffer) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glObjectLabel(GL_BUFFER, buffer, -1, "vertices");
    std::array<char, 5> label = {};
    GLsizei length = 0;
    glGetObjectLabel(GL_BUFFER, buffer, label.size(), &length, label.data());
    EXPECT_STREQ(label.data(), "vert");
    EXPECT_EQ(length, 4);
    glObjectLabel(GL_TEXTURE, buffer, -1, "none");
    EXPECT_TRUE(errorIs(GL_INVALID_VALUE));
}

}  // namespace
}  // namespace tessera::test
