#pragma once

// Rewritten helpers may be __host__ __device__, and the tests compile these headers as plain C++.
#ifdef __CUDACC__
#define WARPFIT_INLINE __host__ __device__ __forceinline__
#else
#define WARPFIT_INLINE inline
#endif
