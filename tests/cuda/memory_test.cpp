// Shaders that write memory, where the CUDA device has ways of its own: blocks, scratch, rounds and copies of buffers.
#include <functional>

#include "api/storage.h"
#include "cuda/fixture.h"

namespace tessera::test {
namespace {

using Words = std::vector<GLuint>;

const std::string kPrelude = R"(#version 430
    layout(std430, binding = 0) buffer Memory { uint words[]; };
)";

void dispatch(const std::string& text, GLuint x, GLuint y = 1, GLuint z = 1) {
    glUseProgram(linkProgram({{GL_COMPUTE_SHADER, kPrelude + text}}));
    glDispatchCompute(x, y, z);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void bindEmptyArray() {
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
}

class CudaMemory : public CudaDevice {
protected:
    // `work` starts from a buffer of zeros, and changes it.
    void expectSameOnCpu(size_t count, const std::function<void()>& work) {
        const auto results = [&] {
            const Storage memory(0, Words(count));
            work();
            EXPECT_TRUE(errorIs(GL_NO_ERROR));
            return memory.read();
        };
        const Words actual = results();
        const Context onCpu(Api::Core);
        EXPECT_TRUE(actual == results());
        EXPECT_FALSE(actual == Words(count));
    }
};

TEST_F(CudaMemory, SmallGroupsThatShareABlockKeepTheirNumbers) {
    expectSameOnCpu(size_t{6} * 50 * 2 * 3 + 9, [] {
        dispatch(R"(layout(local_size_x = 3, local_size_y = 2) in;
            void main() {
                uint group = gl_WorkGroupID.x + 50u * (gl_WorkGroupID.y + 2u * gl_WorkGroupID.z);
                words[6u * group + gl_LocalInvocationIndex] += gl_GlobalInvocationID.x + 1000u * gl_GlobalInvocationID.y + 1u;
            })",
                 50, 2, 3);
    });
}

// A multiprocessor has 64 registers for each of 1,024 threads.
TEST_F(CudaMemory, TheLargestGroupStartsWithMoreValuesThanRegisters) {
    std::string before, after;
    for (int i = 0; i < 100; ++i) {
        const std::string number = std::to_string(i);
        before += "tile[(own + " + number + "u) % 1024u * 8u] += own; barrier(); uint v" + number +
                  " = tile[own * 8u]; barrier();\n";
        after += "sum = sum * v" + std::to_string(99 - i) + " + 1u;\n";
    }
    expectSameOnCpu(2048, [&] {
        dispatch(
            "layout(local_size_x = 32, local_size_y = 32) in; shared uint tile[8192];\n"
            "void main() { uint own = gl_LocalInvocationIndex, sum = 1u;\n" +
                before + after + "words[1024u * gl_WorkGroupID.x + own] = sum; }",
            2);
    });
}

// The scratch does not hold them all at once.
TEST_F(CudaMemory, EachInvocationHasItsOwnLargeArray) {
    expectSameOnCpu(size_t{70} * 9 * 14 * 3, [] {
        dispatch(R"(layout(local_size_x = 70) in;
            void main() {
                uvec3 id = gl_GlobalInvocationID;
                uint own = id.x + 630u * (id.y + gl_NumWorkGroups.y * id.z), table[2000];
                table[own % 2000u] = own;
                table[own * 7u % 2000u] += 5u;
                barrier();
                words[own] = table[own % 2000u];
            })",
                 9, 14, 3);
    });
}

TEST_F(CudaMemory, AtomicsOfAllInvocationsAddUp) {
    expectSameOnCpu(24, [] {
        dispatch(R"(layout(local_size_x = 200) in;
            shared uint bins[8];
            void main() {
                uint own = gl_GlobalInvocationID.x, hash = own * 2654435761u;
                atomicAdd(bins[hash >> 29], own);
                atomicMax(words[8], atomicAdd(words[9], 1u));
                atomicXor(words[10u + own % 3u], hash);
                if (atomicCompSwap(words[13], 0u, 7u) == 0u) atomicAdd(words[14], 1u);
                memoryBarrier();
                barrier();
                if (gl_LocalInvocationIndex < 8u) atomicAdd(words[gl_LocalInvocationIndex], bins[gl_LocalInvocationIndex]);
            })",
                 12);
    });
}

