// The meaning of operations, the builder, the text form, the validator and uniformity.
#include <gtest/gtest.h>

#include "ir/evaluate.h"
#include "ir/op_info.h"
#include "ir/optimize.h"
#include "ir/shader_ops.h"
#include "ir/text.h"
#include "ir/uniformity.h"
#include "ir/validate.h"

namespace tessera::ir {
namespace {

constexpr uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }
constexpr uint32_t kNan = 0x7fc00000, kIntMin = 0x80000000;

TEST(Builder, MultipliesByZeroOnlyWhatIsFiniteAndHasNoSign) {
    Builder builder;
    const Int word = input({0});
    const Float channel = toFloat(word & 0xff) * (1.0f / 255), any = floatFromBits(word);
    EXPECT_EQ(constantBits(channel * 0.0f), 0u);
    EXPECT_EQ(builder[fma(channel, 0.0f, any).id].op, Op::FAdd);  // which still turns a negative zero positive
    for (const Float other : {any, toFloat(word), toFloat(word & 0xff) * -1.0f, toFloat(word & 0xff) * 0x1p127f})
        EXPECT_FALSE(constantBits(other * 0.0f));
}

TEST(Operations, HaveOneMeaningAtTheEdges) {
    const struct {
        Op op;
        std::array<uint32_t, 3> operands;
        uint32_t expected;
    } kCases[] = {
        {Op::Fma, {bits(1 + 0x1p-23f), bits(1 - 0x1p-23f), bits(-1)}, bits(-0x1p-46f)},
        {Op::FMul, {bits(0x1p-100f), bits(0x1p-30f)}, 0},
        {Op::FMin, {kNan, bits(2)}, bits(2)},
        {Op::FMax, {bits(2), kNan}, kNan},
        {Op::Floor, {0x80000001}, bits(-0.0f)},
        {Op::RoundEven, {bits(2.5f)}, bits(2)},
        {Op::FEqual, {1, 0}, 1},
        {Op::FNotEqual, {kNan, kNan}, 1},
        {Op::TruncToInt, {bits(0x1p31f)}, kIntMin},
        {Op::RoundToInt, {kNan}, kIntMin},
        {Op::HalfToFloat, {0xffff0001}, bits(0x1p-24f)},
        {Op::FloatToHalf, {bits(65519)}, 0x7bff},
        {Op::FloatToHalf, {bits(65520)}, 0x7c00},
        {Op::FloatToHalf, {bits(0x1p-25f)}, 0},
        {Op::FloatToHalf, {bits(-0x3p-25f)}, 0x8002},
        {Op::UDiv, {7, 0}, ~0u},
        {Op::ShiftLeft, {1, 33}, 2},
        {Op::ShiftRightSigned, {kIntMin, 31}, ~0u},
        {Op::Add16, {0x0001ffff, 0x00010001}, 0x00020000},
        {Op::MulRound16, {0x8000c000, 0x80004000}, 0x8000e000},
        {Op::Dot16, {0xffff0002, 0x00030004}, 5},
        {Op::AddSaturate8, {0xf0f00102, 0x200f0304}, 0xffff0406},
    };
    for (const auto& [op, operands, expected] : kCases) {
        EXPECT_EQ(evaluateConstant({.op = op, .type = Type::Word}, operands), expected) << info(op).name;
    }
}

TEST(Builder, AppliesOnlyIdentitiesThatKeepTheBits) {
    const Builder builder;
    const Float x = floatFromBits(input({}));
    const Int byte = input({}) >> 24;
    EXPECT_EQ(constantBits(Float(1.5f) * 2.0f), bits(3));
    EXPECT_EQ((x * 1.0f).id, x.id);
    EXPECT_EQ((x / 4.0f).id, (x * 0.25f).id);
    EXPECT_EQ((byte & 0xff).id, byte.id);
    EXPECT_EQ(((byte + 3) - 3).id, byte.id);
    EXPECT_NE((x + 0.0f).id, x.id) << "negative zero";
    EXPECT_FALSE(constantBits(x * 0.0f)) << "infinity";
    EXPECT_EQ(builder[(x / 3.0f).id].op, Op::FDiv);
}

TEST(Builder, SharesWhatIsVisibleAndUnchanging) {
    const Builder builder;
    const Int x = input({}), y = input({1});
    const Int outer = x * y;
    Int inner;
    when(x < y, [&] {
        EXPECT_EQ((y * x).id, outer.id);
        inner = x + y;
    });
    EXPECT_NE((x + y).id, inner.id);
    EXPECT_NE(load(parameter(0)).id, load(parameter(0)).id);
    EXPECT_EQ(load(parameter(0) + 4, {4, Memory::Stable}).id, load(parameter(0), {8, Memory::Stable}).id);
}

TEST(Builder, InlinesAShaderWithItsTablesAndTextures) {
    Builder shaderBuilder;
    const Int index = load(table(std::array{5u, 6u}));
    output(0, texture({.op = TextureOp::Fetch, .sampler = 9, .coordinates = {floatFromBits(index)}})[2]);
    const Function shader = shaderBuilder.finish();

    Builder builder;
    table(std::array{4u});
    builder.inlineFunction(shader, [&](const Instruction& instruction) {
        if (instruction.op != Op::Texture) return builder.emit(instruction);
        const TextureRequest request = decodeTexture(instruction);
        EXPECT_EQ(request.op, TextureOp::Fetch);
        EXPECT_FALSE(request.lod.present());
        return tuple({0, 0, bitsOf(request.coordinates[0]) + request.sampler, 0});
    });
    EXPECT_EQ(print(optimize(builder.finish()), Naming::Dense),
              "%0 = data #1\n%1 = load %0\n%2 = iadd %1 9\noutput %2\ntables 0x4 0x5 0x6\n");
}

TEST(Text, ReadsWhatItPrints) {
    const std::string source = R"(%0 = param #2
%1 = load pointer %0 offset=-8 anytime
%2 = load.lanes %1 size=2 stable
%3 = fma %2 0.1 -2.0
%4 = var bool
%5 = loop
  %6 = ilt %3 0x7fffffff
  if %6
    store %0 _ -7
  else
    store.quad %1 %3 %6 quad=1
    exit %5 true
  end
end
tables 0x1 0xffffffff
)";
    const Function function = parse(source);
    EXPECT_EQ(validate(function), "");
    EXPECT_EQ(print(function, Naming::Dense), source);
}

