#pragma once

// Rewritten helpers may be __host__ __device__, and the tests compile these headers as plain C++.
#ifdef __CUDACC__
#define WARPFIT_INLINE __host__ __device__ __forceinline__
#else
#define WARPFIT_INLINE inline
#endif

// Hints in PTX are for nvcc alone. In warpfit's own parse they would hide addresses from the trace.
#if defined(__CUDA_ARCH__) && defined(__NVCC__) && !defined(WARPFIT_PARSING)
#define WARPFIT_NVCC_DEVICE
#endif
