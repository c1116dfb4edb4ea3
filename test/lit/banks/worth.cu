// Which conflicts get a layout, a warning or neither.
// RUN: warpfit check %s -- %flags | FileCheck %s --implicit-check-not=warning:
// RUN: warpfit check %s --only=slight --only=unknowable --fail-on-findings -- %flags
// RUN: warpfit check %s --only=slight --format=json -- %flags | FileCheck %s --check-prefix=JSON

#include "tiles.h"

#define KERNEL(name) __global__ void name(int *out, const int *in)

// CHECK: warning: 32-way bank conflict reading 'columns'
// CHECK-NEXT: the kernel takes an estimated {{[0-6]?[0-9]}}% of its time
KERNEL(heavy) {
  __shared__ int columns[32][32];
  columns[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = columns[threadIdx.x][threadIdx.y];
}

// JSON: "status": "clean"
// JSON: "minor": true
KERNEL(slight) {
  __shared__ int pairs[512];
  pairs[2 * threadIdx.x] = in[threadIdx.x];
  unsigned value = threadIdx.x;
  for (int round = 0; round < 120; ++round)
    value = (value ^ value >> 7) * 31 + (value << 3 ^ round);
  __syncthreads();
  out[threadIdx.x] = pairs[2 * (threadIdx.x / 32)] + value;
}

// Blocks that are 32 wide have no conflict, and this source does not say how wide they are.
// CHECK: warning: {{.*}} 'rows' in 'unlaunched'
// CHECK: only some of the assumed block shapes have the conflict [guess]
KERNEL(unlaunched) {
  extern __shared__ int rows[];
  rows[threadIdx.y * 64 + threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = rows[threadIdx.y * 64 + (threadIdx.x ^ 1)];
}

// CHECK: note: some addresses of 'table' in 'unknowable' come from run-time data
KERNEL(unknowable) {
  __shared__ int table[256];
  table[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = table[in[256 + threadIdx.x]];
}

// CHECK: warning: {{.*}} 'own' in 'ownTables'
// CHECK-NEXT: interleaving cuts {{.*}} (warpfit::Interleave<128, 128, 4>)
KERNEL(ownTables) {
  __shared__ unsigned own[128][32];
  unsigned state = in[threadIdx.x];
  for (int each = 0; each < 32; ++each)
    own[threadIdx.x][each] = state * (each + 77777);
  for (int round = 0; round < 500; ++round)
    state = state * 5 + own[threadIdx.x][state >> 27] + own[threadIdx.x][state >> 9 & 31];
  out[threadIdx.x] = state;
}

int main() {
  SHOW(int, heavy, dim3(32, 32));
  SHOW(int, slight, 256);
  SHOW(int, unknowable, 256);
  SHOW(int, ownTables, 128);
}
// RUN: %rewrite -- %flags
// RUN: same-results %s %t.cu %flags
