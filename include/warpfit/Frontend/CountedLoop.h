// A loop of an inlined kernel that counts by one to a fixed bound, and how its addresses move.
#pragma once

#include "warpfit/Gpu/LaneOrder.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"

namespace warpfit {

/// What a value gains in each round. It is the same in all of them, unless an index wraps around.
struct Slope {
  /// Missing where it is known only at run time.
  std::optional<int64_t> Constant = 0;
  /// How often the moving part is widened, and so could wrap around.
  unsigned Extensions = 0;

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

  const llvm::Loop *Subject;
  mutable llvm::DenseMap<const llvm::Value *, std::optional<Slope>> Known;
};

/// Like `spaceOf`, but it also knows the pointers in a kernel's struct parameters.
Space spaceOfAccess(const llvm::Value &Address);

/// Whether no byte is written through one of the addresses and reached through the other. `Global`
/// is in global memory.
bool areApart(const llvm::Value &Global, const llvm::Value &Other);

/// A sum of two products, of which nvcc fuses either one, depending on where their factors come from.
const llvm::Instruction *findRivalProducts(const llvm::Loop &Subject);

} // namespace warpfit
