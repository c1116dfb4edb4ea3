// A plan cannot number 2^31 reads. On the CPU one lane makes as many as a full warp would need.
// RUN: %rewrite -- %flags
// RUN: same-results %s %t.cu --gpu-only WARPFIT_STRATEGY=duplicate %flags
// RUN: cuda-on-cpu %t.cu -o %t.program %flags $(warpfit --cflags)
// RUN: env WARPFIT_STRATEGY=duplicate WARPFIT_LOG=1 %t.program one-lane 2>&1 | FileCheck %s

// CHECK: runs the original: an array has 2^31 reads or elements, or more
// CHECK: right

#include "harness.h"

#include <algorithm>

__global__ void sum(unsigned *out, const unsigned *table, const int *keys, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned total = 0;
  for (int round = 0; round < rounds; ++round)
    total += table[keys[(i + round) % Items]];
  out[i] = total;
}

int main(int words, char **) {
  const int threads = words > 1 ? 1 : 1 << 20, rounds = words > 1 ? 1 << 26 : 2049;
  unsigned *out = deviceArray<unsigned>(threads), *table = deviceArray<unsigned>(), first = 0;
  require(cudaMemset(table, 1, Items * sizeof(unsigned)));
  const int *keys = deviceArray<int>(Items, Items);
  for (int round = 0; round < 2; ++round)
    sum<<<(threads + 255) / 256, std::min(threads, 256)>>>(out, table, keys, rounds);
  require(cudaMemcpy(&first, out, sizeof(first), cudaMemcpyDeviceToHost));
  std::puts(first == 0x01010101U * rounds ? "right" : "wrong");
  print("sum", out, threads);
}
