#include "Assessment.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

/// A kernel that only shares the new text need not gain, and may lose this much.
constexpr double MaxBystanderTime = 1.02;

static void addEstimate(const Estimate &Guess, const Multiprocessor &Gpu, bool MustGain,
                        const Location &Where, Judgement &Result) {
  Result.Time = std::max(Result.Time, Guess.Time);
  Result.IsGood &= Guess.Time <= Guess.TimeAtSameOccupancy && !Guess.CouldDoBetter &&
                   Guess.AddedInstructions <= Guess.SavedWavefronts;
  Result.IsTypical &= Guess.Time <= Guess.TimeAtSameOccupancy && !Guess.MissesWideLoads;
  auto Pays = [&](double Time) {
    return MustGain ? isClearGain(Time, Guess.IsFree, Gpu) : Time <= MaxBystanderTime;
  };
  if (Pays(Guess.Time))
    return;
  if (Pays(Guess.TimeAtSameOccupancy))
    Result.Loss = {Reason::Resources, "the kernel loses in occupancy what it would gain", Where};
  else
    Result.Loss = noGain(Guess.Time, Where);
}

Refusal noGain(double Time, const Location &Where) {
  return {Reason::NoGain, llvm::formatv("{0:F2}", 1 / Time), Where};
}

Assessment assess(const PassInput &Input, const TracedKernel &Measured, const KernelChange &Made,
                  const KernelEvidence &Found) {
  Assessment Result{{.Veto = Found.Judged.objection()}};
  Result.Judged.IsTypical = !Result.Judged.Veto;
  for (const BuildPair &Each : Found.Builds) {
    Estimate Guess = estimate(Measured, Made, Each);
    addEstimate(Guess, *Each.Gpu, !Made.Layouts.empty(),
                Input.Parsed.locate(Measured.Subject->Declaration->getLocation()), Result.Judged);
    for (auto [Line, Loop] : Each.NewLoops)
      if (!Each.OldLoops.contains(Line))
        Result.Loops.Newly.insert(Line);
      else if (Loop.IsScan && Guess.NeedsUnrolling)
        Result.Loops.Slowed[Line] = Loop.Instructions;
    Result.RegistersBefore = std::max(Result.RegistersBefore, Each.Old.Registers);
    Result.Registers = std::max(Result.Registers, Each.New.Registers);
  }
  if (Input.TakesAnyGain)
    Result.Judged.Loss.reset();
  return Result;
}

} // namespace warpfit
