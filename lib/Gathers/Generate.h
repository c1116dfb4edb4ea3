// The code that stands beside a gathering kernel, and the launches that go through it.
#pragma once

#include "Sites.h"

#include "warpfit/Edit/EditSet.h"

namespace warpfit {

struct Generated {
  EditSet Edits;
  /// The name of the kernel's copy.
  std::string CopyName;
};

/// `Instances` are all instantiations of one kernel. `Earlier` are edits that the copy repeats.
llvm::Expected<Generated> generate(const Unit &Parsed, llvm::ArrayRef<KernelSites> Instances,
                                   const EditSet &Earlier);

/// Sends the `<<<>>>` launches that come after the kernel to `Launcher`. Refuses if there are none.
llvm::Error redirectLaunches(const Unit &Parsed, llvm::ArrayRef<KernelSites> Instances,
                             llvm::StringRef Launcher, EditSet &Edits);

/// Whether an earlier run has already put the generated code beside this kernel.
bool isRewritten(const Unit &Parsed, const Kernel &Subject);

} // namespace warpfit
