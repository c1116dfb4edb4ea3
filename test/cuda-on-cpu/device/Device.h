// The state that the parts of the simulated device share.
#pragma once

#include <cuda_runtime.h>

#include <mutex>

namespace cuda_on_cpu {

/// Work runs as soon as it is enqueued, one piece at a time, which is a legal order for any streams.
std::recursive_mutex &deviceMutex();

/// Makes `Error` the calling thread's pending error, and returns it.
cudaError_t raise(cudaError_t Error);

/// Frees all device memory, as a reset does.
void freeAllocations();

} // namespace cuda_on_cpu
