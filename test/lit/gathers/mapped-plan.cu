// The reader follows a plan that regroups threads and shares slots: the one that Plan.h draws.
// RUN: cuda-on-cpu %s -o %t --sanitize %flags $(warpfit --cflags) && %t | FileCheck %s

#include <warpfit/gather.h>

#include <cstdio>

template <class Variant>
__global__ void lookUp(int *out, const int *table, const int *keys, Variant variant) {
  variant.run([&](auto &reader, uint3 thread, uint3 block) {
    unsigned i = block.x * blockDim.x + thread.x;
    out[i] = warpfit::gather<0>(reader, table[warpfit::watch<0>(reader, keys[i])]);
  });
}

int main() {
  const int table[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, keys[] = {9, 2, 9, 5};
  // The copy differs from the table, to show which of the two was read.
  const int copy[] = {20, 50, 90};
  const uint32_t order[] = {1, 3, 0, 2}, slots[] = {0, 1, 2, 2};
  int out[4];
  // CHECK: 90 20 90 50
  // CHECK-NEXT: 9 2 9 5
  for (uint64_t indicesChanged : {1, 2}) {
    lookUp<<<2, 2>>>(out, table, keys,
                     warpfit::Planned<1, true>{{&indicesChanged, 1, 4, order, {{copy, slots}}}});
    std::printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
  }
}
