// Past the limit, what has passed its trial is kept, and the rest is declined. The cache has no say.
// DEFINE: %{check} = warpfit check %s --only=settled --only=loadsVectors
// RUN: %{check} --work-limit 1 -- %flags | tee %t | FileCheck %s
// RUN: %{check} -- %flags | not grep 'than the limit'
// RUN: %{check} --work-limit 1 -- %flags | cmp - %t

// CHECK: warning: {{.*}} in 'loadsVectors'
// CHECK: left alone: finding a fix takes more trial builds than the limit [work-limit]
#include "../banks/loops.cu" // NOLINT(bugprone-suspicious-include)
#include "tiles.h"

// CHECK: warning: {{.*}} in 'settled'
// CHECK-NEXT: note: {{.*}} cuts its wavefronts
// CHECK-NOT: left alone
// warpfit: block(32)
__global__ void settled(int *out) {
  __shared__ int tile[32][32];
  BY_ROWS(tile[y][x] = out[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = tile[y][x]);
}
