// What -i stores, what it leaves to a build, and that all of it can be taken out again.
// RUN: cp %s %t.cu && warpfit rewrite %t.cu -i --any-gain -- %flags -std=c++14 -Werror all-warnings 2> %t.log
// RUN: FileCheck %s --check-prefix=REPORT --implicit-check-not='not stored' < %t.log
// RUN: %code %t.cu | FileCheck %s --implicit-check-not='{{[^_]warpfit}}' --implicit-check-not='#line'
// RUN: same-results %s %t.cu %flags
// RUN: cp %t.cu %t.again.cu && warpfit rewrite %t.again.cu -i --any-gain -- %flags && cmp %t.cu %t.again.cu
// RUN: warpfit restore %t.cu && cmp %s %t.cu
// CHECK: #include <warpfit/swizzled.h>

#include "tiles.h"

#define KERNEL(name) __global__ void name(int *out, const int *in)

KERNEL(padded) {
  // CHECK: int tile[32][32 + 1 /* warpfit: avoids bank conflicts */], other[32][1 /* warpfit: avoids bank conflicts */ + (1 << 5)];
  __shared__ int tile[32][32], other[32][1 << 5];
  BY_ROWS(tile[y][x] = other[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x] + other[y][31 - x]);
}

template <class T> __global__ void everyShape(T *out, const T *in) {
  // CHECK: T tile[32][32 + 1 /* warpfit:
  __shared__ T tile[32][32];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

KERNEL(leavesItsRow) {
  // CHECK: warpfit::Swizzled<int[32][32], warpfit::Xor<2, 7, 5>> tile; /* warpfit: against bank conflicts, the 4-byte pieces of each 128 bytes
  __shared__ int tile[32][32];
  // CHECK: tile.write()[y][x] = in
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  // CHECK: = tile[y][x] + tile[0][in[x]] + sizeof(tile[0]));
  BY_COLUMNS(out[x * 32 + y] = tile[y][x] + tile[0][in[x]] + sizeof(tile[0]));
}

__global__ void flat(float *out, const float *in) {
  // CHECK: warpfit::Swizzled<float[1024], warpfit::Xor<2, 7, 5>> tile; /* warpfit:
  __shared__ float tile[1024];
  // CHECK: tile.write()[warpfit::terms(y * 32) + x] = in
  BY_ROWS(tile[y * 32 + x] = in[y * 32 + x]);
  // CHECK: tile.write()[warpfit::terms(y * 32) + x] += 3 * in[x]
  BY_COLUMNS(tile[y * 32 + x] += 3 * in[x]);
  // CHECK: = tile[warpfit::terms(y * 32) + x]
  BY_ROWS(out[y * 32 + x] = tile[y * 32 + x]);
}

KERNEL(deadBranch) {
  // CHECK: warpfit::Swizzled<int[32][32], {{.*}} tile; /* warpfit:
  __shared__ int tile[32][32];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  if (Items < 0)
    out[0] = tile[0][in[0]];
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

KERNEL(pointers) {
  // REPORT: [[@LINE+1]]:{{.*}} warpfit-nvcc or 'rewrite -o' applies this fix at build time; it is not stored, since the code takes pointers
  __shared__ int tile[32][32];
  int *all = &tile[0][0];
  BY_ROWS(all[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

KERNEL(dynamic) {
  // REPORT: [[@LINE+1]]:{{.*}} not stored, since a later use of the same memory could bypass the layout
  extern __shared__ int pool[];
  BY_ROWS(pool[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = pool[y * 32 + x]);
}

KERNEL(otherFlags) {
  // REPORT: [[@LINE+1]]:{{.*}} not stored, since a skipped preprocessor branch can reach 'tile'
  __shared__ int tile[32][32];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
#ifdef CLEARS
  memset(tile, 0, 4096);
#endif
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

// REPORT: [[@LINE+1]]:{{.*}} not stored, since a copy of the kernel would miss later edits
__global__ void gather(int *out, const int *in) { out[threadIdx.x] = in[in[threadIdx.x]]; }

template <class T> int run_warpfit(T value) { return value; }

int main() {
  struct {
    std::vector<int> tile = {1};
  } host;
  std::printf("%d\n", run_warpfit((host.tile.begin() + 0)[0]));
  SHOW(int, padded, 32);
  SHOW(int, everyShape<int>, 32);
  SHOW(double, everyShape<double>, 32);
  SHOW(int, leavesItsRow, 32);
  SHOW(float, flat, 32);
  SHOW(int, deadBranch, 32);
  SHOW(int, pointers, 32);
  SHOW(int, dynamic, 32, 4096);
  SHOW(int, otherFlags, 32);
  int *data = deviceArray<int>(), *out = deviceArray<int>();
  gather<<<1, 32>>>(out, data);
  print("gather", out);
}
