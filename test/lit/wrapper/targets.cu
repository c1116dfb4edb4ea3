// A library's macro can choose code by architecture, with no #if in the user's files.
// RUN: warpfit check %s -- -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 | FileCheck %s

#include <nv/target>

// CHECK: the kernel makes other accesses on sm_80 [architecture]
__global__ void clears(int *out, int *table, const int *keys) {
  NV_IF_TARGET(NV_PROVIDES_SM_90, (), (table[threadIdx.x] = 0;));
  out[threadIdx.x] = table[keys[threadIdx.x]];
}

// CHECK: can reach 'pool'{{.*}} [skipped-branch]
__global__ void dropped(int *out) {
  extern __shared__ int pool[];
  pool[threadIdx.x * 32] = out[threadIdx.x];
  NV_IF_TARGET(NV_PROVIDES_SM_90, (), (out[32] = pool[64];));
}

#define SECOND_LINE reserve[64]
// CHECK: can reach 'reserve'{{.*}} [skipped-branch]
__global__ void indirect(int *out) {
  extern __shared__ int reserve[];
  reserve[threadIdx.x * 32] = out[threadIdx.x];
  NV_IF_TARGET(NV_PROVIDES_SM_90, (), (out[32] = SECOND_LINE;));
}

// CHECK: can reach 'common'{{.*}} [skipped-branch]
__shared__ int common[32][32];
__global__ void outside(int *out) {
  common[threadIdx.x][0] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = common[31 - threadIdx.x][0];
  NV_IF_TARGET(NV_PROVIDES_SM_90, (), (out[32] = (&common[0][0])[64];));
}

// CHECK: 'tile' in 'kept'
// CHECK-NEXT: padding cuts
__global__ void kept(int *out) {
  __shared__ int tile[32][32];
  tile[threadIdx.x][0] = out[threadIdx.x];
  __syncthreads();
  NV_IF_TARGET(NV_IS_DEVICE, (out[threadIdx.x] = tile[31 - threadIdx.x][0];));
}

// CHECK: 'shared' in 'named'
// CHECK-NEXT: swizzle cuts
__global__ void named(int *out) {
  extern __shared__ int shared[];
  shared[threadIdx.x * 32] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = shared[(31 - threadIdx.x) * 32];
}

void launch(int *data) {
  clears<<<1, 32>>>(data, data, data);
  dropped<<<1, 32, 4096>>>(data);
  indirect<<<1, 32, 4096>>>(data);
  outside<<<1, 32>>>(data);
  named<<<1, 32, 4096>>>(data);
  kept<<<1, 32>>>(data);
}
