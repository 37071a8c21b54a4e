// How GLSL addresses memory: layouts, arrays as long as their buffer, choices among blocks, and copies of large values.
#include <numeric>

#include "api/storage.h"

namespace tessera::test {
namespace {

class ShaderMemory : public CoreTest {
protected:
    using Words = std::vector<GLuint>;

    // Four invocations, numbered by i.
    static void run(const std::string& declarations, const std::string& body) {
        const std::string text = "#version 430\nlayout(local_size_x = 4) in; layout(std430) buffer;\n" + declarations +
                                 "\nvoid main() { uint i = gl_LocalInvocationIndex;\n" + body + "}";
        glUseProgram(linkProgram({{GL_COMPUTE_SHADER, text}}));
        glDispatchCompute(1, 1, 1);
    }

    static Words counting(size_t count) {
        Words words(count);
        std::iota(words.begin(), words.end(), 0);
        return words;
    }
};

TEST_F(ShaderMemory, EachInvocationChoosesItsBlock) {
    const Storage first(0, Words(4)), second(1, Words(6)), lengths(2, Words(4));
    run("layout(binding = 0) buffer List { uint count; uint items[]; } lists[2];"
        "layout(binding = 2) buffer Lengths { int lengths[4]; };",
        "lengths[i] = lists[i & 1].items.length(); atomicAdd(lists[i & 1].count, i + 1); lists[i & 1].items[i] = 9;");
    EXPECT_EQ(first.read(), (Words{4, 9, 0, 9}));
    EXPECT_EQ(second.read(), (Words{6, 0, 9, 0, 9, 0}));
    EXPECT_EQ(lengths.read(), (Words{3, 5, 3, 5}));
}

TEST_F(ShaderMemory, WritingAComponentLeavesTheOthers) {
    const Storage storage(0, Words(4));
    run("buffer Data { uvec4 data; }; shared uvec4 both;", "both.wzyx[i] = i + 1; barrier(); data[i] = both[i];");
    EXPECT_EQ(storage.read(), (Words{4, 3, 2, 1}));
}

TEST_F(ShaderMemory, DoublesInARowMajorMatrix) {
    const Storage storage(0, std::vector<double>(12));
    run("layout(row_major) buffer Data { float before; dmat3x2 m; };", "if (i < 3) m[i] = dvec2(i + 1, 0.1lf);");
    EXPECT_EQ(storage.read(), (std::vector<double>{0, 0, 0, 0, 1, 2, 3, 0, 0.1, 0.1, 0.1, 0}));
}

TEST_F(ShaderMemory, ALargeCopyKeepsTheValueThatItHad) {
    constexpr size_t kWords = 1001;
    const Storage storage(0, counting(4 * kWords));
    run("struct Table { uint key, rows[1000]; }; buffer Data { Table tables[]; };",
        "Table own = tables[3 - i]; memoryBarrier(); barrier(); tables[i] = own;");
    Words expected(4 * kWords);
    for (size_t word = 0; word < expected.size(); ++word) expected[word] = (3 - word / kWords) * kWords + word % kWords;
    EXPECT_EQ(storage.read(), expected);
}

TEST_F(ShaderMemory, CountersPassToFunctions) {
    const Storage counters(1, Words{10, 10, 10}, GL_ATOMIC_COUNTER_BUFFER);
    run("layout(binding = 1, offset = 4) uniform atomic_uint counts[2];"
        "void lower(atomic_uint counter) { atomicCounterDecrement(counter); }",
        "lower(counts[min(i, 1u)]);");
    EXPECT_EQ(counters.read(), (Words{10, 9, 7}));
}

}  // namespace
}  // namespace tessera::test
