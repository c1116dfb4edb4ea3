// The arrays that have a layout, as the markers in a model show them.
#pragma once

#include "Evaluator.h"
#include "Reach.h"

#include "warpfit/Layout/Layout.h"

namespace warpfit {

struct LaidOutArray {
  /// Any one of those that name dynamic shared memory stands for all.
  const llvm::GlobalVariable *Variable = nullptr;
  int64_t Offset = 0;
  /// As declared.
  uint64_t Bytes = 0;
  /// The C++ type.
  std::string Tag;
  Layout Arrangement;
  /// Whether it is a plain array with wider rows, which has no markers.
  bool IsWidened = false;

  /// Nothing unless a `Marker::Start` is at a fixed place in shared memory, with a layout that fits.
  static std::optional<LaidOutArray> startedBy(const llvm::CallBase &Start);

  bool liesIn(const llvm::GlobalVariable &Other) const;
  /// Whether the variable is a struct that holds more.
  bool hasNeighbours() const;
  bool overlaps(const LaidOutArray &Other) const;
  bool isSameAs(const LaidOutArray &Other) const;
};

/// Each static shared variable of `New`, after the one of `Old` that it stands for, or after null. The
/// variables of a function that is copied or retyped are paired by their own names, in their order.
std::vector<std::pair<const llvm::GlobalVariable *, const llvm::GlobalVariable *>>
partnersOf(const Reach &Old, const Reach &New);

/// Tells for both programs which shared variable is which, and how large it is as declared.
SharedIdentities pairSharedVariables(const Reach &Old, llvm::ArrayRef<LaidOutArray> OldArrays,
                                     const Reach &New, llvm::ArrayRef<LaidOutArray> NewArrays);

} // namespace warpfit
