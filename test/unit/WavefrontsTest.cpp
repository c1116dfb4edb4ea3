#include "MeasuredAccesses.h"

#include <gtest/gtest.h>

using namespace warpfit;

static size_t checkEveryRow(const char *Path) {
  std::vector<MeasuredAccess> Rows = readMeasuredAccesses(Path);
  for (const MeasuredAccess &Each : Rows) {
    EXPECT_EQ(costOf(Each.Access).Wavefronts, Each.Count) << Each.Text;
    EXPECT_EQ(wavefrontsOf(Each.Access).size(), Each.Count) << Each.Text;
  }
  return Rows.size();
}

TEST(Wavefronts, MatchEveryMeasuredLoadAndStore) {
  EXPECT_EQ(checkEveryRow(SOURCE_ROOT "/test/unit/wavefronts.csv"), 1710U);
}

TEST(Wavefronts, MatchEveryMeasuredAtomicAndMatrixLoad) {
  EXPECT_EQ(checkEveryRow(SOURCE_ROOT "/test/unit/atomics-and-matrices.csv"), 180U);
}

TEST(Wavefronts, AtomicsOnOneWordAreNoConflict) {
  Cost SameWord = costOf({.Kind = AccessKind::Atomic, .ActiveLanes = ~0U});
  EXPECT_EQ(SameWord.Wavefronts, 32U);
  EXPECT_EQ(SameWord.excess(), 0U);
}

TEST(Wavefronts, IdealIsOneForEachPhaseInUse) {
  WarpAccess Column{.Kind = AccessKind::Store, .Bytes = 16, .ActiveLanes = 0xffff};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Column.Offsets[Lane] = Lane * 128;
  EXPECT_EQ(costOf(Column).Wavefronts, 16U);
  EXPECT_EQ(costOf(Column).Ideal, 2U);
}
