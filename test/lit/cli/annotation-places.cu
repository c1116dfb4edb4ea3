// `off` works on the line that a warning points at, and a misplaced annotation gets a message.
// RUN: warpfit check %s -- %flags | grep 'to nothing\|alone' | FileCheck %s --implicit-check-not=:
// RUN: warpfit-nvcc %flags -c %s -o %t.o 2>&1 | grep -c 'applies to nothing' | grep -x 3

// In SARIF it is no warning, every result has a place, and no rule links to another tool's manual.
// RUN: warpfit check %s --format json -- %flags | sed 's/annotation-places/gone/' > %t.json
// RUN: warpfit report %t.json --format sarif > %t.sarif
// RUN: not grep -i 'helpUri\|clang' %t.sarif
// RUN: grep -c '"level": "warning"' %t.sarif | grep -x 3
// RUN: grep -c inSource %t.sarif | grep -x 2
// RUN: grep -c 'gone.cu' %t.sarif | grep -x 5

// CHECK: {{.*}}:[[#@LINE+1]]:1: warning: this annotation applies to nothing: it belongs on or above a kernel
// warpfit: block(32)
__device__ int helper() { return 0; }

__global__ void banks(int *out) {
  __shared__ int tile[32][32];
  // CHECK: {{.*}}:[[#@LINE+1]]:19: warning: {{.*}} a kernel, a shared array, a loop, an access or a launch
  int offset = 0; // warpfit: off
  tile[threadIdx.y][threadIdx.x] = offset;
  __syncthreads();
  *out = tile[threadIdx.x][threadIdx.y]; // warpfit: off
}

// CHECK: {{.*}}:[[#@LINE+1]]:1: warning: {{.*}} a shared array
// warpfit: layout(pad, 128, 4)
__global__ void strides(float *grid) {
  // warpfit: off
  grid[(blockIdx.x * 32 + threadIdx.x) * 4096 + blockIdx.y * 32 + threadIdx.y] += 1;
}

// warpfit: off
template <int Rounds> __global__ void neverMade(int *out) {
  // warpfit: off
#pragma unroll
  for (int round = 0; round < Rounds; ++round)
    out[round] = 0;
}

// CHECK-COUNT-2: {{.*}} left alone: {{.*}} [off]
void launch(int *out, float *grid) {
  banks<<<1, dim3(32, 32)>>>(out);
  strides<<<dim3(128, 128), dim3(32, 32)>>>(grid);
}
