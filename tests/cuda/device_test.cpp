// The CUDA device as a program meets it: beside the CPU device, and beside the program's own use of CUDA.
#include <bit>
#include <cstdlib>
#include <optional>
#include <random>
#include <set>

#include "cuda/fixture.h"

namespace tessera::test {
namespace {

constexpr GLenum kDevicePointer = 0x8F1D;

void drawGradient() {
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    useProgram("#version 330\nin vec4 position; out vec2 at; void main() { gl_Position = position; at = position.xy; }",
               "#version 330\nin vec2 at; out vec4 color; void main() { color = vec4(sin(9 * at), length(at), 1); }");
    drawRectangle(-0.9f, -0.7f, 0.8f, 0.6f);
}

void drawSlopeOffscreen(GLenum depthFormat, GLsizei width, GLsizei height) {
    GLuint framebuffer = 0;
    std::array<GLuint, 2> images = {};
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, images.data());
    const GLenum depthPoint = depthFormat == GL_DEPTH_COMPONENT16 ? GL_DEPTH_ATTACHMENT : GL_DEPTH_STENCIL_ATTACHMENT;
    for (const size_t i : {0, 1}) {
        glBindRenderbuffer(GL_RENDERBUFFER, images[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, i == 0 ? GL_RGBA8 : depthFormat, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i == 0 ? GL_COLOR_ATTACHMENT0 : depthPoint, GL_RENDERBUFFER,
                                  images[i]);
    }
    glViewport(0, 0, width, height);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    useFragmentBody("color = vec4(fract(place * 3.1), place.x, 1); gl_FragDepth = fract(place.x * 1.3 + place.y);");
    drawRectangle();
}

cuda::Address bindNewPackBuffer(size_t bytes) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_PACK_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_COPY);
    GLint64 pointer = -1;
    glGetBufferParameteri64v(GL_PIXEL_PACK_BUFFER, kDevicePointer, &pointer);
    return static_cast<cuda::Address>(pointer);
}

TEST_F(CudaDevice, DrawsWhatTheCpuDrawsInTheSameProcess) {
    drawGradient();
    const Context onCpu(Api::Core);
    ASSERT_TRUE(renderer().starts_with("Tessera (CPU"));
    drawGradient();
    const std::vector<Color> expected = readColors();
    EXPECT_TRUE(hasExtension("GL_TESSERA_device_pointer"));
    EXPECT_EQ(bindNewPackBuffer(16), 0u);
    context->makeCurrent();
    EXPECT_EQ(readColors(), expected);
    EXPECT_NE(expected.front(), expected[expected.size() / 2 + kSize / 2]);
}

TEST_F(CudaDevice, ReadsPixelsToADevicePointer) {
    drawGradient();
    const std::vector<Color> expected = readColors();
    std::vector<Color> actual(expected.size());
    const cuda::Address pointer = bindNewPackBuffer(4 * actual.size());
    const cuda::Gpu::Scope scope(*gpu);
    const cuda::Stream stream;
    const auto download = [&] {
        glFinish();
        stream.download(actual.data(), pointer, 4 * actual.size());
        stream.finish();
    };
    glReadPixels(0, 0, kSize, kSize, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    download();
    EXPECT_EQ(actual, expected);

    // The host converts this format, and the result still reaches the pointer.
    glReadPixels(0, 0, 1, 1, GL_BLUE, GL_FLOAT, nullptr);
    download();
    EXPECT_EQ(std::bit_cast<float>(actual[0]), 1.0f);
    EXPECT_EQ(actual.back(), expected.back());
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
}

TEST_F(CudaDevice, SeesWhatCudaWritesToADevicePointer) {
    const cuda::Address pointer = bindNewPackBuffer(sizeof(Color));
    const cuda::Gpu::Scope scope(*gpu);
    const cuda::Stream stream;
    for (const Color& written : {kGreen, kRed}) {
        stream.upload(pointer, &written, sizeof written);
        stream.finish();
        Color seen;
        glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, sizeof seen, &seen);
        EXPECT_EQ(seen, written);
    }
}

