#include "warpfit/Frontend/CountedLoop.h"

#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

namespace warpfit {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// `Base + Factor * Added`. A missing factor is known only at run time.
Slope sum(Slope Base, const Slope &Added, std::optional<int64_t> Factor) {
  if (Added.isFlat())
    return Base;
  Base.Extensions += Added.Extensions;
  Base.IsBumped |= Added.IsBumped;
  if (Base.Constant && Added.Constant && Factor)
    Base.Constant = int64_t(*Base.Constant + (uint64_t(*Added.Constant) * *Factor));
  else
    Base.Constant.reset();
  return Base;
}

std::optional<int64_t> constantIn(const Value &Number) {
  const auto *Fixed = dyn_cast<ConstantInt>(&Number);
  return Fixed ? Fixed->getValue().trySExtValue() : std::nullopt;
}

/// What is added to a counter, in bytes for a pointer.
std::optional<int64_t> stepOf(const PHINode &Counter, const Value &Next) {
  int64_t Bytes = 0;
  if (Counter.getType()->isPointerTy())
    return GetPointerBaseWithConstantOffset(&Next, Bytes, Counter.getDataLayout()) == &Counter
               ? std::optional(Bytes)
               : std::nullopt;
  const APInt *Amount = nullptr;
  auto Own = m_ZExtOrSExtOrSelf(m_Specific(&Counter));
  if (match(&Next, m_TruncOrSelf(m_Add(Own, m_APInt(Amount)))))
    return Amount->trySExtValue();
  return match(&Next, m_TruncOrSelf(m_Sub(Own, m_APInt(Amount)))) ? (-*Amount).trySExtValue()
                                                                  : std::nullopt;
}

bool isProduct(const Value *Number) {
  while (match(Number, m_FNeg(m_Value(Number))))
    ;
  return match(Number, m_FMul(m_Value(), m_Value()));
}

} // namespace

std::optional<CountedLoop> CountedLoop::of(const Loop &Subject) {
  const BasicBlock *Top = Subject.getHeader(), *Latch = Subject.getLoopLatch();
  const auto *Branch = dyn_cast<BranchInst>(Top->getTerminator());
  const auto *Test =
      Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
  const Value *Counted = nullptr;
  if (!Test || !Latch || Subject.getExitingBlock() != Top ||
      !match(Test->getOperand(0), m_ZExtOrSExtOrSelf(m_Value(Counted))))
    return std::nullopt;
  const auto *Counter = dyn_cast<PHINode>(Counted);
  std::optional<int64_t> Step = Counter && Counter->getParent() == Top
                                    ? stepOf(*Counter, *Counter->getIncomingValueForBlock(Latch))
                                    : std::nullopt;
  if (!Step || (Counter->getType()->isIntegerTy() && *Step != 1 && *Step != -1))
    return std::nullopt;
  CountedLoop Result(Subject, *Counter, *Step);
  std::optional<Slope> Bound = Result.slopeOf(*Test->getOperand(1));
  return Bound && Bound->isFlat() ? std::optional(Result) : std::nullopt;
}

std::optional<Slope> CountedLoop::slopeOf(const Value &Moving) const {
  const auto *Step = dyn_cast<Instruction>(&Moving);
  if (!Step || !Subject->contains(Step))
    return Slope();
  if (auto Found = Known.find(Step); Found != Known.end())
    return Found->second;
  std::optional<Slope> Own = isa<PHINode>(Step) ? ofVariable(*cast<PHINode>(Step)) : compute(*Step);
  // One test at run time finds one index that wraps, but two could make up for each other.
  // What is bumped has no such test.
  if (Own && Own->Extensions > (Own->isFlat() || Own->IsBumped ? 0 : 1))
    Own.reset();
  return Known[Step] = Own;
}

std::optional<Slope> CountedLoop::ofVariable(const PHINode &Variable) const {
  if (Variable.getParent() != Subject->getHeader())
    return std::nullopt;
  const Value &Next = *Variable.getIncomingValueForBlock(Subject->getLoopLatch());
  const auto *Sum = dyn_cast<OverflowingBinaryOperator>(&Next);
  bool MayWrap = Variable.getType()->getScalarSizeInBits() == 32
                     ? !Sum || !Sum->hasNoSignedWrap()
                     : Variable.getType()->isIntegerTy() && !Variable.getType()->isIntegerTy(64);
  std::optional<int64_t> Step = MayWrap ? std::nullopt : stepOf(Variable, Next);
  return Step && Step != 0 ? std::optional(Slope{Step, 0, /*IsBumped=*/true}) : std::nullopt;
}

