// Tensor-core code takes a tile's shared address once, as a number, and adds offsets to it.
// RUN: %rewrite --any-gain -- %flags 2>&1 | FileCheck %s
// RUN: same-results %s %t.cu --gpu-only %flags

#include "tiles.h"

#define LOAD_MATRIX(into, address)                                                                 \
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(into) : "r"(address))

// CHECK: 8-way bank conflict reading 'pool' in 'offsets'
// CHECK-NEXT: an XOR swizzle cuts {{.*}}Xor<4, 7, 3>
// CHECK-NOT: left alone
__global__ void offsets(int *out, const int *in) {
  extern __shared__ __align__(16) int pool[];
  BY_ROWS(pool[y * 32 + x] = in[y * 32 + x]);
  const unsigned base = __cvta_generic_to_shared(pool);
  for (int step = 0; step < 8; ++step) {
    const unsigned address = base + (threadIdx.x % 8 * 32 + step * 4) * sizeof(int);
    int fragment;
    LOAD_MATRIX(fragment, address);
    out[step * 32 + threadIdx.x] = fragment;
  }
}

// No layout can follow an address whose bits are changed.
// CHECK: bank conflict reading 'flipped' in 'bits'
// CHECK: left alone:
__global__ void bits(int *out, const int *in) {
  extern __shared__ __align__(16) int flipped[];
  BY_ROWS(flipped[y * 32 + x] = in[y * 32 + x]);
  BY_COLUMNS(out[x * 32 + y] = flipped[y * 32 + x]);
  const unsigned base = __cvta_generic_to_shared(flipped);
  int fragment;
  LOAD_MATRIX(fragment, (base + threadIdx.x % 8 * 128) ^ 16);
  out[1024 + threadIdx.x] = fragment;
}

int main() {
  SHOW(int, offsets, 32, 4096);
  SHOW(int, bits, 32, 4096);
}
