#include "warpfit/Layout/Search.h"

#include <gtest/gtest.h>

#include <set>

using namespace warpfit;

static std::vector<Layout> manyLayouts() {
  std::vector<Layout> Layouts;
  for (unsigned To = 0; To < 7; ++To)
    for (unsigned Bits = 1; To + Bits <= 8; ++Bits)
      for (unsigned From = To + Bits; From < 12; ++From) {
        Layouts.emplace_back(Swizzle{{{To, From, Bits}}});
        Layouts.emplace_back(Swizzle{{{To, From, Bits}}, /*Mirrors=*/true});
        Layouts.emplace_back(Swizzle{{{To, From, Bits}, {To / 2, From + 2, Bits}}});
      }
  for (unsigned Every : {8, 12, 68, 96, 128, 1000})
    for (unsigned By : {1, 2, 4, 16, 48})
      Layouts.emplace_back(Padding{Every, By});
  Layouts.emplace_back(Interleaving{128, 64, 4});
  Layouts.emplace_back(Interleaving{96, 86, 8});
  return Layouts;
}

TEST(Layout, GivesEachByteItsOwnPlaceInsideTheStorage) {
  for (const Layout &Each : manyLayouts())
    for (unsigned Bytes : {1156U, 8192U}) {
      ASSERT_TRUE(Each.isValid()) << Each.spelling();
      std::vector<bool> Taken(Each.storage(Bytes));
      for (unsigned Offset = 0; Offset < Bytes; ++Offset) {
        ASSERT_LT(Each.place(Offset), Taken.size()) << Each.spelling();
        ASSERT_FALSE(Taken[Each.place(Offset)]) << Each.spelling();
        Taken[Each.place(Offset)] = true;
      }
    }
}

TEST(Layout, KeepsWholeAndAlignedWhatItPromisesTo) {
  for (const Layout &Each : manyLayouts())
    for (auto [Bytes, Alignment] :
         {std::pair(2U, 2U), {4, 4}, {8, 8}, {12, 4}, {16, 16}, {24, 8}}) {
      for (unsigned Offset = 0; Each.keepsWhole(Bytes, Alignment) && Offset < 8192; ++Offset) {
        unsigned Start = Each.place(Offset / Bytes * Bytes);
        ASSERT_EQ(Each.place(Offset), Start + Offset % Bytes) << Each.spelling();
        ASSERT_EQ(Start % Alignment, 0U) << Each.spelling();
      }
    }
}

TEST(Layout, IsReadBackFromItsType) {
  for (const Layout &Each : manyLayouts())
    ASSERT_EQ(Layout::fromSpelling(Each.spelling()), Each) << Each.spelling();
  EXPECT_EQ(Layout::fromSpelling("warpfit::Xor<2u, 7u, 5u, 2u, 7u, 0u>"), (Swizzle{{{2, 7, 5}}}));
  EXPECT_EQ(Layout::fromSpelling("warpfit::Plain"), Layout());
  EXPECT_FALSE(Layout::fromSpelling("warpfit::Pad<128>"));
}

TEST(Layout, RejectsASwizzleThatFlipsWhatItReads) {
  EXPECT_FALSE((Swizzle{{{2, 4, 3}}}).isValid());
  EXPECT_FALSE((Swizzle{{{2, 7, 2}, {6, 9, 2}}}).isValid());
  EXPECT_FALSE((Swizzle{{{2, 40, 3}}}).isValid());
}

TEST(Layout, ClassicSwizzleSpreadsAColumnOverAny32Rows) {
  for (unsigned Row = 32; Row <= 1024; Row *= 2)
    for (unsigned Granule = 1; Granule <= 16; Granule *= 2) {
      Swizzle Classic = Swizzle::classic(Row, Granule);
      ASSERT_TRUE(Classic.isValid());
      ASSERT_TRUE(Classic.keepsWhole(Granule, Granule));
      for (unsigned First = 0; First < 70; ++First)
        for (unsigned Column = 0; Column < Row; Column += Granule) {
          std::set<unsigned> Positions;
          for (unsigned Y = First; Y < First + 32; ++Y) {
            ASSERT_EQ(Classic.place(Y * Row + Column) / Row, Y);
            Positions.insert(Classic.place(Y * Row + Column) % Row);
          }
          ASSERT_EQ(Positions.size(), std::min(32U, Row / Granule));
        }
    }
}

static ProfiledAccess strided(unsigned Start, unsigned Stride, unsigned Bytes = 4) {
  ProfiledAccess Result{{.Bytes = Bytes, .ActiveLanes = ~0U}, Bytes};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Result.Access.Offsets[Lane] = Start + Lane * Stride;
  return Result;
}

static std::vector<Layout> search(const Profile &Accesses, unsigned Bytes) {
  return searchLayouts({Bytes, {128, 4}, {&Accesses}},
                       [](const Layout &Each) { return Each.keepsWhole(4, 4); });
}

TEST(Search, PrefersTheClassicSwizzleToEqualPadding) {
  std::vector<Layout> Best = search({strided(0, 4), strided(0, 128)}, 4096);
  ASSERT_GE(Best.size(), 2U);
  EXPECT_EQ(Best[0], Layout(Swizzle::classic(128, 4)));
  EXPECT_EQ(Best[1], Layout(Padding{128, 4}));
}

TEST(Search, OffersNothingWithoutAConflict) {
  EXPECT_TRUE(search({strided(0, 4), strided(0, 132)}, 4224).empty());
}

TEST(Search, ServesEveryDoublingStrideWithTwoFields) {
  Profile Accesses;
  for (unsigned Stride = 4; Stride <= 1024; Stride *= 2)
    Accesses.push_back(strided(0, Stride));
  std::vector<Layout> Best = search(Accesses, 32768);
  ASSERT_FALSE(Best.empty());
  EXPECT_EQ(costOf(Accesses, Best[0]).excess(), 0U);
}

TEST(Search, ServesASortingNetworkWithAMirror) {
  Profile Accesses;
  for (unsigned Distance = 1; Distance < 64; Distance *= 2)
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      (Lane == 0 ? Accesses.emplace_back(strided(0, 0)) : Accesses.back()).Access.Offsets[Lane] =
          4 * (2 * Lane - Lane % Distance);
  std::vector<Layout> Best = search(Accesses, 4096);
  ASSERT_FALSE(Best.empty());
  EXPECT_EQ(Best[0].spelling(), "warpfit::Mirror<2, 7, 5>");
  EXPECT_EQ(costOf(Accesses, Best[0]).excess(), 0U);
}

TEST(Search, MakesNoLaunchShapeWorse) {
  Profile Columns(8, strided(0, 128)), Diagonal = {strided(0, 132)};
  for (const Layout &Each :
       searchLayouts({4224, {128}, {&Columns, &Diagonal}}, [](const Layout &) { return true; }))
    EXPECT_EQ(costOf(Diagonal, Each).Wavefronts, 1U) << Each.spelling();
}

TEST(Profile, CountsMergedLoadsOneByOneOnceALayoutPartsThem) {
  ProfiledAccess Merged = strided(0, 128, 16);
  Merged.PartBytes = 4;
  Merged.Parts = 0b0111;
  EXPECT_EQ(costOf(Merged, Swizzle::classic(128, 16)).Instructions, 1U);
  EXPECT_EQ(costOf(Merged, Swizzle::classic(128, 4)).Instructions, 3U);
}
