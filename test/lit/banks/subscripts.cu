// RUN: %rewrite --keep-rows -- %flags 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags
// RUN: test $(wc -l < %s) = $(wc -l < %t.cu)
// RUN: warpfit rewrite %t.cu -o %t.again.cu --keep-rows -- %flags && cmp %t.cu %t.again.cu

// CHECK: #include <warpfit/shared.h>
#include "harness.h"

constexpr int Side = 32;

__global__ void transpose(float *out, const float *in) {
  // CHECK: __shared__ warpfit::Array<float[Side][Side], warpfit::Xor<2, 7, 5>> tile;
  __shared__ float tile[Side][Side];
  for (int y = threadIdx.y; y < Side; y += 8)
    tile[y][threadIdx.x] = in[y * Side + threadIdx.x];
  __syncthreads();
  // REPORT: subscripts.cu:[[@LINE+4]]:35: warning: 32-way bank conflict reading 'tile' in 'transpose' [banks]
  // REPORT: note: an XOR swizzle cuts its wavefronts from 1056 to 64, with no extra memory
  // CHECK: = tile[threadIdx.x][y];
  for (int y = threadIdx.y; y < Side; y += 8)
    out[y * Side + threadIdx.x] = tile[threadIdx.x][y];
}

template <class T> __device__ void store(T *out, int at, T value) { out[at] = value; }

__global__ void bytesInThreeDimensions(unsigned char *out, const unsigned char *in) {
  // CHECK: warpfit::Array<unsigned char[32][2][64], warpfit::Pad<128, 4>> brick;
  __shared__ unsigned char brick[32][2][64];
  for (int i = threadIdx.x; i < 4096; i += 32)
    brick[i / 128][i / 64 % 2][i % 64] = in[i];
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < 128; ++i)
    store(out, i * 32 + threadIdx.x, brick[threadIdx.x][i / 64][i % 64]);
}

__global__ void oneOfThree(double *out, const double *in) {
  // CHECK: static __shared__ double first[64]; static __shared__ warpfit::Array<double[32][16], {{.*}}> middle; static __shared__ double last[32];
  static __shared__ double first[64], middle[32][16], last[32];
  const int t = threadIdx.x;
  first[t] = last[t] = in[t];
  // A subscript may run past either end of its row.
  for (int i = t; i < 512; i += 32)
    middle[1][i - 16] = in[i];
  __syncthreads();
#pragma unroll 1
  for (int x = 0; x < 16; ++x)
    out[x * 32 + t] = middle[t][x] + first[31 - t] + last[x];
}

__global__ void measured(int *out, const int *in) {
  // CHECK: __shared__ warpfit::Array<volatile int[17][17], {{.*}}> grid;
  __shared__ volatile int grid[17][17];
  // CHECK: sizeof(grid.declared()) / sizeof(grid.declared()[0][0])
  const int t = threadIdx.x, count = sizeof(grid) / sizeof(grid[0][0]);
  for (int i = t; i < count; i += 16)
    grid[i / 17][i % 17] = in[i];
  __syncthreads();
  for (int round = 0; round < 64; ++round)
    out[round * 16 + t] = grid[t][16 - t] + count;
}

// REPORT-NOT: 'padded'
__global__ void alreadyPadded(float *out, const float *in) {
  // CHECK: __shared__ float padded[Side][Side + 1];
  __shared__ float padded[Side][Side + 1];
  padded[threadIdx.y][threadIdx.x] = in[threadIdx.y * Side + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * Side + threadIdx.x] = padded[threadIdx.x][threadIdx.y];
}

// REPORT-NOT: 'quads'
__global__ void mergedByPtxas(float *out, const float *in) {
  // CHECK: __shared__ float quads[32][4];
  __shared__ float quads[32][4];
  for (int i = threadIdx.x; i < 128; i += 32)
    quads[i / 4][i % 4] = in[i];
  __syncthreads();
  const int t = threadIdx.x;
  out[t] = quads[t][0] + quads[t][1] - quads[t][2] - quads[t][3];
}

int main() {
  SHOW(float, transpose, dim3(32, 8));
  SHOW(unsigned char, bytesInThreeDimensions, 32);
  SHOW(double, oneOfThree, 32);
  SHOW(int, measured, 16);
  SHOW(float, alreadyPadded, dim3(32, 32));
  SHOW(float, mergedByPtxas, 32);
}
