#include "warpfit/Gpu/LaneOrder.h"

#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace warpfit {
namespace {

using namespace llvm;

StringRef calleeOf(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  return Call ? Call->getCalledOperand()->getName() : "";
}

/// Empty for an instruction that does the same in any lane.
StringRef lanesIn(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  if (isAtomicUpdate(Step) || Step.isAtomic())
    return isOrderless(Step) ? "" : "an atomic whose order shows";
  if (!Call || isBlockBarrier(Step) || hardwareIdOf(Step) ||
      mobilityOf(*Call) == protocol::Mobility::Threads ||
      calleeOf(Step).starts_with("_ZN7warpfit5model"))
    return "";
  if (mobilityOf(*Call) == protocol::Mobility::Warps)
    return "a shuffle, a vote, a lane id or a warp barrier";
  if (calleeOf(Step).contains("mma"))
    return "a tensor-core instruction";
  return Call->isInlineAsm() ? "inline PTX" : "a call that can tell lanes or their order apart";
}

bool differsByThread(const Instruction &Step) {
  std::optional<HardwareId> Id = hardwareIdOf(Step);
  return (Id && Id->Is == HardwareId::Kind::ThreadIndex) || isa<AllocaInst>(Step);
}

bool onlyReturns(const BasicBlock *Block) {
  SmallPtrSet<const BasicBlock *, 4> Passed;
  while (Block->size() == 1 && Block->getSingleSuccessor() && Passed.insert(Block).second)
    Block = Block->getSingleSuccessor();
  return isa<ReturnInst>(Block->front()) || isa<UnreachableInst>(Block->getTerminator());
}

/// A barrier under a condition works while whole warps take one side, and may hang once they split.
const Instruction *findConditionalBarrier(Function &Kernel) {
  if (none_of(instructions(Kernel), isBlockBarrier))
    return nullptr;
  PostDominatorTree Joins(Kernel);
  SetVector<const Value *> Varying;
  for (const Instruction &Step : instructions(Kernel))
    if (differsByThread(Step))
      Varying.insert(&Step);
  for (size_t Next = 0; Next < Varying.size(); ++Next) {
    for (const User *Each : Varying[Next]->users())
      if (!isBlockBarrier(*cast<Instruction>(Each)))
        Varying.insert(Each);
    const auto *Branch = cast<Instruction>(Varying[Next]);
    // Threads that have left the kernel hold up no barrier.
    if (!Branch->isTerminator() || count_if(successors(Branch), std::not_fn(onlyReturns)) < 2)
      continue;
    const DomTreeNode *Join = Joins.getNode(Branch->getParent())->getIDom();
    df_iterator_default_set<const BasicBlock *> Seen;
    if (const BasicBlock *End = Join ? Join->getBlock() : nullptr) {
      Seen.insert(End);
      Varying.insert_range(make_pointer_range(End->phis()));
    }
    for (const BasicBlock *Side : successors(Branch))
      for (const BasicBlock *Block : depth_first_ext(Side, Seen)) {
        Varying.insert_range(make_pointer_range(Block->phis()));
        if (auto Barrier = find_if(*Block, isBlockBarrier); Barrier != Block->end())
          return &*Barrier;
      }
  }
  return nullptr;
}

} // namespace

std::optional<Obstacle> findLockstep(const Function &Kernel) {
  for (const Instruction &Step : instructions(Kernel)) {
    if (Step.isVolatile())
      return Obstacle{"a volatile access", &Step};
    const auto *Call = dyn_cast<CallBase>(&Step);
    if (Call && readsActiveLanes(*Call))
      return Obstacle{"the mask of active lanes", &Step};
  }
  return std::nullopt;
}

std::optional<Obstacle> findLaneDependence(Function &Kernel) {
  for (const Instruction &Step : instructions(Kernel))
    if (StringRef What = lanesIn(Step); !What.empty())
      return Obstacle{What.str(), &Step};
  if (const Instruction *Barrier = findConditionalBarrier(Kernel))
    return Obstacle{"a barrier that not every thread reaches", Barrier};
  return findLockstep(Kernel);
}

} // namespace warpfit
