#include "warpfit/Trace/Launches.h"

#include "warpfit/Frontend/Launch.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace warpfit {
namespace {

constexpr size_t MaxArgumentValues = 3;
constexpr size_t MaxLikelyLaunches = 8;
constexpr size_t MaxSeenBlocks = 6;
/// About as many blocks of one warp as a large GPU runs at once.
constexpr double LargeGrid = 4096;

/// By the number of ids that a kernel reads.
const std::vector<BlockShape> &commonShapes(unsigned Dimensions) {
  static const std::vector<BlockShape> Shapes[] = {{{{256, 1, 1}}},
                                                   {{{16, 16, 1}}, {{32, 8, 1}}, {{32, 32, 1}}},
                                                   {{{8, 8, 8}}, {{32, 4, 2}}, {{16, 4, 4}}}};
  return Shapes[Dimensions - 1];
}

/// The known ones among the values that an argument is likely to have.
std::vector<int64_t> knownValues(const Unit &Parsed, const clang::Expr *Value) {
  std::vector<int64_t> Known;
  for (const HostValue &Each :
       Value ? possibleValues(Parsed, *Value, Coverage::Likely) : std::set<HostValue>())
    if (!Each.front())
      return {};
    else
      Known.push_back(*Each.front());
  return Known;
}

/// Values mostly grow together, so the first scenario has the least of each, and the last the most.
std::vector<Scenario> scenariosOf(const Unit &Parsed, const Launch &Made) {
  std::vector<int64_t> Bytes = knownValues(Parsed, Made.DynamicBytes);
  auto Arguments = llvm::map_to_vector(
      Made.Arguments, [&](const clang::Expr *Each) { return knownValues(Parsed, Each); });
  size_t Count = 1;
  for (const std::vector<int64_t> &Each : Arguments)
    Count = std::clamp(Each.size(), Count, MaxArgumentValues);
  std::vector<Scenario> All(Count);
  for (auto [Number, Own] : llvm::enumerate(All)) {
    if (Bytes.size() == 1)
      Own.DynamicBytes = Bytes.front();
    for (const std::vector<int64_t> &Each : Arguments)
      Own.Arguments.push_back(
          Each.empty()
              ? std::nullopt
              : std::optional(Each[Number * (Each.size() - 1) / std::max<size_t>(Count - 1, 1)]));
  }
  return All;
}

/// A guess stays only where the run has no block for it, and the source none that is known.
std::set<Sketch> filledIn(const std::set<Sketch> &Sketches, const SeenLaunches &Seen) {
  auto Agrees = [](const HostValue &Known, const std::array<unsigned, 3> &Block) {
    return llvm::equal(Known, Block,
                       [](auto Own, int64_t Extent) { return !Own || Own == Extent; });
  };
  std::set<Sketch> All;
  for (Sketch Each : Sketches) {
    if (!Each.Rest.DynamicBytes && !Seen.DynamicBytes.empty())
      Each.Rest.DynamicBytes = std::ranges::max(Seen.DynamicBytes);
    if (!llvm::is_contained(Each.Block, std::nullopt))
      All.insert(Each);
    for (const auto &Block : llvm::ArrayRef(Seen.Blocks).take_front(MaxSeenBlocks))
      if (Agrees(Each.Block, Block))
        All.insert({{Block[0], Block[1], Block[2]}, Each.Rest});
  }
  return All.empty() ? Sketches : All;
}

} // namespace

std::set<Sketch> sketchLaunches(const Unit &Parsed, const Kernel &Subject,
                                const SeenLaunches &Seen) {
  const auto *Stated = Parsed.annotation<BlockAnnotation>(*Subject.Declaration);
  std::vector<Launch> Launches = launchesOf(Parsed, Subject);
  if (Launches.empty())
    Launches.emplace_back();

  std::set<Sketch> Sketches;
  for (const Launch &Each : Launches) {
    std::set<HostValue> Blocks = {HostValue{}};
    if (Stated)
      Blocks = {{Stated->Extents[0], Stated->Extents[1], Stated->Extents[2]}};
    else if (Each.Block)
      Blocks = possibleValues(Parsed, *Each.Block, Coverage::Likely);
    for (const Scenario &Rest : scenariosOf(Parsed, Each))
      for (const HostValue &Block : Blocks)
        Sketches.insert({Block, Rest});
  }
  return Seen.Blocks.empty() ? Sketches : filledIn(Sketches, Seen);
}

