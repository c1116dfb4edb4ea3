// Finds what makes an inlined kernel depend on which threads share a warp.
#pragma once

#include "llvm/IR/Function.h"

#include <optional>

namespace warpfit {

struct Obstacle {
  std::string What;
  const llvm::Instruction *Where = nullptr;
};

/// Code that may count on the lanes of a warp running in step.
std::optional<Obstacle> findLockstep(const llvm::Function &Kernel);

/// That, or anything else whose result could change if the block's ids were dealt in another order.
std::optional<Obstacle> findLaneDependence(llvm::Function &Kernel);

} // namespace warpfit
