// Where a kernel is launched, and how.
#pragma once

#include "warpfit/Frontend/Unit.h"

namespace warpfit {

struct Launch {
  /// Where the kernel is named.
  Reference Use;
  /// A `<<<>>>` expression, or a call of the runtime API such as cudaLaunchKernel.
  const clang::CallExpr *Expression = nullptr;
  /// Null where the launch keeps them out of sight.
  const clang::Expr *Grid = nullptr;
  const clang::Expr *Block = nullptr;
  const clang::Expr *DynamicBytes = nullptr;
  llvm::ArrayRef<const clang::Expr *> Arguments;
};

/// It follows the kernel through local variables and parameters. Any other use of its address gives a launch of which nothing is known.
std::vector<Launch> launchesOf(const Unit &Parsed, const Kernel &Launched);

/// Whether nvcc compiles a function for the device, and perhaps for the host too.
bool mayRunOnDevice(const clang::FunctionDecl &Function);

/// The block size that `__launch_bounds__` allows.
std::optional<unsigned> launchBound(const Unit &Parsed, const Kernel &Launched);

} // namespace warpfit
