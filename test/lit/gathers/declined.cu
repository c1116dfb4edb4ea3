// RUN: %rewrite -- %flags 2>&1 | FileCheck %s --implicit-check-not=affine
// RUN: cmp %s %t.cu

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void affine(int *out, const int *regular, const int *shift) {
  out[THREAD] = regular[2 * THREAD + shift[0]];
}

__global__ void writesTheTable(int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} the kernel also writes 'table' [written]
  table[THREAD] = table[keys[THREAD]];
}

__global__ void writesThroughAPointer(int *const *outs, const int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} a store derives from no pointer parameter [unknown-effect]
  outs[0][THREAD] = table[keys[THREAD]];
}

__global__ void chases(int *out, const int *next) {
  int node = THREAD;
  for (int step = 0; step < 8; ++step)
    // CHECK: [[@LINE+1]]:{{.*}} the address depends on values read from 'next' itself [pointer-chasing]
    node = next[node];
  out[THREAD] = node;
}

__constant__ int limit;

__global__ void readsAConstant(int *out, const int *table, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} memory that no pointer parameter leads to, which a plan cannot check [unchecked-input]
  if (THREAD < limit)
    out[THREAD] = table[keys[THREAD]];
}

__global__ void readsBesideTheElement(int *out, const int *table, const int *keys) {
  const int *found = &table[keys[THREAD]];
  // CHECK: a read of 'table' is not a plain subscript in the kernel [unplaced-read]
  out[THREAD] = *++found;
}

// CHECK: this file has no launch of 'elsewhere' that can go through the runtime [no-launch]
__global__ void elsewhere(int *out, const int *table, const int *keys) {
  out[THREAD] = table[keys[THREAD]];
}

// CHECK: instantiations or expansions of 'sometimes' need different edits [conflicting-edits]
template <bool Gathers> __global__ void sometimes(int *out, const int *table, const int *keys) {
  out[THREAD] = Gathers ? table[keys[THREAD]] : 0;
}

__device__ float force(float2 own, float2 other, const float *weights) {
  float distance = other.x - own.x;
  if (distance * distance >= 9)
    return 0;
  return distance * weights[int(other.y)];
}

// CHECK: nvcc fuses other floating-point operations in the copy of 'rounded' [rounding]
__global__ void rounded(float *out, const float2 *points, const int *keys, const float *weights) {
  float sum = 0;
  for (int k = 0; k < 12; ++k)
    sum += force(points[THREAD], points[keys[k * 512 + THREAD]], weights);
  out[THREAD] = sum;
}

void launchAll(int *data, float *out, const float2 *points) {
  sometimes<true><<<1, 32>>>(data, data, data);
  sometimes<false><<<1, 32>>>(data, data, data);
  rounded<<<1, 32>>>(out, points, data, out);
}
