// Whether a build writes what the plain one does, apart from what two plain runs already differ in.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

#include <optional>
#include <string>

namespace warpfit {

struct OutputCheck {
  /// Of the values, or the 8-byte words of a binary file.
  size_t Compared = 0, LeftOut = 0;
  /// The first, in words.
  std::optional<std::string> Difference;
};

/// `Plain` has one output of each plain run. Lines that match one of `Ignored` do not count.
OutputCheck checkOutput(llvm::ArrayRef<std::string> Plain, llvm::StringRef Output,
                        llvm::ArrayRef<llvm::Regex> Ignored);

} // namespace warpfit
