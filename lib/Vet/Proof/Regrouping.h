// Checks a kernel whose ids are dealt to its lanes in another order.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// If any id is dealt, all are, in one order, and nothing depends on which threads share a warp.
std::optional<Refusal> checkRegrouping(const Unit &Parsed, llvm::Function &Root);

} // namespace warpfit
