#include "Choose/Chooser.h"

#include <gtest/gtest.h>

using namespace warpfit;

namespace {

const Refusal Spills = {Reason::Resources, "spills", {}}, Slow = {Reason::NoGain, "0", {}};

Contender arrayIn(size_t Kernel, size_t Group, size_t Candidates, uint64_t Excess = 1) {
  return {Group, {Kernel}, std::vector<std::vector<bool>>(Candidates, {false}), false, Excess};
}

/// Returns the rounds that it took.
unsigned settle(Chooser &Choice, Judge Verdicts) {
  for (unsigned Rounds = 1; Rounds < 100; ++Rounds)
    if (std::array Round = {Verdicts(0), Verdicts(1)};
        Choice.advance([&](size_t Kernel) { return Round[Kernel]; }))
      return Rounds;
  ADD_FAILURE() << "it does not settle";
  return 0;
}

TEST(Chooser, StopsAtTheFirstGoodLayout) {
  Chooser Choice({arrayIn(0, 0, 3)});
  EXPECT_EQ(settle(Choice, [](size_t) { return Judgement{.Time = 0.5}; }), 1U);
  EXPECT_EQ(Choice.choiceOf(0), 0U);
}

TEST(Chooser, GoesBackToTheFastestAndCompilesItAgain) {
  Chooser Choice({arrayIn(0, 0, 3)});
  auto Verdicts = [&](size_t) {
    return Judgement{.Time = Choice.choiceOf(0) == 1U ? 0.5 : 0.9, .IsGood = false};
  };
  EXPECT_EQ(settle(Choice, Verdicts), 4U);
  EXPECT_EQ(Choice.choiceOf(0), 1U);
}

TEST(Chooser, SkipsTheLayoutsOfAFormThatDoesNotPay) {
  for (bool IsTypical : {true, false}) {
    Contender Array = arrayIn(0, 0, 3);
    Array.Outdoes = {{1}, {}, {}};
    Chooser Choice({Array});
    settle(Choice, [&](size_t) {
      return Choice.choiceOf(0) == 0U ? Judgement{.Loss = Slow, .IsTypical = IsTypical}
                                      : Judgement{.Time = 0.5};
    });
    EXPECT_EQ(Choice.choiceOf(0), IsTypical ? 2U : 1U);
  }
}

TEST(Chooser, PrefersALayoutThatLeavesNoConflict) {
  Chooser Choice({{.Kernels = {0}, .LeavesConflict = {{true}, {false}}}});
  settle(Choice, [&](size_t) {
    return Judgement{.Time = Choice.choiceOf(0) == 0U ? 0.5 : 0.55, .IsGood = false};
  });
  EXPECT_EQ(Choice.choiceOf(0), 1U);
}

TEST(Chooser, KeepsTheObjectionToTheBestCandidate) {
  Chooser Choice({arrayIn(0, 0, 2)});
  settle(Choice,
         [&](size_t) { return Judgement{.Veto = Choice.choiceOf(0) == 0U ? Spills : Slow}; });
  EXPECT_FALSE(Choice.changes(0));
  EXPECT_EQ(Choice.objectionTo(0).value_or(Slow).Why, Reason::Resources);
}

TEST(Chooser, ADictatedLayoutNeedNotPayButMustWork) {
  Contender Dictated = arrayIn(0, 0, 1);
  Dictated.IsDictated = true;
  Chooser Unpaid({Dictated}), Broken({Dictated});
  settle(Unpaid, [](size_t) { return Judgement{.Loss = Slow}; });
  settle(Broken, [](size_t) { return Judgement{.Veto = Spills}; });
  EXPECT_TRUE(Unpaid.changes(0));
  EXPECT_FALSE(Broken.changes(0));
}

TEST(Chooser, WaitsForAKernelWithoutAVerdict) {
  Chooser Choice({arrayIn(0, 0, 2)});
  EXPECT_FALSE(Choice.advance([](size_t) { return std::nullopt; }));
  EXPECT_EQ(Choice.choiceOf(0), 0U);
}

TEST(Chooser, DropsAGroupThatHarmsAnInstantiationWithoutALayout) {
  Chooser Choice({arrayIn(0, 0, 1), arrayIn(1, 0, 0)});
  settle(Choice, [](size_t Kernel) { return Kernel == 1 ? Judgement{.Loss = Slow} : Judgement(); });
  EXPECT_FALSE(Choice.changes(0));
  EXPECT_FALSE(Choice.restart(0));
}

TEST(Chooser, RetriesTheArrayWithTheMostToGainAlone) {
  Chooser Choice({arrayIn(0, 0, 1, 10), arrayIn(0, 1, 1, 500)});
  auto Verdicts = [&](size_t) {
    return Choice.changes(0) ? Judgement{.Veto = Spills} : Judgement();
  };
  settle(Choice, Verdicts);
  EXPECT_FALSE(Choice.changes(1));
  ASSERT_TRUE(Choice.retryAlone());
  settle(Choice, Verdicts);
  EXPECT_FALSE(Choice.changes(0));
  EXPECT_TRUE(Choice.changes(1));
  EXPECT_FALSE(Choice.objectionTo(1));
}

} // namespace
