// One CUDA source with nvcc's flags, and what nvcc makes of those flags.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace warpfit {

struct Compilation {
  std::string Nvcc;
  std::string Source;
  /// The user's flags, less those that choose what nvcc writes, and where.
  std::vector<std::string> Flags;

  std::string Toolkit;
  std::string HostCompiler;
  /// The -D, -U, -I, -isystem, -include and -std words of the device pass that is parsed.
  std::vector<std::string> PreprocessorFlags;
  std::string GnuVersion;
  /// The newest target, such as "sm_90a".
  std::string Architecture;
  bool RunsPtxas = false;
  bool Relocatable = false;
};

/// Asks `nvcc --dryrun`, so options files and nvcc's variables count too.
llvm::Expected<Compilation> resolveCompilation(llvm::StringRef Source,
                                               llvm::ArrayRef<std::string> Flags);

} // namespace warpfit
