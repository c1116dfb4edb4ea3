// Holds what nvcc made of the rewritten text against what it made of the original.
#pragma once

#include "Proof/Proof.h"

#include "warpfit/Vet/Evidence.h"

namespace warpfit {

struct TargetCode {
  const DeviceTarget &Target;
  const PtxModule &Old, &New;
};

/// What ptxas says about these entries of one of the two.
using Assembler =
    llvm::function_ref<llvm::Expected<Reports>(const PtxModule &, llvm::ArrayRef<llvm::StringRef>)>;

/// Adds rounding and resources to the proof. It refuses code that nvcc has and the proof has not.
llvm::Expected<Evidence> compareBuilds(const Proof &Proved, const TargetCode &Code,
                                       Assembler Assemble);

} // namespace warpfit