bool hasLargeGrids(const Unit &Parsed, const Kernel &Subject) {
  auto IsLarge = [](const HostValue &Grid) {
    return double(Grid[0].value_or(1)) * double(Grid[1].value_or(1)) *
               double(Grid[2].value_or(1)) >=
           LargeGrid;
  };
  std::vector<Launch> Launches = launchesOf(Parsed, Subject);
  return !Launches.empty() && llvm::all_of(Launches, [&](const Launch &Each) {
    return Each.Grid && llvm::all_of(possibleValues(Parsed, *Each.Grid, Coverage::Likely), IsLarge);
  });
}

std::vector<BlockShape> plausibleShapes(const HostValue &Known, unsigned Dimensions,
                                        unsigned Bound) {
  using Extents = llvm::SmallVector<int64_t>;
  std::array<Extents, 3> Choices = {Extents{256, 128, 64, 512, 1024, 32, 16}, Extents{1},
                                    Extents{1}};
  if (Dimensions > 1)
    Choices = {Extents{32, 16, 8, 64, 128, 4}, Extents{8, 16, 32, 4, 2, 1}, Extents{1}};
  if (Dimensions > 2)
    Choices[2] = {1, 2, 4, 8};
  if (Dimensions == 1 && !llvm::is_contained(Choices[0], Bound))
    Choices[0].insert(Choices[0].begin(), Bound);
  for (auto [Choice, Extent] : llvm::zip(Choices, Known))
    if (Extent)
      Choice = {std::clamp<int64_t>(*Extent, 0, MaxBlockThreads + 1)};

  std::vector<BlockShape> Shapes;
  for (int64_t Z : Choices[2])
    for (int64_t Y : Choices[1])
      for (int64_t X : Choices[0])
        if (BlockShape Shape{{unsigned(X), unsigned(Y), unsigned(Z)}};
            Shape.threads() > 0 && Shape.threads() <= Bound)
          Shapes.push_back(Shape);
  return Shapes;
}

std::vector<LikelyLaunch> likelyLaunches(const Unit &Parsed, const Kernel &Subject,
                                         const llvm::Function &Inlined, const SeenLaunches &Seen) {
  unsigned Bound = launchBound(Parsed, Subject).value_or(MaxBlockThreads);
  unsigned Dimensions = dimensionsOf(Inlined);
  std::set<Sketch> Sketches = sketchLaunches(Parsed, Subject, Seen);
  std::vector<LikelyLaunch> All;
  std::set<HostValue> Covered;
  // Arguments grow through the set, and the largest launch of a shape takes the most time.
  for (const Sketch &Each : llvm::reverse(Sketches)) {
    if (!Covered.insert(Each.Block).second && Sketches.size() > MaxArgumentValues)
      continue;
    std::vector<BlockShape> Plausible = plausibleShapes(Each.Block, Dimensions, Bound), Shapes;
    llvm::copy_if(commonShapes(Dimensions), std::back_inserter(Shapes),
                  [&](const BlockShape &Shape) { return llvm::is_contained(Plausible, Shape); });
    if (Shapes.empty() && !Plausible.empty())
      Shapes = {Plausible.front()};
    for (const BlockShape &Shape : Shapes) {
      All.push_back({Each.Rest, llvm::is_contained(Each.Block, std::nullopt)});
      All.back().Launch.Block = Shape;
    }
  }
  All.resize(std::min(All.size(), MaxLikelyLaunches));
  return All;
}

} // namespace warpfit
