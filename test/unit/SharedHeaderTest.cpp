// The header that kernels use must compute the layouts that the tool chose.
#include "warpfit/Layout/Layout.h"
#include "warpfit/shared.h"

#include <gtest/gtest.h>

using namespace warpfit;

static unsigned sumOf(Place Found) { return Found.Granule + Found.Within; }

template <class InHeader, unsigned RowBytes = 128> static void expectSameMap(const Layout &InTool) {
  EXPECT_EQ(InHeader::storage(1156), InTool.storage(1156));
  for (int Byte = 0; Byte < 20000; Byte += 3)
    for (int Rows : {0, 1, 7, 40, -2}) {
      unsigned Step = Byte % 61 - 20, Rest = Byte - (Rows * RowBytes) - Step;
      Offset RowsFirst = InHeader::moved(InHeader::template byRows<RowBytes>({}, Rows), Rest);
      Offset RowsLast = InHeader::template byRows<RowBytes>(InHeader::moved({}, Rest), Rows);
      for (const Offset &Moves : {RowsFirst, RowsLast})
        ASSERT_EQ(sumOf(InHeader::place(Moves, Step)), InTool.place(Byte))
            << InTool.spelling() << " " << Rows;
    }
}

TEST(SharedHeader, AgreesWithTheToolHoweverAnOffsetIsSplit) {
  expectSameMap<Plain>(Layout());
  expectSameMap<Xor<2, 7, 5>>(Swizzle{{{2, 7, 5}}});
  expectSameMap<Xor<5, 10, 2>>(Swizzle{{{5, 10, 2}}});
  expectSameMap<Xor<4, 9, 3, 2, 7, 4>>(Swizzle{{{4, 9, 3}, {2, 7, 4}}});
  expectSameMap<Mirror<3, 7, 4>>(Swizzle{{{3, 7, 4}}, /*Mirrors=*/true});
  expectSameMap<Pad<128, 4>>(Padding{128, 4});
  expectSameMap<Pad<512, 16>, 32>(Padding{512, 16});
  expectSameMap<Pad<68, 12>>(Padding{68, 12});
  expectSameMap<Pad<68, 12>, 136>(Padding{68, 12});
  expectSameMap<Pad<66, 2>, 66>(Padding{66, 2});
  expectSameMap<Interleave<128, 160, 4>>(Interleaving{128, 160, 4});
  expectSameMap<Interleave<96, 256, 8>, 96>(Interleaving{96, 256, 8});
}

/// A subscript in the last row can reach the first byte, and one in the first row the last.
template <unsigned Every> static void expectExactLines() {
  using Padded = Pad<Every, 4>;
  for (int Rows : {0U, MaxPaddedBytes / Every})
    for (unsigned Byte = 0; Byte < MaxPaddedBytes; ++Byte)
      ASSERT_EQ(
          sumOf(Padded::place(Padded::template byRows<Every>({}, Rows), Byte - (Rows * Every))),
          Byte + (Byte / Every * 4))
          << Every;
}

template <unsigned Unit, unsigned... Number>
static void expectExactLines(std::integer_sequence<unsigned, Number...> /*Numbers*/) {
  (expectExactLines<(Number + 1) * Unit>(), ...);
}

TEST(SharedHeader, CountsPaddedLinesExactlyThroughoutSharedMemory) {
  expectExactLines<4>(std::make_integer_sequence<unsigned, 80>());
  expectExactLines<3004>(std::make_integer_sequence<unsigned, 20>());
  expectExactLines<7>(std::make_integer_sequence<unsigned, 8>());
}

TEST(SharedHeader, StaysInsideDynamicMemoryOfEverySize) {
  for (unsigned Limit = 1; Limit < 700; ++Limit) {
    std::vector<bool> Taken(Limit);
    for (unsigned Byte = 0; Byte < Limit; ++Byte) {
      unsigned Found = sumOf(Xor<2, 8, 4>::place({}, Byte, Limit));
      ASSERT_LT(Found, Limit);
      ASSERT_FALSE(Taken[Found]);
      Taken[Found] = true;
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
  for (long Far : {1L << 24, 1L << 25, (1L << 24) + 50})
    EXPECT_EQ(&(Tile + Far)[3 - Far][5], &Flat[101]);
  const unsigned Zero = 0;
  EXPECT_EQ(&Flat[terms(96U) + (Zero - 1)], &Flat[95]);
  EXPECT_EQ(&Flat[terms((Zero - 1) * 32) + 140 - 8 + 1L], &Flat[101]);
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
  expectPointerLaws<Interleave<128, 8, 4>>();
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
