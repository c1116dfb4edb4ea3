#include "plan/Shuffle.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

using namespace warpfit::runtime;

namespace {

constexpr unsigned TileBytes = 16 << 10;

/// A permutation in which some places take nothing, and some take an element for the second time.
std::vector<uint32_t> scatteredSources(size_t Count) {
  std::vector<uint32_t> Sources(Count);
  std::iota(Sources.begin(), Sources.end(), 0);
  std::ranges::shuffle(Sources, std::mt19937(Count));
  for (size_t At = 5; At + 1 < Count; At += 97) {
    Sources[At] = Gap;
    Sources[At + 1] = Sources[At / 2] == Gap ? 0 : Sources[At / 2];
  }
  return Sources;
}

std::shared_ptr<Shuffle> shuffleOf(const std::vector<uint32_t> &Sources, unsigned ElementBytes) {
  Workspace Work(nullptr);
  Geometry Shape{.Threads = 32, .BlockThreads = 32, .TileBytes = TileBytes};
  return Shuffle::of(Words::of(Sources, nullptr), Sources.size(), ElementBytes, Shape, Work);
}

template <class Element> void expectToGather(size_t Count, size_t Start) {
  std::vector<uint32_t> Sources = scatteredSources(Count);
  std::shared_ptr<Shuffle> Plan = shuffleOf(Sources, sizeof(Element));
  ASSERT_TRUE(Plan);
  Plan->Runs = Buffer<uint4>(Plan->Vectors.size());

  constexpr Element Untouched = 1;
  std::vector<Element> From(Start + Count), To(Start + Count + 4, Untouched), Expected = To;
  std::iota(From.begin(), From.end(), Element(-1) - Element(From.size()));
  for (size_t At = 0; At < Count; ++At)
    Expected[Start + At] = Sources[At] == Gap ? Untouched : From[Start + Sources[At]];
  Plan->enqueue(reinterpret_cast<uint64_t>(&From[Start]), reinterpret_cast<uint64_t>(&To[Start]),
                {}, {}, Queue(nullptr, false));
  EXPECT_EQ(To, Expected);
}

} // namespace

TEST(Shuffle, GathersWhatItsSourcesName) {
  for (size_t Start : {0, 1, 3}) {
    SCOPED_TRACE(Start);
    expectToGather<uint32_t>(800'003, Start);
    expectToGather<uint64_t>(400'001, Start);
  }
}

TEST(Shuffle, LeavesOrderedAndSmallArraysToAPlainGather) {
  std::vector<uint32_t> Ordered(800'000);
  std::iota(Ordered.begin(), Ordered.end(), 0);
  EXPECT_FALSE(shuffleOf(Ordered, sizeof(uint32_t)));
  EXPECT_FALSE(shuffleOf(scatteredSources(5000), sizeof(uint32_t)));
}
