// The findings of many sources as one report.
#include "warpfit/Nvcc/Process.h"
#include "warpfit/Report/Explain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace warpfit {

constexpr size_t ListedConflicts = 10;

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
    return A.wasted() != B.wasted() ? A.wasted() > B.wasted() : Identity(A) < Identity(B);
  });
  std::set<decltype(Identity(Findings.front()))> Seen;
  std::vector<Finding> Distinct;
  llvm::copy_if(Findings, std::back_inserter(Distinct),
                [&](const Finding &Each) { return Seen.insert(Identity(Each)).second; });
  Findings = std::move(Distinct);
}

std::string summaryOf(llvm::ArrayRef<Finding> Findings, size_t Sources) {
  auto Count = [&](Status Wanted) {
    return llvm::count_if(Findings, [&](const Finding &Each) { return Each.Outcome == Wanted; });
  };
  return llvm::formatv("{0}: {1} fixable, {2} declined, {3} clean", counted(Sources, "source"),
                       Count(Status::Fixable), Count(Status::Declined), Count(Status::Clean));
}

void printSummary(llvm::ArrayRef<Finding> Findings, size_t Sources, llvm::raw_ostream &Out) {
  Out << summaryOf(Findings, Sources) << '\n';
  for (const Finding &Each : Findings.take_front(ListedConflicts))
    if (Each.wasted() != 0)
      Out << llvm::formatv("{0,9} wasted wavefronts  {1,-8}  '{2}' in '{3}', {4}:{5}\n",
                           Each.wasted(), nameOf(Each.Outcome), Each.Name, Each.Kernel,
                           Each.Where.File, Each.Where.Line);
}

} // namespace warpfit
