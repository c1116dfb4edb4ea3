// CUDA loads a function when it is first used. That makes later work on every stream wait for all
// earlier work, and may block the host too. So the runtime loads its code ahead, at safe moments.
#pragma once

namespace warpfit::runtime {

/// Each source of the runtime that has kernels names one of them, to stand for its module.
struct OwnModule {
  explicit OwnModule(const void *Kernel) : Kernel(Kernel), Next(First) { First = this; }

  static inline const OwnModule *First = nullptr;
  const void *Kernel;
  const OwnModule *Next;
};

/// Loads all of the runtime's kernels into the current context. This blocks until the
/// device has done all earlier work.
void loadOwnKernels();
bool ownKernelsCanStartEarly();
void load(const void *Kernel);

/// Whether loading adds no wait to a launch of this kernel: it would load the kernel itself, or
/// CUDA has loaded everything at the start.
bool mayLoadAlong(const void *Kernel);

} // namespace warpfit::runtime
