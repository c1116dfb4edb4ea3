// The one way in which the runtime puts work on the device.
#pragma once

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

namespace warpfit::runtime {

/// Enqueues `Work(0)` to `Work(Count - 1)`, and does not wait for them.
template <class Functor>
void forEach([[maybe_unused]] cudaStream_t Stream, size_t Count, const Functor &Work) {
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
  auto Policy = thrust::cuda::par_nosync.on(Stream);
#else
  auto Policy = thrust::device;
#endif
  thrust::for_each_n(Policy, thrust::counting_iterator<size_t>(0), Count, Work);
}

} // namespace warpfit::runtime
