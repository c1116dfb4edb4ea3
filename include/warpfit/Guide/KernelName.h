// Clang, nvcc and Nsight Systems each spell a kernel in their own way.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace warpfit {

struct KernelName {
  /// From a symbol, or from a demangled name with or without its parameters.
  explicit KernelName(llvm::StringRef Given);

  /// With its template arguments, and its parameters in their parentheses.
  std::string Shown, Parameters;
  /// Those two without what differs between the tools, and the first alone.
  std::string Signature, Instance;
  /// Without scopes or template arguments.
  std::string Plain;
  /// Whether it comes from a symbol that every compiler spells alike.
  bool IsExact = false;
};

/// For each of `Kernels`, the positions of those `Others` that stand for it. The closest spelling wins.
std::vector<std::vector<size_t>> matchNames(llvm::ArrayRef<KernelName> Kernels,
                                            llvm::ArrayRef<KernelName> Others);

} // namespace warpfit
