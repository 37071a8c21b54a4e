// OSMesa, in a program that links libOSMesa.so.8 and no other GL library.
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

#include "winsys/osmesa/api.h"

#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments) extern "C" Result name parameters;
#include "fronts/osmesa.def"

namespace tessera::osmesa {
namespace {

using Bytes = std::vector<uint8_t>;
constexpr uint32_t kOpaqueRed = 0xff0000ff, kOpaqueBlue = 0xffff0000;

class OsMesa : public testing::Test {
protected:
    void TearDown() override { OSMesaDestroyContext(context); }

    void start(void* newContext, void* buffer, GLenum type = GL_UNSIGNED_BYTE, int width = 2, int height = 2) {
        OSMesaDestroyContext(std::exchange(context, newContext));
        ASSERT_TRUE(OSMesaMakeCurrent(context, buffer, type, width, height));
        ASSERT_TRUE(std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("Tessera"));
    }
    void startRgba() { start(OSMesaCreateContext(kRgba, nullptr), pixels.data()); }

    // Red in the bottom left pixel of four, at depth 0.25, and blue elsewhere.
    static void drawCornerMark() {
        glEnable(GL_DEPTH_TEST);
        glClearColor(0, 0, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glLoadIdentity();
        glTranslatef(0, 0, -0.5f);
        glColor3f(1, 0, 0);
        glRectf(-1, -1, 0, 0);
    }
    static int integer(GLint name) {
        GLint value = -1;
        OSMesaGetIntegerv(name, &value);
        return value;
    }

    void* context = nullptr;
    std::array<uint32_t, 6> pixels = {};
    const std::array<uint32_t, 6> untouched = {}, marked = {kOpaqueRed, kOpaqueBlue, kOpaqueBlue, kOpaqueBlue};
};

template <class Value>
Bytes bytesOf(std::initializer_list<Value> values) {
    Bytes bytes(values.size() * sizeof(Value));
    std::memcpy(bytes.data(), values.begin(), bytes.size());
    return bytes;
}

TEST_F(OsMesa, EachFormatAndTypeHasItsLayout) {
    const struct {
        int format;
        GLenum type;
        Bytes pixel;
    } cases[] = {
        {kRgba, GL_UNSIGNED_BYTE, {255, 51, 0, 102}},
        {kBgra, GL_UNSIGNED_BYTE, {0, 51, 255, 102}},
        {kArgb, GL_UNSIGNED_BYTE, {102, 255, 51, 0}},
        {kRgb, GL_UNSIGNED_BYTE, {255, 51, 0}},
        {kBgr, GL_UNSIGNED_BYTE, {0, 51, 255}},
        {kRgb565, GL_UNSIGNED_SHORT_5_6_5, bytesOf<uint16_t>({31 << 11 | 13 << 5})},
        {kRgba, GL_UNSIGNED_SHORT, bytesOf<uint16_t>({65535, 13107, 0, 26214})},
        {kBgr, GL_UNSIGNED_SHORT, bytesOf<uint16_t>({0, 13107, 65535})},
        {kRgba, GL_FLOAT, bytesOf({1.f, 0.2f, 0.f, 0.4f})},
        {kArgb, GL_FLOAT, bytesOf({0.4f, 1.f, 0.2f, 0.f})},
        {kRgb, GL_FLOAT, bytesOf({1.f, 0.2f, 0.f})},
    };
    for (const auto& [format, type, pixel] : cases) {
        Bytes expected;
        for (int i = 0; i < 9; ++i) expected.insert(expected.end(), pixel.begin(), pixel.end());
        expected.push_back(77);
        Bytes buffer(expected.size(), 77);
        start(OSMesaCreateContext(format, nullptr), buffer.data(), type, 3, 3);
        glClearColor(1, 0.2f, 0, 0.4f);
        glClear(GL_COLOR_BUFFER_BIT);
        glFinish();
        EXPECT_EQ(buffer, expected) << "format " << format << ", type " << type;
    }
}

TEST_F(OsMesa, TheBufferIsWrittenAtAFlushAFinishOrAReadBack) {
    void (*const triggers[])() = {glFlush, glFinish, [] {
                                      uint32_t pixel = 0;
                                      glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
                                  }};
    startRgba();
    for (const auto trigger : triggers) {
        pixels = {};
        drawCornerMark();
        trigger();
        EXPECT_EQ(pixels, marked);
    }
}

TEST_F(OsMesa, TheBufferIsLeftAloneOnRebindingReleaseAndDestruction) {
    std::array<uint32_t, 6> second = {};
    startRgba();
    drawCornerMark();
    ASSERT_TRUE(OSMesaMakeCurrent(context, second.data(), GL_UNSIGNED_BYTE, 2, 2));
    glFlush();
    EXPECT_EQ(second, marked);

    second = {};
    drawCornerMark();
    ASSERT_TRUE(OSMesaMakeCurrent(context, pixels.data(), GL_UNSIGNED_BYTE, 3, 2));
    drawCornerMark();
    EXPECT_TRUE(OSMesaMakeCurrent(nullptr, nullptr, 0, 0, 0));
    EXPECT_EQ(OSMesaGetCurrentContext(), nullptr);
    OSMesaDestroyContext(context);
    EXPECT_EQ(pixels, untouched);
    EXPECT_EQ(second, untouched);
}

TEST_F(OsMesa, RowsFollowThePixelStore) {
    startRgba();
    OSMesaPixelStore(kYUp, 0);
    OSMesaPixelStore(kRowLength, 3);
    drawCornerMark();
    glFinish();
    EXPECT_EQ(pixels, (std::array<uint32_t, 6>{kOpaqueBlue, kOpaqueBlue, 0, kOpaqueRed, kOpaqueBlue, 0}));
    const std::pair<int, int> expected[] = {
        {kYUp, 0}, {kRowLength, 3}, {kWidth, 2}, {kFormat, kRgba}, {kType, GL_UNSIGNED_BYTE}};
    for (const auto& [name, value] : expected) EXPECT_EQ(integer(name), value);
}

TEST_F(OsMesa, BothBuffersCanBeAskedFor) {
    start(OSMesaCreateContextExt(kRgba, 16, 0, 0, nullptr), pixels.data());
    drawCornerMark();
    GLint width = 0, height = 0, detail = 0;
    void* buffer = nullptr;
    ASSERT_TRUE(OSMesaGetDepthBuffer(context, &width, &height, &detail, &buffer));
    ASSERT_EQ(std::tuple(width, height, detail), std::tuple(2, 2, 2));
    EXPECT_EQ(static_cast<uint16_t*>(buffer)[0], 0x4000);
    EXPECT_EQ(static_cast<uint16_t*>(buffer)[3], 0xffff);
    ASSERT_TRUE(OSMesaGetColorBuffer(context, &width, &height, &detail, &buffer));
    EXPECT_EQ(buffer, pixels.data());
    EXPECT_EQ(detail, kRgba);
}

TEST_F(OsMesa, AttributesChooseTheProfileAndContextsShare) {
    const int core[] = {kProfile, kCoreProfile, kMajorVersion, 3, kMinorVersion, 3, 0};
    start(OSMesaCreateContextAttribs(core, nullptr), pixels.data());
    GLint profile = 0;
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    EXPECT_EQ(profile, GL_CONTEXT_CORE_PROFILE_BIT);
    const GLuint program = reinterpret_cast<PFNGLCREATEPROGRAMPROC>(OSMesaGetProcAddress("glCreateProgram"))();
    start(OSMesaCreateContextAttribs(core, context), pixels.data());
    EXPECT_TRUE(glIsProgram(program));
}

TEST_F(OsMesa, AContextMovesToAnotherThreadWithoutARelease) {
    startRgba();
    std::thread([&] {
        ASSERT_TRUE(OSMesaMakeCurrent(context, pixels.data(), GL_UNSIGNED_BYTE, 2, 2));
        drawCornerMark();
        glFinish();
    }).join();
    EXPECT_EQ(pixels, marked);
}

TEST_F(OsMesa, MistakesAreRefused) {
    const int unknown[] = {0x999, 1, 0}, tooNew[] = {kMajorVersion, 4, kMinorVersion, 7, 0};
    EXPECT_EQ(OSMesaCreateContextAttribs(unknown, nullptr), nullptr);
    EXPECT_EQ(OSMesaCreateContextAttribs(tooNew, nullptr), nullptr);
    EXPECT_EQ(OSMesaCreateContext(GL_COLOR_INDEX, nullptr), nullptr);
    EXPECT_EQ(OSMesaCreateContext(kRgba, pixels.data()), nullptr);
    EXPECT_EQ(OSMesaGetProcAddress("glNoSuchFunction"), nullptr);
    context = OSMesaCreateContext(kRgba, nullptr);
    EXPECT_FALSE(OSMesaMakeCurrent(context, nullptr, GL_UNSIGNED_BYTE, 1, 1));
    EXPECT_FALSE(OSMesaMakeCurrent(context, pixels.data(), GL_UNSIGNED_SHORT_5_6_5, 1, 1));
    EXPECT_FALSE(OSMesaMakeCurrent(context, pixels.data(), GL_UNSIGNED_BYTE, 0, 1));
    EXPECT_FALSE(OSMesaMakeCurrent(context, pixels.data(), GL_UNSIGNED_BYTE, integer(kMaxWidth) + 1, 1));
    EXPECT_EQ(glGetString(GL_VERSION), nullptr);
}

TEST_F(OsMesa, NoWindowSystemEntersTheProcess) {
    startRgba();
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        for (const char* name : {"libEGL", "libGL", "libX11", "libxcb", "libwayland"})
            EXPECT_EQ(line.find(name), std::string::npos) << line;
    }
}

}  // namespace
}  // namespace tessera::osmesa
