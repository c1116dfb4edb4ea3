#include "Findings.h"

#include "Choose/Storable.h"
#include "Choose/Worth.h"

#include "warpfit/Banks/Banks.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

Remedy remedyOf(const Instance &Seen, const Shortlist &List, const Layout &Arrangement) {
  unsigned Bytes = Seen.array().Bytes.Bytes;
  return {Arrangement, Seen.costUnder(Arrangement).Wavefronts,
          Bytes == 0 ? 0 : List.storageUnder(Arrangement, Bytes) - Bytes};
}

Remedy remedyOf(const Instance &Seen, const Shortlist &List, const Decision &Made,
                size_t Candidate) {
  Remedy Result = remedyOf(Seen, List, List.Candidates[Candidate]);
  if (auto Tried = Made.Trials.find({Candidate, Seen.Kernel}); Tried != Made.Trials.end())
    Result.Tried = Tried->second;
  return Result;
}

/// The map shows the worst warp, and of those the one with the most lanes.
AccessSite siteOf(const Location &Where, bool Writes, const Profile &Accesses,
                  const Layout &Arrangement) {
  AccessSite Site{Where, Writes};
  std::pair<unsigned, int> Worst;
  const ProfiledAccess *Shown = &Accesses.front();
  for (const ProfiledAccess &Each : Accesses) {
    Cost Before = costOf(Each.Access);
    Site.Excess += Before.excess() * Each.Count;
    Site.DegreeAfter = std::max(Site.DegreeAfter, costOf(Each, Arrangement).degree());
    if (std::pair Own(Before.degree(), std::popcount(Each.Access.ActiveLanes)); Own > Worst) {
      Worst = Own;
      Shown = &Each;
    }
  }
  Site.Degree = Worst.first;
  Site.Map = {Shown->Access,
              Arrangement.isPlain() ? std::nullopt : std::optional(placed(*Shown, Arrangement))};
  return Site;
}

void addSites(const Instance &Seen, const Layout &Arrangement, BankDetail &Found) {
  for (const auto &[Place, Accesses] : Seen.Kernel->Sites[Seen.Region])
    Found.Accesses.push_back(siteOf(Place.first, Place.second, Accesses, Arrangement));
  llvm::sort(Found.Accesses, [](const AccessSite &A, const AccessSite &B) {
    return std::tie(B.Excess, A.Where, A.Writes) < std::tie(A.Excess, B.Where, B.Writes);
  });
  if (Found.Accesses.empty())
    return;
  for (AccessSite &Each : llvm::drop_begin(Found.Accesses))
    if (Each.Excess == 0)
      Each.Map.reset();
  if (const AccessSite &First = Found.Accesses.front(); First.Excess > 0)
    Found.Worst = WorstAccess{First.Where, First.Degree, First.Writes};
}

/// These objections are to the layout itself, and would hold against an edit by hand too.
bool allowsAdvice(const Shortlist &List, const Refusal &Cause) {
  return !List.IsDictated && Cause.Why != Reason::Rewritten && !List.Candidates.empty() &&
         (List.Obstacle ||
          !llvm::is_contained({Reason::Audit, Reason::Bounds, Reason::Assembly}, Cause.Why));
}

} // namespace

Finding findingOf(const PassInput &Input, const Shortlist &List, const Decision &Made,
                  const Instance &Seen) {
  const TracedKernel &Measured = *Seen.Kernel;
  auto Own = std::make_shared<BankDetail>();
  Finding Found{.FoundBy = &BanksPass,
                .Name = Seen.array().Name,
                .Kernel = Measured.Subject->Name,
                .Symbol = Measured.Subject->Symbol,
                .Where = Input.Parsed.locate(Seen.array().Variable->getLocation()),
                .Details = Own};
  if (Measured.Scenarios.empty() && Measured.Blocked) {
    Found.decline(*Measured.Blocked);
    return Found;
  }

  Cost Before = Seen.costUnder(Layout()), After = Seen.costUnder(Made.Chosen);
  Own->Wavefronts = {Before.Wavefronts, After.Wavefronts, After.Ideal};
  for (const BlockShape &Block : Measured.AssumedBlocks)
    Own->AssumedBlocks.push_back(
        llvm::formatv("{0:$[x]}", llvm::make_range(Block.Extents.begin(), Block.Extents.end())));
  for (const TracedScenario &Each : Measured.Scenarios)
    Own->HasUntracedAccesses |= Each.Trace.Regions[Seen.Region].HasUntracedAccesses;

  Own->IsDictated = List.IsDictated;
  Own->Label = Seen.label() == Found.Name ? "" : Seen.label();
  Own->IsMinor =
      Before.excess() > 0 && Made.Chosen.isPlain() && !List.IsDictated && isMinor(Input, Seen);
  bool Conflicts = Before.excess() > 0 && !Own->IsMinor;
  Found.IsOutgrown = Conflicts && isOutgrown(List);
  Layout Shown = Made.Chosen;
  if (!Shown.isPlain()) {
    Found.Outcome = Status::Fixable;
    Found.BuildOnly = List.BuildOnly;
    for (const Layout &Each : List.Storable)
      Own->Storable.push_back(remedyOf(Seen, List, Each));
  } else if (Made.Declined && (Found.IsOutgrown || !Seen.array().Stored) &&
             (Conflicts || List.IsDictated)) {
    Found.decline(*Made.Declined);
    if (allowsAdvice(List, *Made.Declined))
      Shown = List.Candidates.front();
  }
  addSites(Seen, Shown, *Own);
  if (Shown.isPlain())
    return Found;
  for (bool IsShown : {true, false})
    for (auto [Number, Each] : llvm::enumerate(List.Candidates))
      if ((Each == Shown) == IsShown)
        Own->Layouts.push_back(remedyOf(Seen, List, Made, Number));
  return Found;
}

std::shared_ptr<const Detail>
BankDetail::withPlaces(llvm::function_ref<void(Location &)> Change) const {
  auto Copy = std::make_shared<BankDetail>(*this);
  if (std::optional<WorstAccess> &Own = Copy->Worst)
    Change(Own->Where);
  for (AccessSite &Each : Copy->Accesses)
    Change(Each.Where);
  return Copy;
}

Waste BankDetail::waste() const {
  return {Wavefronts ? Wavefronts->Before - std::min(Wavefronts->Before, Wavefronts->Ideal) : 0,
          "wavefront"};
}

} // namespace warpfit
