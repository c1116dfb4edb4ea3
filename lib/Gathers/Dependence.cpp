#include "Dependence.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"

namespace warpfit {

using namespace llvm;

Dependences::Dependences(Function &Kernel) {
  PostDominatorTree Tree(Kernel);
  for (const BasicBlock &Branching : Kernel) {
    const DomTreeNode *Join = Tree.getNode(&Branching)->getIDom();
    for (const BasicBlock *Successor : successors(&Branching))
      for (const DomTreeNode *Node = Tree.getNode(Successor); Node && Node != Join;
           Node = Node->getIDom())
        Controllers[Node->getBlock()].push_back(Branching.getTerminator());
  }
}

/// Whether a call's result is the same in every launch of one shape, given the same operands.
static bool isRepeatable(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return is_contained({"tid", "ntid", "ctaid", "nctaid", "laneid", "warpsize"},
                        Name.split('.').first);
  return Call.doesNotAccessMemory() && !Call.isInlineAsm() &&
         (Name.starts_with("__nv_") || !Call.isConvergent());
}

Slice Dependences::slice(const Value &Root, bool WithControl) const {
  Slice Result;
  SetVector<const Value *> Reached;
  Reached.insert(&Root);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    if (const auto *Parameter = dyn_cast<Argument>(Reached[Next]))
      Result.Arguments.insert(Parameter);
    const auto *Step = dyn_cast<Instruction>(Reached[Next]);
    if (!Step)
      continue;
    const auto *Call = dyn_cast<CallBase>(Step);
    if (const auto *Load = dyn_cast<LoadInst>(Step))
      Result.Loads.insert(Load);
    else if (!Result.Opaque &&
             (Call ? !isRepeatable(*Call) : isa<AllocaInst>(Step) || Step->mayReadOrWriteMemory()))
      Result.Opaque = Step;
    Result.ReadsThreadIndex |= Call && Call->getCalledOperand()->getName().contains("sreg.tid");

    Reached.insert_range(Step->operand_values());
    if (!WithControl)
      continue;
    Reached.insert_range(Controllers.lookup(Step->getParent()));
    if (const auto *Merge = dyn_cast<PHINode>(Step))
      for (const BasicBlock *From : Merge->blocks())
        Reached.insert(From->getTerminator());
  }
  return Result;
}

const Argument *pointerArgumentOf(const Value &Address) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
  const auto *Parameter = Objects.size() == 1 ? dyn_cast<Argument>(Objects.front()) : nullptr;
  return Parameter && !Parameter->hasByValAttr() ? Parameter : nullptr;
}

} // namespace warpfit
