// Each array has a conflict and one use that no layout can serve.
// RUN: %rewrite --keep-rows -- %flags 2>&1 | FileCheck %s
// RUN: cmp %s %t.cu

#include "tiles.h"

#include <cuda/pipeline>

#define READ(tile) BY_COLUMNS(out[x * 32 + y] = tile[y][x])
#define KERNEL(name) __global__ void __launch_bounds__(32) name(int *out, int **in)

KERNEL(stored) {
  // CHECK: [[@LINE+1]]:18: note: an XOR swizzle applied by hand would cut its wavefronts from 1024 to {{32|128}},
  __shared__ int tile[32][32];
  // CHECK: [[@LINE+1]]:{{.*}} a pointer into the array is moved or stored as a plain pointer [escapes]
  *in = tile[1];
  READ(tile);
}

KERNEL(copiedAsBytes) {
  __shared__ int tile[32][32];
  // CHECK: [[@LINE+1]]:{{.*}} passed to 'memcpy', which cannot follow a layout [opaque-call]
  memcpy(tile[threadIdx.x], *in, 128);
  READ(tile);
}

KERNEL(offsetInAssembly) {
  __shared__ int tile[32][32];
  // CHECK: [[@LINE+1]]:{{.*}} [assembly]
  asm volatile("st.shared.b32 [%0+64], 1;" ::"l"(__cvta_generic_to_shared(&tile[0][threadIdx.x])));
  READ(tile);
}

KERNEL(bulkCopy) {
  __shared__ int tile[32][32];
  // CHECK: TMA reads the array through a descriptor, which fixes its layout [descriptor]
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 4096;" ::"l"(out),
               "l"(__cvta_generic_to_shared(&tile[0][0])));
  READ(tile);
}

KERNEL(inOtherArchitecture) {
  __shared__ int tile[32][32];
  // CHECK: [[@LINE+1]]:{{.*}} a skipped preprocessor branch can reach 'tile' [skipped-branch]
#if __CUDA_ARCH__ < 800
  (&tile[0][0])[threadIdx.x + 32] = 1;
#endif
  READ(tile);
}

#if __CUDA_ARCH__ < 800
#define FLATTENS
#endif

KERNEL(throughOtherMacro) {
  __shared__ int tile[32][32];
  // CHECK: [[@LINE+1]]:{{.*}} a skipped preprocessor branch can reach 'tile' [skipped-branch]
#ifdef FLATTENS
  (&tile[0][0])[threadIdx.x + 32] = 1;
#endif
  READ(tile);
}

KERNEL(overlaid) {
  // CHECK: 'words' shares its bytes with other data [overlaid]
  __shared__ union {
    int words[32][32];
    float numbers[1024];
  } both;
  BY_ROWS(both.numbers[y * 32 + x] = 1);
  READ(both.words);
}

#define DECLARE_TILE __shared__ int tile[32][32]

KERNEL(declaredByMacro) {
  // CHECK: [[@LINE+1]]:{{.*}} the edit to 'tile' would fall inside a macro [macro]
  DECLARE_TILE;
  READ(tile);
}

KERNEL(sharesALoopHead) {
  __shared__ int tile[32][32];
  // CHECK: [[@LINE+1]]:{{.*}} has a form that cannot take a layout [declaration]
  for (int *row = tile[0], x = 0; x < 32; ++x)
    row[x] = x;
  READ(tile);
}

__device__ int counted(const int *row, int x) {
  // CHECK: [[@LINE+1]]:{{.*}} 'counted' has the static local 'calls', so the function cannot be copied [uncopyable]
  static int calls;
  return row[x] + calls++;
}

KERNEL(calleeWithState) {
  __shared__ int tile[32][32];
  BY_COLUMNS(out[x * 32 + y] = counted(tile[y], x));
}

KERNEL(sometimesGlobal) {
  // CHECK: the rewritten code does not compile: {{.*}} [does-not-compile]
  __shared__ int tile[32][32];
  int *target = tile[0];
  if (*in)
    target = *in;
  target[threadIdx.x] = 1;
  READ(tile);
}

KERNEL(walkedInsideAnElement) {
  // The walk trusts a subscript of a member array, and the audit sees it leave the element.
  // CHECK: the rewritten code fails its audit: an address leaves its granule [audit]
  struct Cell {
    int words[1];
  };
  __shared__ Cell tile[32][32];
  constexpr int Beyond = 1 << 10;
  BY_COLUMNS(out[x * 32 + y] = tile[y][x].words[0] + tile[0][0].words[Beyond - 1]); // NOLINT
}

KERNEL(oneWordOfEachVector) {
  // CHECK: no legal layout takes fewer wavefronts while it keeps 16 bytes together [no-layout]
  __shared__ int4 quads[32];
  quads[threadIdx.x] = *reinterpret_cast<int4 *>(*in);
  __syncthreads();
  out[threadIdx.x] = quads[31 - threadIdx.x].y;
}

KERNEL(vectorsOutOfStep) {
  struct Shifted {
    int head, tile[32][32], tail[3];
  };
  // CHECK: [[@LINE+1]]:{{.*}} no legal layout takes fewer wavefronts {{.*}} [no-layout]
  __shared__ __align__(16) Shifted all;
  *reinterpret_cast<int4 *>(&all.tile[threadIdx.x][3]) = make_int4(1, 2, 3, 4);
  READ(all.tile);
}

KERNEL(copiedAcrossGranules) {
  __shared__ int tile[32][32];
  auto pipe = cuda::make_pipeline();
  // CHECK: [[@LINE+1]]:{{.*}} 'memcpy_async' for more than one granule, {{.*}} [opaque-call]
  cuda::memcpy_async(&tile[threadIdx.x][1], out, 4 * sizeof(int), pipe);
  READ(tile);
}

KERNEL(switchedOff) {
  // CHECK: '// warpfit: off' applies to 'tile' [off]
  __shared__ int tile[32][32]; // warpfit: off
  READ(tile);
}

// CHECK: '// warpfit: off' applies to 'wholeKernelOff' [off]
// warpfit: off
KERNEL(wholeKernelOff) {
  __shared__ int tile[32][32];
  READ(tile);
}

KERNEL(splitsItsElements) {
  // CHECK: the annotated layout warpfit::Xor<1, 7, 5> is not legal for this array [bad-layout]
  __shared__ int tile[32][32]; // warpfit: layout(xor, 1, 7, 5)
  READ(tile);
}
