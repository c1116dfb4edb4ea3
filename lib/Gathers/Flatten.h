// The IR in which sites are found: callees are inlined, and each access is still there.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

/// A load with cache hints becomes a plain one from global memory. A reference that a call returns
/// passes through an address computation at the place of that call, as a subscript's element does.
std::unique_ptr<llvm::Module> flattenForSites(const Unit &Parsed,
                                              llvm::ArrayRef<std::string> Kernels);

/// Whether a load of that module had the hint of `__ldcg`.
bool readsPastFirstCache(const llvm::Instruction &Step);

} // namespace warpfit
