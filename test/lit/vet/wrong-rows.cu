// Wider rows are proved where they are sound, and rejected with each of these mistakes.
// RUN: %mutate %s sound > %t.cu
// RUN: vet-text %s %t.cu %flags | not grep -v ': proved$'
// RUN: %mutate %s > %t.wrong.cu
// RUN: vet-text %s %t.wrong.cu %flags | FileCheck %s --implicit-check-not=proved

#include "tiles.h"

#define KERNEL(name) __global__ void name(int *out, const int *in)
#define FILL(element) BY_ROWS(element = in[y * 32 + x])
#define SHOW_ALL(element) BY_COLUMNS(out[x * 32 + y] = element)

// CHECK: nextRow: {{.*}} may leave its row
KERNEL(nextRow) {
  // MUTATE: first[32][32] => first[32][33]
  __shared__ int first[32][32];
  FILL(first[y][x]);
  SHOW_ALL(first[y % 31][x + 1]);
}

// CHECK: widerBlock: {{.*}} may leave its row
KERNEL(widerBlock) {
  // MUTATE: second[32][32] => second[32][33]
  __shared__ int second[32][32];
  second[0][threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = second[1][0];
}

// CHECK: lastStep: {{.*}} may leave its row
KERNEL(lastStep) {
  // MUTATE: third[32][32] => third[32][33]
  __shared__ int third[32][32];
  for (int x = 0; x < 32; x += 6)
    third[threadIdx.x % 31][x + 2] = in[x];
  __syncthreads();
  out[threadIdx.x] = third[threadIdx.x][0];
}

// CHECK: misaligned: {{.*}} lose its alignment
KERNEL(misaligned) {
  // MUTATE sound: fourth[32][32] => fourth[32][36]
  // MUTATE: fourth[32][32] => fourth[32][34]
  __shared__ __align__(16) int fourth[32][32];
  FILL(fourth[y][x]);
  reinterpret_cast<int4 *>(out)[threadIdx.x] = *reinterpret_cast<int4 *>(fourth[threadIdx.x]);
}

// CHECK: otherRow: {{.*}} a store differs
KERNEL(otherRow) {
  // MUTATE sound: fifth[32][32] => fifth[32][33]
  // MUTATE: fifth[32][32] => fifth[32][33]
  __shared__ int fifth[32][32];
  FILL(fifth[y][x]);
  // MUTATE: fifth[y][x] => fifth[31 - y][x]
  SHOW_ALL(fifth[y][x]);
}

// CHECK: oldPitch: {{.*}} may leave its row
KERNEL(oldPitch) {
  // MUTATE: sixth[1024] => sixth[1056]
  __shared__ int sixth[1024];
  // MUTATE: sixth[y * 32 + x % 32] => sixth[y * 33 + x % 32]
  FILL(sixth[y * 32 + x % 32]);
  SHOW_ALL(sixth[y * 32 + x]);
}

// CHECK: otherSources: {{.*}} may leave its row
KERNEL(otherSources) {
  // MUTATE: seventh[1024] => seventh[1056]
  __shared__ int seventh[1024];
  // MUTATE: seventh[32 + threadIdx.x] => seventh[33 + threadIdx.x]
  seventh[32 + threadIdx.x] = in[0];
  // MUTATE: seventh[threadIdx.x * 32] => seventh[threadIdx.x * 33]
  out[threadIdx.x] = seventh[threadIdx.x * 32];
}

int main() {
  SHOW(int, nextRow, 32);
  SHOW(int, widerBlock, 32);
  SHOW(int, widerBlock, 64);
  SHOW(int, lastStep, 32);
  SHOW(int, misaligned, 32);
  SHOW(int, otherRow, 32);
  SHOW(int, oldPitch, 32);
  SHOW(int, otherSources, 32);
}
