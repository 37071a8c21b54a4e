// What the assembler accepts, what it says about the rest, and what it counts.
#include "languages/arb/assemble.h"

#include <gtest/gtest.h>

#include <random>

namespace tessera::arb {
namespace {

using pipeline::Stage;

std::string programText(Stage stage, std::string_view body) {
    return (stage == Stage::Vertex ? "!!ARBvp1.0\n" : "!!ARBfp1.0\n") + std::string(body) + "\nEND";
}

Program assembleBody(Stage stage, std::string_view body) { return assemble(programText(stage, body), {stage}); }

LoadError errorOf(Stage stage, std::string_view source) {
    try {
        assemble(source, {stage});
    } catch (const LoadError& error) {
        return error;
    }
    return {0, "it loaded"};
}

struct Fault {
    Stage stage;
    std::string_view body;  // a caret marks the error's position
    std::string_view cause;
};

constexpr Fault kFaults[] = {
    {Stage::Vertex, "MOV result.color, ^missing;", "'missing' is not declared"},
    {Stage::Vertex, "TEMP a, ^a;", "already declared"},
    {Stage::Vertex, "TEMP ^vertex;", "reserved"},
    {Stage::Fragment, "TEMP ^MOV_SAT;", "reserved"},
    {Stage::Vertex, "TEMP a; ^MOV_SAT a, a;", "expected an instruction"},
    {Stage::Vertex, "TEMP a; ^SIN a, a.x;", "expected an instruction"},
    {Stage::Vertex, "TEMP a; MOV a, a ^MOV a, a;", "expected ';'"},
    {Stage::Vertex, "TEMP a; MOV a.^yx, a;", "in order"},
    {Stage::Vertex, "TEMP a; MOV a, a.^xy;", "1 or 4 components"},
    {Stage::Vertex, "TEMP a; MOV a, a.^rgba;", "components 'xyzw'"},
    {Stage::Fragment, "TEMP a; MOV a, a.^rgzw;", "components 'rgba'"},
    {Stage::Fragment, "TEMP a; RCP a, a^;", "scalar"},
    {Stage::Fragment, "TEMP a; SWZ a, a, 0, 1, ^2, x;", "out of range"},
    {Stage::Vertex, "OUTPUT o = result.color; MOV o, ^o;", "cannot be read"},
    {Stage::Vertex, "PARAM p = 1; MOV ^p, 2;", "cannot be written"},
    {Stage::Vertex, "PARAM ^p[3] = {1, 2};", "size 3, but 2 bindings"},
    {Stage::Vertex, "PARAM p[] = {1, 2}; MOV result.color, p[^2];", "the most is 1"},
    {Stage::Vertex, "PARAM p[] = {program.env[^3..1]};", "backwards"},
    {Stage::Vertex, "PARAM p = program.env[^99999999999999999999];", "out of range"},
    {Stage::Vertex, "PARAM p = state.matrix.mvp^;", "whole matrix"},
    {Stage::Vertex, "PARAM p = state.light[0].^colour;", "expected state"},
    {Stage::Fragment, "PARAM p = state.^point.size;", "expected state"},
    {Stage::Vertex, "ADDRESS a; PARAM p[] = {program.env[0], program.env[0]}; MOV result.color, p[^a.x];",
     "more than once"},
    {Stage::Vertex, "ATTRIB n = vertex.texcoord[1]; ATTRIB g = ^vertex.attrib[9];", "alias"},
    {Stage::Vertex, "OPTION ARB_position_invariant; MOV ^result.position, 0;", "position-invariant"},
    {Stage::Vertex, "OPTION ^ARB_fog_exp;", "no option"},
    {Stage::Fragment, "OPTION ARB_fog_exp; OPTION ^ARB_fog_linear;", "contradicts"},
    {Stage::Fragment, "MOV result.color^[1], 0;", "expected ','"},
    {Stage::Fragment, "TEMP a; TEX a, a, texture, ^SHADOW2D;", "needs the option"},
    {Stage::Fragment, "TEMP a; TEX a, a, texture, 2D; TEX a, a, texture[0], ^3D;", "another target"},
    {Stage::Fragment, "^\xef\xbb\xbf", "the byte 0xef"},
};

TEST(Assemble, NamesEachFaultAndItsPosition) {
    for (const Fault& fault : kFaults) {
        std::string source = programText(fault.stage, fault.body);
        const size_t position = source.find('^');
        const LoadError error = errorOf(fault.stage, source.erase(position, 1));
        EXPECT_EQ(error.position, position) << fault.body << ": " << error.message;
        EXPECT_NE(error.message.find(fault.cause), std::string::npos) << fault.body << ": " << error.message;
    }
}

TEST(Assemble, ReportsLineAndColumn) {
    EXPECT_EQ(errorOf(Stage::Vertex, "!!ARBvp1.0\r\n# \xff\r\n  MOV x, 1;").message,
              "line 3, column 7: 'x' is not declared");
    EXPECT_EQ(errorOf(Stage::Vertex, "!!ARBvp1.0 TEMP a;").position, 18u);
    EXPECT_EQ(errorOf(Stage::Vertex, "!!ARBfp1.0 END").position, 0u);
    EXPECT_EQ(errorOf(Stage::Vertex, "!!ARBvp1.0 END anything @ all").message, "it loaded");
}

TEST(Assemble, CountsParametersAsTheSpecificationsExampleDoes) {
    const Program program = assembleBody(Stage::Vertex, R"(
        PARAM arr1[4] = { {1,2,3,4}, {1,2,3,4}, {4,4,4,4}, {5,6,7,8} };
        PARAM arr2[3] = { {1,2,3,4}, {5,6,7,8}, {0,1,2,3} };
        PARAM x = {4,3,2,1}; PARAM y = {1,2,3,4}; PARAM z = 4; PARAM r = {4,3,2,1};
        ADDRESS a; TEMP t; ALIAS u = t;
        ADD u, arr1[a.x], vertex.position;
        MOV t, vertex.attrib[0];)");
    EXPECT_EQ(program.counts.parameters, 6u);
    EXPECT_EQ(program.counts.attributes, 1u);
    EXPECT_EQ(program.counts.temporaries, 1u);
    EXPECT_EQ(program.counts.addressRegisters, 1u);
    EXPECT_EQ(program.counts.instructions, 2u);
}

TEST(Assemble, CountsTextureIndirections) {
    const Program program = assembleBody(Stage::Fragment, R"(TEMP a, b;
        TEX a, fragment.texcoord, texture[0], 2D;
        TEX b, fragment.texcoord, texture[5], CUBE;
        TEX a, a, texture[0], 2D;
        ADD a, a, b;
        TEX b, fragment.texcoord, texture[0], 2D;
        KIL a;)");
    EXPECT_EQ(program.counts.textureIndirections, 3u);
    EXPECT_EQ(program.counts.textureInstructions, 5u);
    EXPECT_EQ(program.counts.arithmeticInstructions, 1u);
    ASSERT_EQ(program.samplers.size(), 2u);
    EXPECT_EQ(program.samplers[1].unit, 5u);
    EXPECT_EQ(program.samplers[1].kind, pipeline::TextureKind::Cube);
}

TEST(Assemble, EnforcesItsLimits) {
    std::string body = "TEMP a;";
    for (uint32_t i = 0; i < kLimits.instructions; ++i) body += "MOV a, a;";
    EXPECT_EQ(assembleBody(Stage::Vertex, body).counts.instructions, kLimits.instructions);
    const LoadError error = errorOf(Stage::Vertex, programText(Stage::Vertex, body + "MOV a, a;"));
    EXPECT_NE(error.message.find("more than 16384 instructions"), std::string::npos) << error.message;
}

TEST(Assemble, LaysOutAnAddressedArrayInOnePiece) {
    const Constants constants = assembleBody(Stage::Vertex, R"(ADDRESS a;
        PARAM p[] = { {1e99, -1e-99, .5}, program.local[7..9], state.matrix.texture[2].invtrans.row[1] };
        MOV result.color, p[a.x + 1];
        MOV result.position, program.local[8];)")
                                    .constants;
    ASSERT_EQ(constants.values.size(), 20u);
    EXPECT_EQ(std::vector(constants.values.begin(), constants.values.begin() + 4),
              (std::vector{std::numeric_limits<float>::infinity(), 0.0f, 0.5f, 1.0f}));
    ASSERT_EQ(constants.parameters.size(), 1u);
    const ParameterCopy& run = constants.parameters[0];
    EXPECT_EQ(std::tuple(run.local, run.first, run.count, run.destination), std::tuple(true, 7u, 3u, 4u));
    ASSERT_EQ(constants.state.size(), 1u);
    const StateCopy& row = constants.state[0];
    EXPECT_EQ(std::tuple(row.name, row.first, row.count, row.destination),
              std::tuple("gl_TextureMatrixInverse[2]", 4u, 4u, 16u));
}

TEST(Assemble, DamagedTextLoadsOrFailsInsideIt) {
    const std::string intact = programText(Stage::Vertex, R"(ADDRESS a; TEMP t; ALIAS u = t;
        PARAM p[] = { state.matrix.mvp.row[0..3], program.env[1..2], {1, -2.5e1}, state.lightprod[1].back.diffuse };
        ARL a.x, vertex.color.secondary.y; SWZ u.xz, p[a.x - 1], 0, -1, x, -w; LIT result.color.back, -t.wzyx;)");
    std::mt19937 random(1);
    for (int trial = 0; trial < 3000; ++trial) {
        std::string source = intact;
        source.replace(random() % source.size(), random() % 8, intact.substr(random() % intact.size(), random() % 8));
        EXPECT_LE(errorOf(Stage::Vertex, source).position, source.size()) << source;
    }
}

}  // namespace
}  // namespace tessera::arb
