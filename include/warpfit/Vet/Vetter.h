// Decides which proposals of a pass may be used. It sees only their text, and so knows nothing of
// how they were made. docs/guarantees.md lists the checks.
#pragma once

#include "warpfit/Frontend/Unit.h"
#include "warpfit/Vet/Evidence.h"

namespace warpfit {

/// Edits that stand or fall together.
struct Proposal {
  /// The pass's own.
  size_t Number;
  /// The symbols of the kernels that it changes or copies. They only point the way to a culprit.
  std::vector<std::string> Kernels;
};

/// A pass, while its proposals are vetted in rounds.
class Proposer {
public:
  virtual ~Proposer() = default;

  /// For the next round.
  virtual std::vector<Proposal> propose() = 0;
  /// The files with these proposals, and with the edits of earlier passes. It may be a refusal.
  virtual llvm::Expected<FileContents> textOf(llvm::ArrayRef<size_t> Numbers) = 0;
  /// Shows the pass the parse of a round's text, before `review`.
  virtual void inspect(const Unit & /*Rewritten*/) {}
  /// Returns whether the next round would have the same text. The kernels of proposals that this
  /// round has withdrawn are missing.
  virtual bool review(const Evidence &Found) = 0;
  /// The proposal must not come back.
  virtual void withdraw(size_t Number, const Refusal &Cause) = 0;
};

class Vetter {
public:
  explicit Vetter(const Unit &Original) : Original(Original) {}

  /// Ends when a round that the pass is content with has no objection, or nothing is proposed.
  llvm::Error settle(Proposer &Pass);

  /// The files that differ from the original, as they were when they last passed every check.
  const FileContents &provedText() const { return Proved; }
  /// Makes the text so far the one to fall back on, if the next pass is left with no proposal.
  void beginPass() { Earlier = Proved; }

  /// For the parse of the proved text. It takes over that text's build, where it can.
  Vetter successorFor(const Unit &Rewritten) const;

  /// Forgets all text that was proved.
  void startOver() { Earlier = Proved = {}; }

  /// Runs every check for every target. A refusal is an objection to the text as a whole.
  llvm::Expected<Evidence> examine(const FileContents &Text,
                                   llvm::function_ref<void(const Unit &)> Inspect = {});

private:
  class Round;

  const Unit &Original;
  /// Made when it is first needed.
  std::optional<DeviceBuild> Baseline;
  /// The last text that nvcc built, and the build.
  std::pair<FileContents, DeviceBuild> Latest;
  FileContents Earlier, Proved;
};

} // namespace warpfit
