// From sm_90 on, a kernel can be started while the one before it in its stream drains. That hides the
// gaps between the launches of a plan. In a kernel that is launched as usual, these do nothing.
#pragma once

#include "inline.h"

#include <cuda_runtime.h>

extern "C++" {
namespace warpfit {
namespace detail {

/// Only for a kernel that was compiled with the wait below.
inline cudaLaunchAttribute earlyStart() {
  cudaLaunchAttribute Early{};
  Early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  Early.val.programmaticStreamSerializationAllowed = 1;
  return Early;
}

/// Until the kernel before has ended, and its stores can be seen.
WARPFIT_INLINE void awaitEarlierKernel() {
#if defined(WARPFIT_NVCC_DEVICE) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

WARPFIT_INLINE void admitNextKernel() {
#if defined(WARPFIT_NVCC_DEVICE) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

} // namespace detail
} // namespace warpfit
}
