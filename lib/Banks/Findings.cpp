// What there is to say about a target, for each kernel that uses it.
#include "Group.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

Remedy remedyOf(const Instance &Seen, const Layout &Arrangement) {
  unsigned Bytes = Seen.array().Bytes.Bytes;
  Remedy Result{.Spelling = Arrangement.spelling(),
                .Annotation = Arrangement.annotation(),
                .IsSwizzle = Arrangement.swizzle() != nullptr,
                .Wavefronts = Seen.costUnder(Arrangement).Wavefronts,
                .ExtraBytes = Bytes == 0 ? 0 : Arrangement.storage(Bytes) - Bytes};
  for (const auto &[Compiled, Tried] : Seen.Trials)
    if (Compiled == Arrangement)
      Result.Tried = Tried;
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

void addSites(const Instance &Seen, const Layout &Arrangement, Finding &Found) {
  for (const auto &[Place, Accesses] : Seen.Survey->Sites[Seen.Region])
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

} // namespace

Finding findingOf(const Unit &Parsed, const Target &Subject, const Instance &Seen) {
  const KernelSurvey &Survey = *Seen.Survey;
  Finding Found{.FoundBy = Pass::Banks,
                .Name = Seen.array().Name,
                .Kernel = Survey.Subject->Name,
                .Where = Parsed.locate(Seen.array().Variable->getLocation())};
  if (Survey.Scenarios.empty() && Survey.Blocked) {
    Found.decline(*Survey.Blocked);
    return Found;
  }

  Cost Before = Seen.costUnder(Layout()), After = Seen.costUnder(Subject.Chosen);
  Found.Wavefronts = {Before.Wavefronts, After.Wavefronts, After.Ideal};
  for (const BlockShape &Block : Survey.AssumedBlocks)
    Found.AssumedBlocks.push_back(
        llvm::formatv("{0:$[x]}", llvm::make_range(Block.Extents.begin(), Block.Extents.end())));
  for (const TracedScenario &Each : Survey.Scenarios)
    Found.HasUntracedAccesses |= Each.Trace.Regions[Seen.Region].HasUntracedAccesses;

  Found.IsDictated = Subject.IsDictated;
  Layout Shown = Subject.Chosen;
  if (!Shown.isPlain()) {
    Found.Outcome = Status::Fixable;
  } else if (Subject.Declined && (Before.excess() > 0 || Subject.IsDictated)) {
    Found.decline(*Subject.Declined);
    if (!Subject.Candidates.empty() && !Subject.IsDictated)
      Shown = Subject.Candidates.front();
  }
  addSites(Seen, Shown, Found);
  if (Shown.isPlain())
    return Found;
  Found.Layout = remedyOf(Seen, Shown);
  for (const Layout &Other : Subject.Candidates)
    if (Other != Shown)
      Found.Alternatives.push_back(remedyOf(Seen, Other));
  return Found;
}

} // namespace warpfit