TEST_F(CudaDevice, GoesOnAfterRunningOutOfMemory) {
    drawGradient();
    const std::vector<Color> before = readColors();
    std::vector<GLuint> textures = takeAllMemory();
    glDeleteTextures(static_cast<GLsizei>(textures.size()), textures.data());
    drawGradient();
    EXPECT_EQ(readColors(), before);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
}

// Odd sizes, to the client's memory and to a buffer, with and without padding between the rows.
TEST_F(CudaDevice, PacksRgbAndDepthAsTheCpuDoes) {
    const auto readAll = [] {
        std::vector<std::vector<uint8_t>> all;
        for (const GLenum depthFormat : {GL_DEPTH_COMPONENT16, GL_DEPTH24_STENCIL8, GL_DEPTH32F_STENCIL8}) {
            drawSlopeOffscreen(depthFormat, 259, 261);
            for (const GLint alignment : {1, 4}) {
                glPixelStorei(GL_PACK_ALIGNMENT, alignment);
                for (const GLsizei width : {1, 7, 258}) {
                    for (const GLenum format : {GL_RGB, GL_DEPTH_COMPONENT}) {
                        const GLenum type = format == GL_RGB ? GL_UNSIGNED_BYTE : GL_FLOAT;
                        std::vector<uint8_t> bytes(size_t{4} * width * 260 + 8, 9);
                        glReadPixels(1, 1, width, 260, format, type, bytes.data());
                        all.push_back(bytes);
                        GLuint buffer = 0;
                        glGenBuffers(1, &buffer);
                        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
                        glBufferData(GL_PIXEL_PACK_BUFFER, std::ssize(bytes), bytes.data(), GL_STREAM_READ);
                        glReadPixels(1, 0, width, 260, format, type, reinterpret_cast<void*>(4));
                        glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, std::ssize(bytes), bytes.data());
                        glDeleteBuffers(1, &buffer);
                        all.push_back(bytes);
                    }
                }
            }
        }
        EXPECT_TRUE(errorIs(GL_NO_ERROR));
        return all;
    };
    const auto actual = readAll();
    const Context onCpu(Api::Core);
    EXPECT_TRUE(actual == readAll());
    EXPECT_GT(std::set(actual.back().begin(), actual.back().end()).size(), 200u);
}

// Its plane of stencil comes only now, and the image moves for that.
TEST_F(CudaDevice, KeepsTheDepthsOfALargeImageWhenItsStencilIsFirstUsed) {
    drawSlopeOffscreen(GL_DEPTH24_STENCIL8, 600, 500);
    const float depth = depthAt(20, 30);
    EXPECT_LT(depth, 1);
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    glDisable(GL_DEPTH_TEST);
    glViewport(0, 0, 32, 32);
    drawRectangle();
    std::array<GLuint, 2> stencil = {};
    glReadPixels(31, 5, 2, 1, GL_STENCIL_INDEX, GL_UNSIGNED_INT, stencil.data());
    EXPECT_EQ(stencil, (std::array<GLuint, 2>{1, 0}));
    EXPECT_EQ(depthAt(20, 30), depth);
}

TEST_F(CudaDevice, KeepsLittleMemoryAfterAShaderWithALargeArray) {
    const auto freeBytes = [&] {
        const cuda::Gpu::Scope scope(*gpu);
        size_t free = 0, total = 0;
        cuda::check(cuda::driver().memGetInfo(&free, &total));
        return static_cast<int64_t>(free);
    };
    drawGradient();
    glFinish();
    const int64_t before = freeBytes();
    const int size = isEmulated() ? 20 : 1000;
    const Context large(Api::Core, {.width = size, .height = size, .device = deviceOn(0)});
    useFragmentBody(
        "float table[4096]; int own = int(gl_FragCoord.x) * 4 + number; table[own] = gl_FragCoord.y; table[4095 - own] "
        "+= 1;"
        "color = vec4(table[own + 1], table[own + number] == gl_FragCoord.y && table[4095 - own - number] == 1, 0, "
        "1);");
    drawRectangle();
    EXPECT_TRUE(areaIs({0, 0, std::min(size, 500), size}, kGreen));
    EXPECT_LT(before - freeBytes(), 512 << 20);
}

