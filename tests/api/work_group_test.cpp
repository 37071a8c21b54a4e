// Work groups: where invocations are, what they share, and barriers in every kind of control flow.
#include <numeric>

#include "api/storage.h"

namespace tessera::test {
namespace {

using Words = std::vector<GLuint>;

class WorkGroups : public CoreTest {
protected:
    static void use(const std::string& size, const std::string& declarations, const std::string& body) {
        const std::string text = "#version 430\nlayout(" + size +
                                 ") in;\nlayout(std430) buffer Data { uint data[]; };\n" + declarations +
                                 "\nvoid main() { uint i = gl_LocalInvocationIndex;\n" + body + "}";
        glUseProgram(linkProgram({{GL_COMPUTE_SHADER, text}}));
    }

    static Words counting(size_t count) {
        Words words(count);
        std::iota(words.begin(), words.end(), 0);
        return words;
    }
};

TEST_F(WorkGroups, RunEveryInvocationOnce) {
    for (const auto& [x, y, z] : {std::array{1, 1, 1}, {3, 5, 2}, {16, 3, 1}, {8, 8, 1}, {32, 16, 2}}) {
        use("local_size_x=" + std::to_string(x) + ",local_size_y=" + std::to_string(y) +
                ",local_size_z=" + std::to_string(z),
            "",
            "uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;"
            "uint n = at.x + size.x * (at.y + size.y * at.z); atomicAdd(data[n], n);");
        const size_t count = size_t{1} * x * y * z * 7 * 3 * 2;
        const Storage storage(0, Words(count));
        glDispatchCompute(7, 3, 2);
        EXPECT_EQ(storage.read(), counting(count)) << x << " by " << y << " by " << z;
    }
}

TEST_F(WorkGroups, ReduceInSharedMemory) {
    use("local_size_x=1024", "shared uint sums[1024]; uniform uint first = 512u;",
        "sums[i] = data[gl_GlobalInvocationID.x]; barrier();"
        "for (uint step = first; step > 0u; step >>= 1) { if (i < step) sums[i] += sums[i + step]; barrier(); }"
        "if (i == 0u) data[gl_GlobalInvocationID.x] = sums[0];");
    const Storage storage(0, counting(2048));
    glDispatchCompute(2, 1, 1);
    const Words sums = storage.read();
    EXPECT_EQ(sums[0], 1023u * 512);
    EXPECT_EQ(sums[1024], 1023u * 512 + 1024 * 1024);
}

TEST_F(WorkGroups, KeepPrivateValuesAcrossBarriers) {
    use("local_size_x=37", "shared uint passed[37]; uniform uint turns = 5u;",
        "uint own[6]; double wide = double(data[i]) * 1e10LF; bool odd = data[i] % 2u == 1u; uint token = i;"
        "for (uint t = 0u; ; ++t) {"
        "  if (t == turns) break;"
        "  own[t] = token;"
        "  if (t % 2u == 0u) { passed[i] = token; barrier(); token = passed[(i + 1u) % 37u]; } else { barrier(); token "
        "+= 100u; }"
        "  barrier();"
        "}"
        "data[i] = own[turns - 1u] + uint(wide / 1e7LF) + (odd ? 1000000u : 0u);");
    const Storage storage(0, counting(37));
    glDispatchCompute(1, 1, 1);
    Words expected;
    for (GLuint i = 0; i < 37; ++i) expected.push_back((i + 2) % 37 + 200 + 1000 * i + i % 2 * 1000000);
    EXPECT_EQ(storage.read(), expected);
}

TEST_F(WorkGroups, StartWithSharedMemoryOfZeros) {
    use("local_size_x=64", "shared uint count;", "atomicAdd(count, 1u); barrier(); data[gl_WorkGroupID.x] = count;");
    const Storage storage(0, Words(50));
    glDispatchCompute(50, 1, 1);
    EXPECT_EQ(storage.read(), Words(50, 64));
}

TEST_F(WorkGroups, StayInsideTheBoundRange) {
    use("local_size_x=64", "", "data[int(i) - 8] = data[i + 1000000u] + uint(data.length());");
    const Storage storage(0, Words(192, 9));
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, storage.name(), 256, 16);
    glDispatchCompute(1, 1, 1);
    Words expected(192, 9);
    std::fill_n(expected.begin() + 64, 4, 4);
    EXPECT_EQ(storage.read(), expected);
}

TEST_F(WorkGroups, FeedLaterDraws) {
    use("local_size_x=1", "", "data[0] = 255u;");
    const Storage storage(0, Words(1));
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    useProgram("#version 430\nin vec4 position; void main() { gl_Position = position; }",
               "#version 430\nbuffer Data { uint green; }; out vec4 color;"
               "void main() { color = vec4(0, float(green) / 255.0, 0, 1); }");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kGreen));
}

}  // namespace
}  // namespace tessera::test
