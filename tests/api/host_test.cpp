// The driver's threads and memory, in hosts that guard pages, filter system calls, pin threads or run short of room.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "api/process.h"

namespace tessera::test {
namespace {

constexpr int kLarge = 1024;
constexpr ContextOptions kManyTiles = {.width = kLarge, .height = kLarge};

// As large as the stacks of the driver's threads. glibc takes it out of each of them, in every test of this program.
thread_local volatile char hostStorage[1 << 20];

void drawWhite() {
    useFragmentBody("color = vec4(1 + real);");
    drawRectangle();
    glFinish();
}

void handle(int number, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    sigaction(number, &action, nullptr);
}

std::vector<pid_t> workerThreads() {
    std::vector<pid_t> workers;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::ifstream(task.path() / "comm") >> name;
        if (name == "tessera" && std::stoi(task.path().filename()) != getpid())
            workers.push_back(std::stoi(task.path().filename()));
    }
    return workers;
}

void transferThroughGuardedPages() {
    setenv("TESSERA_THREADS", "4", 1);
    const Context context(Api::Core, kManyTiles);
    constexpr size_t kBytes = size_t{4} * kLarge * kLarge;
    void* memory = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, [](int, siginfo_t* fault, void*) {
        const uintptr_t page = reinterpret_cast<uintptr_t>(fault->si_addr) & -uintptr_t(getpagesize());
        mprotect(reinterpret_cast<void*>(page), 1, PROT_READ | PROT_WRITE);
    });
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, kLarge, kLarge, 0, GL_RGBA, GL_UNSIGNED_BYTE, memory);
    mprotect(memory, kBytes, PROT_NONE);
    drawWhite();
    glReadPixels(0, 0, kLarge, kLarge, GL_RGBA, GL_UNSIGNED_BYTE, memory);
    EXPECT_EQ(std::count(static_cast<Color*>(memory), static_cast<Color*>(memory) + kBytes / 4, kWhite), kBytes / 4);
    exitWithVerdict();
}

TEST_F(HostProcess, HandlesFaultsOnItsOwnGuardedPages) {
    EXPECT_EXIT(transferThroughGuardedPages(), testing::ExitedWithCode(0), "");
}

// Every worker names itself with prctl.
void drawWhilePrctlTraps() {
    setenv("TESSERA_THREADS", "4", 1);
    static std::atomic<int> traps = 0;
    handle(SIGSYS, [](int, siginfo_t*, void*) { ++traps; });
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter = {std::size(rules), rules};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    EXPECT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    const Context context(Api::Core, kManyTiles);
    while (traps == 0) drawWhite();
    EXPECT_TRUE(allPixelsAre(kWhite));
    _exit(testing::Test::HasFailure());
}

TEST_F(HostProcess, HandlesTheSystemCallsThatItsFilterTraps) {
    EXPECT_EXIT(drawWhilePrctlTraps(), testing::ExitedWithCode(0), "");
}

void drawWithWorkers() {
    setenv("TESSERA_THREADS", "4", 1);
    hostStorage[0] = 1;
    const Context context(Api::Core, kManyTiles);
    for (int frame = 0; frame < 20; ++frame) drawWhite();
    EXPECT_TRUE(allPixelsAre(kWhite));
    EXPECT_FALSE(workerThreads().empty());
    exitWithVerdict();
}

TEST_F(HostProcess, MayHaveMuchThreadLocalStorage) { EXPECT_EXIT(drawWithWorkers(), testing::ExitedWithCode(0), ""); }

void drawFromPinnedThread() {
    setenv("TESSERA_THREADS", "2", 1);
    cpu_set_t ofProcess, ofWorker, one = {};
    sched_getaffinity(0, sizeof ofProcess, &ofProcess);
    std::thread([&] {
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
        const Context context(Api::Core, kManyTiles);
        for (int frame = 0; frame < 20 || workerThreads().empty(); ++frame) drawWhite();
    }).join();
    sched_getaffinity(workerThreads().front(), sizeof ofWorker, &ofWorker);
    EXPECT_TRUE(CPU_EQUAL(&ofWorker, &ofProcess));
    exitWithVerdict();
}

