// Past the limit, what has passed its trial is kept, and the rest is declined. The cache has no say.
// RUN: warpfit check %s --work-limit 1 -- %flags | tee %t | FileCheck %s
// RUN: warpfit check %s -- %flags | not grep work-limit
// RUN: warpfit check %s --work-limit 1 -- %flags | cmp - %t

#include "tiles.h"

// CHECK: warning: {{.*}} in 'settled'
// CHECK-NEXT: note: padding cuts
// CHECK-NOT: left alone
__global__ void settled(int *out) {
  __shared__ int tile[32][32];
  BY_ROWS(tile[y][x] = out[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}

// CHECK: warning: {{.*}} in 'searching'
// CHECK: left alone: finding a fix takes more trial builds than the limit [work-limit]
__global__ void searching(unsigned *out, const unsigned *in) {

  __shared__ unsigned keys[1024];
  const unsigned own = threadIdx.x;
  keys[own] = in[own];
  keys[own + 512] = in[own + 512];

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

void launch(int *data) {
  settled<<<1, 32>>>(data);
  searching<<<1, 512>>>((unsigned *)data, nullptr);
}
