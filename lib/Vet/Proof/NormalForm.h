// Takes out the differences that come only from how Clang lowers pointers and objects.
#pragma once

#include "llvm/IR/Function.h"

namespace warpfit {

/// Unlike LLVM's own passes, no step here asks what pays, so each treats both programs alike. The
/// result is for comparing, and not for running. Returns whether anything changed.
bool bringToNormalForm(llvm::Function &Code, bool KeepsLoads);

/// Gives equal computations one value, so that a condition on one says something about the other.
void mergePureRepeats(llvm::Function &Code);

/// Whether an instruction only computes a value from its operands.
bool isPure(const llvm::Instruction &Step);

/// Whether it only tells the optimizer something.
bool isHint(const llvm::Instruction &Step);

} // namespace warpfit
