// nvcc fuses a product into a sum when it can, which saves a rounding. So two kernels with the same
// arithmetic can give different bits.
#pragma once

#include "warpfit/Nvcc/Ptx.h"

#include <set>

namespace warpfit {

/// Describes each product: its source line, what it multiplies, whether it is fused and, where two
/// products meet in one sum, which of them. Unrolling changes it only where it changes the bits.
using Rounding = std::set<std::string>;

/// Of a kernel and of all that it calls.
Rounding roundingOf(const PtxModule &Ptx, llvm::StringRef Symbol);

/// The source line of a product that the two treat differently, or 0.
unsigned firstDifference(const Rounding &Old, const Rounding &New);

} // namespace warpfit