TEST(Text, NamesTheLineAndTheCause) {
    const std::pair<const char*, const char*> kCases[] = {
        {"\nfrob", "line 2: unknown operation 'frob'"}, {"output %x", "line 1: unknown value '%x'"},
        {"output 1z", "line 1: bad number '1z'"},       {"output 4294967296", "line 1: bad number '4294967296'"},
        {"%x input", "line 1: no '=' after '%x'"},      {"tuple 1 2 3 4 5", "line 1: one operand too many: '5'"},
    };
    for (const auto& [source, message] : kCases) {
        try {
            parse(source);
            ADD_FAILURE() << source;
        } catch (const std::invalid_argument& error) {
            EXPECT_STREQ(error.what(), message);
        }
    }
}

TEST(Validator, NamesTheFirstFault) {
    const std::pair<const char*, const char*> kCases[] = {
        {"fadd 1", "%1 (fadd) lacks an operand"},
        {"sqrt 1 1", "%1 (sqrt) has too many operands"},
        {"and 1 true", "%2 (and) has an operand of the wrong type"},
        {"%v = var\noutput %v", "%1 (output) has an operand of the wrong type"},
        {"block\n%x = lane\nend\noutput %x", "%3 (output) uses a value from a closed region"},
        {"%b = block\nend\nexit %b true", "%3 (exit) has an operand of the wrong type"},
        {"%p = param\nload %p size=3", "%1 (load) has an immediate out of range"},
        {"loop\nelse\nend", "%1 (else) closes nothing"},
        {"loop", "%0 has no end"},
    };
    for (const auto& [source, fault] : kCases) EXPECT_EQ(validate(parse(source)), fault);
}

TEST(Uniformity, KeepsACounterUniformUnlessItIsReadAfterADivergentExit) {
    for (const bool readAfter : {false, true}) {
        Builder builder;
        const Variable<Int> counter;
        Int index;
        Region region;
        loop([&](Region self) {
            region = self;
            index = counter.get();
            self.exitIf(laneIndex() < index);
            counter.set(index + 1);
        });
        if (readAfter) output(0, counter.get());
        const Function function = builder.finish();
        const Uniformity uniformity(function, Regions(function));
        EXPECT_TRUE(uniformity.isDivergent(region.id));
        EXPECT_EQ(uniformity.isVarying(index.id), readAfter);
    }
}

}  // namespace
}  // namespace tessera::ir