// Contexts that share no objects have a connection each, and the surface passes between those.
TEST_F(CudaDevice, ContextsTakeTurnsWithAMultisampledSurface) {
    const auto drawInTurns = [](void* device) {
        const Context first(Api::Core, {.samples = 4, .device = device});
        EGLSurface surface = eglGetCurrentSurface(EGL_DRAW);
        drawGradient();
        for (const float left : {-0.31f, 0.27f}) {
            const Context other(Api::Core, {.samples = 4, .device = device});
            EXPECT_TRUE(eglMakeCurrent(other.eglDisplay(), surface, surface, other.eglContext()));
            useFragmentBody("color = vec4(place, 0, 1);");
            drawRectangle(left, -0.93f, left + 0.2f, 0.81f);
        }
        first.makeCurrent();
        drawRectangle(-0.5f, -0.11f, 0.5f, 0.13f);
        return readColors();
    };
    EXPECT_EQ(drawInTurns(deviceOn(0)), drawInTurns(nullptr));
}

// A fault ends CUDA for the whole process, but the GPU's server is another.
void drawAfterAFault(const cuda::Gpu& gpu) {
    drawGradient();
    const std::vector<Color> before = readColors();
    {
        const cuda::Gpu::Scope scope(gpu);
        const cuda::Module module(".version 7.0\n.target sm_70\n.address_size 64\n.entry fails() { trap; }");
        const cuda::Stream stream;
        // The launch itself may already report the fault.
        cuda::driver().launch(module.kernel("fails"), 1, 1, 1, 1, 1, 1, 0, stream.handle(), nullptr, nullptr);
        EXPECT_NE(cuda::driver().streamSynchronize(stream.handle()), cuda::Result::Success);
    }
    drawGradient();
    EXPECT_EQ(readColors(), before);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    exitWithVerdict();
}

TEST_F(CudaDevice, GoesOnAfterTheProgramsOwnKernelFaults) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(drawAfterAFault(*gpu), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

// With a shader that CUDA's cache cannot have, so that its compiler runs.
bool drawsNewShader() {
    glClear(GL_COLOR_BUFFER_BIT);
    const std::string limit = std::to_string(kSize + std::random_device()() % 16'000'000);
    useProgram("#version 330\nin vec4 position; void main() { gl_Position = position; }",
               "#version 330\nout vec4 color; void main() { color = vec4(0, gl_FragCoord.x < " + limit + ", 0, 1); }");
    drawRectangle();
    return colorAt(0, 0) == kGreen;
}

[[noreturn]] void drawAndExit() { std::exit(drawsNewShader() ? 2 : 3); }

TEST_F(CudaDevice, DrawsInAnExitHandler) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [] {
        std::atexit([] { std::_Exit(drawsNewShader() ? EXIT_SUCCESS : EXIT_FAILURE); });
        drawAndExit();
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

[[noreturn]] void drawInAnEarlierExitHandler(const char* flags) {
    setenv("TESSERA_DEBUG", flags, 1);
    std::atexit([] { std::_Exit(drawsNewShader() ? 0 : glGetError() == GL_CONTEXT_LOST ? 4 : 5); });
    const Context context(Api::Core, {.device = deviceOn(0)});
    drawAndExit();
}

// A server inside the process has to stop before CUDA does.
TEST(CudaAtExit, AHandlerThatIsOlderThanTheDeviceDrawsUnlessTheServerIsLocal) {
    if (cuda::gpuCount() == 0) GTEST_SKIP() << "no GPU";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(drawInAnEarlierExitHandler(""), testing::ExitedWithCode(0), "");
    EXPECT_EXIT(drawInAnEarlierExitHandler("local"), testing::ExitedWithCode(4), "the process is exiting");
}

}  // namespace
}  // namespace tessera::test
