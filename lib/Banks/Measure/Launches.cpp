// The scenarios that a kernel is traced under.
#include "TracedKernel.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Trace/Launches.h"

namespace warpfit {
namespace {

constexpr size_t MaxScenarios = 6;
/// Many shapes are tried for an unknown one, so each gets a share of the steps.
constexpr uint64_t AssumedShare = 4;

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
  std::set<Sketch> Sketches =
      sketchLaunches(Input.Parsed, *Measured.Subject, Input.tuned(*Measured.Subject).Shapes);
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
