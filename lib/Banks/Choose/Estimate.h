// Guesses how a kernel's time changes with new layouts. It ranks and vetoes, and proves nothing.
#pragma once

#include "Measure/TracedKernel.h"

#include "warpfit/Vet/Evidence.h"

namespace warpfit {

struct KernelChange {
  /// The layout of each of the kernel's regions that changes.
  std::map<size_t, Layout> Layouts;
  /// Whether a type computes the addresses. Wider rows only change constants.
  bool IsTyped = false;
  /// The operations that the rewritten kernel runs beyond the original's, for each scenario.
  std::vector<double> AddedOperations;
};

/// Times are against the original's.
struct Estimate {
  double Time = 1;
  double TimeAtSameOccupancy = 1;
  double SavedWavefronts = 0;
  double AddedInstructions = 0;
  /// Whether it adds next to no instructions, so that it cannot lose much.
  bool IsFree = true;
  bool MissesWideLoads = false;
  /// Whether ptxas missed wide loads, or the kernel has too few warps to hide a longer loop.
  bool NeedsUnrolling = false;
  /// Whether another layout is worth a compile.
  bool CouldDoBetter = false;
};

std::vector<double> addedOperations(const TracedKernel &Measured, const Tracer &Rewritten,
                                    uint64_t StepLimit);

Estimate estimate(const TracedKernel &Measured, const KernelChange &Made, const BuildPair &Built);

/// The time with no conflict left in these regions, at no cost. It needs no compile.
double bestTime(const TracedKernel &Measured, llvm::ArrayRef<size_t> Regions,
                const Multiprocessor &Gpu);

/// Whether an estimated time is a gain beyond the estimate's error.
bool isClearGain(double Time, bool IsFree, const Multiprocessor &Gpu);

} // namespace warpfit
