// Checks the loops that runtime/include/warpfit/walk.h runs in batches.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// Shows what that header relies on and cannot test at run time: each stream moves evenly, a batch
/// moves only bytes that the loop does, and no other access of the loop can meet them.
std::optional<Refusal> checkBatches(const Unit &Parsed, llvm::Function &Root);

} // namespace warpfit
