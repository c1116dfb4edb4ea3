// What decides a value of a flattened kernel, and whether an instruction runs.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace warpfit {

/// A slice follows a load to its address and its conditions, and not into memory.
struct Slice {
  llvm::SetVector<const llvm::LoadInst *> Loads;
  /// The values for which `fieldOf` has an answer.
  llvm::SetVector<const llvm::Value *> Parameters;
  /// The first input that is neither of these, nor a constant, nor the thread's place in the grid.
  const llvm::Instruction *Opaque = nullptr;
  bool ReadsThreadIndex = false;
};

class Dependences {
public:
  explicit Dependences(llvm::Function &Kernel);

  /// What the value is computed from.
  Slice dataOf(const llvm::Value &Root) const { return slice({&Root}, Follow::Data); }
  /// That for an address, and what decides whether and how often `At` and each step to it run.
  Slice allOf(const llvm::Value &Address, const llvm::Instruction &At) const;

  /// The loads whose values decide when a loop ends.
  llvm::SetVector<const llvm::LoadInst *> loopBounds() const;
  /// The loads that the kernel's effects depend on, other than through the addresses of `Served`.
  llvm::SetVector<const llvm::LoadInst *>
  neededBeside(const llvm::DenseSet<const llvm::Instruction *> &Served) const;

  /// Whether an address depends on what its thread has loaded. A loop that only starts at a loaded
  /// place, as one over a sparse row does, reads regularly.
  bool isIrregular(const llvm::Value &Address) const;

private:
  enum class Follow : uint8_t { Steps, Data, Control };

  Slice slice(llvm::ArrayRef<const llvm::Value *> Roots, Follow Kind,
              const llvm::DenseSet<const llvm::Instruction *> &Leaves = {}) const;
  /// What a loop's counter becomes in the next round. Null for any other instruction.
  const llvm::Value *nextCount(const llvm::Instruction &Counter) const;

  const llvm::Function &Kernel;
  llvm::DominatorTree Dominators;
  /// The branches that decide whether a block runs.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<const llvm::Value *, 2>> Controllers;
};

} // namespace warpfit
