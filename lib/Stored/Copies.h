// Removes warpfit's copies of kernels and functions, and sends their callers to the originals.
#pragma once

#include "TokenText.h"

#include "llvm/ADT/StringSet.h"

namespace warpfit {

/// The name of the original, if this is that of a copy or a launcher.
std::optional<llvm::StringRef> originalOf(llvm::StringRef Name);

/// The copies that are declared in the files so far.
struct Copies {
  llvm::StringSet<> Removed;
  /// A copy of a function that no longer says what its original does stays, since it is what ran.
  llvm::StringSet<> Kept;
};

/// Sorts the copies that a file defines. Its layouts are gone.
void judgeCopies(const TokenText &Text, Copies &All);
void removeCopies(TokenText &Text, const Copies &All);
/// The copies are gone.
void redirectCalls(TokenText &Text, const Copies &All);

} // namespace warpfit
