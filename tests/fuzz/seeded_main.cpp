// Runs a fuzz target without libFuzzer, on random inputs that are the same everywhere: NAME_fuzzer COUNT [FIRST_SEED].
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
    constexpr size_t kLongestInput = 4096;
    const auto argument = [&](int index) { return index < argc ? std::strtoul(argv[index], nullptr, 10) : 0; };
    for (unsigned long seed = argument(2); seed < argument(2) + argument(1); ++seed) {
        std::mt19937 random(seed);
        std::vector<uint8_t> input(random() % kLongestInput);
        for (uint8_t& byte : input) byte = static_cast<uint8_t>(random());
        std::fprintf(stderr, "\rseed %lu ", seed);
        LLVMFuzzerTestOneInput(input.data(), input.size());
    }
    std::fputs("passed\n", stderr);
}
