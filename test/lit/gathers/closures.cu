// nvcc makes some closures larger than Clang does, and what follows them moves.
// RUN: %rewrite -- %flags --extended-lambda 2>&1 | FileCheck %s --implicit-check-not='left alone'
// RUN: %code %t.cu | FileCheck %s --check-prefix=CODE
// RUN: same-results %s %t.cu --planned %flags --extended-lambda

// CODE-COUNT-2: "tail 0.24.8; {{.*}} shaping {{.*}}0.24.4

#include "harness.h"

template <class Task> __global__ void run(Task task) { task(); }

template <class Body> struct Range {
  Body body;
  int count;

  __device__ void operator()() const {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
      body(i);
  }
};

template <class Body> void forAll(int count, Body body) {
  run<<<8, 64>>>(Range<Body>{body, count});
}

int main() {
  int *out = deviceArray<int>(), *table = deviceArray<int>(), *keys = deviceArray<int>(Items, 2000);
  const int factor = 3;
  for (int round = 0; round < 12; ++round) {
    // A plan for fewer threads must not serve more.
    const int count = round < 6 ? 300 : 510;
    forAll(count, [=] __host__ __device__(int i) { out[i] += table[keys[i]]; });
    forAll(count, [=] __device__(int i) { out[i] += factor * table[keys[i + 1]]; });
    print("placed", out);

    auto halved = [=] __host__ __device__(int value) { return value / 2 + round; };
    // CHECK: left alone: the read depends on where nvcc puts the captures of the lambdas in 'task'
    forAll(count,
           [halved, out, table, keys] __device__(int i) { out[i] += halved(table[keys[i]]); });
    print("unplaced", out);
  }
}
