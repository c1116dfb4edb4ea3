// Shows that a kernel's layouts change nothing but where its bytes lie. Then the kernel means what it
// would without them.
#pragma once

#include "LaidOut.h"
#include "LaunchSizes.h"

namespace warpfit {

struct Audited {
  std::vector<LaidOutArray> Arrays;
  /// The leading dimensions of wmma tiles, each with the value that it has without the layout.
  std::vector<std::pair<llvm::Use *, llvm::Constant *>> Pitches;
  std::optional<Refusal> Objection;
};

/// Each array has one layout, its address reaches memory only through that, and what comes out of
/// the layout is used only within bytes that it keeps together. `Kernel` is part of a model.
Audited audit(const Unit &Parsed, const llvm::Function &Kernel, const LaunchSizes &Launches);

/// The part of the audit that holds for an array without markers too: no code reaches it unseen.
std::optional<Refusal> auditHidden(const Unit &Parsed, const llvm::Function &Kernel,
                                   llvm::ArrayRef<LaidOutArray> Arrays);

} // namespace warpfit
