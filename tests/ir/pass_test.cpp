// Each pass on text, before and after.
#include <gtest/gtest.h>

#include "ir/optimize.h"
#include "ir/passes/passes.h"
#include "ir/text.h"
#include "ir/validate.h"

namespace tessera::ir {
namespace {

template <class Pass>
void expectPass(Pass pass, std::string_view before, std::string_view after) {
    Function function = parse(before);
    ASSERT_EQ(validate(function), "");
    if constexpr (std::is_same_v<decltype(pass(function)), Function>) {
        function = pass(function);
    } else {
        pass(function);
    }
    EXPECT_EQ(validate(function), "");
    EXPECT_EQ(print(function, Naming::Dense), print(parse(after), Naming::Dense));
}

template <class Pass>
void expectUnchanged(Pass pass, std::string_view source) {
    expectPass(pass, source, source);
}

TEST(Propagate, ForwardsWhatIsKnownAndForgetsWhatAnArmSets) {
    expectPass(propagate, R"(
        %x = input
        %v = var
        %w = var
        set %v %x
        %c = flt %x 0.5
        if %c
          set %v 2
        else
          %old = get %v
          output %old
        end
        %merged = get %v
        %zero = get %w
        %sum = iadd %merged %zero
        output %sum)",
               R"(
        %x = input
        %v = var
        %w = var
        set %v %x
        %c = flt %x 0.5
        if %c
          set %v 2
        else
          output %x
        end
        %merged = get %v
        output %merged)");
}

TEST(Propagate, ReadsALoopsVariableAfreshInEachTrip) {
    expectUnchanged(propagate, R"(
        %v = var
        %l = loop
          %i = get %v
          %done = ilt 9 %i
          exit %l %done
          %next = iadd %i 1
          set %v %next
        end)");
}

TEST(Propagate, DropsWhatCannotRun) {
    expectPass(propagate, R"(
        %b = block
          if false
            output 1
          else
            output 2
            exit %b true
          end
          output 3
        end
        output 4)",
               R"(
        %b = block
          output 2
          exit %b true
        end
        output 4)");
}

TEST(DeadCode, RemovesUnreadVariablesOverwrittenSetsAndIdleRegions) {
    expectPass(removeDeadCode, R"(
        %x = input
        %c = flt %x 0.5
        %unread = var
        %v = var
        set %unread %x
        set %v 1
        set %v %x
        %l = loop
          exit %l %c
        end
        %b = block
          if %c
            %y = get %v
            output %y
          else
            %unused = fmul %x %x
          end
          exit %b %c
        end
        set %v 3)",
               R"(
        %x = input
        %c = flt %x 0.5
        %v = var
        set %v %x
        if %c
          %y = get %v
          output %y
        end)");
}

TEST(DeadCode, KeepsASetThatAnExitExposes) {
    expectUnchanged(removeDeadCode, R"(
        %x = input
        %c = flt %x 0.5
        %v = var
        %b = block
          set %v 1
          exit %b %c
          set %v 2
        end
        %y = get %v
        output %y)");
}

TEST(SplitArrays, MakesAVariableOfEachElementUsed) {
    expectPass(splitArrays, R"(
        %a = array #4
        setelement %a 2 7
        setelement %a 4 8
        %inside = getelement %a 2
        %outside = getelement %a -1
        output %inside
        output %outside #1)",
               R"(
        %v = var
        set %v 7
        %inside = get %v
        output %inside
        output 0 #1)");
}

TEST(SplitArrays, LeavesAnArrayWithAComputedIndex) {
    expectUnchanged(splitArrays, R"(
        %i = input
        %a = array #4
        setelement %a 2 7
        %x = getelement %a %i
        output %x)");
}

TEST(FlattenBranches, TurnsSetsIntoSelectsAndMergesExits) {
    expectPass(flattenBranches, R"(
        %x = input
        %c = flt %x 0.5
        %v = var
        %l = loop
          if %c
            set %v %x
            exit %l true
          end
        end)",
               R"(
        %x = input
        %c = flt %x 0.5
        %v = var
        %l = loop
          %old = get %v
          %new = select %c %x %old
          set %v %new
          exit %l %c
        end)");
}

TEST(FlattenBranches, LeavesALoadThatTheConditionGuards) {
    expectUnchanged(flattenBranches, R"(
        %p = param
        %x = input
        %c = flt %x 0.5
        %v = var
        if %c
          %y = load %p stable
          set %v %y
        end)");
}

TEST(UnrollLoops, RepeatsTheBodyUntilAnExitIsCertain) {
    expectPass(unrollLoops, R"(
        %v = var
        %l = loop
          %i = get %v
          %done = ieq %i 1
          exit %l %done
          set %v 1
        end)",
               R"(
        %v = var
        %b = block
          %first = get %v
          %early = ieq %first 1
          exit %b %early
          set %v 1
          %second = get %v
          %done = ieq %second 1
          exit %b %done
          set %v 1
        end)");
}

TEST(UnrollLoops, LeavesALongLoop) {
    expectUnchanged(unrollLoops, R"(
        %v = var
        %l = loop
          %i = get %v
          %done = ieq %i 1000
          exit %l %done
          %next = iadd %i 1
          set %v %next
        end)");
}

TEST(SinkDeclarations, EntersALoopOnlyBehindASet) {
    expectPass(sinkDeclarations, R"(
        %carried = var
        %fresh = var
        %x = input
        %l = loop
          %y = get %carried
          set %fresh %y
          set %carried %x
          %z = get %fresh
        end)",
               R"(
        %x = input
        %carried = var
        %l = loop
          %y = get %carried
          %fresh = var
          set %fresh %y
          set %carried %x
          %z = get %fresh
        end)");
}

TEST(Optimize, ReducesALoopOverAnArrayToItsArithmetic) {
    expectPass(optimize, R"(
        %a = array #2
        %v = var
        %l = loop
          %i = get %v
          %done = ilt 1 %i
          if %done
            exit %l true
          end
          %u = uniform %i
          setelement %a %i %u
          %next = iadd %i 1
          set %v %next
        end
        %x = getelement %a 1
        output %x)",
               R"(
        %u = uniform 1
        output %u)");
}

}  // namespace
}  // namespace tessera::ir
