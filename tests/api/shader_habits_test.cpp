// What shipped shaders count on, where GLSL is silent or drivers are lenient.
#include "api/process.h"

namespace tessera::test {
namespace {

class ShaderHabits : public CoreTest {
protected:
    // Whether the condition holds, both when z is a uniform of zero and when the compiler knows its value.
    static testing::AssertionResult holds(const std::string& condition) {
        for (const std::string z : {"float z = real;", "const float z = 0.;"}) {
            useFragmentBody(z + "color = vec4(" + condition + ");");
            drawRectangle();
            if (!pixelIs(0, 0, kWhite)) return testing::AssertionFailure() << condition << " is false with " << z;
        }
        return testing::AssertionSuccess();
    }
};

TEST_F(ShaderHabits, APowerOfANegativeBaseIsNoNumber) {
    EXPECT_TRUE(holds("max(pow(z - .9, z + 8.), 0.) == 0."));
    EXPECT_TRUE(holds("max(pow(z - .9, 8.), 0.) == 0."));
    EXPECT_TRUE(holds("isnan(pow(z - .06, 1. / 2.2))"));
    EXPECT_TRUE(holds("isnan(pow(z - .06, .5)) && isnan(pow(z - .06, z + .5))"));
}

TEST_F(ShaderHabits, ButSquaresAndOddPowersAreProducts) {
    for (const std::string exponent : {"", "z + "}) {
        EXPECT_TRUE(holds("abs(pow(z - .5, " + exponent + "2.) - .25) < 1e-6"));
        EXPECT_TRUE(holds("abs(pow(z - .5, " + exponent + "4.) - .0625) < 1e-6"));
        EXPECT_TRUE(holds("abs(pow(z - .5, " + exponent + "5.) + .03125) < 1e-6"));
        EXPECT_TRUE(holds("pow(z, " + exponent + "8.) == 0."));
    }
}

TEST_F(ShaderHabits, FunctionsPassANanOn) {
    for (const std::string function : {"pow(#, 1. / 2.2)", "exp(#)", "exp2(#)", "log(#)", "sin(#)", "cos(#)", "tan(#)",
                                       "tanh(#)", "sinh(#)", "cosh(#)", "asin(#)", "atan(#)", "mod(#, 2.)"}) {
        const size_t at = function.find('#');
        EXPECT_TRUE(holds("isnan(" + std::string(function).replace(at, 1, "normalize(vec3(z)).x") + ")"));
    }
}

TEST_F(ShaderHabits, ARemainderHasTheSignOfTheDivisor) {
    EXPECT_TRUE(holds("mod(z + 1., .1) == 0. && mod(z + .5, z + .1) == 0."));
    EXPECT_TRUE(holds("mod(z - 1., 3.) == 2. && mod(z + 1., -3.) == -2."));
    useFragmentBody(
        "color = vec4(1); for (int i = 1; i < 300; ++i) { float y = gl_FragCoord.x / 100., x = float(i) * y;"
        "x = intBitsToFloat(floatBitsToInt(x) - int(gl_FragCoord.y) % 4);"
        "if (mod(x, y) < 0. || mod(-x, -y) > 0.) color = vec4(0); }");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(ShaderHabits, SizeLimitsSpareWhatIsNotUsed) {
    useFragmentBody("Huge local; color = vec4(1);",
                    "struct Huge { vec4 a[1000000]; }; struct Larger { Huge b[1000]; }; uniform Larger u; Huge g;"
                    "uniform float p[200000], q[200000]; void never(Larger parameter) {}");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(ShaderHabits, ASequenceOfConstantsIsConstant) {
    useFragmentBody("color = k.xyxy;", "const vec2 k = vec2((0., 1.));");
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
}

TEST_F(ShaderHabits, AnInputNeedsAnOutputOnlyIfMainCanReachIt) {
    const std::string library = "in vec4 undeclared; vec4 shade() { return undeclared; }";
    useFragmentBody("color = vec4(1);", library);
    drawRectangle();
    EXPECT_TRUE(allPixelsAre(kWhite));
    EXPECT_THROW(useFragmentBody("shade(); color = vec4(1);", library), std::runtime_error);
}

}  // namespace
}  // namespace tessera::test
