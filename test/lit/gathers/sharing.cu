// Plans stay right, and in use, where arrays share an allocation or a kernel has many callers.
// RUN: %rewrite -- %flags
// RUN: same-results %s %t.cu --planned %flags

#include "harness.h"

#include <thread>

constexpr int Count = 1024;

template <int Use> __global__ void lookUp(int *out, const int *table, const int *keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = Use + table[keys[i]];
}

template <int Use> void run(int *out, const int *table, const int *keys, cudaStream_t stream = {}) {
  for (int round = 0; round < 4; ++round)
    lookUp<Use><<<Count / 64, 64, 0, stream>>>(out, table, keys);
}

void carvedFromOnePool() {
  int *pool = deviceArray<int>(4 * Count, Count);
  run<0>(pool + Count, pool, pool + 2 * Count);
  print("pool", pool, 4 * Count);
  // The output moves onto the indices.
  lookUp<0><<<Count / 64, 64>>>(pool + 2 * Count, pool, pool + 2 * Count);
  run<0>(pool + 3 * Count, pool, pool + 2 * Count);
  print("pool", pool, 4 * Count);
}

void changedByTheHost() {
  int *out = deviceArray<int>(), *table = deviceArray<int>(), *keys = nullptr;
  require(cudaMallocManaged(&keys, Count * sizeof(int)));
  for (int step = 3; step < 6; ++step) {
    for (int i = 0; i < Count; ++i)
      keys[i] = i * step * 37 % Count;
    run<1>(out, table, keys);
    print("managed", out);
  }
}

void fromManyThreads() {
  int devices = 0;
  require(cudaGetDeviceCount(&devices));
  std::vector<int *> outs(4);
  std::vector<std::thread> threads;
  threads.reserve(outs.size());
  for (int each = 0; each < int(outs.size()); ++each)
    threads.emplace_back([&outs, devices, each] {
      require(cudaSetDevice(each % devices));
      outs[each] = deviceArray<int>();
      int *table = deviceArray<int>(Items, 1000, each),
          *keys = deviceArray<int>(Items, Count, each);
      cudaStream_t stream = nullptr;
      require(cudaStreamCreate(&stream));
      run<2>(outs[each], table, keys, stream);
      run<2>(outs[each] + Count, table, keys, cudaStreamPerThread);
      require(cudaDeviceSynchronize());
    });
  for (std::thread &each : threads)
    each.join();
  for (const int *out : outs)
    print("threads", out);
}

int main() {
  carvedFromOnePool();
  changedByTheHost();
  fromManyThreads();
}
