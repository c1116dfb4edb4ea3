// The values that a function's integers can take, and the offsets of its pointers into shared
// variables. It holds for all inputs, and for all blocks that the launches can have.
#pragma once

#include "LaunchSizes.h"

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"

namespace warpfit {

class Ranges {
public:
  static constexpr unsigned OffsetBits = 32;

  Ranges(const llvm::Function &Code, const LaunchSizes &Launches);

  /// From the start of whichever shared variable it points into, when `Block` runs.
  llvm::ConstantRange offsetOf(const llvm::Value &Address, const llvm::BasicBlock &Block) const;

  /// Of an integer, when `Block` runs.
  llvm::ConstantRange of(const llvm::Value &Number, const llvm::BasicBlock &Block) const;

private:
  /// `Depth` says how many steps of its computation are done again under the block's conditions.
  llvm::ConstantRange at(const llvm::Value &Given, const llvm::BasicBlock &Block,
                         unsigned Depth) const;
  llvm::ConstantRange compute(const llvm::Value &Given, const llvm::BasicBlock &Block,
                              unsigned Depth) const;
  llvm::ConstantRange ofPointer(const llvm::Value &Given, const llvm::BasicBlock &Block,
                                unsigned Depth) const;
  llvm::ConstantRange ofCall(const llvm::CallBase &Call, const llvm::BasicBlock &Block,
                             unsigned Depth) const;
  llvm::ConstantRange inSteps(const llvm::PHINode &Counter, const llvm::ConstantRange &Range) const;
  llvm::ConstantRange ofDifference(const llvm::Value &Left, const llvm::Value &Right,
                                   const llvm::BasicBlock &Block) const;
  llvm::ConstantRange known(const llvm::Value &Given) const;
  void addConditions(const llvm::Value &Condition, bool Holds, const llvm::BasicBlock &From);
  /// Returns whether a range changed.
  bool update(const llvm::Function &Code, bool Grows, bool Widens);

  /// `Subject + Added Predicate Other` holds in all that `From` dominates.
  struct Condition {
    llvm::CmpInst::Predicate Predicate;
    const llvm::Value *Other;
    const llvm::BasicBlock *From;
    /// Null for 0.
    const llvm::APInt *Added = nullptr;
  };

  /// Until then, a range may still be too small.
  bool HasSettled = false;
  const llvm::DataLayout &Data;
  const LaunchSizes &Launches;
  llvm::DominatorTree Dominators;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<Condition, 2>> Conditions;
  llvm::DenseMap<const llvm::Value *, llvm::ConstantRange> Known;
};

} // namespace warpfit
