#include "Ranges.h"

#include "Model.h"

#include "warpfit/Gpu/Intrinsics.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/PatternMatch.h"

namespace warpfit {
namespace {

using namespace llvm;

/// After so many rounds, a range that still grows is taken to the end of its type.
constexpr unsigned PatientRounds = 3;
constexpr unsigned NarrowingRounds = 3;
constexpr unsigned QueryDepth = 8;

unsigned bitsOf(const Value &Given) {
  return Given.getType()->isIntegerTy() ? Given.getType()->getIntegerBitWidth()
                                        : Ranges::OffsetBits;
}

ConstantRange between(unsigned Lowest, unsigned Highest) {
  return {APInt(Ranges::OffsetBits, Lowest), APInt(Ranges::OffsetBits, Highest + 1)};
}

ConstantRange widened(const ConstantRange &Old, const ConstantRange &New) {
  if (Old.isEmptySet() || Old == New)
    return New;
  unsigned Bits = New.getBitWidth();
  APInt Lowest = New.getSignedMin(), Highest = New.getSignedMax();
  if (Lowest.slt(Old.getSignedMin()))
    Lowest = Lowest.isNegative() ? APInt::getSignedMinValue(Bits) : APInt::getZero(Bits);
  if (Highest.sgt(Old.getSignedMax()))
    Highest = APInt::getSignedMaxValue(Bits);
  return ConstantRange::getNonEmpty(Lowest, Highest + 1);
}

} // namespace

Ranges::Ranges(const Function &Code, const LaunchSizes &Launches)
    : Data(Code.getDataLayout()), Launches(Launches), Dominators(const_cast<Function &>(Code)) {
  for (const BasicBlock &Block : Code)
    if (const BasicBlock *Before = Block.getSinglePredecessor())
      if (const auto *Branch = dyn_cast<BranchInst>(Before->getTerminator());
          Branch && Branch->isConditional())
        addConditions(*Branch->getCondition(), Branch->getSuccessor(0) == &Block, Block);
  for (unsigned Round = 0; update(Code, /*Grows=*/true, Round >= PatientRounds);)
    ++Round;
  HasSettled = true;
  // The ranges hold now, and so does whatever is computed from them.
  for (unsigned Round = 0; Round < NarrowingRounds; ++Round)
    update(Code, /*Grows=*/false, /*Widens=*/false);
}

void Ranges::addConditions(const Value &Condition, bool Holds, const BasicBlock &From) {
  using namespace PatternMatch;
  const Value *First = nullptr, *Second = nullptr;
  if (match(&Condition, m_Not(m_Value(First))))
    return addConditions(*First, !Holds, From);
  if (Holds ? match(&Condition, m_LogicalAnd(m_Value(First), m_Value(Second)))
            : match(&Condition, m_LogicalOr(m_Value(First), m_Value(Second)))) {
    addConditions(*First, Holds, From);
    return addConditions(*Second, Holds, From);
  }
  const auto *Test = dyn_cast<ICmpInst>(&Condition);
  if (!Test || !Test->getOperand(0)->getType()->isIntegerTy())
    return;
  CmpInst::Predicate Predicate = Holds ? Test->getPredicate() : Test->getInversePredicate();
  Conditions[Test->getOperand(0)].push_back({Predicate, Test->getOperand(1), &From});
  // `x + 1 - 1` has become `x`, which a test of `x + 1` bounds too.
  if (const APInt *Added = nullptr;
      match(Test->getOperand(0), m_Add(m_Value(First), m_APInt(Added))))
    Conditions[First].push_back({Predicate, Test->getOperand(1), &From, Added});
  Conditions[Test->getOperand(1)].push_back(
      {CmpInst::getSwappedPredicate(Predicate), Test->getOperand(0), &From});
}

bool Ranges::update(const Function &Code, bool Grows, bool Widens) {
  bool Changed = false;
  for (const BasicBlock *Block : ReversePostOrderTraversal(&Code))
    for (const Instruction &Step : *Block) {
      if (!Step.getType()->isIntOrPtrTy())
        continue;
      ConstantRange Old = known(Step), New = compute(Step, *Block, 0);
      if (Grows)
        New = Old.unionWith(New, ConstantRange::Signed);
      if (Widens && isa<PHINode>(Step))
        New = widened(Old, New);
      Changed |= New != Old;
      Known.insert_or_assign(&Step, New);
    }
  return Changed;
}

ConstantRange Ranges::known(const Value &Given) const {
  if (auto Found = Known.find(&Given); Found != Known.end())
    return Found->second;
  if (isa<Instruction>(Given))
    return ConstantRange::getEmpty(bitsOf(Given));
  return compute(Given, *Dominators.getRoot(), 0);
}

ConstantRange Ranges::at(const Value &Given, const BasicBlock &Block, unsigned Depth) const {
  ConstantRange Range = known(Given);
  if (Depth > 0 && isa<Instruction>(Given) && !isa<PHINode>(Given))
    Range = Range.intersectWith(compute(Given, Block, Depth - 1), ConstantRange::Signed);
  if (auto Own = Conditions.find(&Given); Own != Conditions.end() && !isa<Constant>(Given))
    for (const Condition &Each : Own->second)
      if (Dominators.dominates(Each.From, &Block)) {
        auto Allowed = ConstantRange::makeAllowedICmpRegion(Each.Predicate, known(*Each.Other));
        Range = Range.intersectWith(Each.Added ? Allowed.subtract(*Each.Added) : Allowed,
                                    ConstantRange::Signed);
      }
  const auto *Counter = dyn_cast<PHINode>(&Given);
  return Counter && HasSettled ? inSteps(*Counter, Range) : Range;
}

/// A counter that goes up from a fixed start in fixed steps stops short of its bound.
ConstantRange Ranges::inSteps(const PHINode &Counter, const ConstantRange &Range) const {
  BinaryOperator *Next = nullptr;
  Value *First = nullptr, *Step = nullptr;
  if (!matchSimpleRecurrence(&Counter, Next, First, Step) || Next->getOpcode() != Instruction::Add)
    return Range;
  ConstantRange Starts = known(*First), Steps = known(*Step), All = known(Counter);
  const APInt *Start = Starts.getSingleElement(), *By = Steps.getSingleElement();
  if (!Start || !By || !By->isStrictlyPositive() || Range.isEmptySet() ||
      Range.getSignedMax().slt(*Start) ||
      All.signedAddMayOverflow(Steps) != ConstantRange::OverflowResult::NeverOverflows)
    return Range;
  APInt Last = Range.getSignedMax() - (Range.getSignedMax() - *Start).urem(*By);
  return Range.intersectWith(ConstantRange::getNonEmpty(*Start, Last + 1), ConstantRange::Signed);
}

/// What a comparison of the two says about `Left - Right`.
ConstantRange Ranges::ofDifference(const Value &Left, const Value &Right,
                                   const BasicBlock &Block) const {
  using namespace PatternMatch;
  unsigned Bits = bitsOf(Left);
  const Value *Inner = nullptr;
  if (const APInt *Added = nullptr; match(&Left, m_c_Add(m_Value(Inner), m_APInt(Added))))
    return ofDifference(*Inner, Right, Block).add(*Added);
  ConstantRange Range = ConstantRange::getFull(Bits);
  if (HasSettled && at(Left, Block, 0).isAllNonNegative() && at(Right, Block, 0).isAllNonNegative())
    for (const Condition &Each : Conditions.lookup(&Left))
      if (Each.Other == &Right && !Each.Added && Dominators.dominates(Each.From, &Block))
        Range = Range.intersectWith(
            ConstantRange::makeExactICmpRegion(ICmpInst::getSignedPredicate(Each.Predicate),
                                               APInt::getZero(Bits)),
            ConstantRange::Signed);
  return Range;
}

ConstantRange Ranges::ofCall(const CallBase &Call, const BasicBlock &Block, unsigned Depth) const {
  if (markerOf(Call))
    return at(*Call.getArgOperand(0), Block, Depth);
  if (Intrinsic::ID Extreme = StringSwitch<Intrinsic::ID>(Call.getCalledOperand()->getName())
                                  .Case("__nv_min", Intrinsic::smin)
                                  .Case("__nv_max", Intrinsic::smax)
                                  .Case("__nv_umin", Intrinsic::umin)
                                  .Case("__nv_umax", Intrinsic::umax)
                                  .Default(Intrinsic::not_intrinsic))
    return ConstantRange::intrinsic(Extreme, {at(*Call.getArgOperand(0), Block, Depth),
                                              at(*Call.getArgOperand(1), Block, Depth)});
  std::optional<HardwareId> Id = hardwareIdOf(Call);
  if (!Id || Id->Is == HardwareId::Kind::BlockIndex)
    return Call.getRange().value_or(ConstantRange::getFull(bitsOf(Call)));
  unsigned Least = Launches.Blocks.empty() ? 1 : MaxBlockThreads;
  unsigned Most = Launches.Blocks.empty() ? Launches.MaxThreads : 1;
  for (const BlockExtents &Each : Launches.Blocks) {
    Least = std::min(Least, Each[Id->Dimension]);
    Most = std::max(Most, Each[Id->Dimension]);
  }
  return Id->Is == HardwareId::Kind::BlockSize ? between(Least, Most) : between(0, Most - 1);
}

ConstantRange Ranges::ofPointer(const Value &Given, const BasicBlock &Block, unsigned Depth) const {
  if (isa<GlobalVariable>(Given))
    return between(0, 0);
  // These lead into no shared variable.
  if (isa<ConstantPointerNull, UndefValue, Argument, AllocaInst>(Given))
    return ConstantRange::getEmpty(OffsetBits);
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&Given))
    return at(*Cast->getPointerOperand(), Block, Depth);
  const auto *Step = dyn_cast<GEPOperator>(&Given);
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Offset(Data.getIndexSizeInBits(0), 0);
  if (!Step || !Step->collectOffset(Data, Offset.getBitWidth(), Indices, Offset))
    return ConstantRange::getFull(OffsetBits);
  ConstantRange Range = at(*Step->getPointerOperand(), Block, Depth).add(Offset.trunc(OffsetBits));
  for (const auto &[Index, Stride] : Indices)
    Range = Range.add(
        at(*Index, Block, Depth).sextOrTrunc(OffsetBits).multiply(Stride.trunc(OffsetBits)));
  return Range;
}

