// A plain array that has grown is taken to have wider rows. That changes nothing but where its bytes
// lie, if each access stays in the part of a row that the original has too.
#pragma once

#include "LaidOut.h"
#include "LaunchSizes.h"

namespace warpfit {

struct Narrowed {
  /// Those of `New` that have grown.
  std::vector<LaidOutArray> Arrays;
  std::optional<Refusal> Objection;
};

/// Gives each access of `New` to such an array the address that it would have in the narrow one. Both
/// kernels are part of models. The arrays in `Typed` have a layout in their types instead.
Narrowed narrowRows(const Unit &Rewritten, const llvm::Function &Old, llvm::Function &New,
                    llvm::ArrayRef<LaidOutArray> Typed, const LaunchSizes &Launches);

} // namespace warpfit
