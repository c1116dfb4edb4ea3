// The findings of many sources as one report.
#include "warpfit/Nvcc/Process.h"
#include "warpfit/Report/Finding.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace warpfit {

constexpr size_t ListedConflicts = 10;

static uint64_t wasted(const Finding &Found) {
  const std::optional<WavefrontCounts> &Counts = Found.Wavefronts;
  return Counts && Found.Outcome != Status::Clean
             ? Counts->Before - std::min(Counts->Before, Counts->Ideal)
             : 0;
}

llvm::SmallVector<Location *> Finding::places() {
  llvm::SmallVector<Location *> All = {&Where};
  if (Worst)
    All.push_back(&Worst->Where);
  if (Declined)
    All.push_back(&Declined->Where);
  return All;
}

void mergeFindings(std::vector<Finding> &Findings) {
  std::string Here = realPath(".") + "/";
  for (Finding &Each : Findings)
    for (Location *Where : Each.places())
      if (Where->File.starts_with(Here))
        Where->File.erase(0, Here.size());
  auto Identity = [](const Finding &Each) {
    return std::tie(Each.Where.File, Each.Where.Line, Each.Where.Column, Each.Kernel, Each.Name,
                    Each.FoundBy, Each.Outcome);
  };
  llvm::sort(Findings, [&](const Finding &A, const Finding &B) {
    return wasted(A) != wasted(B) ? wasted(A) > wasted(B) : Identity(A) < Identity(B);
  });
  std::set<decltype(Identity(Findings.front()))> Seen;
  std::vector<Finding> Distinct;
  llvm::copy_if(Findings, std::back_inserter(Distinct),
                [&](const Finding &Each) { return Seen.insert(Identity(Each)).second; });
  Findings = std::move(Distinct);
}

void printSummary(llvm::ArrayRef<Finding> Findings, size_t Sources, llvm::raw_ostream &Out) {
  auto Count = [&](Status Wanted) {
    return llvm::count_if(Findings, [&](const Finding &Each) { return Each.Outcome == Wanted; });
  };
  Out << llvm::formatv("{0} source{1}: {2} fixable, {3} declined, {4} clean\n", Sources,
                       Sources == 1 ? "" : "s", Count(Status::Fixable), Count(Status::Declined),
                       Count(Status::Clean));
  for (const Finding &Each : Findings.take_front(ListedConflicts))
    if (wasted(Each) != 0)
      Out << llvm::formatv("{0,9} wasted wavefronts  {1,-8}  '{2}' in '{3}', {4}:{5}\n",
                           wasted(Each), nameOf(Each.Outcome), Each.Name, Each.Kernel,
                           Each.Where.File, Each.Where.Line);
}

} // namespace warpfit
