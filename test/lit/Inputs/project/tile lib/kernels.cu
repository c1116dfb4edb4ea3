#include "harness.h"
#include "transpose.cuh"

#ifndef LABEL
#define LABEL "lookUp"
#endif

__global__ void lookUp(int *out, const int *table, const int *keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = table[keys[i]];
}

void runKernels() {
  // Without a device the launches fail, and still go through the runtime.
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess)
    return lookUp<<<1, 1>>>(nullptr, nullptr, nullptr);
  int *out = deviceArray<int>(), *table = deviceArray<int>(),
      *keys = deviceArray<int>(Items, Items);
  for (int round = 0; round < 5; ++round)
    lookUp<<<Items / 64, 64>>>(out, table, keys);
  transpose<<<1, dim3(32, 32)>>>(table, out);
  print(LABEL, table);
}
