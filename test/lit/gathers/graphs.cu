// A captured launch runs the original, because nothing could check a plan when it is replayed.
// RUN: %rewrite -- %flags
// RUN: same-results %s %t.cu --planned --gpu-only %flags
// RUN: %code %t.cu | grep 'lookUp_warpfit(out, table, keys)'

#include "harness.h"

__global__ void lookUp(int *out, const int *table, const int *keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = table[keys[i]];
}

int main() {
  int *out = deviceArray<int>(), *table = deviceArray<int>(),
      *keys = deviceArray<int>(Items, Items);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  require(cudaStreamCreate(&stream));
  for (int round = 0; round < 5; ++round) {
    if (round == 4)
      require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    lookUp<<<Items / 64, 64, 0, stream>>>(out, table, keys);
  }
  require(cudaStreamEndCapture(stream, &graph));
  require(cudaGraphInstantiate(&replay, graph));
  for (int seed = 2; seed < 5; ++seed) {
    randomize(keys, Items, Items, seed);
    require(cudaGraphLaunch(replay, stream));
    print("replay", out);
  }
}
