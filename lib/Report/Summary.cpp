// The findings of many sources as one report.
#include "warpfit/Report/Explain.h"
#include "warpfit/Support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace warpfit {

constexpr size_t ListedFindings = 10;

static void makeRelative(Location &Where) {
  static const std::string Here = realPath(".") + "/";
  if (Where.File.starts_with(Here))
    Where.File.erase(0, Here.size());
}

void merge(Report &All) {
  for (Notice &Each : All.Notices)
    makeRelative(Each.Where);
  llvm::sort(All.Notices);
  All.Notices.erase(llvm::unique(All.Notices), All.Notices.end());
  mergeFindings(All.Findings);
}

void mergeFindings(std::vector<Finding> &Findings) {
  for (Finding &Each : Findings)
    Each.changePlaces(makeRelative);
  auto Identity = [](const Finding &Each) {
    return std::tie(Each.Where.File, Each.Where.Line, Each.Where.Column, Each.Kernel, Each.Name,
                    Each.FoundBy->Name, Each.Outcome);
  };
  llvm::sort(Findings, [&](const Finding &A, const Finding &B) {
    uint64_t First = A.wasted().Count, Second = B.wasted().Count;
    return First != Second ? First > Second : Identity(A) < Identity(B);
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
  for (const Finding &Each : Findings.take_front(ListedFindings))
    if (Waste Own = Each.wasted(); Own.Count != 0)
      Out << llvm::formatv("{0,9} wasted {1}s  {2,-8}  '{3}' in '{4}', {5}:{6}\n", Own.Count,
                           Own.Unit, nameOf(Each.Outcome), Each.Name, Each.Kernel, Each.Where.File,
                           Each.Where.Line);
}

} // namespace warpfit
