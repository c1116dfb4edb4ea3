// What warpfit has to say about one array of one kernel instantiation.
#pragma once

#include "warpfit/Report/Detail.h"
#include "warpfit/Report/Pass.h"
#include "warpfit/Support/Notice.h"
#include "warpfit/Support/Refusal.h"

namespace warpfit {

enum class Status : uint8_t { Fixable, Clean, Declined };

struct Finding {
  const Pass *FoundBy = nullptr;
  Status Outcome = Status::Clean;
  std::string Name;
  std::string Kernel;
  /// Clang's for the kernel. Empty in a report of an earlier release.
  std::string Symbol;
  Location Where;
  std::optional<Refusal> Declined;
  /// Why only a build applies the fix. Empty if it can be stored in the source.
  std::string BuildOnly;
  /// Whether a layout that is stored in the source no longer suits the accesses.
  bool IsOutgrown = false;
  /// Of the type that `FoundBy` makes. Never null.
  std::shared_ptr<const Detail> Details;
  /// The kernel's part of the time, if there is a profile.
  std::optional<double> Share;
  /// What a decision on the kernel is tied to, if there are any.
  std::string Code;

  void decline(Refusal Cause) {
    Outcome = Status::Declined;
    Declined = std::move(Cause);
  }

  /// Whether the user has said to leave it alone.
  bool isOff() const {
    return Declined && (Declined->Why == Reason::Off || Declined->Why == Reason::Tuned);
  }
  void changePlaces(llvm::function_ref<void(Location &)> Change);
  std::vector<AccessNote> accesses() const { return Details->accesses(*this); }
  /// What findings are ranked by.
  Waste wasted() const { return Outcome == Status::Clean ? Waste() : Details->waste(); }
};

/// The findings to fix, where not all are wanted.
struct Focus {
  /// Their `Where`, with real paths.
  std::vector<Location> Places;
  /// That of a `FixOffer`, if not the best.
  std::optional<unsigned> Option;

  bool contains(const Location &Where) const;
};

/// All that is said about one source, or about several.
struct Report {
  std::vector<Finding> Findings;
  std::vector<Notice> Notices;

  void add(const Report &Further);
  void changePlaces(llvm::function_ref<void(Location &)> Change);
};

llvm::StringRef nameOf(Status Outcome);

Remark outgrownRemarkOn(const Finding &Found);
/// What is wrong, and then the notes on it.
std::vector<Remark> remarksOn(const Finding &Found);

/// Clang-style diagnostics. A clean finding prints only a note on what was not counted.
void printText(const Report &All, llvm::raw_ostream &Out);
void printJson(const Report &All, llvm::raw_ostream &Out);
void printSarif(const Report &All, PassList Passes, llvm::raw_ostream &Out);

/// From what `printJson` wrote.
llvm::Expected<Report> parseReport(llvm::StringRef Json, PassList Passes);
llvm::Expected<Report> readReport(const std::string &File, PassList Passes);

/// For a reader in another folder.
void useRealPaths(Report &All);

/// Keeps once what several sources found in one header, and ranks them by their kernels' time and
/// then by their waste. Paths below the current folder become relative.
void mergeFindings(std::vector<Finding> &Findings);
/// The same, with the notices.
void merge(Report &All);
/// Of merged findings: their counts on one line, and that line with the worst of them.
std::string summaryOf(llvm::ArrayRef<Finding> Findings, size_t Sources);
void printSummary(llvm::ArrayRef<Finding> Findings, size_t Sources, llvm::raw_ostream &Out);
/// What a build changes, declines and falls back on, in one line.
std::string buildSummaryOf(const Report &All, size_t Sources);

/// The fallbacks, and the findings that are not clean, that the baseline lacks. Lines, folders and
/// whether there is a fix do not count.
Report newProblems(const Report &All, const Report &Baseline);

} // namespace warpfit
