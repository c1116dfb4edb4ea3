// The accesses that are no gathers. A site here must repeat whenever the gathers do, so that a plan
// needs no further check for it.
#include "Sites.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/CFG.h"

namespace warpfit {
namespace {

class Followers {
public:
  Followers(const FlatKernel &Flat, Signature &Reads) : Flat(Flat), Reads(Reads) {
    for (const Access &Each : Flat.Memory.All)
      if (const Subscript *Read = Flat.subscriptAt(*Each.Pointer); does(Read, Role::Gather)) {
        Gathered.emplace(Each.Through, Read->ElementBytes);
        Served.insert(&Each.by());
      }
  }

  void run() {
    // Stores come first, because a plan can do without the others.
    for (bool Writes : {true, false})
      for (const Access &Each : Flat.Memory.All)
        if (const Subscript *Made = Flat.subscriptAt(*Each.Pointer);
            Made && Flat.Memory.Written.contains(Each.Through) == Writes &&
            Reads.Sites.size() < MaxSites && !Reads.Sites.contains(Made->Where))
          add(*Made, Each.Through, Writes);

    llvm::SetVector<const llvm::LoadInst *> Needed = Flat.Flow.neededBeside(Served);
    for (const Access &Each : Flat.Memory.All) {
      const Subscript *Read = Flat.subscriptAt(*Each.Pointer);
      if (!does(Read, Role::Index))
        continue;
      Reads.StoresLast &= llvm::none_of(Flat.Memory.All, [&](const Access &Other) {
        return Other.Writes && llvm::isPotentiallyReachable(&Other.by(), &Each.by());
      });
      if (canFollow(*Read) && Needed.contains(llvm::dyn_cast<llvm::LoadInst>(&Each.by())))
        Reads.Sites[Read->Where].Does = Role::Guard;
    }
  }

private:
  bool does(const Subscript *Made, Role Wanted) const {
    auto Marked = Made ? Reads.Sites.find(Made->Where) : Reads.Sites.end();
    return Marked != Reads.Sites.end() && Marked->second.Does == Wanted;
  }

  bool variesByThread(const Subscript &Made) const {
    return Flat.Flow.dataOf(*Made.Address).ReadsThreadIndex;
  }

  bool canFollow(const Subscript &Read) const {
    return Reads.Moves == Mobility::Threads && Read.isOnlyRead() && variesByThread(Read);
  }

  /// A rehearsal has no value for what it would have updated.
  static bool steersKernel(const Subscript &Updated) {
    llvm::SetVector<const llvm::Value *> Reached;
    for (const Access &Each : Updated.Inside)
      Reached.insert(&Each.by());
    for (size_t Next = 0; Next < Reached.size(); ++Next)
      Reached.insert_range(Reached[Next]->users());
    return llvm::any_of(Reached, [&](const llvm::Value *Each) {
      const auto *Step = llvm::cast<llvm::Instruction>(Each);
      return Step->isTerminator() || Step->getType()->isPointerTy();
    });
  }

  void add(const Subscript &Made, const Field &Through, bool IsWritten) {
    Slice Inputs = Flat.inputsOf(Made);
    if (Inputs.Opaque || llvm::any_of(Inputs.Loads, [&](const llvm::LoadInst *Each) {
          return !readsConstant(*Each) &&
                 !does(Flat.subscriptAt(Each->getOperandUse(0)), Role::Index);
        }))
      return;
    std::set<Field> Further = llvm::set_difference(valuesIn(Inputs, Through), Reads.Shaping);
    bool Repeats = Further.empty();
    if (IsWritten) {
      bool CanWait = Repeats && Reads.Moves == Mobility::Threads && Made.isWhollyStored() &&
                     !Flat.Memory.HasUnknownRead;
      Role Waits = Made.isLoaded() ? Role::Update : Role::Output;
      Reads.Sites[Made.Where] = {CanWait ? Waits : Role::Reach, Through};
      Reads.StoresLast &= !steersKernel(Made);
      Reads.Placing.merge(Further);
    } else if (!Repeats || Flat.Parsed.annotation<OffAnnotation>(Made.Where.Text.Start)) {
      return;
    } else if (Gathered.contains({Through, Made.ElementBytes}) && canFollow(Made)) {
      Reads.Sites[Made.Where] = {Role::Gather, Through};
    } else if (canFollow(Made)) {
      Reads.Sites[Made.Where] = {Role::Companion, Through};
    }
  }

  const FlatKernel &Flat;
  Signature &Reads;
  /// Each pointer with the size of its elements.
  std::set<std::pair<Field, uint64_t>> Gathered;
  llvm::DenseSet<const llvm::Instruction *> Served;
};

} // namespace

void addFollowers(const FlatKernel &Flat, Signature &Result) { Followers(Flat, Result).run(); }

} // namespace warpfit
