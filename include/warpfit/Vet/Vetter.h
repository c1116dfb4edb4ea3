// Decides which proposals of a pass may be used. It sees only their text, and so knows nothing of
// how they were made. docs/guarantees.md lists the checks.
#pragma once

#include "warpfit/Frontend/DeviceIdentity.h"
#include "warpfit/Vet/Evidence.h"
#include "warpfit/Vet/WorkLimit.h"

namespace warpfit {

/// Edits that stand or fall together.
struct Proposal {
  /// The pass's own.
  size_t Number;
  /// The symbols of the kernels that it changes or copies. They only point the way to a culprit.
  std::vector<std::string> Kernels;
};

/// What a pass wants to learn from the parse of a text.
struct Inspection {
  /// All that decides the answer, other than the text.
  std::string Question;
  /// Figures for each kernel, by its symbol.
  std::function<std::map<std::string, std::vector<double>>(const Unit &Rewritten)> Measure;
};

/// A pass, while its proposals are vetted in rounds.
class Proposer {
public:
  virtual ~Proposer() = default;

  /// For the next round.
  virtual std::vector<Proposal> propose() = 0;
  /// The files with these proposals, and with the edits of earlier passes. It may be a refusal.
  virtual llvm::Expected<FileContents> textOf(llvm::ArrayRef<size_t> Numbers) = 0;
  /// For the text of all proposals. The figures become part of the evidence.
  virtual Inspection inspection() { return {}; }
  /// Returns whether the next round would have the same text. The kernels of proposals that this
  /// round has withdrawn are missing.
  virtual bool review(const Evidence &Found) = 0;
  /// The proposal must not come back.
  virtual void withdraw(size_t Number, const Refusal &Cause) = 0;
};

class Vetter {
public:
  explicit Vetter(const Unit &Original, uint64_t WorkLimit = DefaultWorkLimit)
      : Original(Original), WorkLimit(WorkLimit) {}

  /// Ends when a round that the pass is content with has no objection, or nothing is proposed.
  llvm::Error settle(Proposer &Pass);

  /// The files that differ from the original, as they were when they last passed every check.
  const FileContents &provedText() const { return Proved; }
  /// Makes the text so far the one to fall back on, if the next pass is left with no proposal.
  void beginPass() {
    Earlier = Proved;
    Trials = 0;
  }

  /// For the parse of the proved text. It takes over that text's build, where it can.
  Vetter successorFor(const Unit &Rewritten) const;

  /// Forgets all text that was proved.
  void startOver() { Earlier = Proved = {}; }

  /// Runs every check for every target. A refusal is an objection to the text as a whole.
  llvm::Expected<Evidence> examine(const FileContents &Text, const Inspection &Wanted = {});

private:
  class Round;

  llvm::Expected<Evidence> examineAfresh(const FileContents &Text, const DeviceIdentity &Own,
                                         llvm::function_ref<void(const Unit &)> Inspect);
  uint64_t allowedTrials() const;

  const Unit &Original;
  uint64_t WorkLimit;
  uint64_t Trials = 0;
  /// Each proposal's own text in the last round, once the limit is near.
  std::set<FileContents> LastTried;
  /// These are made when they are first needed.
  std::optional<DeviceIdentity> Identity;
  std::optional<DeviceBuild> Baseline;
  /// The last text that nvcc built, and the build.
  std::pair<FileContents, DeviceBuild> Latest;
  FileContents Earlier, Proved;
};

} // namespace warpfit
