// Clang must see the code that nvcc compiles.
// RUN: warpfit check %s -- -arch=sm_80 '-DGREETING="a b"' -std=c++17 | count 0
// RUN: warpfit check %s -- -arch=sm_80 '-DGREETING="a b"' -DNDEBUG -DCCCL_ENABLE_ASSERTIONS | count 0

#ifdef __NVCC__
#if !__CUDACC__ || defined(__clang__) || __CUDACC_VER_MAJOR__ < 12 || __GNUC__ < 5 ||              \
    __CUDA_ARCH__ != 800
#error "this is not what nvcc defines"
#endif
static_assert(sizeof(GREETING) == 4);

#include <cooperative_groups.h>
#include <cuda/std/array>
#include <omp.h>

__host__ __device__ int checked(int at) { return cuda::std::array<int, 2>{}[at]; }

int onHost(long count) {
  register int limit = 4;
  unsigned narrowed[] = {limit};
  return min(count, 2) + max(narrowed[0], 1U);
}
#endif
