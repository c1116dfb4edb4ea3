// Macros of the command line do not reach the headers that only the analysis includes.
// RUN: warpfit check %s -- %flags -DN=32 '-DT(x)=x' 2>&1 | FileCheck %s

#ifndef N
#define N 1
#define T(x) x
#endif

// CHECK: 32-way bank conflict
__global__ void columns(int *out) {
  __shared__ int tile[N][N];
  tile[threadIdx.x][0] = T(1);
  __syncthreads();
  out[threadIdx.x] = tile[0][threadIdx.x];
}
