#include "warpfit/Layout/Wavefronts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

using namespace warpfit;

/// Each row is one instruction as Nsight Compute counted it. `-` is an inactive lane.
static unsigned checkEveryRow(const char *Path) {
  const std::map<llvm::StringRef, AccessKind> Kinds = {{"load", AccessKind::Load},
                                                       {"store", AccessKind::Store},
                                                       {"atomic", AccessKind::Atomic},
                                                       {"ldmatrix", AccessKind::Matrix}};
  std::ifstream Table(Path);
  std::string Row;
  std::getline(Table, Row);
  unsigned Rows = 0;
  for (; std::getline(Table, Row); ++Rows) {
    auto Cells = llvm::to_vector(llvm::split(Row, ','));
    WarpAccess Access{.Kind = Kinds.at(Cells[0]), .Bytes = unsigned(std::stoul(Cells[1].str()))};
    for (auto [Lane, Offset] : llvm::enumerate(llvm::to_vector(llvm::split(Cells[3].trim(), ' '))))
      if (llvm::to_integer(Offset, Access.Offsets.at(Lane), 10))
        Access.ActiveLanes |= 1U << Lane;
    EXPECT_EQ(costOf(Access).Wavefronts, std::stoul(Cells[2].str())) << Row;
    EXPECT_EQ(wavefrontsOf(Access).size(), costOf(Access).Wavefronts) << Row;
  }
  return Rows;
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
