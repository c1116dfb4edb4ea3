// Every device pass that nvcc lists is checked, and what cannot be checked is left alone.
// DEFINE: %{check} = warpfit check %s --any-gain --keep-rows -- -O3
// RUN: %{check} -arch=sm_90 | FileCheck %s --check-prefixes=CHECK,SAME,COMMON
// RUN: %{check} -arch=compute_90 | FileCheck %s --check-prefixes=CHECK,SAME,COMMON
// RUN: %{check} -gencode arch=compute_90,code=compute_90 -gencode arch=compute_80,code=sm_86 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OLDER,COMMON
// RUN: %{check} -arch=sm_90a | FileCheck %s --check-prefixes=CHECK,SAME,SPECIFIC
// RUN: %{check} -arch=sm_100f | FileCheck %s --check-prefixes=CHECK,SAME,SPECIFIC
// RUN: warpfit check %s --only=wider -- -arch=sm_90 -dlto -dc | FileCheck %s --check-prefix=LINKED

#if __CUDA_ARCH__ >= 900
using Vector = float;
#else
using Vector = float4;
#endif

// SAME: in 'wider'
// SAME-NEXT: swizzle cuts
// OLDER: in 'wider'
// OLDER-NEXT: an access may leave its granule [audit]
// LINKED: warpfit cannot check the rewritten code: its machine code is made at link time [unknown]
__global__ void wider(float *out, const Vector *in) {
  __shared__ __align__(16) float tile[32][32];
  *reinterpret_cast<Vector *>(&tile[threadIdx.x / 8][threadIdx.x % 8 * 4]) = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x][0];
}

__device__ float peek(int at) {
  extern __shared__ float same[];
  return same[at];
}

// SAME: in 'helped'
// SAME-NEXT: swizzle cuts
// OLDER: an address bypasses the layout [audit]
__global__ void helped(float *out) {
  extern __shared__ float pool[];
  pool[threadIdx.x * 32] = out[threadIdx.x];
  __syncthreads();
#if __CUDA_ARCH__ < 900
  out[32] = peek(64);
#endif
  out[threadIdx.x] = pool[(31 - threadIdx.x) * 32];
}

// ptxas has to run for PTX too, or nothing would count the registers.
// CHECK: registers are too many for a block of 1024 threads [resources]
__global__ void product(float *c, const float *left, const float *right, int n) {
  __shared__ float a[32][32], b[32][32]; // warpfit: layout(xor, 2, 7, 5)
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int first = 0; first < n; first += 32) {
    a[y][x] = left[y * n + first + x];
    b[y][x] = right[(first + y) * 32 + x];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  c[y * 32 + x] = sum;
}

#ifdef __CUDA_ARCH_FAMILY_SPECIFIC__
constexpr bool Shifts = true;
#else
constexpr bool Shifts = false;
#endif

// COMMON: in 'shifted'
// COMMON-NEXT: can serve it from a plan
// SPECIFIC: the kernel makes other accesses on sm_{{90|100}} [architecture]
__global__ void shifted(int *out, const int *table, const int *keys, int shift) {
  out[threadIdx.x] = table[keys[threadIdx.x] + (Shifts ? shift : 0)];
}

// The device's pass has only one of the instantiations that nvcc compiles.
// CHECK: the edit reaches 'unseen<int>', which only nvcc compiles {{.*}} [unknown]
template <class T> __global__ void unseen(T *out) {
  extern __shared__ float bytes[];
  bytes[threadIdx.x * 32] = float(out[threadIdx.x]);
  out[threadIdx.x] = bytes[(31 - threadIdx.x) * 32];
}

#ifdef CUDA_VERSION
using Other = float;
#else
using Other = int;
#endif

void launchAll(float *data, int *keys) {
  wider<<<1, 32>>>(data, reinterpret_cast<Vector *>(data));
  helped<<<1, 32, 4096>>>(data);
  product<<<1, dim3(32, 32)>>>(data, data, data, 64);
  shifted<<<1, 32>>>(keys, keys, keys, 1);
  unseen<<<1, 32, 4096>>>(data);
  unseen<<<1, 32, 4096>>>(reinterpret_cast<Other *>(data));
}
