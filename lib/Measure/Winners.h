// Picks each experiment's best build, and stores what won.
#pragma once

#include "Runs.h"

namespace warpfit {

struct Winners {
  /// Prints the times of each experiment's builds.
  Winners(const Agenda &Planned, const Runs &Measured, llvm::raw_ostream &Out);

  llvm::Error checkAnyWasTimed() const;
  /// Goes back to the plain build in each experiment that loses in these times. Returns whether any does.
  bool withdrawLosers(const Agenda &Planned, const TimeProfile &Plain, const TimeProfile &Final,
                      llvm::raw_ostream &Out);
  std::vector<size_t> buildsOrPlain() const;

  /// By experiment. Nothing if the command ran none of its kernels.
  std::vector<std::optional<size_t>> Builds;
  /// Each kernel's time in the build that won for it.
  TimeProfile After;

private:
  bool AreAllRefused = false;
};

/// Writes the decisions or the annotations, and prints the comparison with the plain build.
llvm::Error store(const Bundle &Timed, const Manifest &Contents, const TimeProfile &Plain,
                  const Winners &Won, llvm::raw_ostream &Out);

} // namespace warpfit
