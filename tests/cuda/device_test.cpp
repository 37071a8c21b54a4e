// The CUDA device as a program meets it: beside the CPU device, and beside the program's own use of CUDA.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <bit>
#include <cstdlib>
#include <optional>
#include <random>

#include "api/harness.h"
#include "devices/cuda/runtime/driver.h"

namespace tessera::test {
namespace {

constexpr GLenum kDevicePointer = 0x8F1D;

// The first EGL device that is on this GPU, or null.
EGLDeviceEXT deviceOn(EGLAttrib ordinal) {
    const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(eglGetProcAddress("eglQueryDeviceAttribEXT"));
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    list(static_cast<EGLint>(devices.size()), devices.data(), &count);
    for (EGLint i = 0; i < count; ++i)
        if (EGLAttrib found = -1; query(devices[i], EGL_CUDA_DEVICE_NV, &found) && found == ordinal) return devices[i];
    return nullptr;
}

std::string renderer() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

void drawGradient() {
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    useProgram("#version 330\nin vec4 position; out vec2 at; void main() { gl_Position = position; at = position.xy; }",
               "#version 330\nin vec2 at; out vec4 color; void main() { color = vec4(sin(9 * at), length(at), 1); }");
    drawRectangle(-0.9f, -0.7f, 0.8f, 0.6f);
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

class CudaDevice : public testing::Test {
protected:
    void SetUp() override {
        if (cuda::gpuCount() == 0) GTEST_SKIP() << "no GPU";
        ASSERT_NE(deviceOn(0), nullptr);
        gpu.emplace(0);
        context.emplace(Api::Core, ContextOptions{.device = deviceOn(0)});
        ASSERT_EQ(renderer(), "Tessera (CUDA, " + gpu->name() + ")");
    }

    std::optional<cuda::Gpu> gpu;
    std::optional<Context> context;
};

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
    constexpr size_t kLeft = 32 << 20;
    drawGradient();
    const std::vector<Color> before = readColors();
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    {
        const cuda::Gpu::Scope scope(*gpu);
        size_t free = 0, total = 0;
        cuda::check(cuda::driver().memGetInfo(&free, &total));
        const cuda::DeviceMemory taken(free - kLeft);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, 8192, 8192, 0, GL_RGBA, GL_FLOAT, nullptr);
        glClearTexImage(texture, 0, GL_RGBA, GL_FLOAT, nullptr);
        glFinish();
        EXPECT_EQ(glGetError(), GLenum{GL_OUT_OF_MEMORY});
        glGetError();
    }
    drawGradient();
    EXPECT_EQ(readColors(), before);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
}

// A fault ends CUDA for the whole process, whoever causes it.
void drawAfterAFault(const cuda::Gpu& gpu) {
    drawGradient();
    {
        const cuda::Gpu::Scope scope(gpu);
        const cuda::Module module(".version 7.0\n.target sm_70\n.address_size 64\n.entry fails() { trap; }");
        const cuda::Stream stream;
        // The launch itself may already report the fault.
        cuda::driver().launch(module.kernel("fails"), 1, 1, 1, 1, 1, 1, 0, stream.handle(), nullptr, nullptr);
        cuda::driver().streamSynchronize(stream.handle());
    }
    drawGradient();
    readColors();
    const bool isLost = glGetError() == GL_CONTEXT_LOST;
    const Context onCpu(Api::Core);
    drawGradient();
    std::exit(isLost && colorAt(0, 0) == kBlue ? EXIT_SUCCESS : EXIT_FAILURE);
}

TEST_F(CudaDevice, LosesItsContextInAFaultAndLetsTheProgramGoOn) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(drawAfterAFault(*gpu), testing::ExitedWithCode(EXIT_SUCCESS), "context is lost");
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

// The program has started CUDA itself, and added the handler before the driver saw a GPU.
TEST(CudaAtExit, AnEarlierHandlerLosesTheContext) {
    if (cuda::gpuCount() == 0) GTEST_SKIP() << "no GPU";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [] {
        std::atexit(
            [] { std::_Exit(!drawsNewShader() && glGetError() == GL_CONTEXT_LOST ? EXIT_SUCCESS : EXIT_FAILURE); });
        const Context context(Api::Core, {.device = deviceOn(0)});
        drawAndExit();
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(EXIT_SUCCESS), "the process is exiting");
}

}  // namespace
}  // namespace tessera::test
