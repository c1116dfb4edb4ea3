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
/// Without the two lines that name the files.
llvm::Expected<std::string> unifiedDiff(llvm::StringRef Old, llvm::StringRef New);

} // namespace warpfit
