// A loop in batches must leave memory as the plain loop does, wherever its arrays lie.
#include "warpfit/walk.h"

#include <gtest/gtest.h>

#include <array>
#include <numeric>

using namespace warpfit;

namespace {

struct alignas(16) Memory {
  Memory() { std::iota(Words.begin(), Words.end(), 1U); }

  std::array<unsigned, 300> Words{};
};

constexpr int Middle = 100;

void expectSameRunningSum(int Gap, int Start, int Count) {
  Memory Plain, Batched;
  unsigned *Out = &Plain.Words[Middle + Start], *In = Out + Gap;
  for (int K = 1; K < Count; ++K)
    Out[K] = (3 * Out[K - 1]) + In[K];

  Out = &Batched.Words[Middle + Start];
  In = Out + Gap;
  int K = 1;
  walk<While::Less, 64>(
      K, [&] { return Count; },
      [](int /*Round*/, auto Own, auto Given, auto Before) { Own(0) = (3 * Before(0)) + Given(0); },
      stream<Row<false, true, 1>>([&](int At) { return Out + At; }),
      stream<Row<true, false, 1>>([&](int At) { return In + At; }),
      stream<Trail<0, 1>>([&](int At) { return Out + At - 1; }));
  EXPECT_EQ(Batched.Words, Plain.Words) << Gap << ' ' << Start << ' ' << Count;
  EXPECT_EQ(K, std::max(Count, 1));
}

void expectSameDescent(int Gap, int Start, int Count) {
  Memory Plain, Batched;
  unsigned *Row = &Plain.Words[Middle + Start];
  for (int K = Count; K >= 0; --K)
    Row[Gap] += Row[K] *= 5;

  Row = &Batched.Words[Middle + Start];
  int K = Count;
  walk<While::AtLeast, 32>(
      K, [] { return 0; }, [](int /*Round*/, auto Own, auto Sum) { Sum(0) += Own(0) *= 5; },
      stream<warpfit::Row<true, true, -1>>([&](int At) { return Row + At; }),
      stream<Cell>([&](int /*At*/) { return Row + Gap; }));
  EXPECT_EQ(Batched.Words, Plain.Words) << Gap << ' ' << Start << ' ' << Count;
}

} // namespace

TEST(Walk, MatchesThePlainLoopForEveryOverlap) {
  for (int Gap = -70; Gap <= 70; ++Gap)
    for (int Start : {0, 1, 2, 3})
      for (int Count : {0, 7, 9, 24, 61}) {
        expectSameRunningSum(Gap, Start, Count);
        expectSameDescent(Gap, Start, Count);
      }
}

TEST(Walk, RunsAsWrittenWhereAnIndexWrapsAround) {
  Memory Given;
  unsigned Sum = 0;
  int K = 0;
  walk<While::Less, 64>(
      K, [] { return 64; }, [&](int /*Round*/, auto Own) { Sum += Own(0); },
      stream<Row<true, false, 1>>([&](int At) { return &Given.Words[uint8_t(At + 224)]; }));
  EXPECT_EQ(Sum, (32 * 224) + (2 * (32 * 33 / 2)));
}
