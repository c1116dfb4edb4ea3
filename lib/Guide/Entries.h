// A profile as it is stored, and what the two stored formats share.
#pragma once

#include "warpfit/Guide/TimeProfile.h"

#include "llvm/Support/JSON.h"

namespace warpfit {

struct ProfileEntry {
  std::string Symbol;
  /// For a variant or a kernel of the runtime. Empty if that is not known.
  std::string Served;
  KernelTime Time;
};

/// Nothing if the text has no such table.
llvm::Expected<std::optional<std::vector<ProfileEntry>>> parseKernelSummary(llvm::StringRef Csv);

/// Reads the fields `blocks` and `dynamic_shared_bytes`.
bool readShapes(const llvm::json::Value &Json, SeenLaunches &Read, llvm::json::Path At);

/// Checks the version, and hands each item of the list `Key` to `ReadItem`. `Kind` is for errors.
llvm::Error
readStoredList(llvm::StringRef Text, llvm::StringRef Kind, llvm::StringLiteral Key, int Version,
               llvm::function_ref<bool(const llvm::json::Value &, llvm::json::Path)> ReadItem);

} // namespace warpfit
