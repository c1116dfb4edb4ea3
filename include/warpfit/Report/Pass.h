// A pass, as the pipeline and the reports know it. Pipeline/Passes.def lists them all.
#pragma once

#include "warpfit/Report/Detail.h"

#include "llvm/ADT/ArrayRef.h"

namespace warpfit {

struct PassInput;
struct PassResult;

struct Pass {
  /// In `--passes` and in reports.
  llvm::StringRef Name;
  /// A sentence that holds for each finding that is not clean.
  llvm::StringRef Problem;
  /// What follows the name of a clean array.
  llvm::StringRef Health;
  /// Whether its fixes need the runtime, which finds out only there if they pay.
  bool NeedsRuntime = false;
  /// Why none of its fixes is stored in the source. Empty if some are.
  llvm::StringRef BuildOnly;
  /// Whether later passes parse its result, because it changes what they measure.
  bool ChangesAccesses = false;
  llvm::Error (*Run)(const PassInput &Input, PassResult &Result) = nullptr;
  /// From a finding's JSON. Null, with the cause in `At`, if that is malformed.
  std::shared_ptr<const Detail> (*ReadDetail)(const llvm::json::Value &Json,
                                              llvm::json::Path At) = nullptr;
};

using PassList = llvm::ArrayRef<const Pass *>;

/// Null if none has that name.
const Pass *findPass(PassList Passes, llvm::StringRef Name);

} // namespace warpfit
