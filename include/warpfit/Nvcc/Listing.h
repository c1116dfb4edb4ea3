// The steps that `nvcc --dryrun` lists, and what the tools that they run print.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <set>
#include <string>
#include <vector>

namespace warpfit {

/// Splits a line at spaces, and honours quotes and backslashes.
std::vector<std::string> wordsOf(llvm::StringRef Line);

struct NvccStep {
  /// As shell text.
  std::string Line;
  std::vector<std::string> Words;

  bool runs(llvm::StringRef Program) const;
  bool has(llvm::StringRef Word) const;
  /// These give an empty text, or 0, if there is no such word.
  llvm::StringRef wordAfter(llvm::StringRef Option) const;
  llvm::StringRef valueOf(llvm::StringRef Prefix) const;
  unsigned numberOf(llvm::StringRef Prefix) const;
};

struct Listing {
  explicit Listing(llvm::StringRef Text);

  /// Its real path.
  std::string toolkit() const;

  std::vector<NvccStep> Steps;
};

/// The files that preprocessed text comes from.
std::set<std::string> includedFiles(llvm::StringRef Preprocessed, bool WithSystem = false);

/// The variable that makes nvcc list one step after another. Under `-t` their lines get mixed up.
std::string oneThread();

/// The line of a compiler's output that says best why it failed.
std::string firstErrorIn(llvm::StringRef Output);

} // namespace warpfit
