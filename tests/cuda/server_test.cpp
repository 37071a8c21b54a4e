// The GPU's server among processes that come, go and misbehave. Each test has a folder for sockets, and so a server, of
// its own. This process never draws: its children are the clients.
#include <dlfcn.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <list>
#include <thread>

#include "cuda/clients.h"
#include "devices/cuda/client/connection.h"
#include "devices/cuda/device.h"
#include "devices/cuda/protocol/socket.h"
#include "devices/cuda/runtime/driver.h"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;
namespace protocol = cuda::protocol;
using namespace std::chrono_literals;

constexpr ContextOptions kSmall = {.width = 16, .height = 16};
constexpr Area kAll = {0, 0, 16, 16};

// One end of a line between a test and a client.
class Line {
public:
    explicit Line(int socket) : socket_(socket) {}

    void tell(int64_t number = 0) const { ASSERT_EQ(write(socket_.get(), &number, sizeof number), 8); }
    int64_t hear() const {
        pollfd readable = {socket_.get(), POLLIN, 0};
        int64_t number = -1;
        if (poll(&readable, 1, 60'000) != 1 || read(socket_.get(), &number, sizeof number) != 8)
            ADD_FAILURE() << "the other process says nothing";
        return number;
    }

private:
    FileDescriptor socket_;
};

class Client {
public:
    explicit Client(const std::function<void(const Line&)>& program) {
        std::array<int, 2> ends = {};
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
        line_.emplace(ends[0]);
        const Line other(ends[1]);
        std::fflush(nullptr);
        process_ = fork();
        if (process_ != 0) return;
        alarm(120);
        try {
            program(other);
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
        }
        std::fflush(nullptr);
        _exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    ~Client() {
        if (process_ == 0) return;
        EXPECT_EQ(wait(), 0);
    }
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    pid_t process() const { return process_; }
    void tell() const { line_->tell(); }
    int64_t hear() const { return line_->hear(); }
    void kill() {
        ::kill(process_, SIGKILL);
        wait();
    }

private:
    int wait() {
        int status = -1;
        waitpid(std::exchange(process_, 0), &status, 0);
        return status;
    }

    pid_t process_;
    std::optional<Line> line_;
};

// To its end.
void runClient(const std::function<void(const Line&)>& program) { const Client client(program); }

bool eventually(const std::function<bool()>& holds) {
    for (int attempt = 0; attempt < 2000 && !holds(); ++attempt) std::this_thread::sleep_for(10ms);
    return holds();
}

struct ServerFacts {
    pid_t process = 0;
    int clients = 0, mebibytes = 0;
};

// As `tessera info` learns them.
ServerFacts askServer() {
    void* const core = dlopen("libtessera.so.0", RTLD_LAZY | RTLD_NOLOAD);
    char* const lines = reinterpret_cast<char* (*)()>(dlsym(core, "tesseraDescribeServers"))();
    ServerFacts facts;
    std::sscanf(lines, "cuda:%*d: process %d, with %d %*s and %d", &facts.process, &facts.clients, &facts.mebibytes);
    std::free(lines);
    return facts;
}

// Each is of another colour, so that none can be left over from the last.
void expectRightFrame() {
    static uint8_t red = 0;
    ASSERT_TRUE(renderer().starts_with("Tessera (CUDA"));
    glUniform1i(glGetUniformLocation(useFragmentBody("color = vec4(number / 255., 1, 0, 1);"), "number"), ++red);
    drawRectangle();
    EXPECT_TRUE(areaIs(kAll, {red, 255, 0}));
    EXPECT_TRUE(errorIs(GL_NO_ERROR));
}

// It draws at once and whenever it is told to, and answers with the server's process.
std::function<void(const Line&)> drawsOnRequest(int requests) {
    return [=](const Line& line) {
        const Context context(Api::Core, kSmall);
        for (int i = 0; i <= requests; ++i) {
            expectRightFrame();
            line.tell(askServer().process);
            line.hear();
        }
    };
}

void drawEndlessly() {
    useFragmentBody("color = vec4(0); while (number == 0) color += place.x;");
    drawRectangle();
    glFlush();
}

class CudaServer : public testing::Test {
protected:
    void SetUp() override {
        const Client probe([](const Line& line) {
            line.tell(cuda::gpuCount() == 0 ? 0 : cuda::gpuName(0).starts_with("emulated") ? 1 : 2);
        });
        const int64_t kind = probe.hear();
        if (kind == 0) GTEST_SKIP() << "no GPU";
        isOnEmulator = kind == 1;
        std::string pattern = "/tmp/tessera-test-XXXXXX";
        root = mkdtemp(pattern.data());
        folder = root / ("tessera-" + std::to_string(geteuid()));
        setenv("XDG_RUNTIME_DIR", root.c_str(), 1);
        setenv("TESSERA_DEVICE", "cuda", 1);
        setenv("TESSERA_EMULATOR_SERIAL", "1", 1);
    }
    void TearDown() override {
        if (root.empty()) return;
        EXPECT_TRUE(eventually([&] { return sockets().empty(); })) << "the server outlives its clients";
        fs::remove_all(root);
    }

    std::vector<fs::path> sockets() const {
        std::error_code absent;
        return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
    }

    // Past the GL layer and its checks.
    std::shared_ptr<cuda::client::Connection> connect() const {
        FileDescriptor own(socket(AF_UNIX, SOCK_SEQPACKET, 0)), channel;
        sockaddr_un address = {.sun_family = AF_UNIX};
        sockets().at(0).string().copy(address.sun_path, sizeof address.sun_path - 1);
        EXPECT_EQ(::connect(own.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
        protocol::Welcome welcome;
        EXPECT_TRUE(protocol::receiveWithFile(own, std::as_writable_bytes(std::span(&welcome, 1)), channel));
        EXPECT_NE(ftruncate(channel.get(), 0), 0);
        return std::make_shared<cuda::client::Connection>(0, std::move(own), welcome, channel);
    }

    fs::path root, folder;
    bool isOnEmulator = false;
};

TEST_F(CudaServer, StartsOnceForClientsThatStartTogether) {
    std::list<Client> clients;
    for (int i = 0; i < 64; ++i) {
        clients.emplace_back([](const Line& line) {
            line.hear();
            const Context context(Api::Core, kSmall);
            expectRightFrame();
            line.tell();
            line.hear();
        });
    }
    for (const Client& client : clients) client.tell();
    for (const Client& client : clients) client.hear();
    ASSERT_EQ(sockets().size(), 1u);
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    runClient([](const Line&) {
        const Context context(Api::Core, kSmall);
        EXPECT_EQ(askServer().clients, 65);
    });
    for (const Client& client : clients) client.tell();
}

TEST_F(CudaServer, IsNotLookedForInAFolderThatOthersCanEnter) {
    fs::create_directory(folder);
    fs::permissions(folder, fs::perms::all);
    const Client client(drawsOnRequest(0));
    client.hear();
    EXPECT_TRUE(sockets().empty());
    client.tell();
}

TEST_F(CudaServer, IsSharedByThoseWhoSeeItsGpuAndAreOfOneJob) {
    if (!isOnEmulator) GTEST_SKIP() << "it needs two GPUs";
    std::list<Client> clients;
    const auto serverFor = [&](const char* visible, const char* device, const char* job) {
        return clients
            .emplace_back([=](const Line& line) {
                setenv("TESSERA_EMULATOR_GPUS", "2", 1);
                setenv("CUDA_VISIBLE_DEVICES", visible, 1);
                setenv("TESSERA_DEVICE", device, 1);
                setenv("SLURM_JOB_ID", job, 1);
                drawsOnRequest(0)(line);
            })
            .hear();
    };
    const int64_t first = serverFor("3,5", "cuda:1", "1");
    EXPECT_EQ(serverFor("5", "cuda", "1"), first);
    EXPECT_NE(serverFor("3,5", "cuda", "1"), first);
    EXPECT_NE(serverFor("5", "cuda", "2"), first);
    for (const Client& client : clients) client.tell();
}

TEST_F(CudaServer, RunsInsideAClientWhoseGpuTakesOneProcess) {
    if (!isOnEmulator) GTEST_SKIP() << "the compute mode is not ours to set";
    runClient([](const Line&) {
        setenv("TESSERA_EMULATOR_MODE", "3", 1);
        const Context context(Api::Core, kSmall);
        expectRightFrame();
        EXPECT_EQ(askServer().process, 0);
    });
}

TEST_F(CudaServer, OutlivesTheProcessGroupThatStartedIt) {
    Client first([](const Line& line) {
        setpgid(0, 0);
        drawsOnRequest(0)(line);
    });
    const int64_t server = first.hear();
    const Client second(drawsOnRequest(1));
    EXPECT_EQ(second.hear(), server);
    killpg(first.process(), SIGKILL);
    first.kill();
    second.tell();
    EXPECT_EQ(second.hear(), server);
    second.tell();
}

TEST_F(CudaServer, FreesTheMemoryOfAClientThatIsKilledInAShader) {
    runClient([](const Line&) {
        setenv("TESSERA_EMULATOR_MEMORY", "1024", 1);
        const Context context(Api::Core, kSmall);
        expectRightFrame();
        Client doomed([](const Line& line) {
            const Context own(Api::Core, {.width = 8192, .height = 4096});
            glViewport(0, 0, 16, 16);
            drawEndlessly();
            line.tell();
            glFinish();
        });
        doomed.hear();
        EXPECT_TRUE(eventually([] { return askServer().mebibytes >= 256; }));
        doomed.kill();
        expectRightFrame();
        EXPECT_TRUE(eventually([] { return askServer().clients == 1 && askServer().mebibytes <= 128; }));
    });
}

TEST_F(CudaServer, ServesOthersWhileAClientIsStoppedInARead) {
    const Client other(drawsOnRequest(1));
    other.hear();
    const Client stopped([](const Line& line) {
        constexpr int kSide = 1024;
        const Context context(Api::Core, {.width = kSide, .height = kSide});
        glClearColor(0, 0, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        line.tell();
        for (int i = 0; i < 3; ++i) EXPECT_TRUE(areaIs({0, 0, kSide, kSide}, kBlue));
    });
    stopped.hear();
    kill(stopped.process(), SIGSTOP);
    other.tell();
    other.hear();
    other.tell();
    kill(stopped.process(), SIGCONT);
}

// Even one that has asked for no limit.
TEST_F(CudaServer, EndsAnEndlessShaderThatKeepsOthersWaiting) {
    const Client other(drawsOnRequest(1));
    other.hear();
    const int side = isOnEmulator ? 16 : 2048;
    const Client endless([side](const Line& line) {
        setenv("TESSERA_TIMEOUT", "0", 1);
        const Context context(Api::Core, {.width = side, .height = side});
        drawEndlessly();
        std::this_thread::sleep_for(1s);
        line.tell();
        glFinish();
        EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
    });
    endless.hear();
    other.tell();
    other.hear();
    other.tell();
}

TEST_F(CudaServer, KeepsMemoryForOthersWhenAClientTakesAll) {
    const Client other([](const Line& line) {
        const Context context(Api::Core, kSmall);
        line.tell();
        line.hear();
        const Context larger(Api::Core, {.width = 1024, .height = 1024});
        glViewport(0, 0, 16, 16);
        expectRightFrame();
        line.tell();
    });
    other.hear();
    const Client greedy([](const Line& line) {
        const Context context(Api::Core, kSmall);
        EXPECT_GT(takeAllMemory().size(), 6u);
        line.tell();
        line.hear();
    });
    greedy.hear();
    other.tell();
    other.hear();
    greedy.tell();
}

void expectLossAndThenANewContext(const char* reason) {
    testing::internal::CaptureStderr();
    for (int i = 0; i < 100 && glGetError() != GL_CONTEXT_LOST; ++i) {
        drawRectangle();
        glFinish();
    }
    const std::string messages = testing::internal::GetCapturedStderr();
    EXPECT_NE(messages.find(reason), std::string::npos) << messages;
    const Context another(Api::Core, kSmall);
    expectRightFrame();
}

TEST_F(CudaServer, ThatDiesLosesItsContextsAndIsStartedAgain) {
    runClient([](const Line&) {
        const Context context(Api::Core, kSmall);
        expectRightFrame();
        const pid_t server = askServer().process;
        ASSERT_GT(server, 0);
        kill(server, SIGKILL);
        expectLossAndThenANewContext("the GPU's server has ended");
        EXPECT_NE(askServer().process, server);
    });
}

TEST_F(CudaServer, IsStartedAgainAfterAFault) {
    if (!isOnEmulator) GTEST_SKIP() << "no kernel faults on request";
    runClient([](const Line&) {
        setenv("TESSERA_EMULATOR_FAULT", "30", 1);
        const Context context(Api::Core, kSmall);
        unsetenv("TESSERA_EMULATOR_FAULT");
        expectRightFrame();
        expectLossAndThenANewContext("the GPU");
    });
}

TEST_F(CudaServer, ServesAChildThatIsForkedAfterItsParentDrew) {
    runClient([](const Line&) {
        const Context context(Api::Core, kSmall);
        expectRightFrame();
        runClient([](const Line&) { expectLossAndThenANewContext("forked"); });
        expectRightFrame();
        // None of this has started CUDA here.
        int count = 0;
        const auto countGpus =
            reinterpret_cast<int (*)(int*)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDeviceGetCount"));
        EXPECT_NE(countGpus(&count), 0);
    });
}

TEST_F(CudaServer, RefusesWhatIsNotAClientsOwnAndGoesOn) {
    constexpr protocol::Handle kImage = 1000, kBuffer = 1001;
    const protocol::CreateImage create = {kImage, {pipeline::kRgba8, 4, 4}};
    const Client honest(drawsOnRequest(1));
    honest.hear();
    const Client owner([&](const Line& line) {
        const auto connection = connect();
        connection->send(create);
        connection->ask(protocol::ShareImage{kImage});
        line.tell();
        line.hear();
    });
    owner.hear();

    runClient([&](const Line&) {
        const auto expectRefusal = [&](const char* reason,
                                       const std::function<void(cuda::client::Connection&)>& request) {
            try {
                const auto connection = connect();
                request(*connection);
                connection->ask(protocol::Finish());
                ADD_FAILURE() << "not refused: " << reason;
            } catch (const pipeline::DeviceError& error) {
                EXPECT_NE(std::string(error.what()).find(reason), std::string::npos) << error.what();
            }
        };
        const std::array<std::byte, 16> bytes = {};
        expectRefusal("no such object", [&](auto& to) { to.ask(protocol::ReadImage{kImage, {0, 0, 0, 4, 4}}); });
        expectRefusal("no such image", [&](auto& to) { to.send(protocol::AdoptImage{kImage}); });
        expectRefusal("leaves its image", [&](auto& to) {
            to.send(create);
            to.ask(protocol::ReadImage{kImage, {1, 0, 0, 4, 4}});
        });
        expectRefusal("leaves its buffer", [&](auto& to) {
            to.send(protocol::CreateBuffer{kBuffer, 20});
            to.send(protocol::WriteBuffer{kBuffer, 8}, std::span<const std::byte>(bytes));
        });
        expectRefusal("leave their buffer", [&](auto& to) {
            to.send(create);
            to.send(protocol::CreateBuffer{kBuffer, 64});
            to.send(protocol::ReadImageInto{{kImage, {0, 0, 0, 4, 4}}, kBuffer, 0, -16, 0});
        });
        expectRefusal("a shader does what none may", [&](auto& to) {
            const ir::Instruction pointer = {.op = ir::Op::Parameter, .type = ir::Type::Pointer};
            to.send(protocol::CreateShader{.name = {1}, .instructions = 1}, protocol::bytesOf(pointer));
        });
    });
    owner.tell();
    honest.tell();
    honest.hear();
    honest.tell();
}

}  // namespace
}  // namespace tessera::test