std::optional<Slope> CountedLoop::compute(const Instruction &Step) const {
  SmallVector<Slope, 3> Inputs;
  for (const Value *Each : Step.operand_values())
    if (std::optional<Slope> Own = slopeOf(*Each))
      Inputs.push_back(*Own);
    else
      return std::nullopt;
  if (all_of(Inputs, std::mem_fn(&Slope::isFlat)))
    return repeats(Step) ? std::optional(Slope()) : std::nullopt;
  switch (Step.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
    return sum(Inputs[0], Inputs[1], Step.getOpcode() == Instruction::Add ? 1 : -1);
  case Instruction::Mul:
    for (unsigned Side : {0, 1})
      if (Inputs[Side].isFlat())
        return sum({}, Inputs[1 - Side], constantIn(*Step.getOperand(Side)));
    return std::nullopt;
  case Instruction::SExt:
  case Instruction::ZExt: {
    // A narrow counter that wraps around never reaches its bound, and a signed variable may not.
    bool IsSafe = isa<PHINode>(Step.getOperand(0)) && (!Inputs[0].IsBumped || isa<SExtInst>(Step));
    Inputs[0].Extensions += IsSafe ? 0 : 1;
    return Inputs[0];
  }
  case Instruction::Trunc:
  case Instruction::AddrSpaceCast:
    return Inputs[0];
  case Instruction::GetElementPtr: {
    constexpr unsigned Bits = 64;
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Offset(Bits, 0);
    if (!cast<GetElementPtrInst>(Step).collectOffset(Step.getDataLayout(), Bits, Indices, Offset))
      return std::nullopt;
    Slope Sum = Inputs[0];
    for (const auto &[Index, Scale] : Indices) {
      Slope Own = slopeOf(*Index).value_or(Slope());
      Own.Extensions += Index->getType()->isIntegerTy(Bits) ? 0 : 1;
      Sum = sum(Sum, Own, Scale.getSExtValue());
    }
    return Sum;
  }
  default:
    return std::nullopt;
  }
}

bool CountedLoop::repeats(const Instruction &Step) const {
  if (const auto *Load = dyn_cast<LoadInst>(&Step))
    return readsFixedValue(*Load) || isSteady(*Load);
  const auto *Call = dyn_cast<CallBase>(&Step);
  return Call ? isRepeatable(*Call) : !Step.mayReadOrWriteMemory();
}

/// The loop's test runs at least once, so nothing is read that the original leaves alone.
bool CountedLoop::isSteady(const LoadInst &Load) const {
  auto MayChangeIt = [&](const Instruction &Step) {
    return any_of(Step.operands(), [&](const Use &Operand) {
      std::optional<Access> Made = accessThrough(Operand);
      return Made && Made->Writes && !areApart(*Load.getPointerOperand(), Made->address());
    });
  };
  return Load.isSimple() && Load.getParent() == Subject->getHeader() &&
         spaceOfAccess(*Load.getPointerOperand()) == Space::Global &&
         none_of(Subject->blocks(),
                 [&](const BasicBlock *Block) { return any_of(*Block, MayChangeIt); });
}

std::optional<Obstacle> CountedLoop::findSynchronization() const {
  for (const BasicBlock *Block : Subject->blocks())
    for (const Instruction &Step : *Block) {
      const auto *Call = dyn_cast<CallBase>(&Step);
      if (Step.isAtomic() || Step.isVolatile() || isAtomicUpdate(Step))
        return Obstacle{"the loop has an atomic, a fence or a volatile access", &Step};
      // A texture need not show the kernel's own stores, whenever they happen.
      if (!Call || hardwareIdOf(*Call) || readsTexture(*Call) ||
          Call->getCalledOperand()->getName().starts_with("_ZN7warpfit5model"))
        continue;
      if (Call->isInlineAsm() ? effectOfAssembly(*Call) != AssemblyEffect::None
                              : mobilityOf(*Call) != protocol::Mobility::Threads)
        return Obstacle{"the loop has a barrier, a shuffle or a call that is out of sight", &Step};
    }
  return std::nullopt;
}

bool ElementUses::cover(const Loop &Subject, uint64_t Bytes) const {
  return all_of(seq(Bytes), [&](uint64_t Byte) {
    df_iterator_default_set<const BasicBlock *> Ends;
    for (const Part &Each : Parts)
      if (Each.Begin <= Byte && Byte < Each.End)
        Ends.insert(Each.Block);
    Ends.insert(Subject.getExitBlock());
    const BasicBlock *Top = Subject.getHeader();
    return !is_contained(depth_first_ext(Top, Ends), Subject.getLoopLatch());
  });
}

Space spaceOfAccess(const Value &Address) {
  Space Plain = spaceOf(Address);
  if (Plain != Space::Unknown || !Address.getType()->isPointerTy())
    return Plain;
  const auto *Member = dyn_cast<LoadInst>(getUnderlyingObject(&Address, 0));
  return Member && spaceOf(*Member->getPointerOperand()) == Space::Private &&
                 readsFixedValue(*Member)
             ? Space::Global
             : Space::Unknown;
}

bool areApart(const Value &Global, const Value &Other) {
  if (Space Own = spaceOf(Other); Own == Space::Private || Own == Space::Shared)
    return true;
  const Value *First = getUnderlyingObject(&Global, 0), *Second = getUnderlyingObject(&Other, 0);
  auto IsRestricted = [](const Value *Object) {
    return isa<Argument>(Object) && cast<Argument>(Object)->hasNoAliasAttr();
  };
  return First != Second && IsRestricted(First) && IsRestricted(Second);
}

const Instruction *findRivalProducts(const Loop &Subject) {
  for (const BasicBlock *Block : Subject.blocks())
    for (const Instruction &Step : *Block)
      if (is_contained({Instruction::FAdd, Instruction::FSub}, Step.getOpcode()) &&
          all_of(Step.operand_values(), isProduct))
        return &Step;
  return nullptr;
}

} // namespace warpfit
