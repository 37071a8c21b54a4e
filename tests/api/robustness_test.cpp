// The driver as a guest in someone else's process: hostile shaders, time, memory, forks, exits and threads.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <climits>
#include <clocale>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>
#include <tuple>

#include "api/process.h"

namespace tessera::test {
namespace {

constexpr ContextOptions kTiny = {.width = 4, .height = 4};

GLuint makeTexture(GLsizei size, const void* texels = nullptr) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

// A picture that depends on many roundings, on the host and in shaders.
std::vector<Color> renderScene() {
    useFragmentBody("color = vec4(fract(sin(place * 77.7) * 1234.5), fract(1e4 * gl_FragCoord.z), 1);");
    drawRectangle(-0.91f, -0.77f, 0.83f, 0.97f, 0.3f);
    glUseProgram(0);
    glLoadIdentity();
    glRotated(31.3, 0.3, 0.7, 0.9);
    glBegin(GL_TRIANGLES);
    for (const auto& [x, y] : {std::array{-0.7, -0.6}, {0.9, -0.1}, {0.1, 0.8}})
        glColor3d(0.3, 0.7, x), glVertex2d(x, y);
    glEnd();
    return readColors();
}

std::vector<Color> renderInNewContext() {
    const Context context(Api::Compatibility);
    return renderScene();
}

using HostileShaders = CoreTest;

TEST_F(HostileShaders, ReadZeroOutsideTheirObjects) {
    constexpr const char* kDeclarations =
        "uniform vec4 array[2] = vec4[](vec4(1), vec4(1)); uniform Block { vec4 rows[2]; }; uniform sampler2D picture;";
    constexpr const char* kBodies[] = {
        "color = array[number];",
        "color = rows[number];",
        "vec4 local[2] = array; local[number] = vec4(0); color = local[0] - local[1];",
        "color = texelFetch(picture, ivec2(number, 0), 0) * vec4(1, 1, 1, 0);",
        "color = texelFetch(picture, ivec2(0), number) * vec4(1, 1, 1, 0);",
        "color = vec4(number / (number - number) % (number - number) * 0 + (number | 1 << 31) / -1 * 0);",
        "color = textureLod(picture, vec2(real), real) + texture(picture, place * real);",
    };
    makeTexture(4);
    for (const char* body : kBodies) {
        const GLuint program = useFragmentBody(body, kDeclarations);
        for (const auto& [number, real] :
             {std::pair{INT_MAX, NAN}, {INT_MIN, INFINITY}, {-1, -3e38f}, {1 << 28, 1e10f}}) {
            glUniform1i(glGetUniformLocation(program, "number"), number);
            glUniform1f(glGetUniformLocation(program, "real"), real);
            drawRectangle();
            EXPECT_TRUE(allPixelsAre(kTransparent)) << body << " with " << number;
        }
    }
}

TEST_F(HostileShaders, WildPositionsStayInsideTheScissorBox) {
    useFragmentBody("color = vec4(1);");
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, kSize, 1);
    constexpr float kWild[] = {NAN, INFINITY, -INFINITY, 3e38f, -1e20f, 1e-40f, 0.5f};
    for (const GLenum mode : {GL_FILL, GL_LINE, GL_POINT}) {
        glPolygonMode(GL_FRONT_AND_BACK, mode);
        for (const float first : kWild) {
            for (const float second : kWild)
                drawRectangle(first, -1, second, first), drawRectangle(-1, first, 1, 1, second);
        }
    }
    EXPECT_TRUE(areaIs({0, 1, kSize, kSize - 1}, kTransparent));
}

using MissingArrays = CompatibilityTest;

TEST_F(MissingArrays, AreNotReadThroughANullPointer) {
    glInterleavedArrays(GL_T2F_C4UB_V3F, 0, nullptr);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_TRUE(allPixelsAre(kTransparent));
}

TEST_F(HostileShaders, FindNothingOfDeletedObjectsInNewOnes) {
    for (const GLsizei side : {4, 64, 1024}) {
        const size_t size = size_t{4} * side * side;
        const std::vector<uint8_t> secret(size, 0xa5), zeros(size);
        for (const uint8_t* data : {secret.data(), static_cast<const uint8_t*>(nullptr)}) {
            GLuint buffer = 0;
            glGenBuffers(1, &buffer);
            glBindBuffer(GL_COPY_READ_BUFFER, buffer);
            glBufferData(GL_COPY_READ_BUFFER, std::ssize(zeros), data, GL_STATIC_DRAW);
            const GLuint texture = makeTexture(side, data);
            std::vector<uint8_t> bytes(size, 1), texels(size, 1);
            glGetBufferSubData(GL_COPY_READ_BUFFER, 0, std::ssize(bytes), bytes.data());
            glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
            EXPECT_TRUE(bytes == (data ? secret : zeros) && texels == bytes) << side;
            glDeleteBuffers(1, &buffer);
            glDeleteTextures(1, &texture);
        }
    }
}

TEST_F(HostileShaders, LoopsRunToTheirEnd) {
    const GLuint program = useFragmentBody(
        "int turns = 0; for (uint i = uint(gl_FragCoord.x); turns < number; ++turns) i = i * 3u + 1u;"
        "color = vec4(0, turns == number, 0, 1);");
    glUniform1i(glGetUniformLocation(program, "number"), 1'000'000);
    glViewport(0, 0, 1, 1);
    drawRectangle();
    EXPECT_TRUE(pixelIs(0, 0, kGreen));
}

void loopForEver() {
    setenv("TESSERA_TIMEOUT", "1", 1);
    {
        const Context context(Api::Core, kTiny);
        useFragmentBody("color = vec4(0); while (number == 0) color += place.x;");
        drawRectangle();
        glFinish();
        EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
        drawRectangle();
        EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
    }
    const Context another(Api::Core);
    useFragmentBody("color = vec4(1);");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
    exitWithVerdict();
}

TEST_F(HostProcess, GoesOnAfterAnEndlessShaderLosesItsContext) {
    EXPECT_EXIT(loopForEver(), testing::ExitedWithCode(0), "context is lost.*TESSERA_TIMEOUT");
}

void exhaustMemory() {
    const Context context(Api::Compatibility);
    const std::vector<Color> before = renderScene();
    const AddressSpaceCap cap(200 * kMegabyte);
    const GLuint texture = makeTexture(16384);
    EXPECT_EQ(glGetError(), GLenum{GL_OUT_OF_MEMORY});
    glDeleteTextures(1, &texture);
    glBindBuffer(GL_COPY_READ_BUFFER, 1);
    glBufferData(GL_COPY_READ_BUFFER, 1000 * kMegabyte, nullptr, GL_STATIC_DRAW);
    EXPECT_TRUE(errorIs(GL_OUT_OF_MEMORY));
    EXPECT_TRUE(renderScene() == before);
    exitWithVerdict();
}

TEST_F(HostMemory, MayRunOutAndTheContextGoesOn) { EXPECT_EXIT(exhaustMemory(), testing::ExitedWithCode(0), ""); }

void exitInMidFrame() {
    std::atomic<bool> drawing = false;
    std::thread([&] {
        const Context context(Api::Core);
        useFragmentBody("color = vec4(0); while (number == 0) color += place.x;");
        drawRectangle();
        drawing = true;
        glFinish();
    }).detach();
    while (!drawing) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    alarm(60);
    exitWithVerdict();
}

TEST_F(HostProcess, ExitsInMidFrame) { EXPECT_EXIT(exitInMidFrame(), testing::ExitedWithCode(0), ""); }

// It calls every function through one type.
__attribute__((no_sanitize("undefined"))) void* callSymbol(void* library, const char* name, auto... arguments) {
    return reinterpret_cast<void* (*)(decltype(arguments)...)>(dlsym(library, name))(arguments...);
}

void unloadInMidFrame() {
    void* library = dlopen("libOSMesa.so.8", RTLD_NOW);
    const auto call = [&](const char* name, auto... arguments) { return callSymbol(library, name, arguments...); };
    constexpr int kSide = 512;
    std::vector<Color> pixels(size_t{kSide} * kSide);
    call("OSMesaMakeCurrent", call("OSMesaCreateContext", GL_RGBA, nullptr), pixels.data(), GL_UNSIGNED_BYTE, kSide,
         kSide);
    requireTessera(static_cast<const GLubyte*>(call("glGetString", GL_RENDERER)));
    call("glRecti", -1, -1, 1, 1);
    call("glFinish");
    EXPECT_EQ(pixels.back(), kWhite);
    call("glRecti", -1, -1, 1, 1);
    EXPECT_EQ(dlclose(library), 0);
    EXPECT_FALSE(renderInNewContext().empty());
    exitWithVerdict();
}

TEST_F(HostProcess, UnloadsTheDriverInMidFrame) { EXPECT_EXIT(unloadInMidFrame(), testing::ExitedWithCode(0), ""); }

// Compiles a locale of its own, as a machine may have none.
void useDecimalComma() {
    const std::filesystem::path folder = testing::TempDir() + "tessera-locale-" + std::to_string(getpid());
    std::filesystem::create_directory(folder);
    std::ofstream(folder / "characters") << "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n";
    std::ofstream(folder / "source")
        << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
    unsetenv("LD_PRELOAD");  // a sanitized driver cannot be loaded into the shell
    // It warns about the missing categories, so its status says nothing.
    std::ignore =
        std::system(("cd " + folder.string() + " && localedef -c -f ./characters -i ./source ./comma").c_str());
    setenv("LOCPATH", folder.c_str(), 1);
    std::setlocale(LC_NUMERIC, "comma");
    std::filesystem::remove_all(folder);
}

void renderWithDecimalComma() {
    const std::vector<Color> expected = renderInNewContext();
    useDecimalComma();
    EXPECT_TRUE(renderInNewContext() == expected);
    EXPECT_EQ(std::to_string(0.5), "0,500000");
    exitWithVerdict();
}

TEST_F(HostProcess, KeepsItsLocaleAndItChangesNoPixel) {
    EXPECT_EXIT(renderWithDecimalComma(), testing::ExitedWithCode(0), "");
}

TEST_F(HostProcess, ForksChildrenThatRenderWhileAnotherThreadDoes) {
    const Context inherited(Api::Compatibility);
    const std::vector<Color> expected = renderScene();
    std::atomic<bool> done = false;
    std::thread busy([&] {
        const Context context(Api::Compatibility);
        for (int round = 0; !done; ++round) {
            glDeleteProgram(useFragmentBody("color = vec4(place, 0, " + std::to_string(round) + ");"));
            drawRectangle();
            renderScene();
        }
    });
    for (int round = 0; round < 30; ++round) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(30);
            _exit(renderScene() == expected && renderInNewContext() == expected ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQ(status, 0);
    }
    done = true;
    busy.join();
}

TEST_F(HostProcess, ThreadsWithTheirOwnContextsDrawTheSamePicture) {
    const std::vector<Color> expected = renderInNewContext();
    std::array<std::thread, 4> threads;
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int round = 0; round < 10; ++round) EXPECT_TRUE(renderInNewContext() == expected);
        });
    }
    for (std::thread& thread : threads) thread.join();
}

