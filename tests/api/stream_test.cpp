// Commands run in the background and in any order that their data allows. A program must not be able to tell, except
// by what it can do meanwhile. No test here times anything: each has one thread wait for another's progress.
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <random>
#include <thread>

#include "api/process.h"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;

constexpr ContextOptions kOnePixel = {.width = 1, .height = 1};

bool isOnCpu() { return std::strstr(reinterpret_cast<const char*>(glGetString(GL_RENDERER)), "CPU") != nullptr; }

TEST(StreamDevice, IsTheOneThatWasAskedFor) {
    const Context context(Api::Core, kOnePixel);
    const char* const asked = std::getenv("TESSERA_DEVICE");
    EXPECT_EQ(isOnCpu(), asked == nullptr || !std::string_view(asked).starts_with("cuda"));
}

// In a new process, whose settings are these whatever the machine's.
template <class Body>
void runWith(const char* threads, const char* timeout, const Body& body) {
    const auto run = [&] {
        setenv("TESSERA_THREADS", threads, 1);
        setenv("TESSERA_TIMEOUT", timeout, 1);
        body();
        exitWithVerdict();
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

GLuint bindNewBuffer(GLenum target, GLsizeiptr size, const void* data = nullptr) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, data, GL_DYNAMIC_DRAW);
    return buffer;
}

GLuint bindPlainTexture(GLsizei side, Color color = kTransparent) {
    const std::vector<Color> texels(static_cast<size_t>(side) * side, color);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

GLuint bindFramebufferOf(GLuint texture) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return framebuffer;
}

// A green draw that takes as long as it is told to.
class SlowDraw {
public:
    SlowDraw() : number_(glGetUniformLocation(useFragmentBody(kBody), "number")) {
        for (iterations_ = 1 << 10; timeOf(iterations_) < 30ms || timeOf(iterations_) < 30ms;) iterations_ *= 2;
        measured_ = timeOf(iterations_);
    }

    void operator()(std::chrono::duration<double> duration) const {
        glUniform1i(number_, static_cast<GLint>(std::min(2e9, iterations_ * (duration / measured_))));
        drawRectangle();
    }

private:
    static constexpr const char* kBody =
        "float x = place.x; for (int i = 0; i < number; ++i) x = sin(x + 1); color = vec4(0, 1, x > 2, 1);";

    std::chrono::duration<double> timeOf(GLint iterations) const {
        const auto start = std::chrono::steady_clock::now();
        glUniform1i(number_, iterations);
        drawRectangle();
        glFinish();
        return std::chrono::steady_clock::now() - start;
    }

    GLint number_, iterations_ = 0;
    std::chrono::duration<double> measured_ = {};
};

// Its draw cannot end until TESSERA_TIMEOUT ends it, so whatever returns before that has not waited for it.
void drawEndlessly() {
    useFragmentBody("color = vec4(0); while (number == 0) color += place.x;");
    drawRectangle();
}

[[noreturn]] void leaveDrawing() { std::_Exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS); }

bool isSignaled(GLsync fence) {
    GLint status = 0;
    glGetSynciv(fence, GL_SYNC_STATUS, 1, nullptr, &status);
    return status == GL_SIGNALED;
}

using Stream = CoreTest;
using StreamThreads = HostProcess;

TEST_F(StreamThreads, FlushesFencesQueriesAndReadBacksDoNotWait) {
    runWith("2", "0", [] {
        const Context context(Api::Core, kOnePixel);
        GLuint query = 0, available = GL_TRUE;
        glGenQueries(1, &query);
        bindNewBuffer(GL_PIXEL_PACK_BUFFER, 64);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        drawEndlessly();
        glEndQuery(GL_SAMPLES_PASSED);
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        glReadPixels(0, 0, 1, 1, GL_RGB, GL_FLOAT, nullptr);
        glFlush();
        GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glWaitSync(fence, 0, GL_TIMEOUT_IGNORED);
        EXPECT_EQ(glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 20'000'000), GLenum{GL_TIMEOUT_EXPIRED});
        EXPECT_FALSE(isSignaled(fence));
        glGetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
        EXPECT_FALSE(available);
        EXPECT_TRUE(errorIs(GL_NO_ERROR));
        leaveDrawing();
    });
}

TEST_F(StreamThreads, AReadWaitsOnlyForThePassesBehindIt) {
    runWith("2", "0", [] {
        const Context context(Api::Core, kOnePixel);
        if (!isOnCpu()) return;  // a GPU has one stream
        drawEndlessly();
        glFlush();
        bindFramebufferOf(bindPlainTexture(1));
        useFragmentBody("color = vec4(0, 1, 0, 1);");
        drawRectangle();
        EXPECT_TRUE(pixelIs(0, 0, kGreen));
        leaveDrawing();
    });
}

