// A kernel with few warps feels every instruction in front of its loads.
// RUN: %rewrite -- %flags 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags

#include "harness.h"

// CHECK-LABEL: shallow(
__global__ void __launch_bounds__(256) shallow(float *out, const float *in) {
  __shared__ __align__(16) float left[16][128];
  // CHECK: warpfit::Array<float[16][128], {{.*}}> right;
  __shared__ __align__(16) float right[16][128];
  const unsigned x = threadIdx.x % 16 * 8, y = threadIdx.x / 16 * 8;
  for (unsigned at = threadIdx.x; at < 16 * 128; at += 256) {
    left[at / 128][at % 128] = in[at];
    right[at / 128][at % 128] = in[at + 4096];
  }
  __syncthreads();
  float sums[8][8] = {};
  // CHECK: _Pragma("unroll") for (int k = 0;
  for (int k = 0; k < 16; ++k)
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 8; ++j)
        sums[i][j] += left[k][y + i] * right[k][x + j];
  for (int i = 0; i < 64; ++i)
    out[i * 256 + threadIdx.x] = sums[i / 8][i % 8];
}

// Rolled or unrolled, this one would lose more than its conflict costs.
// CHECK-LABEL: deep(
__global__ void __launch_bounds__(256) deep(float *out, const float *in) {
  // REPORT: [[@LINE-1]]:{{.*}} [no-gain]
  __shared__ __align__(16) float both[33][128];
  const unsigned x = threadIdx.x % 16 * 8, y = threadIdx.x / 16 * 8;
  for (unsigned at = threadIdx.x; at < 33 * 128; at += 256)
    both[at / 128][at % 128] = in[at];
  __syncthreads();
  float sums[8][12] = {};
  // CHECK-NOT: _Pragma
  for (int k = 0; k < 32; ++k)
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 12; ++j)
        sums[i][j] += both[k][y + i] * both[k][x + j];
  for (int i = 0; i < 48; ++i)
    out[i * 256 + threadIdx.x] = sums[i / 12][i % 12] + sums[i / 12 + 4][i % 12];
}

// Only its stores have a conflict, and that is not worth a new order of the loop.
// CHECK-LABEL: slight(
__global__ void __launch_bounds__(256) slight(float *out, const float *in) {
  // REPORT-NOT: in 'slight'
  // CHECK-NOT: warpfit
  __shared__ __align__(16) float both[32][128];
  const unsigned x = threadIdx.x % 8 * 4, y = threadIdx.x / 16 * 8;
  for (unsigned at = threadIdx.x; at < 32 * 128; at += 256)
    both[at % 2 + at / 256 * 2][at / 2 % 128] = in[at];
  __syncthreads();
  float sums[8][12] = {};
  for (int k = 0; k < 32; ++k)
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 12; ++j)
        sums[i][j] += both[k][y + i] * both[k][x + j / 4 * 32 + j % 4];
  for (int i = 0; i < 48; ++i)
    out[i * 256 + threadIdx.x] = sums[i / 12][i % 12] + sums[i / 12 + 4][i % 12];
}

int main() {
  SHOW(float, shallow, 256);
  SHOW(float, deep, 256);
  SHOW(float, slight, 256);
}
