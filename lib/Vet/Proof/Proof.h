// Compares the rewritten program with the original, as Clang sees the two for one target.
#pragma once

#include "LaunchSizes.h"

#include "warpfit/Vet/Variant.h"
#include "warpfit/Vet/Verdict.h"

namespace warpfit {

/// A new kernel that a launch can go to in place of the original.
struct CopyProof {
  std::string Symbol;
  Variant Is;
  Verdict Judged;
};

struct KernelProof {
  std::string Symbol;
  /// For messages.
  std::string Name;
  Location Where;

  bool HasChanged = true;
  /// Whether it calls code that Clang cannot parse, so that only an untouched build will do.
  bool HasGap = false;
  Verdict Judged;
  std::vector<CopyProof> Copies;

  LaunchSizes Launches;
  bool UsesDynamicMemory = true;
};

/// One for each kernel of the original, a library's included.
using Proof = std::vector<KernelProof>;

/// Refuses a difference that belongs to no kernel, such as one in host code.
llvm::Expected<Proof> prove(const Unit &Original, const Unit &Rewritten);

} // namespace warpfit