TEST_F(StreamThreads, APassThatNothingCanSeeIsNotRun) {
    runWith("1", "0", [] {
        const Context context(Api::Core, kOnePixel);
        bindFramebufferOf(bindPlainTexture(1));
        drawEndlessly();
        glClearColor(0, 1, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        EXPECT_TRUE(pixelIs(0, 0, kGreen));
    });
}

TEST_F(StreamThreads, ASharingThreadUploadsWhileAnotherWaitsForItsFrame) {
    for (const char* threads : {"1", "2"}) {
        runWith(threads, "0", [] {
            const Context uploader(Api::Core, kOnePixel);
            const bool sharesTheGpusLock = !isOnCpu() && std::getenv("TESSERA_THREADS") == std::string("1");
            std::atomic<bool> waiting = false;
            std::thread([&] {
                const Context renderer(Api::Core, {.width = 1, .height = 1, .share = &uploader});
                bindPlainTexture(16), colorAt(0, 0);  // CUDA stops every thread while it loads a kernel
                drawEndlessly();
                waiting = true;
                colorAt(0, 0);
            }).detach();
            while (!waiting) std::this_thread::yield();
            std::this_thread::sleep_for(200ms);
            for (int i = 0; i < 50 && !sharesTheGpusLock; ++i) bindPlainTexture(16, kRed);
            EXPECT_TRUE(errorIs(GL_NO_ERROR));
            leaveDrawing();
        });
    }
}

TEST_F(StreamThreads, CompilesAndLinksRunInTheBackground) {
    runWith("2", "0", [] {
        constexpr GLenum kCompletionStatus = 0x91B1;
        const Context context(Api::Core, kOnePixel), busy(Api::Core, kOnePixel);
        drawEndlessly();
        GLsync never = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glClientWaitSync(never, 0, 200'000'000);  // by then the only worker is taken

        context.makeCurrent();
        const GLuint program = glCreateProgram();
        glAttachShader(program,
                       compileShader(GL_VERTEX_SHADER, "#version 330\nvoid main() { gl_Position = vec4(1); }"));
        glLinkProgram(program);
        GLint complete = GL_TRUE, linked = GL_FALSE;
        glGetProgramiv(program, kCompletionStatus, &complete);
        EXPECT_FALSE(complete);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        glGetProgramiv(program, kCompletionStatus, &complete);
        EXPECT_TRUE(linked && complete);
        leaveDrawing();
    });
}

TEST_F(StreamThreads, ALongFrameOfShortDrawsDoesNotTimeOut) {
    runWith("2", "1", [] {
        const Context context(Api::Core, kOnePixel);
        const SlowDraw draw;
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
        for (int i = 0; i < 125; ++i) draw(20ms);
        EXPECT_TRUE(pixelIs(0, 0, kGreen));
        EXPECT_TRUE(errorIs(GL_NO_ERROR));
    });
}

TEST_F(StreamThreads, AnEndlessShaderLosesOnlyItsOwnContext) {
    runWith("2", "1", [] {
        const Context innocent(Api::Core, kOnePixel), guilty(Api::Core, kOnePixel);
        drawEndlessly();
        glFlush();
        innocent.makeCurrent();
        useFragmentBody("color = vec4(0); for (int i = 0; i < 5000 + number; ++i) color.ga += place.x + 1;");
        drawRectangle();
        EXPECT_TRUE(pixelIs(0, 0, kGreen));
        EXPECT_TRUE(errorIs(GL_NO_ERROR));
        guilty.makeCurrent();
        glFinish();
        EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
    });
}

TEST_F(HostProcess, DoesNotTimeOutWhileItIsStopped) {
    runWith("2", "1", [] {
        const Context context(Api::Core, kOnePixel);
        if (!isOnCpu()) return;  // a GPU goes on meanwhile
        const SlowDraw draw;
        const pid_t self = getpid(), stopper = fork();
        if (stopper == 0) {
            for (int round = 0; round < 12; ++round) {
                std::this_thread::sleep_for(10ms);
                kill(self, SIGSTOP);
                std::this_thread::sleep_for(250ms);
                kill(self, SIGCONT);
            }
            _exit(0);
        }
        draw(200ms);
        EXPECT_TRUE(pixelIs(0, 0, kGreen));
        EXPECT_TRUE(errorIs(GL_NO_ERROR));
        waitpid(stopper, nullptr, 0);
    });
}

TEST_F(Stream, ADrawDoesNotSeeALaterWriteToABufferMadeWithoutData) {
    constexpr std::array<float, 4> kOnes = {1, 1, 1, 1};
    for (const GLsizeiptr size : {16, 1 << 20}) {
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, bindNewBuffer(GL_UNIFORM_BUFFER, size));
        useFragmentBody("color = value + vec4(0, 1, 0, 1);", "uniform Block { vec4 value; };");
        drawRectangle();
        glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof kOnes, kOnes.data());
        EXPECT_TRUE(allPixelsAre(kGreen)) << size;
    }
}

