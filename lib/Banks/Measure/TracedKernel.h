// How each kernel uses its shared arrays, under each way that it is launched.
#pragma once

#include "SharedArray.h"
#include "WholeAccesses.h"

#include "warpfit/Edit/PassInput.h"

namespace warpfit {

struct TracedScenario {
  Scenario Launch;
  KernelTrace Trace;
  /// Whether the block's shape stands in for one that is not known.
  bool IsGuessed = false;
  /// Whether every launch of the kernel is known to have blocks enough to fill a GPU.
  bool HasLargeGrid = false;
};

struct TracedKernel {
  const Kernel *Subject = nullptr;
  /// The arrays of each region. Only dynamic shared memory has more than one.
  std::vector<llvm::SmallVector<const SharedArray *, 1>> Arrays;
  std::vector<Region> Regions;
  /// Empty for a kernel that is not selected, or past the step limit.
  std::vector<TracedScenario> Scenarios;
  /// Each region's accesses, by their place in the source and whether they write.
  std::vector<std::map<std::pair<Location, bool>, Profile>> Sites;
  /// For each region.
  std::vector<WholeAccesses> Whole;
  std::vector<BlockShape> AssumedBlocks;
  /// The bytes that static shared memory can grow by without stopping a launch.
  unsigned Room = 0;
  std::optional<Refusal> Blocked;
};

/// One for each kernel that reaches a shared array.
std::deque<TracedKernel> traceKernels(const PassInput &Input,
                                      const std::deque<SharedArray> &Arrays);

/// Traces the launches that the file shows and, for what it does not show, the shapes that fit.
void traceLaunches(const PassInput &Input, const Tracer &Tracing, TracedKernel &Measured);

} // namespace warpfit
