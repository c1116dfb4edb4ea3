#include "Estimate.h"

#include <cmath>

namespace warpfit {
namespace {

/// A multiprocessor serves one wavefront in the time that it issues four instructions.
constexpr double SlotsPerWavefront = 4;
/// LOP3, LEA and IADD3 each do about two of the IR's address operations.
constexpr double SlotsPerOperation = 0.5;
/// An H100's memory delivers about 16 bytes to each multiprocessor in a cycle.
constexpr double SlotsPerGlobalByte = 0.25;
/// A load that is not merged is an instruction, with an address of its own to compute.
constexpr double SlotsPerUnmergedLoad = 3;
/// What another layout must stand to gain, to be worth a compile.
constexpr double WorthwhileGain = 1.08;
/// No more credit than this is given for occupancy that a layout adds.
constexpr double MaxUtilization = 1.2;
/// Different unrolling alone changes the mix of loads by about this much.
constexpr double LoadNoise = 1.2;
/// A kernel with more keeps tiles in registers. Its few warps depend on how ptxas orders a loop.
constexpr unsigned ManyRegisters = 64;
/// What a new order has cost such kernels beyond its instructions, unless the loop was unrolled.
constexpr double ScheduleRisk = 0.12;

/// How busy a multiprocessor stays. Warps hide latency, and a second block fills the time that the
/// first waits at a barrier. By this rule, going from two full blocks to one costs 14%.
double utilization(const KernelResources &Resources, const Scenario &Launch) {
  double Blocks =
      Resources.blocksPerMultiprocessor(Launch.Block.threads(), Launch.DynamicBytes.value_or(0));
  double Warps = Blocks * double(llvm::divideCeil(Launch.Block.threads(), WarpSize));
  return Warps / (Warps + 6) * Blocks / (Blocks + 0.15);
}

struct Totals {
  double Wavefronts = 0;
  double Loads = 0;
  unsigned NarrowestLoad = WidestAccess;
};

Totals totalsUnder(const KernelSurvey &Survey, const RegionLayouts &Layouts, bool KeepsMerges) {
  Totals Sum;
  for (const TracedScenario &Each : Survey.Scenarios)
    for (auto [Number, Traced] : llvm::enumerate(Each.Trace.Regions)) {
      auto Changed = Layouts.find(Number);
      for (const ProfiledAccess &Profiled : Traced.Accesses) {
        Cost Once = Changed == Layouts.end() ? costOf(Profiled, Layout())
                                             : costOf(Profiled, Changed->second, KeepsMerges);
        Sum.Wavefronts += double(Once.Wavefronts * Profiled.Count);
        if (Profiled.Access.Kind == AccessKind::Load) {
          Sum.Loads += double(Once.Instructions * Profiled.Count);
          Sum.NarrowestLoad = std::min(Sum.NarrowestLoad, Profiled.PartBytes);
        }
      }
    }
  return Sum;
}

} // namespace

double addedOperations(const KernelSurvey &Survey, const Tracer &Rewritten, uint64_t StepLimit) {
  double Added = 0;
  // The two versions may be unrolled or cut short differently, so they compare per byte moved.
  for (const auto &[Launch, Old] : Survey.Scenarios)
    if (auto New = Rewritten.trace(Launch, {}, StepLimit); New && New->BytesMoved != 0)
      Added += (double(New->Instructions) * double(Old.BytesMoved) / double(New->BytesMoved)) -
               double(Old.Instructions);
  return Added;
}

Estimate estimate(const KernelSurvey &Survey, const RegionLayouts &Layouts, double AddedOperations,
                  const KernelResources &Old, const KernelResources &New) {
  Totals Before = totalsUnder(Survey, {}, true), After = totalsUnder(Survey, Layouts, true);
  // A layout can allow a wide load that ptxas, seeing only the index arithmetic, no longer makes.
  double MergedLoads = After.Loads;
  bool MergesNone = New.LoadsPerByte * After.NarrowestLoad == 1;
  if (MergesNone || New.LoadsPerByte * Before.Loads > LoadNoise * Old.LoadsPerByte * After.Loads)
    After = totalsUnder(Survey, Layouts, /*KeepsMerges=*/false);

  // The IR has each part of a wide load already, and the address for it, but not its slot.
  double SplitLoads = std::max(MergedLoads - Before.Loads, 0.0);
  // ptxas unrolls some loops by itself, which only the length of the code shows.
  bool IsAtRisk =
      Old.Registers > ManyRegisters && !Layouts.empty() && New.CodeBytes < 2 * Old.CodeBytes;
  Estimate Result{.Utilization = MaxUtilization,
                  .SavedWavefronts = Before.Wavefronts - After.Wavefronts,
                  .AddedInstructions = (AddedOperations * SlotsPerOperation) + SplitLoads +
                                       ((After.Loads - MergedLoads) * SlotsPerUnmergedLoad),
                  .NeedsUnrolling = After.Loads > MergedLoads || IsAtRisk,
                  .CouldDoBetter = After.Loads > MergedLoads};
  KernelResources Leaner = New;
  Leaner.Registers -= Leaner.Registers / 3;
  double Busy = 1 + (SlotsPerWavefront * Before.Wavefronts), Global = 0;
  for (const auto &[Launch, Trace] : Survey.Scenarios) {
    Busy += double(Trace.Instructions);
    Global += SlotsPerGlobalByte * double(Trace.GlobalBytes);
    Result.CouldDoBetter |= utilization(Leaner, Launch) > WorthwhileGain * utilization(New, Launch);
    if (double Utilized = utilization(Old, Launch); Utilized > 0)
      Result.Utilization = std::min(Result.Utilization, utilization(New, Launch) / Utilized);
  }
  double Risk = IsAtRisk ? ScheduleRisk * Busy : 0;
  // Global memory works beside the multiprocessor, so the longer of the two sets most of the time.
  auto TimeWith = [&](double Instructions) {
    double Change = Risk + Instructions - (SlotsPerWavefront * Result.SavedWavefronts);
    return std::hypot(std::max(Busy + Change, 1.0), Global) / std::hypot(Busy, Global);
  };
  Result.Time = TimeWith(Result.AddedInstructions);
  Result.CouldDoBetter |= Result.Time > WorthwhileGain * TimeWith(SplitLoads);
  return Result;
}

} // namespace warpfit
