// Runs a helper program to its end, and reads the settings that this one was given.
#pragma once

#include "warpfit/Support/Files.h"

#include "llvm/ADT/ArrayRef.h"

namespace warpfit {

struct ProcessResult {
  int ExitCode = 0;
  /// Standard output and standard error together.
  std::string Output;
};

/// Runs a program without a shell. `Variables` are `NAME=value` words, added to the environment.
llvm::Expected<ProcessResult> runProcess(llvm::ArrayRef<std::string> Command,
                                         llvm::ArrayRef<std::string> Variables = {});

/// From the environment. Empty if it is not set.
std::string variable(llvm::StringRef Name);

/// Takes a number from a variable of the environment, if that is set.
llvm::Error readLimit(llvm::StringRef Name, uint64_t &Number, uint64_t Least = 1);

} // namespace warpfit