TEST_F(Stream, ADrawDoesNotSeeVerticesThatAreAppendedLater) {
    constexpr std::array<float, 6> kTriangle = {-1, -1, 3, -1, -1, 3};
    useFragmentBody("color = vec4(1);");
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    bindNewBuffer(GL_ARRAY_BUFFER, 1 << 20);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, kSize, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof kTriangle, kTriangle.data());
    glScissor(0, 1, kSize, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_TRUE(areaIs({0, 0, kSize, 1}, kTransparent));
    EXPECT_TRUE(areaIs({0, 1, kSize, 1}, kWhite));
}

TEST_F(Stream, AQueryIsAvailableOnlyOnceItsDrawHasReadItsPersistentBuffer) {
    constexpr GLbitfield kPersistent = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    GLuint buffer = 0, query = 0;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glBufferStorage(GL_UNIFORM_BUFFER, 16, nullptr, kPersistent);
    auto* value = static_cast<std::array<float, 4>*>(glMapBufferRange(GL_UNIFORM_BUFFER, 0, 16, kPersistent));
    *value = {0, 1, 0, 1};
    useFragmentBody("color = value;", "uniform Block { vec4 value; };");
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    drawRectangle();
    glEndQuery(GL_SAMPLES_PASSED);
    for (GLuint available = GL_FALSE; available == GL_FALSE; std::this_thread::yield())
        glGetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
    *value = {1, 0, 0, 1};
    EXPECT_TRUE(allPixelsAre(kGreen));
}

// ---- Many threads at once

// One random step of a thread. What it checks depends on that thread alone.
void takeStep(std::mt19937& random, GLuint sharedTexture, std::atomic<GLsync>& posted) {
    const Color color = {static_cast<uint8_t>(random()), static_cast<uint8_t>(random())};
    const GLuint own = bindPlainTexture(1 + static_cast<GLsizei>(random() % 80), color);
    // All threads compile the same few texts.
    glDeleteProgram(useFragmentBody("color = texture(image, place * " + std::to_string(random() % 9) + ");",
                                    "uniform sampler2D image;"));
    drawRectangle();
    glDeleteTextures(1, &own);
    switch (random() % 5) {
    case 0: glFlush(); break;
    case 1: glDeleteSync(posted.exchange(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0))); break;
    case 2:
        if (GLsync fence = posted.exchange(nullptr)) {
            random() % 2 != 0 ? glWaitSync(fence, 0, GL_TIMEOUT_IGNORED) : void(glClientWaitSync(fence, 0, 1'000'000));
            glDeleteSync(fence);
        }
        break;
    case 3: EXPECT_TRUE(allPixelsAre(color)); break;
    default:
        glBindTexture(GL_TEXTURE_2D, sharedTexture);
        drawRectangle();
        EXPECT_TRUE(allPixelsAre(kGreen));
    }
}

void stress(bool forks) {
    constexpr int kSide = 72;
    const Context owner(Api::Core);
    const int steps = isOnCpu() ? 60 : 5;
    const GLuint sharedTexture = bindPlainTexture(4, kGreen);
    glFinish();
    std::atomic<GLsync> posted = nullptr;
    std::atomic<int> working = 3;
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (unsigned seed = 1; seed <= 3; ++seed) {
        threads.emplace_back([&, seed] {
            const Context context(Api::Core, {.width = kSide, .height = kSide, .share = &owner});
            std::mt19937 random(seed);
            for (int step = 0; step < steps; ++step) takeStep(random, sharedTexture, posted);
            EXPECT_TRUE(errorIs(GL_NO_ERROR));
            --working;
        });
    }
    // A child of a process that has started CUDA cannot use it.
    for (std::mt19937 random; forks && isOnCpu() && working != 0;) {
        takeStep(random, sharedTexture, posted);
        const pid_t child = fork();
        if (child == 0) {
            for (int step = 0; step < 3; ++step) takeStep(random, sharedTexture, posted);
            glFinish();
            leaveDrawing();
        }
        int status = -1;
        waitpid(child, &status, 0);
        ASSERT_EQ(status, 0);
    }
}

TEST_F(StreamThreads, ShareObjectsAndFencesAndDeleteThem) {
    for (const char* threads : {"1", "4"}) runWith(threads, "60", [] { stress(false); });
}

TEST_F(StreamThreads, AChildDrawsWhateverOtherThreadsWereDoingAtTheFork) {
#if defined(TESSERA_SANITIZED) && defined(__clang__)
    GTEST_SKIP() << "Clang's sanitizers leave their allocator locked in the child";
#endif
    for (const char* threads : {"1", "4"}) runWith(threads, "60", [] { stress(true); });
}

}  // namespace
}  // namespace tessera::test
