// What warpfit has to say about one array of one kernel instantiation.
#pragma once

#include "warpfit/Layout/Wavefronts.h"
#include "warpfit/Report/Refusal.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/JSON.h"

#include <optional>
#include <vector>

namespace warpfit {

enum class Pass : uint8_t { Banks, Gathers };
enum class Status : uint8_t { Fixable, Clean, Declined };

/// For one block, summed over the launch shapes that were traced.
struct WavefrontCounts {
  uint64_t Before = 0;
  uint64_t After = 0;
  uint64_t Ideal = 0;
};

/// The access that wastes the most wavefronts.
struct WorstAccess {
  Location Where;
  unsigned Degree = 0;
  bool Writes = false;
};

/// One warp's access, as declared and under the finding's layout.
struct BankMap {
  WarpAccess Before;
  std::optional<WarpAccess> After;
};

/// The reads, or the writes, that one place in the source makes.
struct AccessSite {
  Location Where;
  bool Writes = false;
  /// Of the worst warp, as declared and under the finding's layout.
  unsigned Degree = 1;
  unsigned DegreeAfter = 1;
  uint64_t Excess = 0;
  /// Only for a conflict, and for an array's first site.
  std::optional<BankMap> Map;
};

/// What came of compiling a layout.
struct Trial {
  unsigned RegistersBefore = 0;
  unsigned Registers = 0;
  /// Estimated, against the original's.
  double Time = 1;
  /// Why it cannot be used. Empty if it can.
  std::string Veto;
};

struct Remedy {
  std::string Spelling;
  /// What dictates it, after `// warpfit:`.
  std::string Annotation;
  bool IsSwizzle = false;
  uint64_t Wavefronts = 0;
  unsigned ExtraBytes = 0;
  std::optional<Trial> Tried;
};

struct Finding {
  Pass FoundBy = Pass::Banks;
  Status Outcome = Status::Clean;
  std::string Name;
  std::string Kernel;
  Location Where;
  std::optional<Refusal> Declined;

  std::optional<WavefrontCounts> Wavefronts;
  std::optional<WorstAccess> Worst;
  /// The most wasteful first.
  std::vector<AccessSite> Accesses;
  /// The layout that was applied or, in a declined finding, the one to apply by hand.
  std::optional<Remedy> Layout;
  /// Whether an annotation chose it.
  bool IsDictated = false;
  /// The other finalists of the search, best first.
  std::vector<Remedy> Alternatives;
  /// The block shapes that stood in for unknown ones, such as "32x8x1".
  std::vector<std::string> AssumedBlocks;
  /// Some addresses come from run-time data, and are not counted.
  bool HasUntracedAccesses = false;

  void decline(Refusal Cause) {
    Outcome = Status::Declined;
    Declined = std::move(Cause);
  }

  llvm::SmallVector<Location *> places();
  /// The wavefronts that its conflicts add, which is what findings are ranked by.
  uint64_t wasted() const;
};

/// The findings to fix, where not all are wanted.
struct Focus {
  /// Their `Where`, with real paths.
  std::vector<Location> Places;
  /// The kind of layout to use, if not the best.
  std::optional<bool> Swizzles;

  bool contains(const Location &Where) const;
};

struct Remark {
  Location Where;
  std::string Text;
};

/// Of the JSON report.
constexpr int FormatVersion = 1;

llvm::StringRef nameOf(Pass Which);
llvm::StringRef nameOf(Status Outcome);
llvm::StringRef nameOf(AccessKind Kind);

/// What is wrong, and then the notes on it.
std::vector<Remark> remarksOn(const Finding &Found);

/// Clang-style diagnostics. Clean findings print nothing.
void printText(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);

/// Paths, and the messages that quote them, can hold any bytes.
std::string asUtf8(llvm::StringRef Bytes);

void printJson(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);
void printSarif(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);

/// From what `printJson` wrote.
llvm::Expected<std::vector<Finding>> parseFindings(llvm::StringRef Json);
llvm::Expected<std::vector<Finding>> readFindings(const std::string &File);

llvm::json::Object toJSON(const Location &Where);
bool fromJSON(const llvm::json::Value &Json, Location &Read, llvm::json::Path At);

/// For a reader in another folder.
void useRealPaths(std::vector<Finding> &Findings);

/// Keeps once what several sources found in one header, and puts the worst conflicts first. Paths
/// below the current folder become relative.
void mergeFindings(std::vector<Finding> &Findings);
/// Of merged findings: their counts on one line, and that line with the worst of them.
std::string summaryOf(llvm::ArrayRef<Finding> Findings, size_t Sources);
void printSummary(llvm::ArrayRef<Finding> Findings, size_t Sources, llvm::raw_ostream &Out);

} // namespace warpfit
