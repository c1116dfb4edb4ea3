// What nvcc chose in a kernel's PTX. It fuses a product into a sum when it can, which saves a
// rounding, so two kernels with the same arithmetic can give different bits.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>
#include <string>

namespace warpfit {

/// Describes each product in a kernel: its source line, what it multiplies, whether it is fused and,
/// where two products meet in one sum, which of them. Unrolling does not change the result.
std::set<std::string> roundingOf(llvm::ArrayRef<std::string> Ptx, llvm::StringRef Symbol);

struct PtxLoop {
  size_t Instructions = 0;
  /// Whether its body has no branch or barrier, and loads from shared memory.
  bool IsScan = false;
};

/// The loops that are still loops in a kernel's PTX, by their source line.
std::map<unsigned, PtxLoop> loopsOf(llvm::ArrayRef<std::string> Ptx, llvm::StringRef Symbol);

} // namespace warpfit
