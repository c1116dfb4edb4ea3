#include "warpfit/Banks/Banks.h"

#include "Choose/Storable.h"

#include "Report/Findings.h"

namespace warpfit {

static llvm::Error runBanks(const PassInput &Input, PassResult &Result) {
  const Unit &Parsed = Input.Parsed;
  const std::deque<SharedArray> Arrays = findSharedArrays(Parsed);
  const std::deque<TracedKernel> Kernels = traceKernels(Input, Arrays);
  std::deque<Group> Groups = formGroups(Parsed, Arrays, Kernels);
  std::erase_if(Groups, [&](const Group &Owner) {
    return llvm::none_of(Owner.Arrays, [&](const SharedArray *Array) {
      return Input.isInFocus(Parsed.locate(Array->Variable->getLocation()));
    });
  });
  std::vector<Shortlist> Lists = findCandidates(Input, Groups);
  forEachGroup(Lists, [&](llvm::MutableArrayRef<Shortlist> Own) { markStorable(Input, Own); });
  llvm::Expected<std::vector<Decision>> Decisions =
      Input.Vet ? decide(Input, Lists, Result.Edits) : forecast(Lists);
  if (!Decisions)
    return Decisions.takeError();

  for (auto [List, Made] : llvm::zip(Lists, *Decisions))
    for (const Instance &Seen : List.Subject->Instances)
      if (Input.IsSelected(*Seen.Kernel->Subject))
        Result.Findings.push_back(findingOf(Input, List, Made, Seen));
  return llvm::Error::success();
}

constexpr Pass BanksPass = {.Name = "banks",
                            .Problem = "A shared array has a bank conflict.",
                            .Health = "has no conflict",
                            .Run = runBanks,
                            .ReadDetail = BankDetail::read};

} // namespace warpfit
