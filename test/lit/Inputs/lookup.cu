// A plain gather, launched six times.

#include "harness.h"

__global__ void lookUp(int *out, const int *table, const int *keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = table[keys[i]];
}

int main() {
  int *out = deviceArray<int>(), *table = deviceArray<int>(),
      *keys = deviceArray<int>(Items, Items);
  for (int round = 0; round < 6; ++round) {
    lookUp<<<Items / 64, 64>>>(out, table, keys);
    print("lookUp", out);
  }
}
