#include "MeasuredAccesses.h"

#include "warpfit/Layout/Sectors.h"
#include "warpfit/Trace/Trace.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <set>

using namespace warpfit;

static WarpAccess strided(unsigned Distance, unsigned Start = 0) {
  WarpAccess Access{.ActiveLanes = ~0U};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Access.Offsets[Lane] = Start + (Lane * Distance);
  return Access;
}

TEST(Sectors, MatchTheMeasuredAccesses) {
  std::vector<MeasuredAccess> Rows = readMeasuredAccesses(SOURCE_ROOT "/test/unit/sectors.csv");
  EXPECT_EQ(Rows.size(), 550U);
  // Two atomics that straddle sectors in many rows take one more than the rule says.
  unsigned Further = 0;
  for (const MeasuredAccess &Each : Rows) {
    uint64_t Counted = sectorsOf(Each.Access).Sectors;
    bool TakesOneMore = Each.Access.Kind == AccessKind::Atomic && Each.Count == Counted + 1;
    Further += TakesOneMore ? 1 : 0;
    EXPECT_TRUE(TakesOneMore || Each.Count == Counted) << Each.Text;
  }
  EXPECT_EQ(Further, 2U);
}

TEST(Sectors, ARunThatStartsInASectorIsCoalesced) {
  EXPECT_EQ(sectorsOf(strided(4, 4)).excess(), 1U);
  EXPECT_FALSE(sectorsOf(strided(4, 4)).isUncoalesced());
  EXPECT_FALSE(sectorsOf(strided(0)).isUncoalesced());
  EXPECT_TRUE(sectorsOf(strided(8)).isUncoalesced());
}

/// The cycles were timed on an H200.
TEST(Sectors, ALoadWaitsForBanksOrForLines) {
  for (auto [Words, Cycles] : {std::pair(2U, 2U), {8, 8}, {9, 3}, {32, 32}, {33, 8}, {1032, 8}})
    EXPECT_EQ(cacheCyclesOf(strided(4 * Words)), Cycles) << Words;
}

static size_t distinctIdsInside(const Scenario &Launch) {
  std::set<std::array<unsigned, 3>> Ids;
  for (unsigned Thread = 0; Thread < Launch.Block.threads(); ++Thread)
    if (auto Id = Launch.idOf(Thread); llvm::all_of_zip(Id, Launch.Block.Extents, std::less()))
      Ids.insert(Id);
  return Ids.size();
}

TEST(Orders, DealEveryIdOnceInAnyBlock) {
  for (unsigned X : {1, 3, 8, 32, 33})
    for (unsigned Y : {1, 2, 5, 8, 31, 32})
      for (unsigned Z : {1, 3, 4, 9})
        for (Order Dealt : {Order{2, 1}, {8, 1}, {32, 1, true}, {1, 8}, {4, 8, true}, {2, 2}})
          EXPECT_EQ(distinctIdsInside({.Block = {{X, Y, Z}}, .Dealt = Dealt}), X * Y * Z)
              << X << ' ' << Y << ' ' << Z << ' ' << Dealt.Rows << ' ' << Dealt.Planes;
}

TEST(Orders, RunDownAsFarAsTheBlockAllows) {
  using Id = std::array<unsigned, 3>;
  Scenario Launch{.Block = {{32, 4, 1}}, .Dealt = {8, 1}};
  EXPECT_EQ(Launch.idOf(5), (Id{5, 0, 0}));
  Launch.Dealt.Adapts = true;
  EXPECT_EQ(Launch.idOf(5), (Id{1, 1, 0}));
}
