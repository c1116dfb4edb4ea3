// A load with a cache hint is a read like any other.
// RUN: %rewrite -- %flags 2>&1 | FileCheck %s --implicit-check-not='left alone'
// RUN: same-results %s %t.cu --planned --gpu-only %flags

#include "harness.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void streams(float *out, const float *scalars, const float2 *pairs, const int *keys) {
  const int key = __ldcs(keys + THREAD);
  // CHECK: [[@LINE+1]]:{{.*}} access to 'scalars'
  const float scalar = __ldcg(&scalars[key]);
  // CHECK: [[@LINE+1]]:{{.*}} access to 'pairs'
  const float2 pair = __ldcs(pairs + key);
  out[THREAD] += scalar + pair.x - pair.y;
}

/// This one can also be staged.
__global__ void hintsItsIndex(float *out, const float *plain, const int *keys) {
  // CHECK: [[@LINE+1]]:{{.*}} access to 'plain'
  out[THREAD] += plain[__ldcs(keys + THREAD)];
}

int main() {
  float *out = deviceArray<float>(), *table = deviceArray<float>();
  int *keys = deviceArray<int>(Items, 2000);
  for (int round = 0; round < 5; ++round) {
    randomize(table, Items, 5000, round);
    streams<<<8, 64>>>(out, table, reinterpret_cast<const float2 *>(table), keys);
    hintsItsIndex<<<8, 64>>>(out, table, keys);
    print("all", out);
  }
}
