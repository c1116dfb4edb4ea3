#include "Dependence.h"

#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

namespace warpfit {

using namespace llvm;

Dependences::Dependences(Function &Kernel) : Kernel(Kernel), Dominators(Kernel) {
  PostDominatorTree Tree(Kernel);
  for (const BasicBlock &Branching : Kernel) {
    const DomTreeNode *Join = Tree.getNode(&Branching)->getIDom();
    for (const BasicBlock *Successor : successors(&Branching))
      for (const DomTreeNode *Node = Tree.getNode(Successor); Node && Node != Join;
           Node = Node->getIDom())
        Controllers[Node->getBlock()].push_back(Branching.getTerminator());
  }
}

static void addInput(const Instruction &Step, Slice &Result) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  if (fieldOf(Step))
    Result.Parameters.insert(&Step);
  else if (const auto *Load = dyn_cast<LoadInst>(&Step))
    Result.Loads.insert(Load);
  else if (!Result.Opaque &&
           (Call ? !isRepeatable(*Call) : isa<AllocaInst>(Step) || Step.mayReadOrWriteMemory()))
    Result.Opaque = &Step;
  std::optional<HardwareId> Id = hardwareIdOf(Step);
  Result.ReadsThreadIndex |= Id && Id->Is == HardwareId::Kind::ThreadIndex;
}

const Value *Dependences::nextCount(const Instruction &Counter) const {
  const auto *Merge = dyn_cast<PHINode>(&Counter);
  if (!Merge || Merge->getNumIncomingValues() != 2)
    return nullptr;
  for (const Use &Incoming : Merge->incoming_values())
    if (const auto *Step = dyn_cast<Instruction>(Incoming);
        isa_and_nonnull<BinaryOperator, GetElementPtrInst>(Step) && Step->getOperand(0) == Merge &&
        Dominators.dominates(Merge->getParent(), Merge->getIncomingBlock(Incoming)))
      return Step;
  return nullptr;
}

Slice Dependences::slice(ArrayRef<const Value *> Roots, Follow Kind,
                         const DenseSet<const Instruction *> &Leaves) const {
  Slice Result;
  SetVector<const Value *> Reached(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    if (isa<Argument>(Reached[Next]) && fieldOf(*Reached[Next]))
      Result.Parameters.insert(Reached[Next]);
    const auto *Step = dyn_cast<Instruction>(Reached[Next]);
    if (!Step)
      continue;
    addInput(*Step, Result);
    if (const Value *Count = Kind == Follow::Steps ? nextCount(*Step) : nullptr)
      Reached.insert(Count);
    else if (!Leaves.contains(Step))
      Reached.insert_range(Step->operand_values());
    if (Kind != Follow::Control)
      continue;
    Reached.insert_range(Controllers.lookup(Step->getParent()));
    if (const auto *Merge = dyn_cast<PHINode>(Step))
      for (const BasicBlock *From : Merge->blocks())
        Reached.insert(From->getTerminator());
  }
  return Result;
}

Slice Dependences::allOf(const Value &Address, const Instruction &At) const {
  SmallVector<const Value *> Roots = {&Address};
  append_range(Roots, Controllers.lookup(At.getParent()));
  return slice(Roots, Follow::Control);
}

SetVector<const LoadInst *> Dependences::loopBounds() const {
  LoopInfo Loops(Dominators);
  SmallVector<const Value *> Exits;
  for (const BasicBlock &Each : Kernel)
    if (const Loop *Around = Loops.getLoopFor(&Each); Around && Around->isLoopExiting(&Each))
      Exits.push_back(Each.getTerminator());
  return slice(Exits, Follow::Data).Loads;
}

SetVector<const LoadInst *>
Dependences::neededBeside(const DenseSet<const Instruction *> &Served) const {
  SmallVector<const Value *> Effects;
  for (const Instruction &Each : instructions(Kernel))
    if (Each.mayHaveSideEffects())
      Effects.push_back(&Each);
  return slice(Effects, Follow::Control, Served).Loads;
}

bool Dependences::isIrregular(const Value &Address) const {
  return any_of(slice({&Address}, Follow::Steps).Loads, [&](const LoadInst *Index) {
    return pointerOf(*Index->getPointerOperand()) &&
           dataOf(*Index->getPointerOperand()).ReadsThreadIndex;
  });
}

} // namespace warpfit
