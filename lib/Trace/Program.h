// The part of a kernel that decides its addresses, in a form that is quick to evaluate.
#pragma once

#include "Lanes.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"

#include <vector>

namespace warpfit {

/// An index into the values of a running warp.
using Slot = unsigned;

/// Shared variable number n lies around address (n + 1) << VariableBits, with room on both sides.
constexpr unsigned VariableBits = 24;
constexpr uint64_t VariableStart = 1U << (VariableBits - 1);

struct SharedVariable {
  /// Empty for dynamic shared memory.
  llvm::StringRef Symbol;
  unsigned Bytes = 0;
};

struct Step {
  struct Touch {
    MemoryAccess Access;
    Slot Address;
    Slot Stride;
    /// The variable that the address is known to point into, whatever its value.
    std::optional<unsigned> Variable;
    /// The widest access that it can become part of, by what a compiler can prove of its alignment.
    unsigned MergeBytes = 0;
  };

  const llvm::Instruction *Instruction = nullptr;
  /// Set if something needs the instruction's value.
  std::optional<Slot> Result;
  llvm::SmallVector<Slot, 3> Operands;
  /// For an address computation: what each operand is multiplied by, and what is added.
  llvm::SmallVector<int64_t, 3> Scales;
  int64_t Offset = 0;
  llvm::SmallVector<Touch, 1> Touches;
};

struct Block {
  struct Merge {
    const llvm::PHINode *Node;
    Slot Result;
    /// Collects the lanes' values as they arrive.
    Slot Arriving;
  };

  const llvm::BasicBlock *Source = nullptr;
  std::vector<Merge> Merges;
  std::vector<Step> Steps;
  /// The machine instructions that the whole block stands for, roughly.
  unsigned Weight = 0;
  /// What each lane moves to and from global memory.
  unsigned GlobalBytes = 0;
  unsigned Barriers = 0;
};

/// The memory that is traced. With global memory, what is not known gets a sample.
enum class Scope : uint8_t { Shared, SharedAndGlobal };

class Program {
public:
  Program(llvm::Function &Kernel, Scope Traced);

  bool samples() const { return Traced == Scope::SharedAndGlobal; }
  Lanes unknownUniform(unsigned Key = 0) const {
    return samples() ? Lanes::someSize(Key) : Lanes::someUniform();
  }

  /// Every block comes after those that lead to it, and a loop's exits after the whole loop.
  llvm::ArrayRef<Block> blocks() const { return Blocks; }
  unsigned positionOf(const llvm::BasicBlock *Source) const { return Positions.lookup(Source); }
  const llvm::LoopInfo &loops() const { return Loops; }

  Slot slotOf(const llvm::Value *Value) const { return Slots.lookup(Value); }
  /// The slots before a warp starts: constants, and every argument as an unknown uniform.
  const std::vector<Lanes> &initialValues() const { return Initial; }
  llvm::ArrayRef<SharedVariable> variables() const { return Variables; }
  const llvm::Function &kernel() const { return Kernel; }

private:
  void order(const llvm::Loop *Within, llvm::ArrayRef<const llvm::BasicBlock *> Flow);
  bool isTraced(const llvm::Value &Address) const;
  void findNeededValues();
  Step stepFor(const llvm::Instruction &Instruction, llvm::ScalarEvolution &Evolution);
  Slot allocate(const llvm::Value *Value);
  Lanes valueOfConstant(const llvm::Constant &Value);
  unsigned numberOf(const llvm::GlobalVariable &Variable);

  const llvm::Function &Kernel;
  Scope Traced;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  std::vector<Block> Blocks;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Positions;
  llvm::DenseSet<const llvm::Value *> Needed;
  /// Slot 0 is for values that are never known.
  llvm::DenseMap<const llvm::Value *, Slot> Slots;
  std::vector<Lanes> Initial = {Lanes()};
  std::vector<SharedVariable> Variables;
};

} // namespace warpfit
