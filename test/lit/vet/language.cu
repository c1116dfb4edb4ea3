// An edit changes types, scopes and names, and C++ may then mean something else by the same text.
// RUN: %rewrite --any-gain -- %flags 2>&1 | FileCheck %s
// RUN: same-results %s %t.cu --planned %flags

#include "tiles.h"

__device__ int kindOf(const int & /*cell*/) { return 1; }
__device__ int kindOf(int & /*cell*/) { return 2; }

// Only the array that is to blame keeps its layout.
// CHECK: in 'overloaded'
// CHECK: does not match the original: a store differs [different]
// CHECK: 'innocent' in 'overloaded'
// CHECK-NEXT: cuts its wavefronts
__global__ void overloaded(int *out, const int *in) {
  __shared__ int tile[32][32];
  __shared__ int innocent[32][32];
  BY_ROWS(innocent[y][x] = tile[y][x] = in[y * 32 + x]);
  const int (&row)[32] = tile[threadIdx.x];
  BY_COLUMNS(out[x * 32 + y] = kindOf(row[x]) + row[x] + innocent[y][x]);
}

template <class Row> __device__ int lastOf(const Row &row) {
  return row[sizeof(Row) / sizeof(int) - 1];
}

// CHECK: in 'deduced'
// CHECK: [different]
__global__ void deduced(int *out, const int *in) {
  __shared__ int tile[32][32];
  BY_ROWS(tile[y][x] = in[y * 32 + x]);
  out[threadIdx.x] = lastOf(tile[threadIdx.x]);
}

// CHECK: in 'sequenced'
// CHECK: [different]
__global__ void sequenced(int *out, const int *in) {
  __shared__ int flat[1024];
  BY_ROWS(flat[y * 32 + x] = in[y * 32 + x]);
  int *column = flat;
  auto moveOn = [&] { return ++column, int(threadIdx.x); };
  const int first = column[moveOn() * 32];
  out[threadIdx.x] = first - 2 * column[threadIdx.x * 32];
}

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

enum Grade : int {};
__device__ int score(int value) { return value + 1; }

// CHECK: in 'declaredLater'
// CHECK-NEXT: [different]
__global__ void declaredLater(int *out, const Grade *grades, const int *keys) {
  out[THREAD] = score(grades[keys[THREAD]]);
}

__device__ int score(Grade grade) { return -grade; }

__device__ int salted(int value, int thread = threadIdx.x) { return value + thread; }

// These two name the hardware's id, so that only whole blocks can move.
// CHECK: in 'byDefault'
// CHECK-NEXT: can serve it from a plan
__global__ void byDefault(int *out, const int *table, const int *keys) {
  out[THREAD] = salted(table[keys[THREAD]]);
}

// CHECK: in 'qualified'
// CHECK-NEXT: can serve it from a plan
__global__ void qualified(int *out, const int *table, const int *keys) {
  out[THREAD] = table[keys[THREAD]] + ::threadIdx.x;
}

#define LAUNCH(...) fetch<<<8, 64>>>(__VA_ARGS__)

// The macro also launches another kernel of this name.
// CHECK: in 'fetch'
// CHECK-NEXT: can serve it from a plan
__global__ void fetch(int *out, const int *table, const int *keys) {
  out[THREAD] += table[keys[THREAD]];
}

namespace dense {
__global__ void fetch(int *out, const int *table, const int *keys) {
  out[THREAD] += table[THREAD] * keys[THREAD];
}

void run(int *out, const int *table, const int *keys) { LAUNCH(out, table, keys); }
} // namespace dense

int main() {
  SHOW(int, overloaded, 32);
  SHOW(int, deduced, 32);
  SHOW(int, sequenced, 32);
  int *out = deviceArray<int>(), *table = deviceArray<int>(), *keys = deviceArray<int>(Items, 2000);
  for (int round = 0; round < 5; ++round) {
    declaredLater<<<8, 64>>>(out, reinterpret_cast<Grade *>(table), keys);
    print("declaredLater", out);
    byDefault<<<8, 64>>>(out, table, keys);
    print("byDefault", out);
    qualified<<<8, 64>>>(out, table, keys);
    LAUNCH(out, table, keys);
    dense::run(out, table, keys);
    print("fetch", out);
  }
}
