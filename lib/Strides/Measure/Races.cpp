#include "Races.h"

#include "warpfit/Gpu/Intrinsics.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

namespace warpfit {
namespace {

using namespace llvm;

/// Threads that all store one constant, as to a flag, may do so in any order.
bool storesConstant(const Instruction &Step) {
  const auto *Store = dyn_cast<StoreInst>(&Step);
  return Store && isa<Constant>(Store->getValueOperand());
}

/// Accesses of one sort do not race with each other, unless they are plain writes.
enum class Sort : uint8_t { Read, Flag, Atomic, Write };

Sort sortOf(const Instruction &By, AccessKind Kind) {
  if (Kind == AccessKind::Atomic)
    return Sort::Atomic;
  if (Kind != AccessKind::Store)
    return Sort::Read;
  return storesConstant(By) ? Sort::Flag : Sort::Write;
}

bool canRace(Sort A, Sort B) { return A != B || A == Sort::Write; }

void findTracedRaces(const Instance &Kernel, const RequestTrace &Trace, Races &Found) {
  DenseSet<size_t> Written;
  for (const WarpRequest &Each : Trace.Requests)
    if (Each.Access.Kind != AccessKind::Load)
      Written.insert(Kernel.arrayOf(*Each.Address));
  // By array, phase and offset: the last two threads for each sort.
  using Visitors = std::array<std::array<int16_t, 2>, 4>;
  DenseMap<std::tuple<size_t, unsigned, uint32_t>, Visitors> Seen;
  for (const WarpRequest &Each : Trace.Requests) {
    size_t Array = Kernel.arrayOf(*Each.Address);
    Sort Own = sortOf(*Each.By, Each.Access.Kind);
    for (unsigned Lane = 0; Lane < WarpSize && !Each.HasData && Written.contains(Array); ++Lane)
      for (unsigned Byte = 0; Each.Access.isActive(Lane) && Byte < Each.Access.Bytes;
           Byte += BankBytes) {
        // 0 stands for no thread.
        auto Thread = int16_t(((Each.Warp + 1) * WarpSize) + Lane);
        Visitors &Earlier = Seen[{Array, Each.Phase, Each.Access.Offsets[Lane] + Byte}];
        for (auto [Other, Threads] : enumerate(Earlier))
          for (int16_t Rival : Threads)
            if (Rival != 0 && Rival != Thread && canRace(Own, Sort(Other)))
              (Rival / WarpSize == Thread / WarpSize ? Found.InWarp : Found.InBlock) = {
                  "threads that share data with no barrier between", Each.By};
        if (auto &Last = Earlier[size_t(Own)]; Last[0] != Thread)
          Last = {Thread, Last[0]};
      }
  }
}

/// Whether `Matches` holds for an instruction that can follow `From` with no barrier between.
bool followsUnordered(const Instruction &From, function_ref<bool(const Instruction &)> Matches) {
  SmallVector<const Instruction *> Pending = {From.getNextNode()};
  SmallPtrSet<const BasicBlock *, 16> Entered;
  while (!Pending.empty())
    for (const Instruction *Next = Pending.pop_back_val(); Next && !isBlockBarrier(*Next);
         Next = Next->getNextNode()) {
      if (Matches(*Next))
        return true;
      if (Next->isTerminator())
        for (const BasicBlock *Block : successors(Next))
          if (Entered.insert(Block).second)
            Pending.push_back(&Block->front());
    }
  return false;
}

/// The trace says nothing about an access that it never ran, or whose address is data.
const Instruction *findUntracedRace(const Instance &Kernel) {
  DenseMap<const Instruction *, bool> HasData;
  for (const TracedLaunch &Launch : Kernel.Launches) {
    for (const WarpRequest &Each : Launch.Trace.Requests)
      HasData[Each.By] |= Each.HasData;
    for (const Instruction *Each : Launch.Trace.Saved)
      HasData.try_emplace(Each);
  }
  auto IsDoubtful = [&](const Instruction &Step) { return HasData.lookup_or(&Step, true); };
  for (const Instruction &Step : instructions(Kernel.Code))
    for (const MemoryAccess &First : accessesOf(Step)) {
      if (spaceOf(*First.Address) == Space::Private)
        continue;
      Sort Own = sortOf(Step, First.Kind);
      if (Own == Sort::Write && HasData.lookup(&Step))
        return &Step;
      if (followsUnordered(Step, [&](const Instruction &Next) {
            return (IsDoubtful(Step) || IsDoubtful(Next)) &&
                   any_of(accessesOf(Next), [&](const MemoryAccess &Second) {
                     return (Own == Sort::Read) != (Second.Kind == AccessKind::Load) &&
                            Second.Address != First.Address &&
                            Kernel.arrayOf(*Second.Address) == Kernel.arrayOf(*First.Address);
                   });
          }))
        return &Step;
    }
  return nullptr;
}

} // namespace

Races findRaces(const Instance &Kernel) {
  Races Found;
  for (const TracedLaunch &Each : Kernel.Launches)
    findTracedRaces(Kernel, Each.Trace, Found);
  if (const Instruction *Doubtful = Found.InWarp ? nullptr : findUntracedRace(Kernel))
    Found.InWarp = {"threads that may share data with no barrier between", Doubtful};
  return Found;
}

} // namespace warpfit
