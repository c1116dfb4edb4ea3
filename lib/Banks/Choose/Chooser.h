// Chooses among each array's candidates. A compile costs far more than a search, so all arrays try
// one candidate in each round. It knows arrays, layouts and kernels only by their numbers.
#pragma once

#include "warpfit/Support/Refusal.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <set>
#include <vector>

namespace warpfit {

/// What takes one layout.
struct Contender {
  /// Contenders of one group share their text.
  size_t Group = 0;
  std::vector<size_t> Kernels;
  /// For each candidate, best first, and each of those kernels.
  std::vector<std::vector<bool>> LeavesConflict;
  /// A dictated layout need not pay, only work.
  bool IsDictated = false;
  /// The wavefronts that it stands to save.
  uint64_t Excess = 0;
  /// Wavefronts are counted and instructions only estimated, so leaving a conflict has to pay clearly.
  double LeftoverPenalty = 1.15;
  /// For each candidate, the later ones of its form that take at least as many wavefronts. May be empty.
  std::vector<std::vector<size_t>> Outdoes;
};

/// On a kernel, with all the layouts of one round.
struct Judgement {
  /// Why the kernel must not change in this way.
  std::optional<Refusal> Veto;
  /// Why it would work, but not pay.
  std::optional<Refusal> Loss;
  /// Estimated, against the original's.
  double Time = 0;
  /// Whether it keeps its occupancy and most of the gain, so that no other layout need be tried.
  bool IsGood = true;
  /// Whether all that it costs is arithmetic. If that does not pay, no layout of its form will.
  bool IsTypical = false;
};

/// Nothing for a kernel that has to be compiled again first.
using Judge = llvm::function_ref<std::optional<Judgement>(size_t Kernel)>;

class Chooser {
public:
  /// A candidate that was judged, and the objection to it.
  struct Attempt {
    size_t Contender, Candidate;
    std::optional<Refusal> Objection;
  };

  explicit Chooser(std::vector<Contender> Contenders);

  /// The candidate for the next round, or nothing for the layout as declared.
  std::optional<size_t> choiceOf(size_t Contender) const;
  /// Why it has none, if one was tried.
  const std::optional<Refusal> &objectionTo(size_t Contender) const;
  bool changes(size_t Group) const;

  /// Takes in a round. Returns whether the next one would be the same.
  bool advance(Judge Verdicts, llvm::function_ref<void(const Attempt &)> Record = {});
  /// The group stays as declared, for good.
  void drop(size_t Group, const Refusal &Cause);
  /// Lets a group that was not dropped try all of its candidates again. Returns whether it will.
  bool restart(size_t Group);
  /// A kernel is judged as a whole, so one array can spoil it for another. Of those that were
  /// refused together, the one with the most to gain starts again. Returns whether any does.
  bool retryAlone();

private:
  struct Progress {
    size_t Tried = 0;
    bool IsSettled = false;
    bool IsDropped = false;
    std::optional<size_t> Best;
    double BestTime = 0;
    std::optional<Refusal> Objection;
    std::set<size_t> Outdone;
  };

  std::optional<Judgement> judge(size_t Contender, Judge Verdicts) const;
  bool moveOn(size_t Contender, size_t Candidate, const Judgement &Judged);
  bool sparesPlainContenders(Judge Verdicts);

  std::vector<Contender> Contenders;
  std::vector<Progress> States;
};

} // namespace warpfit
