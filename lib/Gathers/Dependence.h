// What decides a value of a flattened kernel, and whether an instruction runs.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Instructions.h"

namespace warpfit {

/// A slice follows a load to its address and its conditions, and not into memory.
struct Slice {
  llvm::SetVector<const llvm::LoadInst *> Loads;
  llvm::SetVector<const llvm::Argument *> Arguments;
  /// The first input that is neither of these, nor a constant, nor the thread's place in the grid.
  const llvm::Instruction *Opaque = nullptr;
  bool ReadsThreadIndex = false;
};

class Dependences {
public:
  explicit Dependences(llvm::Function &Kernel);

  /// What the value is computed from.
  Slice dataOf(const llvm::Value &Root) const { return slice(Root, /*WithControl=*/false); }
  /// That, and what decides whether and how often each step of it runs.
  Slice allOf(const llvm::Value &Root) const { return slice(Root, /*WithControl=*/true); }

private:
  Slice slice(const llvm::Value &Root, bool WithControl) const;

  /// The branches that decide whether a block runs.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<const llvm::Instruction *, 2>>
      Controllers;
};

/// The pointer parameter that an address derives from, if it is one and the same on every path.
const llvm::Argument *pointerArgumentOf(const llvm::Value &Address);

} // namespace warpfit
