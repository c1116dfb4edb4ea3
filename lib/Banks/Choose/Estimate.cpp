#include "Estimate.h"

namespace warpfit {
namespace {

/// What another layout must stand to gain, to be worth a compile.
constexpr double WorthwhileGain = 1.08;
/// A GEMM that keeps more of its time than this depends on its schedule as much as on its banks.
constexpr double ModestGain = 0.7;
/// A layout is free if it adds no more than this to the instructions.
constexpr double FreeShare = 0.02;
/// Different unrolling alone changes the mix of loads by about this much.
constexpr double LoadNoise = 1.2;
/// Stands in for a count that only a compile can give. It lets every warp be resident.
constexpr unsigned FewRegisters = 32;

struct Totals {
  double Wavefronts = 0;
  double Loads = 0;
  unsigned NarrowestLoad = WidestAccess;
};

Totals totalsUnder(llvm::ArrayRef<TracedScenario> Scenarios,
                   const std::map<size_t, Layout> &Layouts, bool KeepsMerges = true) {
  Totals Sum;
  for (const TracedScenario &Each : Scenarios)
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

/// A layout can allow a wide load that ptxas, seeing only the index arithmetic, no longer makes.
bool keepsMerges(const TracedKernel &Measured, const KernelChange &Made, const BuildPair &Built) {
  Totals Before = totalsUnder(Measured.Scenarios, {});
  Totals After = totalsUnder(Measured.Scenarios, Made.Layouts);
  return Built.New.LoadsPerByte * After.NarrowestLoad != 1 &&
         Built.New.LoadsPerByte * Before.Loads <= LoadNoise * Built.Old.LoadsPerByte * After.Loads;
}

unsigned residentBlocks(const Multiprocessor &Gpu, const Scenario &Launch, unsigned Registers,
                        unsigned StaticBytes) {
  return Gpu.residentBlocks(Launch.Block.threads(), Registers,
                            StaticBytes + Launch.DynamicBytes.value_or(0));
}

BlockWork workOf(const TracedScenario &Traced, unsigned ResidentBlocks) {
  return {.Instructions = double(Traced.Trace.Instructions),
          .Wavefronts = totalsUnder(Traced, {}).Wavefronts,
          .GlobalBytes = double(Traced.Trace.GlobalBytes),
          .Barriers = double(Traced.Trace.Barriers),
          .Warps = unsigned(llvm::divideCeil(Traced.Launch.Block.threads(), WarpSize)),
          .ResidentBlocks = ResidentBlocks};
}

/// Known launches count together. Any one guess may be the truth, so the worst of those counts.
class TimeRatio {
public:
  explicit TimeRatio(const Multiprocessor &Gpu) : Gpu(Gpu) {}

  void add(const TracedScenario &Traced, const BlockWork &Old, const BlockWork &New) {
    if (Traced.IsGuessed) {
      Worst = std::max(Worst, Gpu.slotsFor(New) / Gpu.slotsFor(Old));
    } else {
      KnownBefore += Gpu.slotsFor(Old);
      KnownAfter += Gpu.slotsFor(New);
    }
    // Blocks of one warp often come in grids so small that no other warp hides an instruction.
    auto Alone = [&](const BlockWork &Work) {
      return 1 + (Gpu.Costs.LoneInstruction * Work.Instructions) +
             (Gpu.Costs.SlotsPerWavefront * Work.Wavefronts);
    };
    if (Old.Warps == 1 && !Traced.HasLargeGrid && Alone(New) > Alone(Old))
      Worst = std::max(Worst, Alone(New) / Alone(Old));
  }

  double value() const { return std::max(Worst, KnownBefore > 0 ? KnownAfter / KnownBefore : 0); }

private:
  const Multiprocessor &Gpu;
  double KnownBefore = 0, KnownAfter = 0, Worst = 0;
};

} // namespace

std::vector<double> addedOperations(const TracedKernel &Measured, const Tracer &Rewritten,
                                    uint64_t StepLimit) {
  std::vector<double> Added(Measured.Scenarios.size());
  // The two versions may be unrolled or cut short differently, so they compare per byte moved.
  for (auto [Own, Old] : llvm::zip(Added, Measured.Scenarios))
    if (auto New = Rewritten.trace(Old.Launch, {}, StepLimit); New && New->BytesMoved != 0)
      Own = std::max(0.0, (double(New->Instructions) * double(Old.Trace.BytesMoved) /
                           double(New->BytesMoved)) -
                              double(Old.Trace.Instructions));
  return Added;
}

Estimate estimate(const TracedKernel &Measured, const KernelChange &Made, const BuildPair &Built) {
  const Multiprocessor &Gpu = *Built.Gpu;
  const FittedCosts &Costs = Gpu.Costs;
  bool KeepsMerges = keepsMerges(Measured, Made, Built);
  bool IsReordered =
      Made.IsTyped && !Made.Layouts.empty() && Built.Old.Registers > Costs.ManyRegisters;
  // ptxas unrolls some loops by itself, which only the length of the code shows.
  bool IsAtRisk = IsReordered && Built.New.CodeBytes < 2 * Built.Old.CodeBytes;
  Estimate Result;
  TimeRatio AsBuilt(Gpu), AtSameOccupancy(Gpu), WithoutArithmetic(Gpu), WithFewerRegisters(Gpu);
  for (auto [Traced, Operations] : llvm::zip(Measured.Scenarios, Made.AddedOperations)) {
    auto BlocksWith = std::bind_front(residentBlocks, std::cref(Gpu), std::cref(Traced.Launch));
    Totals After = totalsUnder(Traced, Made.Layouts, KeepsMerges);
    double MergedLoads = totalsUnder(Traced, Made.Layouts).Loads;
    const BlockWork Old = workOf(Traced, BlocksWith(Built.Old.Registers, Built.Old.SharedBytes));
    BlockWork New = workOf(Traced, BlocksWith(Built.New.Registers, Built.New.SharedBytes));
    New.Wavefronts = After.Wavefronts;
    // The IR has each part of a wide load already, and the address for it, but not its slot.
    New.Instructions += std::max(MergedLoads - totalsUnder(Traced, {}).Loads, 0.0);
    WithoutArithmetic.add(Traced, Old, New);
    New.Instructions += (Operations * Costs.SlotsPerOperation) +
                        ((After.Loads - MergedLoads) * Costs.SlotsPerUnmergedLoad);
    Result.SavedWavefronts += Old.Wavefronts - New.Wavefronts;
    Result.AddedInstructions += New.Instructions - Old.Instructions;
    Result.IsFree &= !IsReordered && New.Instructions <= (1 + FreeShare) * Old.Instructions;
    Result.NeedsUnrolling |= After.Loads > MergedLoads || IsAtRisk;
    Result.MissesWideLoads |= After.Loads > MergedLoads;

    if (bool Gains = !IsAtRisk && New.ResidentBlocks >= Old.ResidentBlocks; IsReordered)
      New.Instructions += (Gains ? -1 : 1) * Costs.ScheduleShare * Old.Instructions;
    AsBuilt.add(Traced, Old, New);
    New.ResidentBlocks =
        BlocksWith(Built.New.Registers - (Built.New.Registers / 3), Built.New.SharedBytes);
    WithFewerRegisters.add(Traced, Old, New);
    New.ResidentBlocks = Old.ResidentBlocks;
    AtSameOccupancy.add(Traced, Old, New);
  }
  Result.Time = AsBuilt.value();
  Result.TimeAtSameOccupancy = AtSameOccupancy.value();
  Result.CouldDoBetter =
      Result.MissesWideLoads || Result.Time > WorthwhileGain * std::min(WithoutArithmetic.value(),
                                                                        WithFewerRegisters.value());
  Result.CouldDoBetter |= Built.Old.Registers > Costs.ManyRegisters && Result.Time > ModestGain;
  return Result;
}

double bestTime(const TracedKernel &Measured, llvm::ArrayRef<size_t> Regions,
                const Multiprocessor &Gpu) {
  unsigned StaticBytes = 0;
  for (const Region &Each : Measured.Regions)
    StaticBytes += Each.Bytes;
  double Best = 1;
  for (const TracedScenario &Traced : Measured.Scenarios) {
    const BlockWork Old =
        workOf(Traced, residentBlocks(Gpu, Traced.Launch, FewRegisters, StaticBytes));
    BlockWork New = Old;
    for (size_t Each : Regions)
      New.Wavefronts -= double(costOf(Traced.Trace.Regions[Each].Accesses, Layout()).excess());
    Best = std::min(Best, Gpu.slotsFor(New) / Gpu.slotsFor(Old));
  }
  return Best;
}

bool isClearGain(double Time, bool IsFree, const Multiprocessor &Gpu) {
  return Time * (1 + (IsFree ? Gpu.Costs.FreeError : Gpu.Costs.Error)) < 1;
}

} // namespace warpfit
