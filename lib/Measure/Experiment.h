// Which fixes each build tries.
#pragma once

#include "warpfit/Guide/Decisions.h"
#include "warpfit/Report/Finding.h"

namespace warpfit {

/// One thing to choose for one kernel: its strides, its gathers, or the layout of an array.
struct Knob {
  std::string Symbol, Code;
  std::string Pass;
  /// Empty for strides and gathers.
  std::string Array;
  Location Where;

  static Knob of(const Finding &Found);
  auto key() const { return std::tie(Symbol, Code, Pass, Array); }
};

/// A choice for each knob of an experiment, as a decision spells it.
using Combination = std::vector<std::string>;

/// Knobs that are judged together, because they share a kernel or their text. Other experiments run
/// in the same builds, since each kernel is timed on its own.
struct Experiment {
  std::vector<Knob> Knobs;
  /// By build, and the first is all off.
  std::vector<Combination> Combinations;

  std::vector<std::string> symbols() const;
  /// A build past the last combination has the first.
  const Combination &combinationIn(size_t Build) const;
  /// Turns off what the findings of a build show was not applied, as a layout that spills is not.
  void correct(size_t Build, llvm::ArrayRef<Finding> Findings);
  std::string describe(const Combination &Chosen) const;
};

struct Agenda {
  std::vector<Experiment> Experiments;
  /// Those of cold kernels, which stay off. One without a pass only keeps its kernel's blocks.
  std::vector<Knob> Bystanders;

  size_t builds() const;
};

/// `Findings` are those of a build with warpfit's own choices, and have real paths. With
/// `SharesText`, all instantiations of an array try the same layouts.
Agenda agendaFor(llvm::ArrayRef<Finding> Findings, unsigned MaxBuilds, bool SharesText);

/// `Builds` has the number of a build for each experiment. `Shapes` is the profile that the builds had,
/// and with `Ran`, a kernel that is not in it gets no decision. Either may be null.
TunedKernels decisionsFor(const Agenda &Planned, llvm::ArrayRef<size_t> Builds,
                          const TimeProfile *Shapes, const TimeProfile *Ran);

/// Adds the earlier choices for the kernels and passes that the new decisions leave open.
void keepUntried(const TunedKernels &Earlier, TunedKernels &New);

} // namespace warpfit
