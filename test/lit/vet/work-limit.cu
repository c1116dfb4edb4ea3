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
__global__ void searching(int *out) {
  __shared__ int tile[32][32];
  constexpr int bytes = sizeof tile[0];
  BY_ROWS(tile[y][x] = out[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x] + bytes);
}

void launch(int *data) {
  settled<<<1, 32>>>(data);
  searching<<<1, 32>>>(data);
}