TEST_F(HostProcess, ThreadsWithSharingContextsUseOneProgramAndTexture) {
    const Context owner(Api::Core);
    const GLuint texture = makeTexture(1, &kGreen);
    const GLuint program = useFragmentBody("color = texture(picture, place);", "uniform sampler2D picture;");
    glFinish();
    std::array<std::thread, 4> threads;
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            const Context context(Api::Core, {.share = &owner});
            for (int round = 0; round < 20; ++round) {
                const GLuint own = makeTexture(8);
                glDeleteProgram(useFragmentBody("color = texture(image, place);", "uniform sampler2D image;"));
                drawRectangle();
                glDeleteTextures(1, &own);
                glBindTexture(GL_TEXTURE_2D, texture);
                glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kGreen);
                glUseProgram(program);
                drawRectangle();
                EXPECT_TRUE(allPixelsAre(kGreen));
            }
            EXPECT_TRUE(errorIs(GL_NO_ERROR));
        });
    }
    for (std::thread& thread : threads) thread.join();
}

TEST_F(HostProcess, KeepsItsFloatModeAndSignalHandlersAndTheyChangeNoPixel) {
    const auto handlers = [] {
        std::array<void (*)(int), NSIG> all = {};
        for (int signal = 1; signal < SIGRTMIN; ++signal) {
            struct sigaction action = {};
            sigaction(signal, nullptr, &action);
            all[signal] = action.sa_handler;
        }
        return all;
    };
    const auto before = handlers();
    const std::vector<Color> expected = renderInNewContext();
    for (const int rounding : {FE_UPWARD, FE_TOWARDZERO}) {
        std::fesetround(rounding);
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
        const int traps = fegetexcept();
        const std::vector<Color> picture = renderInNewContext();
        EXPECT_EQ(std::fegetround(), rounding);
        EXPECT_EQ(fegetexcept(), traps);
        std::fesetenv(FE_DFL_ENV);
        EXPECT_TRUE(picture == expected);
    }
    EXPECT_EQ(handlers(), before);
}

