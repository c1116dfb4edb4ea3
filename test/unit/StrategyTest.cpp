#include "plan/Strategy.h"
#include "device/ForEach.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

using namespace warpfit::runtime;

namespace {

/// By thread, the elements that it reads at the one site.
using Indices = std::vector<std::vector<uint32_t>>;

class Planned {
public:
  Planned(const Strategy &Chosen, const Indices &All, const Geometry &Shape, unsigned ElementBytes)
      : All(All), Shape(Shape), ElementBytes(ElementBytes) {
    std::vector<uint32_t> Rows(Shape.warps());
    uint32_t Length = 0;
    for (size_t Thread = 0; Thread < All.size(); ++Thread) {
      Rows[Thread / Shape.Lanes] = std::max<size_t>(Rows[Thread / Shape.Lanes], All[Thread].size());
      for (uint32_t Element : All[Thread])
        Length = std::max(Length, Element + 1);
    }
    List Names = List::withRows(Rows, Shape.Lanes, nullptr);
    Names.Items = Work.gaps(Names.Positions);
    for (size_t Thread = 0; Thread < All.size(); ++Thread)
      for (unsigned Row = 0; Row < All[Thread].size(); ++Row)
        Names.view(Shape).at(Thread, Row) = All[Thread][Row];
    Array Table{0, Role::Gather, ElementBytes, ElementBytes, 0, Length * ElementBytes, {0}};
    Lists = {Shape, {Table}, {Names}, Shape.Threads};
    Made = makePlan(Chosen, Lists, arrange(Chosen, Lists, Work), Work);
  }

  uint64_t transactionsBefore() { return transactions(Lists, Work); }
  uint64_t transactionsAfter() { return transactions(Lists, Made, Work); }

  std::vector<uint32_t> elements() const {
    return Made.Copies.front().Elements.Sources.download(nullptr);
  }
  size_t copied() const {
    std::vector<uint32_t> Elements = elements();
    return Elements.size() - std::ranges::count(Elements, Gap);
  }

  void expectOwnValues() const {
    SlotView View(Made, 0, Lists);
    std::vector<uint32_t> Elements = elements();
    std::set<size_t> Jobs;
    for (size_t Thread = 0; Thread < All.size(); ++Thread) {
      size_t Job = View.job(Thread);
      ASSERT_TRUE(Job < All.size() && Jobs.insert(Job).second);
      ASSERT_EQ(Shape.Unit == 0 ? Job : Job % Shape.Unit,
                Shape.Unit == 0 ? Thread : Thread % Shape.Unit);
      ASSERT_TRUE(View.isServed(Thread));
      for (unsigned Row = 0; Row < All[Job].size(); ++Row)
        ASSERT_EQ(Elements.at(View.slot(Thread, Row)), All[Job][Row]);
    }
  }

  void expectCoalesced() const {
    SlotView View(Made, 0, Lists);
    std::map<std::pair<size_t, unsigned>, std::set<size_t>> Segments;
    for (size_t Thread = 0; Thread < All.size(); ++Thread)
      for (unsigned Row = 0; Row < All[View.job(Thread)].size(); ++Row)
        Segments[{Thread / Shape.Lanes, Row}].insert(View.slot(Thread, Row) * ElementBytes /
                                                     Shape.SegmentBytes);
    size_t Needed = ((Shape.Lanes * ElementBytes) + Shape.SegmentBytes - 1) / Shape.SegmentBytes;
    for (const auto &[Access, Touched] : Segments)
      ASSERT_LE(Touched.size(), Needed);
  }

private:
  const Indices &All;
  Geometry Shape;
  unsigned ElementBytes;
  Workspace Work{nullptr};
  Reads Lists;
  Plan Made;
};

Geometry randomShape(std::mt19937 &Random) {
  auto BlockThreads =
      unsigned(Random() % 2 == 0 ? 32 * (1 + (Random() % 4)) : 1 + (Random() % 100));
  Geometry Shape{BlockThreads * unsigned(1 + (Random() % 12)), BlockThreads};
  Shape.Unit = std::array{0U, 1U, 1U, BlockThreads % 32 == 0 ? 32 : 1U, BlockThreads}[Random() % 5];
  Shape.SharedBytes = 48 << 10;
  Shape.BinBytes = 256;
  Shape.IsForced = true;
  return Shape;
}

/// Some threads read nothing, and some sets crowd on a few elements.
Indices randomIndices(unsigned Threads, std::mt19937 &Random) {
  unsigned Most = 1 + (Random() % 9), Length = 1 + (Random() % (Random() % 2 == 0 ? 40 : 4000));
  bool IsRagged = Random() % 2 == 0;
  Indices All(Threads);
  for (std::vector<uint32_t> &Own : All) {
    Own.resize(IsRagged && &Own != &All.front() ? Random() % (Most + 1) : Most);
    std::ranges::generate(Own, [&] { return Random() % Length; });
  }
  return All;
}

} // namespace

TEST(Strategies, KeepTheirPromisesOnRandomReads) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    std::mt19937 Random(Seed);
    Geometry Shape = randomShape(Random);
    Indices All = randomIndices(Shape.Threads, Random);
    unsigned ElementBytes = 1U << Random() % 5;
    for (const Strategy *Each : Strategies) {
      SCOPED_TRACE(Each->Name);
      if (Each->needsIndices())
        Planned(*Each, All, Shape, ElementBytes).expectOwnValues();
    }
    Planned Duplicated(Duplicate, All, Shape, ElementBytes), Padded(Pad, All, Shape, ElementBytes);
    Duplicated.expectCoalesced();
    Padded.expectCoalesced();
    ASSERT_LE(Padded.copied(), Duplicated.copied());
  }
}

TEST(Strategies, WorkTheExampleInTheDocs) {
  Indices All;
  for (uint32_t Element : {8, 23, 46, 93, 8, 9, 10, 67, 5, 11, 41, 67, 9, 41, 55, 59})
    All.push_back({Element});
  Geometry Shape{
      .Threads = 16, .BlockThreads = 16, .Lanes = 4, .SegmentBytes = 16, .IsForced = true};

  Planned Duplicated(Duplicate, All, Shape, 4), Padded(Pad, All, Shape, 4);
  EXPECT_EQ(Duplicated.transactionsBefore(), 14U);
  EXPECT_EQ(Duplicated.transactionsAfter(), 4U);
  EXPECT_EQ(Duplicated.copied(), 16U);
  EXPECT_EQ(Padded.transactionsAfter(), 4U);
  EXPECT_EQ(Padded.elements(),
            (std::vector<uint32_t>{8, 9, 41, 67, 5, 10, 11, 23, 46, 55, 59, 93}));
}

TEST(Strategies, ClusterTheThreadsOfAShuffledGrid) {
  constexpr unsigned Side = 128;
  std::vector<uint32_t> Number(Side * Side);
  std::iota(Number.begin(), Number.end(), 0);
  std::ranges::sort(Number, {}, scramble);
  Indices All(Number.size());
  for (unsigned At = 0; At < Number.size(); ++At)
    for (unsigned Near = 0; Near < 9; ++Near)
      All[Number[At]].push_back(
          Number[((At / Side) + (Near / 3)) % Side * Side + ((At + (Near % 3)) % Side)]);
  Geometry Shape{.Threads = Side * Side, .BlockThreads = 128, .SharedBytes = 48 << 10};
  for (const Strategy *Each : {&Share, &ShareBySeeds}) {
    Planned Staged(*Each, All, Shape, 4);
    EXPECT_LT(Staged.transactionsAfter() * 10, Staged.transactionsBefore()) << Each->Name;
  }
}