TEST_F(HostProcess, PinsOneThreadAndNotTheWorkers) {
    EXPECT_EXIT(drawFromPinnedThread(), testing::ExitedWithCode(0), "");
}

void drawFirstFrameWithin(size_t room) {
    setenv("TESSERA_THREADS", "4", 1);
    const Context context(Api::Core, kManyTiles);
    useFragmentBody("color = vec4(1 + real);");
    {
        const AddressSpaceCap cap(room);
        drawRectangle();
        glFinish();
    }
    const GLenum error = glGetError();
    EXPECT_TRUE(error == GL_OUT_OF_MEMORY || (error == GL_NO_ERROR && allPixelsAre(kWhite)));
    drawWhite();
    EXPECT_TRUE(allPixelsAre(kWhite));
    exitWithVerdict();
}

TEST_F(HostMemory, MayRunOutAsTheWorkersStart) {
    for (size_t room = 0; room < 12 * kMegabyte; room += 100 << 10)
        EXPECT_EXIT(drawFirstFrameWithin(room), testing::ExitedWithCode(0), "") << room;
}

void compileTooLargeAList(GLenum mode) {
    const Context context(Api::Compatibility);
    glNewList(1, GL_COMPILE);
    glClearColor(0, 1, 0, 1);
    glEndList();
    {
        const AddressSpaceCap cap(8 * kMegabyte);
        glNewList(1, mode);
        glBegin(GL_POINTS);
        for (int vertex = 0; vertex < 1'000'000; ++vertex) glVertex2i(vertex, 2);
        glEnd();
        glEndList();
        EXPECT_TRUE(errorIs(GL_OUT_OF_MEMORY));
    }
    glCallList(1);
    glClear(GL_COLOR_BUFFER_BIT);
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
    EXPECT_TRUE(allPixelsAre(kGreen));
    exitWithVerdict();
}

TEST_F(HostMemory, MayRunOutInAListWhichThenKeepsItsOldContents) {
    for (const GLenum mode : {GL_COMPILE, GL_COMPILE_AND_EXECUTE})
        EXPECT_EXIT(compileTooLargeAList(mode), testing::ExitedWithCode(0), "");
}

void destroyContextWithCode() {
    { const Context loadsTheDriver(Api::Core); }
    const size_t before = mappingsWith("r-x");
    {
        const Context context(Api::Core);
        for (int program = 0; program < 20; ++program) {
            useFragmentBody("color = vec4(place, " + std::to_string(program) + ", 1);");
            drawRectangle();
        }
        glFinish();
        EXPECT_GT(mappingsWith("r-x"), before);
    }
    EXPECT_EQ(mappingsWith("r-x"), before);
    exitWithVerdict();
}

TEST_F(HostProcess, GetsBackTheCodeOfADestroyedContext) {
    EXPECT_EXIT(destroyContextWithCode(), testing::ExitedWithCode(0), "");
}

void loseContextThatAskedToBeTold() {
    setenv("TESSERA_TIMEOUT", "1", 1);
    const Context context(Api::Core, {.width = 4, .height = 4, .notifiesOfReset = true});
    useFragmentBody("color = vec4(0); while (number == 0) color += place.x;");
    drawRectangle();
    const GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFinish();
    EXPECT_EQ(glGetGraphicsResetStatus(), GLenum{GL_GUILTY_CONTEXT_RESET});
    EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
    GLint value = 7;
    glGetIntegerv(GL_MAJOR_VERSION, &value);
    EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
    EXPECT_EQ(value, 7);
    glGetSynciv(fence, GL_SYNC_STATUS, 1, nullptr, &value);
    EXPECT_EQ(value, GL_SIGNALED);
    exitWithVerdict();
}

TEST_F(HostProcess, ThatAskedForResetNotificationHasEveryCommandRefused) {
    EXPECT_EXIT(loseContextThatAskedToBeTold(), testing::ExitedWithCode(0), "context is lost");
}

}  // namespace
}  // namespace tessera::test
