// The header that kernels use must compute the layouts that the tool chose.
#include "warpfit/Layout/Layout.h"
#include "warpfit/shared.h"

#include <gtest/gtest.h>

using namespace warpfit;

template <class InHeader> static void expectSameMap(const Layout &InTool) {
  EXPECT_EQ(InHeader::storage(1156), InTool.storage(1156));
  for (int Offset = 0; Offset < 20000; Offset += 3)
    for (int Lines : {0, 1, 7, 40, -2}) {
      unsigned Row = Lines * InHeader::LineBytes, Step = Offset % 61 - 20;
      Place Found = InHeader::place(Lines * (InHeader::LineBytes / InHeader::RowUnit),
                                    Offset - Row - Step, Step);
      ASSERT_EQ(Found.Granule + Found.Within, InTool.place(Offset))
          << InTool.spelling() << " " << Row;
    }
}

TEST(SharedHeader, AgreesWithTheToolHoweverAnOffsetIsSplit) {
  expectSameMap<Plain>(Layout());
  expectSameMap<Xor<2, 7, 5>>(Swizzle{{{2, 7, 5}}});
  expectSameMap<Xor<5, 10, 2>>(Swizzle{{{5, 10, 2}}});
  expectSameMap<Xor<4, 9, 3, 2, 7, 4>>(Swizzle{{{4, 9, 3}, {2, 7, 4}}});
  expectSameMap<Mirror<3, 7, 4>>(Swizzle{{{3, 7, 4}}, /*Mirrors=*/true});
  expectSameMap<Pad<128, 4>>(Padding{128, 4});
  expectSameMap<Pad<68, 12>>(Padding{68, 12});
}

TEST(SharedHeader, StaysInsideDynamicMemoryOfEverySize) {
  for (unsigned Limit = 1; Limit < 700; ++Limit) {
    std::vector<bool> Taken(Limit);
    for (unsigned Offset = 0; Offset < Limit; ++Offset) {
      Place Found = Xor<2, 8, 4>::place(0, Offset, 0, Limit);
      ASSERT_LT(Found.Granule + Found.Within, Limit);
      ASSERT_FALSE(Taken[Found.Granule + Found.Within]);
      Taken[Found.Granule + Found.Within] = true;
    }
  }
}

template <class Arrangement> static void expectPointerLaws() {
  Array<int[8][32], Arrangement> Tile{};
  auto Flat = cast<int *>(Tile.begin());
  EXPECT_EQ(&Tile[3][5], &Flat[101]);
  EXPECT_EQ(&Tile[0][101], &Flat[101]);
  EXPECT_EQ(&Tile[4][-27], &Flat[101]);
  EXPECT_EQ(Tile[3] + 5 - Flat, 101);
  EXPECT_TRUE(Flat < Tile[1]);
  for (long Far : {1L << 29, (1L << 29) + 50, 1L << 33})
    EXPECT_EQ(&(Flat - Far)[Far + 101], &Flat[101]);
  auto Sliding = Flat;
  for (int Step = 0; Step < 1 << 10; ++Step)
    Sliding -= 1 << 19;
  EXPECT_EQ(&Sliding[(1 << 29) + 101], &Flat[101]);
  auto Walker = Tile[3];
  EXPECT_EQ(&*Walker++, &Flat[96]);
  EXPECT_EQ(&*Walker--, &Flat[97]);
  static_assert(!std::is_convertible_v<decltype(Flat), int *>);
}

TEST(SharedHeader, PointersMoveAsThroughTheDeclaredArray) {
  expectPointerLaws<Xor<2, 7, 5>>();
  expectPointerLaws<Pad<128, 4>>();
  expectPointerLaws<Plain>();
  expectPointerLaws<Pad<96, 8>>();
  expectPointerLaws<Pad<384, 8>>();
}

TEST(SharedHeader, RowsOfAnyWidthKeepTheirPitch) {
  Array<int[2][5][22], Pad<88, 104>> Tile{};
  EXPECT_EQ(&Tile[1][2][3] - &Tile[0][0][0], (7 * 48) + 3);
  EXPECT_EQ(&Tile[2][-3][3], &Tile[1][1][25]);
  EXPECT_EQ(Tile[1][2] - Tile[0][0], 7 * 22);
}

TEST(SharedHeader, LeavesAnUnlistedShapeAsDeclared) {
  using Cases = ByShape<When<4, 128, 4096, Xor<2, 7, 5>>>;
  EXPECT_TRUE((std::is_same_v<Array<float[32][32], Cases>::Layout, Xor<2, 7, 5>>));
  EXPECT_TRUE((std::is_same_v<Array<float[16][32], Cases>::Layout, Plain>));
}
