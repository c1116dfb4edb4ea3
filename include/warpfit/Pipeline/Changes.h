// Rewritten text as changes to the old text.
#pragma once

#include "llvm/Support/Error.h"

#include <vector>

namespace warpfit {

/// Whole lines of the old text, and those of the new text that take their place.
struct Hunk {
  llvm::StringRef Old;
  llvm::StringRef New;
};

llvm::Expected<std::vector<Hunk>> hunksBetween(llvm::StringRef Old, llvm::StringRef New);

/// `New` as a person would have edited it: lines move where code is added, with no `#line` to hide
/// that, and the changed ones follow the `.clang-format` that applies to `Path`, if there is one.
llvm::Expected<std::string> polish(llvm::StringRef Path, llvm::StringRef Old, llvm::StringRef New);

} // namespace warpfit
