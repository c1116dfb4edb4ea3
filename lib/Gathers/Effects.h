// The global memory that a flattened kernel may write.
#pragma once

#include "warpfit/Frontend/Unit.h"

#include "llvm/IR/Function.h"

#include <map>

namespace warpfit {

struct Effects {
  /// A write through each pointer parameter that has one, by the parameter's position.
  std::map<unsigned, const llvm::Instruction *> Written;
  /// A write that derives from no parameter, and so could hit anything.
  std::optional<Refusal> Unknown;
};

Effects effectsOf(const Unit &Parsed, const llvm::Function &Kernel);

} // namespace warpfit
