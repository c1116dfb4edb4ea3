// What the evidence on one kernel means for the choice of its layouts.
#pragma once

#include "Chooser.h"
#include "Estimate.h"
#include "Rewrite/Unrolling.h"

#include "warpfit/Vet/Evidence.h"

namespace warpfit {

struct Assessment {
  Judgement Judged;
  /// The most on any GPU.
  unsigned RegistersBefore = 0;
  unsigned Registers = 0;
  RolledLoops Loops;
};

/// The objection to a layout with this estimated time.
Refusal noGain(double Time, const Location &Where);

Assessment assess(const PassInput &Input, const TracedKernel &Measured, const KernelChange &Made,
                  const KernelEvidence &Found);

} // namespace warpfit
