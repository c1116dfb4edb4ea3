#include "NormalForm.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

namespace warpfit {
namespace {

using namespace llvm;

/// The pointer whose address a number is, or null.
Value *pointerIn(Value *Number) {
  using namespace PatternMatch;
  Value *Pointer = nullptr;
  if (!Number->getType()->isIntegerTy(64))
    return nullptr;
  if (match(Number, m_Zero()))
    return ConstantPointerNull::get(PointerType::getUnqual(Number->getContext()));
  return match(Number, m_PtrToInt(m_Value(Pointer))) &&
                 Pointer->getType()->getPointerAddressSpace() == 0
             ? Pointer
             : nullptr;
}

/// `a - b < 0` becomes `a < b` for pointers.
Value *comparePointers(Instruction &Step) {
  using namespace PatternMatch;
  auto *Test = dyn_cast<ICmpInst>(&Step);
  if (!Test || Test->isUnsigned() || !match(Test->getOperand(1), m_Zero()))
    return nullptr;
  Value *Left = Test->getOperand(0), *Right = Test->getOperand(1);
  if (const auto *Difference = dyn_cast<SubOperator>(Left)) {
    Left = Difference->getOperand(0);
    Right = Difference->getOperand(1);
  }
  if (!pointerIn(Left) || !pointerIn(Right))
    return nullptr;
  return IRBuilder<>(Test).CreateICmp(Test->getUnsignedPredicate(), pointerIn(Left),
                                      pointerIn(Right));
}

/// LLVM's simplifier does not look into a struct within a struct.
Value *takeFromStruct(Instruction &Step) {
  auto *Part = dyn_cast<ExtractValueInst>(&Step);
  return Part ? FindInsertedValue(Part->getAggregateOperand(), Part->getIndices()) : nullptr;
}

/// The local object that an instruction only fills or copies into, or null.
const AllocaInst *objectFilledBy(const User &Step) {
  const auto *Fill = dyn_cast<MemIntrinsic>(&Step);
  return Fill && !Fill->isVolatile() ? dyn_cast<AllocaInst>(Fill->getRawDest()) : nullptr;
}

/// The padding of a struct stays in memory, where it is copied around and never looked at.
bool dropUnreadObjects(Function &Code) {
  SmallPtrSet<const Value *, 8> Unread;
  for (const Instruction &Step : Code.getEntryBlock())
    if (isa<AllocaInst>(Step))
      Unread.insert(&Step);
  auto IsIdle = [&](const User *Step) { return Unread.contains(objectFilledBy(*Step)); };
  for (bool Shrinks = true; Shrinks;) {
    auto Read =
        filter_to_vector(Unread, [&](const Value *Each) { return !all_of(Each->users(), IsIdle); });
    for (const Value *Each : Read)
      Unread.erase(Each);
    Shrinks = !Read.empty();
  }
  bool Changed = false;
  for (Instruction &Step : make_early_inc_range(instructions(Code)))
    if (IsIdle(&Step)) {
      Step.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

/// Inline PTX that only converts an address becomes the cast that it is.
Value *castAddress(Instruction &Step) {
  if (!isa<CallBase>(Step) || !Step.getType()->isIntegerTy() || !convertedAddress(Step))
    return nullptr;
  IRBuilder<> Builder(&Step);
  Value *Address = Step.getOperand(0);
  if (auto *Number = dyn_cast<PtrToIntOperator>(Address))
    Address = Number->getPointerOperand();
  if (!Address->getType()->isPointerTy())
    return nullptr;
  Address = Builder.CreateAddrSpaceCast(Address, Builder.getPtrTy(SharedAddressSpace));
  return Builder.CreatePtrToInt(Address, Step.getType());
}

bool simplifyValues(Function &Code, bool KeepsLoads) {
  bool Changed = false;
  SimplifyQuery Query(Code.getDataLayout());
  for (Instruction &Step : make_early_inc_range(instructions(Code))) {
    if (Value *Cast = castAddress(Step)) {
      Step.replaceAllUsesWith(Cast);
      Step.eraseFromParent();
      Changed = true;
      continue;
    }
    if (Step.use_empty())
      continue;
    Value *Simpler = comparePointers(Step);
    if (!Simpler)
      Simpler = takeFromStruct(Step);
    if (!Simpler)
      Simpler = simplifyInstruction(&Step, Query);
    if (Simpler) {
      Step.replaceAllUsesWith(Simpler);
      Changed = true;
    }
  }
  for (BasicBlock &Block : reverse(Code))
    for (Instruction &Step : make_early_inc_range(reverse(Block)))
      if (isHint(Step) ||
          (isInstructionTriviallyDead(&Step) && !(KeepsLoads && isa<LoadInst>(Step)))) {
        Step.eraseFromParent();
        Changed = true;
      }
  return Changed;
}

bool isPureDetour(BasicBlock &Block, const BasicBlock &Head) {
  return Block.getSinglePredecessor() == &Head && Block.getSingleSuccessor() &&
         all_of(drop_end(Block), isPure);
}

/// Clang makes `?:` a `select` only between constants, and a `warpfit::Ptr` is never one.
bool flattenChoice(BasicBlock &Head) {
  auto *Branch = dyn_cast<BranchInst>(Head.getTerminator());
  if (!Branch || Branch->isUnconditional())
    return false;
  std::array<BasicBlock *, 2> Last, Next;
  for (unsigned Way : {0, 1}) {
    BasicBlock *First = Branch->getSuccessor(Way);
    Last[Way] = isPureDetour(*First, Head) ? First : &Head;
    Next[Way] = Last[Way] == &Head ? First : First->getSingleSuccessor();
  }
  if (Next[0] != Next[1] || Last[0] == Last[1])
    return false;
  for (BasicBlock *Each : Last)
    if (Each != &Head)
      Head.splice(Branch->getIterator(), Each, Each->begin(), Each->getTerminator()->getIterator());
  IRBuilder<> Builder(Branch);
  for (PHINode &Merge : Next[0]->phis()) {
    Value *Taken = Merge.removeIncomingValue(Last[0], /*DeletePHIIfEmpty=*/false);
    Value *Other = Merge.removeIncomingValue(Last[1], /*DeletePHIIfEmpty=*/false);
    Merge.addIncoming(Builder.CreateSelect(Branch->getCondition(), Taken, Other), &Head);
  }
  Builder.CreateBr(Next[0]);
  Branch->eraseFromParent();
  for (BasicBlock *Each : Last)
    if (Each != &Head)
      Each->eraseFromParent();
  return true;
}

bool simplifyBlocks(Function &Code) {
  // This also folds the branches on constants.
  bool Changed = removeUnreachableBlocks(Code);
  for (BasicBlock &Block : make_early_inc_range(Code))
    Changed |= MergeBlockIntoPredecessor(&Block);
  for (BasicBlock &Block : Code)
    Changed |= flattenChoice(Block);
  return Changed;
}

} // namespace

bool isPure(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  return !Step.mayReadOrWriteMemory() && !Step.mayHaveSideEffects() && !Step.isTerminator() &&
         !isa<PHINode, AllocaInst>(Step) && !(Call && Call->isConvergent());
}

bool isHint(const Instruction &Step) {
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Step);
  return Intrinsic && Intrinsic->isAssumeLikeIntrinsic() && Step.getType()->isVoidTy();
}

void mergePureRepeats(Function &Code) {
  DominatorTree Dominators(Code);
  std::map<std::pair<unsigned, SmallVector<const Value *>>, SmallVector<Instruction *, 1>> Seen;
  for (BasicBlock *Block : ReversePostOrderTraversal(&Code))
    for (Instruction &Step : make_filter_range(*Block, isPure)) {
      auto &Alike = Seen[{Step.getOpcode(), SmallVector<const Value *>(Step.operand_values())}];
      auto *Same = find_if(Alike, [&](const Instruction *Each) {
        return Each->isIdenticalTo(&Step) && Dominators.dominates(Each, &Step);
      });
      // An address keeps its own place in the source.
      if (Same == Alike.end() || isa<GetElementPtrInst>(Step))
        Alike.push_back(&Step);
      else
        Step.replaceAllUsesWith(*Same);
    }
}

bool bringToNormalForm(Function &Code, bool KeepsLoads) {
  bool Changed = false;
  while (simplifyBlocks(Code) || simplifyValues(Code, KeepsLoads) || dropUnreadObjects(Code))
    Changed = true;
  return Changed;
}

} // namespace warpfit
