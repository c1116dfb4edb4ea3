// What nvcc would no longer do by itself, once a layout's arithmetic is in a loop.
// RUN: %rewrite --keep-rows -- %flags 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags

#include "harness.h"

__global__ void sorts(unsigned *out, const unsigned *in) {
  // CHECK: warpfit::Array<unsigned[1024], warpfit::Mirror<2, 7, 5>> keys;
  __shared__ unsigned keys[1024];
  const unsigned own = threadIdx.x;
  keys[own] = in[own];
  keys[own + 512] = in[own + 512];
  // CHECK: _Pragma("unroll") for (unsigned size = 2;
  for (unsigned size = 2; size <= 1024; size *= 2)
    for (unsigned stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      unsigned at = 2 * own - (own & (stride - 1)), low = keys[at], high = keys[at + stride];
      if ((low > high) == ((at & size) == 0)) {
        keys[at] = high;
        keys[at + stride] = low;
      }
    }
  __syncthreads();
  out[own] = keys[own];
  out[own + 512] = keys[own + 512];
}

__global__ void loadsVectors(int *out, const int *in) {
  __shared__ __align__(16) int rows[8][256]; // warpfit: layout(xor, 4, 7, 1)
  for (int row = 0; row < 8; ++row)
    for (int at = threadIdx.x; at < 256; at += 32)
      rows[row][at] = in[row * 256 + at];
  __syncthreads();
  const unsigned first = threadIdx.x * 8;
  int sum = 0;
  for (int row = 0; row < 8; ++row)
    for (int next = 0; next < 8; ++next)
      // CHECK: sum += (rows[row] + first)[next]
      sum += rows[row][first + next] * (next + 1);
  out[threadIdx.x] = sum;
}

// A warp covers two rows, and the subscripts run past the end of the first.
__global__ void shortRows(int *out, const int *in) {
  // CHECK: warpfit::Array<int[24][22], warpfit::Pad<88, 104>> halo;
  __shared__ int halo[24][22];
  for (int at = threadIdx.y * 16 + threadIdx.x; at < 24 * 22; at += 256)
    halo[0][at] = in[at];
  __syncthreads();
  int sum = 0;
  for (int y = 0; y < 8; ++y)
    for (int x = 0; x < 7; ++x)
      sum += halo[threadIdx.y + y][threadIdx.x + x];
  out[threadIdx.y * 16 + threadIdx.x] = sum;
}

// nvcc unrolls this loop in part, and then cannot tell that four loads are neighbours.
__global__ void longRows(int *out, const int *in) {
  __shared__ int left[16 * 128], right[16 * 128];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int k = x; k < 128; k += 16) {
    left[y * 128 + k] = in[y * 128 + k];
    right[y * 128 + k] = in[(y + 16) * 128 + k];
  }
  __syncthreads();
  int sum = 0;
  // CHECK: _Pragma("unroll") for (int k = 0; k < 128; ++k)
  for (int k = 0; k < 128; ++k)
    sum += left[y * 128 + k] * right[x * 128 + k];
  out[y * 16 + x] = sum;
}

int main() {
  SHOW(int, longRows, dim3(16, 16));
  SHOW(unsigned, sorts, 512);
  SHOW(int, loadsVectors, 32);
  SHOW(int, shortRows, dim3(16, 16));
}