// The planner looks at indices on the host, and remembers their limits.
TEST_F(CudaMemory, ADrawTakesTheIndicesThatADispatchWrote) {
    expectSameOnCpu(4, [] {
        const Storage indices(1, Words(200));
        bindEmptyArray();
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices.name());
        const GLuint drawing = linkProgram(
            {{GL_VERTEX_SHADER,
              "#version 430\nflat out int id; void main() { id = gl_VertexID; gl_Position = vec4(0.1, 0.1, 0, 1); }"},
             {GL_FRAGMENT_SHADER, kPrelude + "flat in int id; void main() { atomicAdd(words[0], uint(id)); }"}});
        for (int round = 0; round < 3; ++round) {
            dispatch(R"(layout(local_size_x = 200) in;
                layout(std430, binding = 1) buffer Indices { uint indices[]; };
                void main() { indices[gl_LocalInvocationIndex] += gl_LocalInvocationIndex / 9u + 40u; })",
                     1);
            glUseProgram(drawing);
            glDrawElements(GL_POINTS, 200, GL_UNSIGNED_INT, nullptr);
        }
    });
}

TEST_F(CudaMemory, OnlyTheVerticesThatIndicesNameWrite) {
    Words names(100), expected(60);
    for (size_t i = 0; i < names.size(); ++i) expected[names[i] = i % 20 * 3] = 1;
    const Storage memory(0, Words(expected.size())), indices(1, names);
    bindEmptyArray();
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices.name());
    glEnable(GL_RASTERIZER_DISCARD);
    glUseProgram(linkProgram({{GL_VERTEX_SHADER, kPrelude + "void main() { words[gl_VertexID] = 1u; }"}}));
    glDrawElements(GL_POINTS, 100, GL_UNSIGNED_INT, nullptr);
    EXPECT_EQ(memory.read(), expected);
}

// Each triangle becomes so many shapes that the pool runs out, and setup needs further attempts.
TEST_F(CudaMemory, NoShaderRunsTwiceWhenSetupRunsOutOfRoom) {
    expectSameOnCpu(4, [] {
        bindEmptyArray();
        glUseProgram(linkProgram(
            {{GL_VERTEX_SHADER, kPrelude + "void main() { atomicAdd(words[0], 1u); }"},
             {GL_GEOMETRY_SHADER, kPrelude + R"(layout(points) in; layout(triangle_strip, max_vertices = 3) out;
                void main() {
                    atomicAdd(words[1], 1u);
                    for (int i = 0; i < 3; ++i) {
                        gl_Position = vec4(0.09 * vec2(i == 1, i == 2), 3 * i - 3, 1);
                        EmitVertex();
                    }
                })"},
             {GL_FRAGMENT_SHADER,
              kPrelude + "void main() { atomicAdd(words[2], uint(dFdx(gl_FragCoord.x * gl_FragCoord.x))); }"}}));
        glDrawArrays(GL_POINTS, 0, 9001);
    });
}

TEST_F(CudaMemory, AGeometryShaderThatEmitsNothingStillWrites) {
    const Storage memory(0, Words(1));
    bindEmptyArray();
    glEnable(GL_RASTERIZER_DISCARD);
    glUseProgram(
        linkProgram({{GL_VERTEX_SHADER, "#version 430\nvoid main() {}"},
                     {GL_GEOMETRY_SHADER, kPrelude + R"(layout(points) in; layout(points, max_vertices = 0) out;
                                  void main() { atomicAdd(words[0], 1u); EmitVertex(); })"}}));
    glDrawArrays(GL_POINTS, 0, 37);
    EXPECT_EQ(memory.read(), Words{37});
}

// Some warps loop, and the others wait for them at a barrier.
void dispatchForEver() {
    setenv("TESSERA_TIMEOUT", "1", 1);
    {
        const Context context(Api::Core, {.device = deviceOn(0)});
        const Storage memory(0, Words(2));
        dispatch(R"(layout(local_size_x = 96) in;
            void main() {
                while (gl_LocalInvocationIndex < 40u && words[0] == 0u) atomicAdd(words[1], 1u);
                barrier();
                words[1] = 0u;
            })",
                 3);
        glFinish();
        EXPECT_TRUE(errorIs(GL_CONTEXT_LOST));
    }
    const Context another(Api::Core, {.device = deviceOn(0)});
    const Storage memory(0, Words(1));
    dispatch("layout(local_size_x = 1) in; void main() { words[0] = 7u; }", 1);
    EXPECT_EQ(memory.read(), Words{7});
    exitWithVerdict();
}

TEST(CudaTimeout, AnEndlessDispatchLosesOnlyItsContext) {
    if (cuda::gpuCount() == 0) GTEST_SKIP() << "no GPU";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(dispatchForEver(), testing::ExitedWithCode(0), "context is lost.*TESSERA_TIMEOUT");
}

}  // namespace
}  // namespace tessera::test
