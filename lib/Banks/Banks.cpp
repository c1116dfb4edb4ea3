#include "warpfit/Banks/Banks.h"

#include "Trial.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

static Remedy remedyOf(const Instance &Seen, const Layout &Arrangement) {
  unsigned Bytes = Seen.array().Bytes.Bytes;
  return {Arrangement.spelling(), Arrangement.swizzle() != nullptr,
          Seen.costUnder(Arrangement).Wavefronts,
          Bytes == 0 ? 0 : Arrangement.storage(Bytes) - Bytes};
}

static Finding findingOf(const Unit &Parsed, const Target &Subject, const Instance &Seen) {
  const KernelSurvey &Survey = *Seen.Survey;
  Finding Found{.FoundBy = Pass::Banks,
                .Name = Seen.array().Name,
                .Kernel = Survey.Subject->Name,
                .Where = Parsed.locate(Seen.array().Variable->getLocation()),
                .Worst = Survey.Worst[Seen.Region]};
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

  if (!Subject.Chosen.isPlain()) {
    Found.Outcome = Status::Fixable;
    Found.Layout = remedyOf(Seen, Subject.Chosen);
  } else if (Subject.Declined && (Before.excess() > 0 || Subject.IsDictated)) {
    Found.decline(*Subject.Declined);
    if (!Subject.Candidates.empty() && !Subject.IsDictated)
      Found.Layout = remedyOf(Seen, Subject.Candidates.front());
  }
  return Found;
}

llvm::Error runBanks(const PassInput &Input, PassResult &Result) {
  const Unit &Parsed = Input.Parsed;
  std::deque<SharedArray> Arrays = findSharedArrays(Parsed);
  std::deque<KernelSurvey> Surveys = surveyKernels(Input, Arrays);
  std::deque<Group> Groups = formGroups(Parsed, Arrays, Surveys);
  for (Group &Each : Groups)
    findCandidates(Input, Each);
  if (llvm::Error Failure = chooseLayouts(Input, Groups))
    return Failure;

  for (const Group &Owner : Groups)
    for (const Target &Subject : Owner.Targets)
      for (const Instance &Seen : Subject.Instances)
        if (Input.IsSelected(*Seen.Survey->Subject))
          Result.Findings.push_back(findingOf(Parsed, Subject, Seen));
  llvm::Expected<EditSet> Edits =
      editsOf(Parsed, llvm::to_vector(llvm::make_pointer_range(std::as_const(Groups))));
  if (!Edits)
    return Edits.takeError();
  Result.Edits.merge(*Edits);
  return llvm::Error::success();
}

} // namespace warpfit
