// What warpfit has to say about one array of one kernel instantiation.
#pragma once

#include "warpfit/Report/Refusal.h"

#include "llvm/ADT/ArrayRef.h"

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

/// The layout that was applied or, in a declined finding, the one to apply by hand.
struct Remedy {
  std::string Spelling;
  bool IsSwizzle = false;
  uint64_t Wavefronts = 0;
  unsigned ExtraBytes = 0;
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
  std::optional<Remedy> Layout;
  /// The block shapes that stood in for unknown ones, such as "32x8x1".
  std::vector<std::string> AssumedBlocks;
  /// Some addresses come from run-time data, and are not counted.
  bool HasUntracedAccesses = false;

  void decline(Refusal Cause) {
    Outcome = Status::Declined;
    Declined = std::move(Cause);
  }

  llvm::SmallVector<Location *> places();
};

struct Remark {
  Location Where;
  std::string Text;
};

/// Of the JSON report.
constexpr int FormatVersion = 1;

llvm::StringRef nameOf(Pass Which);
llvm::StringRef nameOf(Status Outcome);

/// What is wrong, and then the notes on it.
std::vector<Remark> remarksOn(const Finding &Found);

/// Clang-style diagnostics. Clean findings print nothing.
void printText(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);

void printJson(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);
void printSarif(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &Out);

/// From a file that `printJson` wrote.
llvm::Expected<std::vector<Finding>> readFindings(const std::string &File);

/// Keeps once what several sources found in one header, and puts the worst conflicts first. Paths
/// below the current folder become relative.
void mergeFindings(std::vector<Finding> &Findings);
/// Of merged findings.
void printSummary(llvm::ArrayRef<Finding> Findings, size_t Sources, llvm::raw_ostream &Out);

} // namespace warpfit
