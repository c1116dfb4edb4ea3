// The scenarios that a kernel is traced under.
#include "TracedKernel.h"

#include "warpfit/Frontend/HostValues.h"
#include "warpfit/Frontend/Launch.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace warpfit {
namespace {

constexpr size_t MaxScenarios = 6;
constexpr size_t MaxArgumentValues = 3;
/// Many shapes are tried for an unknown one, so each gets a share of the steps.
constexpr uint64_t AssumedShare = 4;
/// About as many blocks of one warp as a large GPU runs at once.
constexpr double LargeGrid = 4096;

/// A launch whose block may be known in part.
struct Sketch {
  HostValue Block;
  Scenario Rest;

  auto operator<=>(const Sketch &) const = default;
};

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

std::set<Sketch> sketchLaunches(const Unit &Parsed, const Kernel &Subject) {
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
  return Sketches;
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

/// The shapes that agree with what is known, commonest first.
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

/// A shape fits if it stays inside the static arrays and uses as much of them as any other does.
/// Part of a warp is a poor guess, unless nothing else fits.
std::vector<TracedScenario> traceFittingShapes(const Tracer &Tracing, const TracedKernel &Measured,
                                               Scenario Launch, llvm::ArrayRef<BlockShape> Shapes,
                                               uint64_t StepLimit) {
  std::vector<TracedScenario> Fitting;
  std::pair<unsigned, bool> Best;
  for (const BlockShape &Shape : Shapes) {
    Launch.Block = Shape;
    std::optional<KernelTrace> Trace =
        Tracing.trace(Launch, Measured.Regions, StepLimit / AssumedShare, /*StopAtBounds=*/true);
    if (!Trace || Trace->LeavesBounds)
      continue;
    std::pair<unsigned, bool> Fit = {0, Shape.threads() >= WarpSize &&
                                            Shape.Extents[0] >= WarpSize / 2};
    for (auto [Traced, Wanted] : llvm::zip(Trace->Regions, Measured.Regions))
      Fit.first += !Wanted.Symbol.empty() || Launch.DynamicBytes ? Traced.Words : 0;
    if (Fit > Best)
      Fitting.clear();
    Best = std::max(Best, Fit);
    if (Fit == Best && Fitting.size() < MaxScenarios)
      Fitting.push_back({Launch, std::move(*Trace)});
  }
  return Fitting;
}

} // namespace

void traceLaunches(const PassInput &Input, const Tracer &Tracing, TracedKernel &Measured) {
  unsigned Bound = launchBound(Input.Parsed, *Measured.Subject).value_or(MaxBlockThreads);
  std::set<Sketch> Sketches = sketchLaunches(Input.Parsed, *Measured.Subject);
  bool HasLargeGrid = hasLargeGrids(Input.Parsed, *Measured.Subject);
  std::map<HostValue, size_t> Seen;
  for (const Sketch &Each : Sketches) {
    // Launches that differ only in their arguments mostly repeat each other.
    if (Seen[Each.Block]++ >= (Sketches.size() > MaxScenarios ? 2 : MaxScenarios))
      continue;
    std::vector<BlockShape> Shapes = plausibleShapes(Each.Block, Tracing.dimensions(), Bound);
    bool IsKnown = !llvm::is_contained(Each.Block, std::nullopt);
    std::vector<TracedScenario> Traced;
    if (!IsKnown)
      Traced = traceFittingShapes(Tracing, Measured, Each.Rest, Shapes, Input.StepLimit);
    if (Traced.empty() && !Shapes.empty()) {
      Scenario Launch = Each.Rest;
      Launch.Block = Shapes.front();
      std::optional<KernelTrace> Trace = Tracing.trace(Launch, Measured.Regions, Input.StepLimit);
      if (!Trace)
        return Measured.Scenarios.clear();
      Traced.push_back({Launch, std::move(*Trace)});
    }
    for (TracedScenario &Next : Traced) {
      Next.IsGuessed = !IsKnown;
      Next.HasLargeGrid = HasLargeGrid;
      if (!IsKnown && !llvm::is_contained(Measured.AssumedBlocks, Next.Launch.Block))
        Measured.AssumedBlocks.push_back(Next.Launch.Block);
      Measured.Scenarios.push_back(std::move(Next));
    }
  }
}

} // namespace warpfit
