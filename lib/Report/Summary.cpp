// The findings of many sources as one report.
#include "warpfit/Report/Explain.h"
#include "warpfit/Support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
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
    std::pair First(A.Share, A.wasted().Count), Second(B.Share, B.wasted().Count);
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
  size_t Listed = 0;
  for (const Finding &Each : Findings)
    if (Waste Own = Each.wasted(); Own.Count != 0 && ++Listed <= ListedFindings)
      Out << (Each.Share ? llvm::formatv("{0,6:P1} of the time", *Each.Share).str() : "")
          << llvm::formatv("{0,9} wasted {1}s  {2,-8}  '{3}' in '{4}', {5}:{6}\n", Own.Count,
                           Own.Unit, nameOf(Each.Outcome), Each.Name, Each.Kernel, Each.Where.File,
                           Each.Where.Line);
}

/// Such as " (3 banks, 1 strides)", the commonest first.
static std::string tallyOf(const std::map<llvm::StringRef, size_t> &Counts) {
  std::multimap<size_t, std::string, std::greater<>> Parts;
  for (auto [Name, Count] : Counts)
    Parts.emplace(Count, llvm::formatv("{0} {1}", Count, Name));
  return Parts.empty() ? "" : " (" + llvm::join(llvm::make_second_range(Parts), ", ") + ")";
}

std::string buildSummaryOf(const Report &All, size_t Sources) {
  using KernelKey = std::pair<llvm::StringRef, llvm::StringRef>;
  std::set<KernelKey> Changed;
  std::map<llvm::StringRef, size_t> ByPass, ByReason;
  size_t Fixed = 0, Declined = 0;
  for (const Finding &Each : All.Findings)
    if (Each.Outcome == Status::Fixable) {
      Changed.emplace(Each.Kernel, Each.Symbol);
      ++Fixed;
      ++ByPass[Each.FoundBy->Name];
    } else if (Each.Declined) {
      ++Declined;
      ++ByReason[nameOf(Each.Declined->Why)];
    }
  return llvm::formatv(
      "{0}: changed {1} in {2}{3}, declined {4}{5}, {6}", counted(Sources, "source"),
      counted(Fixed, "array"), counted(Changed.size(), "kernel"), tallyOf(ByPass), Declined,
      tallyOf(ByReason),
      counted(llvm::count_if(All.Notices, std::mem_fn(&Notice::isFallback)), "fallback"));
}

} // namespace warpfit
