// Compiles the groups with their chosen layouts, and judges each kernel that they change.
#pragma once

#include "Group.h"

namespace warpfit {

struct Verdict {
  /// Why the kernel must not change in this way.
  std::optional<Refusal> Veto;
  /// Why it would work, but not pay.
  std::optional<Refusal> Loss;
  /// Estimated time against the original's.
  double Time = 0;
  /// Whether it keeps its occupancy and most of the gain, so that no other layout need be tried.
  bool IsGood = true;
  unsigned RegistersBefore = 0;
  unsigned Registers = 0;
  RolledLoops Loops;
};

using Verdicts = llvm::DenseMap<const KernelSurvey *, Verdict>;

class Trials {
public:
  explicit Trials(const PassInput &Input) : Input(Input) {}

  /// A refusal in the result stands for all of the groups: the rewritten file does not compile.
  llvm::Expected<Verdicts> run(llvm::ArrayRef<const Group *> Groups);

private:
  const PassInput &Input;
  /// Empty until a trial needs it.
  DeviceBuild Original;
};

llvm::Expected<EditSet> editsOf(const Unit &Parsed, llvm::ArrayRef<const Group *> Groups);

/// Settles every target's layout, or declines it. The choices are valid together.
llvm::Error chooseLayouts(const PassInput &Input, std::deque<Group> &Groups);

} // namespace warpfit
