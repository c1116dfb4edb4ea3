// RUN: %rewrite --keep-rows -- %flags -std=c++14 -Werror all-warnings 2>&1 | not grep 'left alone'
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu %flags

#include "tiles.h"

#define CELL(matrix, y, x) (matrix)[(y) * 32 + (x)]

// CHECK-LABEL: void flat(
__global__ void flat(int *out, const int *in) {
  // CHECK: warpfit::Array<int[1024], warpfit::Xor<2, 7, 5>> tile;
  __shared__ int tile[1024];
  // CHECK: CELL(tile, y, x) = CELL(in, y, x)
  BY_ROWS(CELL(tile, y, x) = CELL(in, y, x));
  // CHECK: (tile + y * 32)[x]
  BY_COLUMNS(out[x * 32 + y] = tile[y * 32 + x]);
}

// CHECK-LABEL: void doublingStrides(
__global__ void doublingStrides(int *out, const int *in) {
  // CHECK: warpfit::Array<int[2048],
  __shared__ int tree[2048];
  for (int i = threadIdx.x; i < 2048; i += 128)
    tree[i] = in[i];
  for (int stride = 1; stride < 2048; stride *= 2) {
    __syncthreads();
    for (int at = 2 * stride * threadIdx.x; at < 2048; at += 2 * stride * 128)
      tree[at] += tree[at + stride];
  }
  __syncthreads();
  out[threadIdx.x] = tree[threadIdx.x];
}

// CHECK-LABEL: void aliases(
__global__ void aliases(int *out, const int *in) {
  __shared__ int tile[32][32];
  // CHECK: auto all = (tile[0] + 0);
  int *all = &tile[0][0];
  BY_ROWS(all[y * 32 + x] = in[y * 32 + x]);
  // CHECK: auto row = tile[threadIdx.x];
  int (&row)[32] = tile[threadIdx.x];
  // CHECK: auto live = warpfit::cast<volatile int *>(row);
  volatile int *live = row;
  // CHECK: warpfit::Ptr<const int, warpfit::Pad<128, 4>> best;
  const int *best;
  best = row;
  // CHECK: for (auto at = row + 1, end = row + 32; at != end; ++at)
#pragma unroll 1
  for (int *at = row + 1, *end = row + 32; at != end; ++at)
    if (*at > live[0])
      best = at;
  // CHECK: const int &first = tile[threadIdx.x][0];
  const int &first = tile[threadIdx.x][0];
  out[threadIdx.x] = int(best - all) * 100 + first;
}

// CHECK-LABEL: void swapped(
__global__ void swapped(int *out, const int *in) {
  // CHECK: warpfit::Array<int[1024], [[LAYOUT:warpfit::Pad<128, 4>]]> ping;
  __shared__ int ping[1024];
  // CHECK: warpfit::Array<int[1024], [[LAYOUT]]> pong;
  __shared__ int pong[1024];
  int *from = ping, *to = pong;
  BY_ROWS(from[y * 32 + x] = in[y * 32 + x]);
  for (int pass = 0; pass < 3; ++pass) {
    BY_COLUMNS(to[x * 32 + y] = from[y * 32 + x] + pass);
    int *written = to;
    to = from;
    from = written;
  }
  BY_ROWS(out[y * 32 + x] = from[y * 32 + x]);
}

// CHECK-LABEL: void vectors(
__global__ void vectors(float *out, const float *in) {
  // CHECK: warpfit::Array<float[32][32], warpfit::{{Xor<4, 7, 3>|Pad<128, 16>}}> tile;
  __shared__ __align__(16) float tile[32][32];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  for (int quad = 0; quad < 8; ++quad) {
    // CHECK: *reinterpret_cast<float4 *>(&tile[threadIdx.x][4 * quad]);
    float4 a = *reinterpret_cast<float4 *>(&tile[threadIdx.x][4 * quad]);
    // CHECK: (warpfit::cast<const float4 *>(tile[31 - threadIdx.x]))[quad];
    float4 b = ((const float4 *)tile[31 - threadIdx.x])[quad];
    reinterpret_cast<float4 *>(out)[quad * 32 + threadIdx.x] =
        make_float4(a.x + b.w, a.y + b.z, a.z + b.y, a.w + b.x);
  }
}

// CHECK-LABEL: void atomics(
__global__ void atomics(int *out, const int *in) {
  __shared__ int counts[32][32];
  BY_ROWS(counts[y][x] = 0);
  // CHECK: atomicAdd(&counts[y][x], in[x]);
  // CHECK-SAME: atomicMax(&*(counts[y] + x / 2), in[y])
  BY_COLUMNS(atomicAdd(&counts[y][x], in[x]); atomicMax(counts[y] + x / 2, in[y]));
  BY_ROWS(out[y * 32 + x] = counts[y][x]);
}

int main() {
  SHOW(int, flat, 32);
  SHOW(int, doublingStrides, 128);
  SHOW(int, aliases, 32);
  SHOW(int, swapped, 32);
  SHOW(float, vectors, 32);
  SHOW(int, atomics, 32);
}
