// Whatever changes under a plan, the results stay those of the original.
// RUN: %rewrite -- %flags
// RUN: same-results %s %t.cu --planned %flags

#include "harness.h"

constexpr int Count = 1500;

__global__ void pair(int *out, const int *table, const int *keys, int slice) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < Count) {
    out[i] = table[keys[slice * Count + i]];
    out[i] += table[keys[i] / Count * Count + i];
  }
}

__global__ void bump(int *at) { *at ^= 1; }

struct Launcher {
  int *out = deviceArray<int>();
  int *table = deviceArray<int>(Items, 1000000);
  int *keys = deviceArray<int>(Items, 2 * Count);
  int slice = 0;
  int blocks = 12;
  cudaStream_t stream = nullptr;

  void once() const { pair<<<blocks, 128, 0, stream>>>(out, table, keys, slice); }

  /// The first launch meets the old plan, and the last has a new one.
  void after(const char *change) const {
    require(cudaDeviceSynchronize());
    for (int round = 0; round < 5; ++round) {
      once();
      print(change, out, Count);
    }
  }
};

int main() {
  Launcher run;
  run.after("nothing");
  bump<<<1, 1>>>(run.keys + Count - 1);
  run.after("the last index, by a kernel");
  bump<<<1, 1>>>(run.table + 700);
  run.after("one value");
  run.table += 3;
  run.after("the gathered pointer");
  run.slice = 1;
  run.after("a scalar argument");
  run.blocks = 5;
  run.after("the grid");
  run.blocks = 12;
  require(cudaFree(run.keys));
  run.keys = deviceArray<int>(2 * Count, 2 * Count, 9);
  run.after("the indices' allocation");
  require(cudaStreamCreateWithFlags(&run.stream, cudaStreamNonBlocking));
  run.after("the stream");

  // Each thread now reads back what it has just written.
  require(cudaMemset(run.keys, 0, Count * sizeof(int)));
  std::vector<int> beyond(Count, Count + 1);
  require(cudaMemcpy(run.keys + Count, beyond.data(), Count * sizeof(int), cudaMemcpyHostToDevice));
  run.after("all indices");
  run.out = run.table;
  run.after("an output that is the table");

  run.out = deviceArray<int>();
  run.after("the output");
  bump<<<1, 5000>>>(run.table);
  run.once();
  std::printf("an earlier error is still pending: %d\n", int(cudaGetLastError() != cudaSuccess));

  require(cudaDeviceReset());
  Launcher().after("a reset");
}
