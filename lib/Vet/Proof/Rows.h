// Takes a shared address apart into whole rows and the column that is left.
#pragma once

#include "Ranges.h"

#include "warpfit/Layout/Padding.h"

#include "llvm/IR/GlobalVariable.h"

namespace warpfit {

/// The row that an access lies in: `Fixed`, plus each of `Terms` times its factor.
struct Row {
  llvm::SmallVector<std::pair<const llvm::Value *, int64_t>, 2> Terms;
  int64_t Fixed = 0;
};

/// Holds for all inputs, and for the blocks that `Launches` vouches for.
class RowFinder {
public:
  /// `Code` is part of a model in which equal computations have one value.
  RowFinder(const llvm::Function &Code, const llvm::GlobalVariable &Array,
            const LaunchSizes &Launches);

  /// Nothing unless the access stays within the first `Rows.Every` bytes of a row, and would be as
  /// well aligned without the `Rows.By` bytes that follow those.
  std::optional<Row> rowOf(const llvm::Use &Address, const Padding &Rows) const;

private:
  const llvm::GlobalVariable &Array;
  LaunchSizes Trusted;
  Ranges Known;
};

} // namespace warpfit
