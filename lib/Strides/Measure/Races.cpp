#include "Races.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/Parameters.h"
#include "warpfit/Gpu/Intrinsics.h"
#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

namespace warpfit {
namespace {

using namespace llvm;

/// Accesses of one sort do not race with each other, unless they are plain writes. A flag is an
/// array to which every store gives one constant.
enum class Sort : uint8_t { Read, Flag, Atomic, Write };

/// Whether two values are worked out in the same way from the same inputs.
bool areSame(const Value &A, const Value &B, unsigned Depth = 12) {
  const auto *First = dyn_cast<Instruction>(&A), *Second = dyn_cast<Instruction>(&B);
  if (&A == &B || !First || !Second || Depth == 0)
    return &A == &B;
  const auto *Load = dyn_cast<LoadInst>(First);
  return First->isSameOperationAs(Second) && !isa<PHINode, AllocaInst>(First) &&
         (!First->mayReadOrWriteMemory() || (Load && readsFixedValue(*Load))) &&
         all_of_zip(First->operand_values(), Second->operand_values(),
                    [&](const Value *X, const Value *Y) { return areSame(*X, *Y, Depth - 1); });
}

/// An index that is masked, clamped or chosen can meet a neighbour's for values that were not sampled.
bool isLinear(const Value &Address) {
  return none_of(sliceOf(Address), [](const Instruction *Each) {
    return !hardwareIdOf(*Each) &&
           (Each->isBitwiseLogicOp() || Each->isIntDivRem() || isa<SelectInst, CallBase>(Each)) &&
           dependsOnThread(*Each);
  });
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

/// The threads that have used one place since the last barrier.
class Visitors {
public:
  void add(const WarpRequest &Made, unsigned Lane, Sort Own, Races &Found) {
    auto Thread = int16_t(((Made.Warp + 1) * WarpSize) + Lane);
    for (auto [Other, Threads] : enumerate(Latest))
      for (int16_t Rival : Threads)
        if (Rival != 0 && Rival != Thread && (Own != Sort(Other) || Own == Sort::Write))
          (Rival / WarpSize == Thread / WarpSize ? Found.InWarp : Found.InBlock) = {
              "threads that share data with no barrier between", Made.By};
    if (auto &Last = Latest[size_t(Own)]; Last[0] != Thread)
      Last = {Thread, Last[0]};
  }

private:
  /// The last two for each sort, or 0.
  std::array<std::array<int16_t, 2>, 4> Latest{};
};

class RaceFinder {
public:
  explicit RaceFinder(const Instance &Kernel) : Kernel(Kernel) {
    joinArguments();
    for (const Instruction &Step : instructions(Kernel.Code))
      for (const MemoryAccess &Each : accessesOf(Step))
        if (spaceOf(*Each.Address) != Space::Private)
          note(Step, Each);
  }

  void searchTrace(const RequestTrace &Trace, Races &Found) {
    // By array, phase and offset.
    DenseMap<std::tuple<size_t, unsigned, uint32_t>, Visitors> Seen;
    for (const WarpRequest &Each : Trace.Requests) {
      HasData[Each.By] |= Each.HasData;
      size_t Array = memoryOf(*Each.Address);
      const Usage &Used = Arrays[Array];
      Sort Own = sortOf(Array, Each.Access.Kind);
      for (unsigned Lane = 0; Lane < WarpSize && !Each.HasData && Used.IsWritten; ++Lane)
        for (unsigned Byte = 0; Each.Access.isActive(Lane) && Byte < Each.Access.Bytes;
             Byte += Used.Granule)
          Seen[{Array, Each.Phase, Each.Access.Offsets[Lane] + Byte}].add(Each, Lane, Own, Found);
    }
    for (const Instruction *Each : Trace.Saved)
      HasData.try_emplace(Each);
  }

  /// A read and a write of one array that no trace can clear.
  const Instruction *findDoubtfulPair() {
    for (const Instruction &Step : instructions(Kernel.Code))
      for (const MemoryAccess &First : accessesOf(Step)) {
        size_t Array = memoryOf(*First.Address);
        if (!Arrays[Array].IsWritten)
          continue;
        if (sortOf(Array, First.Kind) == Sort::Write && HasData.lookup(&Step))
          return &Step;
        bool IsDoubtful = isDoubtful(Step, First);
        if (followsUnordered(Step, [&](const Instruction &Next) {
              return any_of(accessesOf(Next), [&](const MemoryAccess &Second) {
                return First.Writes != Second.Writes && memoryOf(*Second.Address) == Array &&
                       !areSame(*First.Address, *Second.Address) &&
                       (IsDoubtful || isDoubtful(Next, Second));
              });
            }))
          return &Step;
      }
    return nullptr;
  }

private:
  struct Usage {
    bool IsWritten = false;
    /// What its stores write, where that is one value.
    std::optional<const Value *> Stored;
    unsigned Granule = BankBytes;
  };

  /// Arguments that a launch gives one variable for are one array.
  void joinArguments() {
    for (const Launch &Each : launchesOf(Kernel.Parsed, Kernel.Subject)) {
      DenseMap<const clang::Decl *, size_t> ByVariable;
      for (auto [Given, Parameter] : zip(Each.Arguments, Kernel.Code.args()))
        if (const auto *Name =
                dyn_cast_or_null<clang::DeclRefExpr>(Given ? Given->IgnoreParenCasts() : nullptr);
            Name && Parameter.getType()->isPointerTy() && !Parameter.hasByValAttr()) {
          size_t Array = Kernel.arrayOf(Parameter);
          Aliases.unionSets(ByVariable.try_emplace(Name->getDecl(), Array).first->second, Array);
        }
    }
  }

  size_t memoryOf(const Value &Address) {
    return Aliases.getOrInsertLeaderValue(Kernel.arrayOf(Address));
  }

  void note(const Instruction &Step, const MemoryAccess &Made) {
    Usage &Used = Arrays[memoryOf(*Made.Address)];
    Used.IsWritten |= Made.Writes;
    Used.Granule = std::min(Used.Granule, Made.Bytes);
    const Value *Given = isa<StoreInst>(Step) ? Step.getOperand(0) : nullptr;
    if (Made.Kind == AccessKind::Store)
      Used.Stored = Used.Stored.value_or(Given) == Given ? Given : nullptr;
  }

  Sort sortOf(size_t Array, AccessKind Kind) {
    if (Kind != AccessKind::Store)
      return Kind == AccessKind::Atomic ? Sort::Atomic : Sort::Read;
    return isa_and_nonnull<Constant>(Arrays[Array].Stored.value_or(nullptr)) ? Sort::Flag
                                                                             : Sort::Write;
  }

  /// Shared memory is where lanes exchange data, so there a trace never counts as enough.
  bool isDoubtful(const Instruction &Step, const MemoryAccess &Made) const {
    return HasData.lookup_or(&Step, true) || spaceOf(*Made.Address) == Space::Shared ||
           !isLinear(*Made.Address);
  }

  const Instance &Kernel;
  EquivalenceClasses<size_t> Aliases;
  std::map<size_t, Usage> Arrays;
  /// For each access that a trace ran.
  DenseMap<const Instruction *, bool> HasData;
};

} // namespace

Races findRaces(const Instance &Kernel) {
  Races Found;
  RaceFinder Finder(Kernel);
  for (const TracedLaunch &Each : Kernel.Launches)
    Finder.searchTrace(Each.Trace, Found);
  if (const Instruction *Doubtful = Finder.findDoubtfulPair())
    Found.Doubt = {"threads that may share data with no barrier between", Doubtful};
  return Found;
}

} // namespace warpfit
