#include "Batches.h"

#include "Model.h"
#include "Reach.h"

#include "warpfit/Frontend/CountedLoop.h"
#include "warpfit/Frontend/Parameters.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

namespace warpfit {
namespace {

using namespace llvm;

/// What a marker says, such as "warpfit::Row<true, false, 1>, 4u".
struct Stream {
  explicit Stream(const CallBase &Visit) : Visit(&Visit) {
    std::string Text = layoutOf(Visit);
    auto [Kind, Size] = StringRef(Text).rsplit(", ");
    Size.consumeInteger(10, Bytes);
    if (Kind.consume_front("warpfit::Bumped<")) {
      Kind.consumeInteger(10, Bump.emplace());
      Kind.consume_front(", ");
    }
    if (Kind.starts_with("warpfit::Row<") || Kind.starts_with("warpfit::Trail<")) {
      Reads = !Kind.contains("<false");
      Writes = Kind.contains(", true");
      Step = Kind.contains('-') ? -int64_t(Bytes) : int64_t(Bytes);
    } else if (Kind == "warpfit::Cell") {
      Step = 0;
    } else {
      Writes = Kind.contains("true");
    }
  }

  const Value &address() const { return *Visit->getArgOperand(0); }
  bool isInRegisters() const { return Step.has_value(); }

  const CallBase *Visit;
  uint64_t Bytes = 0;
  bool Reads = true, Writes = true;
  /// In bytes. Missing for a range, which may have any.
  std::optional<int64_t> Step;
  /// The elements that it claims to move by, where the counter does not give its address.
  std::optional<int64_t> Bump;
};

class LoopCheck {
public:
  LoopCheck(const Loop &Subject, ArrayRef<Stream> Streams) : Subject(Subject), Streams(Streams) {}

  std::optional<Obstacle> run() {
    std::optional<CountedLoop> Counted = CountedLoop::of(Subject);
    if (!Counted)
      return Obstacle{"a widened loop has no fixed count", Streams.front().Visit};
    if (std::optional<Obstacle> Found = Counted->findSynchronization())
      return Found;
    for (const Stream &Each : Streams) {
      std::optional<Slope> Moves = Counted->slopeOf(Each.address());
      if (!Moves ||
          (Each.Bump ? Moves->Extensions != 0 || Moves->Constant != *Each.Bump * int64_t(Each.Bytes)
                     : Moves->IsBumped) ||
          (Each.Step && Moves->Constant != Each.Step) ||
          spaceOfAccess(Each.address()) != Space::Global)
        return Obstacle{"a stream does not move evenly through global memory", Each.Visit};
      if (std::optional<Obstacle> Found = checkUses(Each))
        return Found;
    }
    return checkOtherAccesses();
  }

private:
  std::optional<Obstacle> checkUses(const Stream &Own) {
    // By whether they are written.
    std::array<ElementUses, 2> Covered;
    SmallVector<const Use *> Pending(make_pointer_range(Own.Visit->uses()));
    while (!Pending.empty()) {
      const Use &Next = *Pending.pop_back_val();
      const auto &By = *cast<Instruction>(Next.getUser());
      if (isa<GetElementPtrInst>(By)) {
        append_range(Pending, make_pointer_range(By.uses()));
        continue;
      }
      int64_t Offset = 0;
      std::optional<Access> Made = accessThrough(Next);
      if (!Made || !Made->IsPlain || Made->Bytes == 0 || !Subject.contains(&By) ||
          GetPointerBaseWithConstantOffset(Next, Offset, By.getDataLayout()) != Own.Visit ||
          Offset < 0 || Offset + Made->Bytes > Own.Bytes ||
          !(Made->Writes ? Own.Writes : Own.Reads))
        return Obstacle{"a stream's element is used in a way that its kind does not allow", &By};
      Described.insert(&Next);
      Covered[Made->Writes].add(By, Offset, Made->Bytes);
    }
    if (Own.isInRegisters() && ((Own.Reads && !Covered[0].cover(Subject, Own.Bytes)) ||
                                (Own.Writes && !Covered[1].cover(Subject, Own.Bytes))))
      return Obstacle{"a batch moves bytes that the loop may leave alone", Own.Visit};
    return std::nullopt;
  }

  std::optional<Obstacle> checkOtherAccesses() const {
    for (const BasicBlock *Block : Subject.blocks())
      for (const Instruction &Step : *Block)
        for (const Use &Operand : Step.operands()) {
          std::optional<Access> Made = accessThrough(Operand);
          if (Made && !Described.contains(&Operand) && any_of(Streams, [&](const Stream &Each) {
                return Each.isInRegisters() && (Each.Writes || Made->Writes) &&
                       !areApart(Each.address(), Made->address());
              }))
            return Obstacle{"an access of the loop could meet a batch", &Step};
        }
    return std::nullopt;
  }

  const Loop &Subject;
  ArrayRef<Stream> Streams;
  DenseSet<const Use *> Described;
};

} // namespace

std::optional<Refusal> checkBatches(const Unit &Parsed, Function &Root) {
  auto Differs = [&](const Obstacle &Found) {
    return Refusal{Reason::Different, Found.What, locate(Parsed, *Found.Where)};
  };
  DominatorTree Dominators(Root);
  LoopInfo Loops(Dominators);
  MapVector<const Loop *, std::vector<Stream>> Walks;
  for (const Function *Each : Reach(Root).Functions)
    for (const Instruction &Step : instructions(*Each)) {
      if (markerOf(Step) != Marker::Visit)
        continue;
      const Loop *Around = Each == &Root ? Loops.getLoopFor(Step.getParent()) : nullptr;
      // A body that always leaves is no loop, and its markers would seem to be an outer loop's.
      if (!Around || Around->getHeader() != Step.getParent()->getSinglePredecessor())
        return Differs({"a widened loop cannot be followed", &Step});
      Walks[Around].emplace_back(cast<CallBase>(Step));
    }
  for (const auto &[Subject, Streams] : Walks) {
    if (std::optional<Obstacle> Found = LoopCheck(*Subject, Streams).run())
      return Differs(*Found);
    if (const Instruction *Sum = findRivalProducts(*Subject))
      return Refusal{Reason::Rounding, "a widened loop", locate(Parsed, *Sum)};
  }
  if (std::optional<Obstacle> Found = Walks.empty() ? std::nullopt : findLockstep(Root))
    return Refusal{Reason::Lanes, Found->What, locate(Parsed, *Found->Where)};
  return std::nullopt;
}

} // namespace warpfit
