// The device IR of chosen kernels, with their callees inlined.
#pragma once

#include "warpfit/Frontend/Unit.h"

#include "llvm/IR/Module.h"

namespace warpfit {

/// Variables become registers and nothing else changes, so each access in the source is still there.
/// Functions whose demangled name is `KeptCall` are not inlined.
std::unique_ptr<llvm::Module> flattenedModule(const Unit &Parsed,
                                              llvm::ArrayRef<std::string> Kernels,
                                              llvm::StringRef KeptCall = "");

/// Optimized and unrolled, which is close to what nvcc hands to ptxas.
std::unique_ptr<llvm::Module> optimizedModule(const Unit &Parsed,
                                              llvm::ArrayRef<std::string> Kernels);

/// The innermost place in the user's files that an instruction was inlined from.
Location locate(const Unit &Parsed, const llvm::Instruction &Instruction);

} // namespace warpfit
