// The CPU runner against known answers. On a GPU, the same output is expected.
// RUN: cuda-on-cpu %s -o %t %flags && %t | FileCheck %s
// RUN: same-results %s %s %flags

#include "harness.h"

__global__ void cooperate(int *out) {
  __shared__ int reversed[64];
  extern __shared__ int total[];
  const int t = threadIdx.y * blockDim.x + threadIdx.x;
  reversed[63 - t] = t;
  if (t == 0)
    total[0] = 0;
  const int odd = __syncthreads_count(t % 2);
  atomicAdd(&total[0], t);
  int sum = t;
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(~0U, sum, distance);
  const int4 moved = make_int4(__shfl_up_sync(~0U, t, 3, 8), __shfl_down_sync(~0U, t, 3, 8),
                               __shfl_sync(~0U, t, 5), int(__ballot_sync(~0U, t < 36)));
  __syncthreads();
  if (t != 34)
    return;
  const int answers[] = {reversed[t], odd, total[0], sum, moved.x, moved.y, moved.z, moved.w};
  memcpy(out + 8 * blockIdx.x, answers, sizeof(answers));
}

int main() {
  int *out = deviceArray<int>(), answers[8];
  cudaStream_t stream = nullptr;
  require(cudaStreamCreate(&stream));
  ::cooperate<<<2, dim3(16, 4), sizeof(int), stream>>>(out);
  require(cudaMemcpyAsync(answers, out + 8, sizeof(answers), cudaMemcpyDeviceToHost, stream));
  require(cudaStreamSynchronize(stream));
  // CHECK: 29 32 2016 1520 34 37 37 15
  for (int answer : answers)
    std::printf("%d ", answer);
}
