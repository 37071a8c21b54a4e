// Starts the tests again under `tessera run`, so that their program can be run by itself or in a debugger.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
    constexpr const char* kRestarted = "TESSERA_TEST_RESTARTED";
    if (!std::getenv(kRestarted)) {
        setenv(kRestarted, "1", 1);
        std::vector<const char*> command = {TESSERA_COMMAND, "run", "--"};
        command.insert(command.end(), argv, argv + argc + 1);
        execv(TESSERA_COMMAND, const_cast<char**>(command.data()));
        std::perror(TESSERA_COMMAND);
        return EXIT_FAILURE;
    }
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
