#include "warpfit/Banks/Banks.h"

#include "Trial.h"

namespace warpfit {

static void chooseUncompiled(std::deque<Group> &Groups) {
  for (Group &Owner : Groups)
    for (Target &Subject : Owner.Targets)
      if (!Subject.Declined && !Subject.Candidates.empty())
        Subject.Chosen = Subject.Candidates.front();
}

llvm::Error runBanks(const PassInput &Input, PassResult &Result) {
  const Unit &Parsed = Input.Parsed;
  std::deque<SharedArray> Arrays = findSharedArrays(Parsed);
  std::deque<KernelSurvey> Surveys = surveyKernels(Input, Arrays);
  std::deque<Group> Groups = formGroups(Parsed, Arrays, Surveys);
  std::erase_if(Groups, [&](const Group &Owner) {
    return llvm::none_of(Owner.Arrays, [&](const SharedArray *Array) {
      return Input.isInFocus(Parsed.locate(Array->Variable->getLocation()));
    });
  });
  findCandidates(Input, Groups);
  if (!Input.Vets)
    chooseUncompiled(Groups);
  else if (llvm::Error Failure = chooseLayouts(Input, Groups))
    return Failure;

  for (const Group &Owner : Groups)
    for (const Target &Subject : Owner.Targets)
      for (const Instance &Seen : Subject.Instances)
        if (Input.IsSelected(*Seen.Survey->Subject))
          Result.Findings.push_back(findingOf(Parsed, Subject, Seen));
  if (!Input.Vets)
    return llvm::Error::success();
  llvm::Expected<EditSet> Edits =
      editsOf(Parsed, llvm::to_vector(llvm::make_pointer_range(std::as_const(Groups))));
  if (!Edits)
    return Edits.takeError();
  Result.Edits.merge(*Edits);
  return llvm::Error::success();
}

} // namespace warpfit
