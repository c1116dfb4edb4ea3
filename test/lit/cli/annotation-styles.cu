// An annotation may have any comment style and case, and prose is none.
// RUN: warpfit check %s --passes banks -- %flags 2>&1 | grep 'warning\|alone' | FileCheck %s

// clang-format off
#define BODY { __shared__ int tile[32][32]; tile[threadIdx.x][0] = 1; __syncthreads(); *out = tile[0][threadIdx.x]; }

// CHECK: in 'starred'
// CHECK-NEXT: [off]
/* warpfit: off */
__global__ void starred(int *out) BODY

// CHECK: in 'spaced'
// CHECK-NEXT: [off]
/// Warpfit : OFF
__global__ void spaced(int *out) BODY

// warpfit: off for now, since it is measured by hand
__global__ void declared(int *out);
// CHECK: in 'declared'
// CHECK-NEXT: [off]
__global__ void declared(int *out) BODY

// CHECK: in 'prose'
// CHECK-NOT: [off]
// warpfit: this one (a column) is worth a look
__global__ void prose(int *out) BODY
