// Banks and gathers work on the result of the strides pass, and only builds get its fixes.
// RUN: %rewrite --any-gain -- %flags 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu --planned %flags
// RUN: warpfit rewrite %s --any-gain --diff -- %flags | not grep '^+.*WARPFIT_REGROUP'

#include "harness.h"

// The new order cures this conflict, so the array stays.
// CHECK-LABEL: void cured(
// CHECK-SAME: WARPFIT_REGROUP(32, 1);
// CHECK-NEXT: __shared__ int tile[32][32];
__global__ void cured(int *out, const int *in) {
  __shared__ int tile[32][32];
  tile[threadIdx.x][threadIdx.y] = in[threadIdx.x * 128 + threadIdx.y];
  __syncthreads();
  out[threadIdx.x * 128 + threadIdx.y] = tile[threadIdx.x][31 - threadIdx.y];
}

// It causes this one, which wider rows then cure.
// CHECK-LABEL: void caused(
// CHECK-SAME: WARPFIT_REGROUP
// CHECK-NEXT: __shared__ int tile[32][32 +
__global__ void caused(int *out, const int *in) {
  __shared__ int tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.x * 128 + threadIdx.y];
  __syncthreads();
  out[threadIdx.x * 128 + threadIdx.y] = tile[31 - threadIdx.y][threadIdx.x];
}

// REPORT-NOT: irregular access to 'rows'
__global__ void embed(int *out, const int *rows, const int *keys) {
  out[threadIdx.x] = rows[keys[threadIdx.x / 32] * 32 + threadIdx.x % 32];
}

// CHECK-LABEL: void lookUp(
// CHECK-SAME: WARPFIT_REGROUP
// CHECK: warpfit::gather<
// REPORT: irregular access to 'table'
__global__ void lookUp(int *out, const int *table, const int *keys) {
  int own = (blockIdx.x * 32 + threadIdx.x) * 8 + threadIdx.y;
  out[own] = table[keys[own]];
}

int main() {
  SHOW(int, cured, dim3(32, 32));
  SHOW(int, caused, dim3(32, 32));
  int *out = deviceArray<int>(), *table = deviceArray<int>(Items, 100, 2);
  int *keys = deviceArray<int>(Items, 400, 3);
  embed<<<1, 128>>>(out, table, keys);
  print("embed", out);
  for (int round = 0; round < 6; ++round) {
    lookUp<<<4, dim3(32, 8)>>>(out, table, keys);
    print("lookUp", out);
  }
}
