// One kernel instantiation, traced under its likely launches.
#pragma once

#include "warpfit/Edit/PassInput.h"
#include "warpfit/Trace/Launches.h"
#include "warpfit/Trace/Requests.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace warpfit {

struct TracedLaunch : LikelyLaunch {
  RequestTrace Trace;
};

struct GlobalArray {
  /// Empty for memory that no parameter and no variable names.
  std::string Name;
  Location Where;
};

class Instance {
public:
  Instance(const PassInput &Input, const Kernel &Subject, llvm::Function &Flattened);

  /// The same launch with the ids in another order.
  std::optional<RequestTrace> trace(const TracedLaunch &Plain, Order Dealt) const;

  /// A number for the object that an address lies in. Shared arrays have one too.
  size_t arrayOf(const llvm::Value &Address) const;
  const GlobalArray &array(size_t Number) const { return Arrays[Number]; }

  const Unit &Parsed;
  const Kernel &Subject;
  llvm::Function &Code;
  const llvm::DominatorTree Dominators;
  const llvm::LoopInfo Loops;
  /// Empty past the step limit.
  std::vector<TracedLaunch> Launches;

private:
  RequestTracer Tracing;
  uint64_t StepLimit;
  mutable std::vector<GlobalArray> Arrays;
  mutable std::map<std::pair<std::string, const llvm::Value *>, size_t> ByObject;
  mutable llvm::DenseMap<const llvm::Value *, GlobalArray> Descriptions;
  mutable llvm::DenseMap<const llvm::Value *, size_t> ByAddress;
};

/// The instructions that a value is computed from.
llvm::SetVector<const llvm::Instruction *> sliceOf(const llvm::Value &Root);
bool dependsOnThread(const llvm::Value &Root);

} // namespace warpfit
