// A loop of an inlined kernel that counts by one to a fixed bound, and how its addresses move.
#pragma once

#include "warpfit/Gpu/LaneOrder.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace warpfit {

/// What a value gains in each round. It is the same in all of them, unless an index wraps around.
struct Slope {
  /// Missing where it is known only at run time.
  std::optional<int64_t> Constant = 0;
  /// How often the moving part is widened, and so could wrap around.
  unsigned Extensions = 0;
  /// Whether it follows another variable that each round adds to, such as a pointer.
  bool IsBumped = false;

  bool isFlat() const { return Constant == 0; }
};

class CountedLoop {
public:
  /// Nothing unless the test at its top is its only way out.
  static std::optional<CountedLoop> of(const llvm::Loop &Subject);

  /// Nothing for a value that does not move evenly, or reads memory that can change.
  std::optional<Slope> slopeOf(const llvm::Value &Moving) const;

  /// What forbids moving its accesses from one round to another, or letting lanes part ways in it.
  std::optional<Obstacle> findSynchronization() const;

private:
  CountedLoop(const llvm::Loop &Subject, const llvm::PHINode &Counter, int64_t Step)
      : Subject(&Subject), Known{{&Counter, Slope{Step}}} {}

  std::optional<Slope> compute(const llvm::Instruction &Step) const;
  std::optional<Slope> ofVariable(const llvm::PHINode &Variable) const;
  /// Whether it gives the same value in each round, if its operands do.
  bool repeats(const llvm::Instruction &Step) const;
  bool isSteady(const llvm::LoadInst &Load) const;

  const llvm::Loop *Subject;
  mutable llvm::DenseMap<const llvm::Value *, std::optional<Slope>> Known;
};

/// The parts of one element that a loop reads, or those that it writes.
class ElementUses {
public:
  void add(const llvm::Instruction &By, uint64_t Offset, uint64_t Bytes) {
    Parts.push_back({By.getParent(), Offset, Offset + Bytes});
  }
  void add(const ElementUses &Other) { llvm::append_range(Parts, Other.Parts); }

  /// Whether every way through a round uses each of the element's bytes.
  bool cover(const llvm::Loop &Subject, uint64_t Bytes) const;

private:
  struct Part {
    const llvm::BasicBlock *Block;
    uint64_t Begin, End;
  };

  std::vector<Part> Parts;
};

/// Like `spaceOf`, but it also knows the pointers in a kernel's struct parameters.
Space spaceOfAccess(const llvm::Value &Address);

/// Whether no byte is written through one of the addresses and reached through the other. `Global`
/// is in global memory.
bool areApart(const llvm::Value &Global, const llvm::Value &Other);

/// A sum of two products, of which nvcc fuses either one, depending on where their factors come from.
const llvm::Instruction *findRivalProducts(const llvm::Loop &Subject);

} // namespace warpfit
