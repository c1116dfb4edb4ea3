// Looks for threads that exchange data with no barrier between them. Such code is not correct CUDA,
// but it works as long as the threads share a warp, and so must keep its warps.
#pragma once

#include "Instance.h"

#include "warpfit/Gpu/LaneOrder.h"

namespace warpfit {

struct Races {
  /// Those that a trace shows, between the lanes of one warp and between warps.
  std::optional<Obstacle> InWarp, InBlock;
  /// One that no trace can rule out.
  std::optional<Obstacle> Doubt;
};

Races findRaces(const Instance &Kernel);

} // namespace warpfit
