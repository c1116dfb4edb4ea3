// RUN: %rewrite -- %flags 2>&1 | FileCheck %s
// RUN: cmp %s %t.cu
// RUN: warpfit check %s --any-gain -- %flags | FileCheck %s --check-prefix=ANY
// RUN: warpfit check %s --step-limit 5 --only=rare -- %flags | FileCheck %s --check-prefix=LIMIT
// RUN: warpfit check %s --only=rare -- %flags -rdc=true | FileCheck %s --check-prefix=RDC

// With these layouts every element that the loop reads needs a register for its address.
// CHECK: with every fix that was tried, {{[0-9]+}} registers are too many for a block of 1024 threads [resources]
// ANY: registers are too many
// warpfit: block(32, 32)
__global__ void product(float *c, const float *left, const float *right, int n) {
  __shared__ float a[32][32]; // warpfit: layout(xor, 2, 7, 5)
  __shared__ float b[32][32]; // warpfit: layout(xor, 2, 7, 5)
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int first = 0; first < n; first += 32) {
    a[y][x] = left[y * n + first + x];
    b[y][x] = right[(first + y) * 32 + x];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  c[y * 32 + x] = sum;
}

__shared__ int table[12288];

// Few accesses have a conflict. Padding has no room, and all would pay for a swizzle.
// CHECK: an estimated speed of 0.{{[0-9]+}} times the original is no clear gain [no-gain]
// ANY: swizzle cuts its wavefronts
// LIMIT: tracing 'rare' takes more steps than the limit [step-limit]
// RDC: under -rdc, another file can reach 'table' [linkage]
// warpfit: block(32)
__global__ void rare(int *out) {
  table[2 * threadIdx.x] = 1;
  for (int x = 0; x < 32; x += 4)
    table[(threadIdx.x + 2) * 32 + x] = x;
  __syncthreads();
  int sum = 0;
#pragma unroll 1
  for (int y = 0; y < 32; ++y)
#pragma unroll
    for (int x = 0; x < 32; ++x)
      sum += table[(y + x) * 32 + threadIdx.x];
  out[threadIdx.x] = sum;
}
