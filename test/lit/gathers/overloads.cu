// Launches whose kernel is picked by its arguments, or at run time.
// RUN: %rewrite -- %flags -Werror all-warnings 2>&1 | not grep 'left alone'
// RUN: same-results %s %t.cu --planned %flags
// RUN: nvcc -c %t.cu -o %t.o %flags $(warpfit --cflags) -Xcompiler -Wall,-Wextra,-Werror
// RUN: cuda-on-cpu %t.cu -o %t.program %flags $(warpfit --cflags)
// RUN: env WARPFIT_STRATEGY=duplicate WARPFIT_REPORT=%t.json %t.program
// RUN: grep -o '"kernel": "[a-zA-Z]*"' %t.json | sort | FileCheck %s --match-full-lines

// CHECK: "kernel": "added"
// CHECK-NEXT: "kernel": "deduced"
// CHECK-NEXT: "kernel": "deduced"
// CHECK-NEXT: "kernel": "overloaded"
// CHECK-NEXT: "kernel": "overloaded"
// CHECK-NEXT: "kernel": "subtracted"
// CHECK-NEXT: "kernel": "swapped"
// CHECK-NEXT: "kernel": "swapped"

#include "harness.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define LAUNCH(kernel, ...) kernel<<<8, 64>>>(__VA_ARGS__)

__global__ void overloaded(int *out, const int *table, const int *keys) {
  out[THREAD] += table[keys[THREAD]];
}

__global__ void overloaded(int *out, const short *table, const int *keys) {
  out[THREAD] += 2 * table[keys[THREAD]];
}

__global__ void overloaded(int *out, long step) { out[THREAD] += int(step); }

template <class T> __global__ void deduced(int *out, const T *table, const int *keys) {
  out[THREAD] += int(sizeof(T)) * table[keys[THREAD]];
}

/// Each instantiation needs a copy of its own.
template <bool Swaps> __global__ void swapped(int *out, const int *one, const int *other) {
  const int *from = Swaps ? other : one, *by = Swaps ? one : other;
  out[THREAD] += from[by[THREAD]];
}

__global__ void added(int *out, const int *table, const int *keys) {
  out[THREAD] += table[keys[THREAD]];
}

__global__ void subtracted(int *out, const int *table, const int *keys) {
  out[THREAD] -= 3 * table[keys[THREAD]];
}

__global__ void regular(int *out, const int *table, const int *keys) {
  out[THREAD] += table[THREAD] * keys[THREAD];
}

int main() {
  int *out = deviceArray<int>(), *table = deviceArray<int>(), *keys = deviceArray<int>(Items, 2000);
  const int *others = deviceArray<int>(Items, 2000, 5);
  const short *narrow = deviceArray<short>();
  using Kernel = void (*)(int *, const int *, const int *);
  const Kernel choices[] = {added, &subtracted, regular};
  std::printf("same address: %d\n", int(choices[0] == added));
  for (int round = 0; round < 5; ++round) {
    randomize(table, Items, 5000, round);
    overloaded<<<8, 64>>>(out, table, keys);
    LAUNCH(overloaded, out, narrow, keys);
    LAUNCH(overloaded, out, round);
    LAUNCH(deduced, out, table, keys);
    LAUNCH(deduced, out, narrow, keys);
    swapped<true><<<8, 64>>>(out, others, keys);
    swapped<false><<<8, 64>>>(out, others, keys);
    for (Kernel each : choices)
      each<<<8, 64>>>(out, table, keys);
    print("all", out);
  }
}
