// timed ORIGINAL PLANNED LAUNCHES PERIOD: a gather whose kernels take so many microseconds on the CPU
// runner's clock, and whose indices change after each period of launches.

#include "harness.h"

#include <warpfit/launch.h>

#ifndef CUDA_ON_CPU_ARCH
namespace cuda_on_cpu {
__device__ void spend(double microseconds);
} // namespace cuda_on_cpu
#endif

namespace warpfit::runtime {
void planInLockstep();
} // namespace warpfit::runtime

struct Sites : warpfit::Sites<3, 1> {};

__global__ void original(int *out, const int *table, const int *keys, float before, float) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = table[keys[i]];
  cuda_on_cpu::spend(i == 0 ? before : 0);
}

template <class Variant>
__global__ void generated(int *out, const int *table, const int *keys, float before, float after,
                          Variant variant) {
  variant.run([&](auto &reader, uint3 thread, uint3 block) {
    const int i = block.x * blockDim.x + thread.x;
    warpfit::output<2>(reader, out[i]) =
        warpfit::gather<0>(reader, table[warpfit::watch<1>(reader, keys[i])]);
    cuda_on_cpu::spend(i != 0                                               ? 0
                       : std::is_same<Variant, warpfit::Recording<Sites>>() ? before
                                                                            : after);
  });
}

int main(int, char **words) {
  auto number = [&](int at) { return int(std::strtol(words[at], nullptr, 10)); };
  constexpr int Count = 2048;
  warpfit::runtime::planInLockstep();
  int *out = deviceArray<int>(), *table = deviceArray<int>(),
      *keys = deviceArray<int>(Count, Items);
  for (int round = 0; round < number(3); ++round) {
    if (round % number(4) == 0)
      randomize(keys, Count, Items, round);
    warpfit::Chevrons shape(Count / 64, 64);
    warpfit::launch<Sites, warpfit::Recording, warpfit::Copied>(
        "timed", "gather 1; index 2; output 0; writes 0; stable 1; shaping 2; moves threads",
        original, [](auto variant) { return generated<decltype(variant)>; }, out, table, keys,
        float(number(1)), float(number(2)));
    for (int i = 0; i < Count; ++i)
      if (out[i] != table[keys[i]])
        return 1;
  }
}