TEST_F(HostProcess, NeverHasWritableCode) {
    const Context context(Api::Compatibility);
    renderScene();
    EXPECT_EQ(mappingsWith("rwx"), 0u);
}

TEST_F(HostMemory, HoldsAMillionDrawsInBoundedMemory) {
    const Context context(Api::Compatibility, kTiny);
    const GLint real = glGetUniformLocation(useFragmentBody("color = vec4(real);"), "real");
    const std::array<float, 2> point = {0.1f, 0.1f};
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, point.data());
    glEnableVertexAttribArray(0);
    const size_t before = processBytes(true);
    for (int draw = 1; draw <= 1'000'000; ++draw) {
        glUniform1f(real, static_cast<float>(draw % 2 == 0));
        glDrawArrays(GL_POINTS, 0, 1);
    }
    EXPECT_LT(processBytes(true), before + 64 * kMegabyte);
    EXPECT_TRUE(pixelIs(2, 2, kWhite));
}

TEST_F(HostMemory, LeaksNothingOverTenThousandContexts) {
    const auto rounds = [](int first, int last) {
        for (int round = first; round < last; ++round) {
            const Context context(Api::Core, kTiny);
            makeTexture(1);
            useFragmentBody("color = vec4(" + std::to_string(round) + ") * real;");
            drawRectangle();
        }
        return std::array{mallinfo2().uordblks, mappingsWith("r-x")};
    };
    // Caches fill first, and then rise and fall by less than the margin.
    const auto [heapBefore, codeBefore] = rounds(0, 500);
    const auto [heap, code] = rounds(500, 10'000);
    EXPECT_LT(heap, heapBefore + kMegabyte);
    EXPECT_LT(code, codeBefore + kMegabyte);
}

}  // namespace
}  // namespace tessera::test