ConstantRange Ranges::compute(const Value &Given, const BasicBlock &Block, unsigned Depth) const {
  auto Operand = [&](unsigned Number) {
    return at(*cast<User>(Given).getOperand(Number), Block, Depth);
  };
  if (const auto *Number = dyn_cast<ConstantInt>(&Given))
    return Number->getValue();
  if (const auto *Merge = dyn_cast<PHINode>(&Given)) {
    ConstantRange Range = ConstantRange::getEmpty(bitsOf(Given));
    for (const Use &Each : Merge->incoming_values())
      Range = Range.unionWith(at(*Each, *Merge->getIncomingBlock(Each), 0), ConstantRange::Signed);
    return Range;
  }
  if (isa<SelectInst>(Given))
    return Operand(1).unionWith(Operand(2), ConstantRange::Signed);
  if (const auto *Call = dyn_cast<CallBase>(&Given))
    return ofCall(*Call, Block, Depth);
  if (Given.getType()->isPointerTy())
    return ofPointer(Given, Block, Depth);
  if (const auto *Difference = dyn_cast<SubOperator>(&Given))
    return Operand(0)
        .sub(Operand(1))
        .intersectWith(ofDifference(*Difference->getOperand(0), *Difference->getOperand(1), Block),
                       ConstantRange::Signed);
  if (const auto *Operation = dyn_cast<BinaryOperator>(&Given))
    return Operand(0).binaryOp(Operation->getOpcode(), Operand(1));
  if (isa<TruncInst, ZExtInst, SExtInst>(Given))
    return Operand(0).castOp(cast<CastInst>(Given).getOpcode(), bitsOf(Given));
  return ConstantRange::getFull(bitsOf(Given));
}

ConstantRange Ranges::of(const Value &Number, const BasicBlock &Block) const {
  return at(Number, Block, QueryDepth);
}

ConstantRange Ranges::offsetOf(const Value &Address, const BasicBlock &Block) const {
  // As a number, an address has its variable's own in it.
  return Address.getType()->isPointerTy() ? at(Address, Block, QueryDepth)
                                          : ConstantRange::getFull(OffsetBits);
}

} // namespace warpfit
