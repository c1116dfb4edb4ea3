// A layout that is advised for an edit by hand suits the uses that warpfit could not follow.
// RUN: warpfit check %s -- %flags | FileCheck %s

#include "tiles.h"

#include <mma.h>

#define KERNEL(name) __global__ void name(int *out, const int *in)
#define READ(tile) BY_COLUMNS(out[x * 32 + y] = tile[y][x])

// CHECK: in 'copied'
// CHECK-NEXT: applied by hand {{.*}}(warpfit::{{Xor<4, 7, 3>|Pad<128, 16>}})
// CHECK-NEXT: [skipped-branch]
// warpfit: block(32)
KERNEL(copied) {
  __shared__ __align__(16) int tile[32][32];
  const unsigned start = __cvta_generic_to_shared(tile);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(start + 16 * in[threadIdx.x]),
               "l"(in));
#if __CUDA_ARCH__ < 800
  tile[0][threadIdx.x] = 0;
#endif
  READ(tile);
}

// CHECK: in 'tiled'
// CHECK-NEXT: left alone
// warpfit: block(32)
KERNEL(tiled) {
  extern __shared__ int pool[][32];
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, int> part;
  nvcuda::wmma::fill_fragment(part, in[0]);
  nvcuda::wmma::store_matrix_sync(pool[0], part, 32, nvcuda::wmma::mem_row_major);
  READ(pool);
}

// CHECK: in 'described'
// CHECK-NEXT: [descriptor]
// warpfit: block(32)
KERNEL(described) {
  __shared__ __align__(128) int tile[32][32];
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 4096;" ::"l"(in),
               "l"(__cvta_generic_to_shared(&tile[0][0])));
  READ(tile);
}
