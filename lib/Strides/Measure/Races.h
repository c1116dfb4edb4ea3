// Looks for threads that exchange data with no barrier between them. Such code is not correct CUDA,
// but it works as long as the threads share a warp, and so must keep its warps.
#pragma once

#include "Instance.h"

#include "warpfit/Gpu/LaneOrder.h"

namespace warpfit {

struct Races {
  /// Between the lanes of one warp, or where the trace cannot tell.
  std::optional<Obstacle> InWarp;
  std::optional<Obstacle> InBlock;
};

Races findRaces(const Instance &Kernel);

} // namespace warpfit
