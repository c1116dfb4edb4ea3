// Finds where a kernel may wait for the host, another kernel or another block.
#include "Flatten.h"
#include "Sites.h"

#include "warpfit/Frontend/DeviceIR.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

namespace warpfit {
namespace {

using namespace llvm;

bool isBeyondBlock(const Value &Address) {
  return !isShared(Address) && !isa<AllocaInst>(getUnderlyingObject(&Address, 0));
}

/// What an atomic adds or ors in, if that is a constant.
const ConstantInt *stepOf(const Instruction &Atomic) {
  const auto *Update = dyn_cast<AtomicRMWInst>(&Atomic);
  return Update && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, Update->getOperation())
             ? dyn_cast<ConstantInt>(Update->getValOperand())
             : nullptr;
}

bool onlyLooks(const Instruction &Atomic) { return stepOf(Atomic) && stepOf(Atomic)->isZero(); }

/// As a loop does that takes its work from a queue.
bool countsUp(const Instruction &Atomic) {
  return stepOf(Atomic) && stepOf(Atomic)->getValue().isStrictlyPositive() &&
         cast<AtomicRMWInst>(Atomic).getOperation() == AtomicRMWInst::Add;
}

class WaitFinder {
public:
  explicit WaitFinder(Function &Code) : Dominators(Code), Loops(Dominators) {}

  const char *wayOf(const Instruction &Step) const {
    if (ordersMemoryBeyondBlock(Step))
      return "a fence";
    const auto *Call = dyn_cast<CallBase>(&Step);
    if (Call && sleeps(*Call))
      return "a sleep";
    if (Call ? readsPastCaches(*Call) : readsPastFirstCache(Step) && polls(Step))
      return "a load that passes the caches";
    for (const Use &Operand : Step.operands()) {
      std::optional<Access> Made = accessThrough(Operand);
      if (!Made || Made->IsPlain || !isBeyondBlock(Made->address()))
        continue;
      if (isAtomicUpdate(Step))
        return onlyLooks(Step)                  ? "an atomic load"
               : !countsUp(Step) && polls(Step) ? "a loop around an atomic"
                                                : nullptr;
      if (Step.isVolatile() || isa<LoadInst>(Step))
        return Step.isVolatile() ? "a volatile access" : "an atomic load";
    }
    return nullptr;
  }

private:
  /// A loop that polls asks one address until the answer changes, or has one thread pass the answer
  /// on. One that builds an update from compare-and-swap feeds each answer to its next try.
  bool polls(const Instruction &Question) const {
    SetVector<const Value *> Derived;
    Derived.insert(&Question);
    bool Decides = false;
    for (size_t At = 0; At < Derived.size(); ++At)
      for (const User *Each : Derived[At]->users()) {
        if (Each == &Question)
          return false;
        const auto &Next = *cast<Instruction>(Each);
        const Loop *Around = Loops.getLoopFor(Next.getParent());
        const auto *Store = dyn_cast<StoreInst>(&Next);
        Decides |= Around && Around->isLoopInvariant(Question.getOperand(0)->stripPointerCasts()) &&
                   (Next.isTerminator() || (Store && isShared(*Store->getPointerOperand())));
        Derived.insert(Each);
      }
    return Decides;
  }

  DominatorTree Dominators;
  LoopInfo Loops;
};

} // namespace

std::optional<Refusal> findWaiting(const FlatKernel &Flat) {
  WaitFinder Waits(const_cast<Function &>(Flat.Code));
  for (const Instruction &Each : instructions(Flat.Code))
    if (const char *Way = Waits.wayOf(Each))
      return Refusal{Reason::Waits, Way, locate(Flat.Parsed, Each)};
  return std::nullopt;
}

} // namespace warpfit
