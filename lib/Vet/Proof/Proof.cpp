#include "Proof.h"

#include "Audit.h"
#include "Batches.h"
#include "HostCode.h"
#include "Lockstep.h"
#include "Model.h"
#include "Reach.h"
#include "Regrouping.h"
#include "Widened.h"

#include "warpfit/Gpu/Intrinsics.h"
#include "warpfit/Support/TimeTrace.h"

#include "llvm/IR/InstIterator.h"

namespace warpfit {
namespace {

using llvm::Function;
using protocol::Mobility;

/// A function of the original, and the one that runs in its place.
struct Claim {
  std::string Old, New;
  Verdict *Result;
  LaunchSizes Launches;
  /// The threads that the runtime may deal out differently.
  Mobility Moves = Mobility::Nothing;
  Audited Before, After;
  std::optional<Refusal> StrayRow, Reordering;
};

bool isKernel(const Function &Defined) {
  return Defined.getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

/// Tells the code that no edit has touched, which needs no further proof.
class Changes {
public:
  Changes(const Unit &Original, const Unit &Rewritten)
      : Rewritten(Rewritten.module()), Walk(Original.module(), Rewritten.module()) {
    for (const Function &Each : Original.module())
      if (!Each.isDeclaration() &&
          (isKernel(Each) || (Original.job().Relocatable && !Each.isDiscardableIfUnused())))
        Roots.push_back(&Each);
  }

  /// What can be reached from outside: kernels and, under -rdc, external functions.
  llvm::ArrayRef<const Function *> roots() const { return Roots; }

  bool affect(const Reach &Reached) {
    return llvm::any_of(Reached.Functions, [&](const Function *Old) {
      auto [Known, IsNew] = Differs.try_emplace(Old);
      if (const Function *New = IsNew ? Rewritten.getFunction(Old->getName()) : nullptr; IsNew)
        Known->second = !New || New->isDeclaration() || Walk.compare(*Old, *New).has_value();
      return Known->second;
    });
  }

private:
  const llvm::Module &Rewritten;
  std::vector<const Function *> Roots;
  Lockstep Walk;
  llvm::DenseMap<const Function *, bool> Differs;
};

/// A thread that does another's job must not learn which one it really is.
std::optional<Refusal> checkMobility(const Unit &Rewritten, const Reach &Reached, Mobility Moves) {
  auto OnlyNamesJob = [](const llvm::User *Next) { return markerOf(*Next) == Marker::Id; };
  for (const Function *Each : Reached.Functions)
    for (const llvm::Instruction &Step : llvm::instructions(*Each))
      if (const auto *Call = llvm::dyn_cast<llvm::CallBase>(&Step);
          Call && !markerOf(*Call) && mobilityOf(*Call) < Moves &&
          !(hardwareIdOf(*Call) && llvm::all_of(Call->users(), OnlyNamesJob)))
        return Refusal{Reason::Different,
                       "a thread that does another's job depends on its own place in the grid",
                       locate(Rewritten, Step)};
  return std::nullopt;
}

std::optional<Refusal> compareCode(const Unit &Rewritten, const Function &Old, const Function &New,
                                   const Claim &Made) {
  Reach Before(Old), After(New);
  Lockstep Walk(*Old.getParent(), *New.getParent(),
                pairSharedVariables(Before, Made.Before.Arrays, After, Made.After.Arrays));
  std::optional<Mismatch> Found = Walk.compare(Old, New);
  // These could not be inlined, and are told apart by name.
  for (const Function *Each : llvm::drop_begin(After.Functions))
    if (const Function *Same = Old.getParent()->getFunction(Each->getName()); !Found)
      Found = Same && !Same->isDeclaration()
                  ? Walk.compare(*Same, *Each)
                  : Mismatch{"a function that cannot be inlined is new", &*Each->front().begin()};
  if (!Found)
    return std::nullopt;
  return Refusal{Reason::Different, Found->What,
                 Found->Where ? locate(Rewritten, *Found->Where) : Location()};
}

void settle(const Unit &Original, const Unit &Rewritten, llvm::MutableArrayRef<Claim> Claims) {
  std::vector<std::string> OldRoots, NewRoots;
  for (const Claim &Each : Claims) {
    OldRoots.push_back(Each.Old);
    NewRoots.push_back(Each.New);
  }
  Model Old(Original, OldRoots), New(Rewritten, NewRoots);
  for (Claim &Each : Claims) {
    Each.Reordering = checkRegrouping(Rewritten, New.function(Each.New));
    if (!Each.Reordering)
      Each.Reordering = checkBatches(Rewritten, New.function(Each.New));
  }
  Old.dropStrideMarkers();
  New.dropStrideMarkers();
  for (Claim &Each : Claims) {
    Each.Before = audit(Original, Old.function(Each.Old), Each.Launches);
    Each.After = audit(Rewritten, New.function(Each.New), Each.Launches);
    if (!Each.After.Objection)
      Each.After.Objection = checkMobility(Rewritten, Reach(New.function(Each.New)), Each.Moves);
  }
  for (Claim &Each : Claims) {
    Narrowed Rows = narrowRows(Rewritten, Old.function(Each.Old), New.function(Each.New),
                               Each.After.Arrays, Each.Launches);
    llvm::append_range(Each.After.Arrays, Rows.Arrays);
    Each.StrayRow = Rows.Objection;
    for (const Audited *Side : {&Each.Before, &Each.After})
      for (auto [Pitch, AsDeclared] : Side->Pitches)
        Pitch->set(AsDeclared);
  }
  Old.dropMarkers();
  New.dropMarkers();
  for (const Claim &Each : Claims) {
    *Each.Result = Verdict::provedUnless(Each.StrayRow);
    Each.Result->require(Verdict::provedUnless(Each.Reordering));
    // A difference comes before the audit, since no other layout would mend it.
    Each.Result->require(Verdict::provedUnless(
        compareCode(Rewritten, Old.function(Each.Old), New.function(Each.New), Each)));
    Each.Result->require(Verdict::provedUnless(Each.After.Objection));
  }
}

KernelProof describe(const Unit &Original, const Function &Root, const Reach &Reached) {
  KernelProof Own{.Symbol = Root.getName().str(),
                  .Name = demangledName(Root.getName()),
                  .HasGap = Original.gapReachedBy(Root.getName()) != nullptr,
                  .UsesDynamicMemory = llvm::any_of(Reached.Shared, isDynamicMemory)};
  if (const Kernel *Written = Original.findKernel(Own.Symbol)) {
    Own.Name = Written->Name;
    Own.Where = Original.locate(Written->Declaration->getLocation());
  }
  if (isKernel(Root))
    Own.Launches = LaunchSizes::of(Original, Own.Symbol);
  return Own;
}

} // namespace

llvm::Expected<Proof> prove(const Unit &Original, const Unit &Rewritten) {
  TimedStep Step("Prove");
  for (const Gap &New : Rewritten.log().Gaps)
    if (llvm::none_of(Original.log().Gaps, [&](const Gap &Old) {
          return Old.Is == New.Is && Old.Name.Line == New.Name.Line &&
                 realPath(Old.Name.File) == realPath(New.Name.File);
        }))
      return refuse({Reason::NoCompile, New.Cause.Text, {}});
  llvm::Expected<std::vector<Redirection>> Redirections = compareHostCode(Original, Rewritten);
  if (!Redirections)
    return Redirections.takeError();

  Changes Edits(Original, Rewritten);
  std::deque<KernelProof> All;
  std::vector<Claim> Claims;
  auto AddClaim = [&](const KernelProof &Own, const std::string &New, Verdict &Result,
                      Mobility Moves) {
    if (const Function *Defined = Rewritten.module().getFunction(New);
        Defined && !Defined->isDeclaration())
      Claims.push_back({Own.Symbol, New, &Result, Own.Launches, Moves});
    else
      Result = Refusal{Reason::Unknown, "Clang makes no code for '" + demangledName(New) + "'",
                       Own.Where};
  };
  for (const Function *Root : Edits.roots()) {
    Reach Reached(*Root);
    KernelProof &Own = All.emplace_back(describe(Original, *Root, Reached));
    Own.HasChanged = Edits.affect(Reached);
    if (Own.HasChanged)
      AddClaim(Own, Own.Symbol, Own.Judged, Mobility::Nothing);
    else
      Own.Judged = Verdict::provedUnless(std::nullopt);
    // Claims point at the copies.
    Own.Copies.reserve(Redirections->size());
    for (const Redirection &Each : *Redirections)
      if (Each.Original == Own.Symbol)
        AddClaim(Own, Each.Copy, Own.Copies.emplace_back(Each.Copy, Each.Is).Judged, Each.Moves);
  }
  if (!Claims.empty())
    settle(Original, Rewritten, Claims);

  Proof Kernels;
  for (auto [Root, Own] : llvm::zip(Edits.roots(), All))
    if (isKernel(*Root))
      Kernels.push_back(std::move(Own));
    else if (std::optional<Refusal> Objection = Own.Judged.objection())
      return refuse(*Objection);
  return Kernels;
}

} // namespace warpfit
