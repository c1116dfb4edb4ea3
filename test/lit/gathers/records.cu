// Several arrays for one index, and outputs that are added to.
// RUN: %rewrite -- %flags
// RUN: %code %t.cu | FileCheck %s
// RUN: same-results %s %t.cu --planned --packed %flags

// RUN: cuda-on-cpu %t.cu -o %t.program %flags $(warpfit --cflags)
// RUN: env WARPFIT_STRATEGY=pack WARPFIT_LOG=1 %t.program 2>&1 | FileCheck %s --check-prefix=PACK
// PACK-NOT: plans again
// PACK: runs the original: what a plan reads may overlap an output

#include "harness.h"

constexpr int Points = 1000;

// CHECK: update {{.*}}lookup {{.*}}together
__global__ void push(double *forces, const double *x, const double *y, const int *kinds,
                     const float *charges, const int *neighbours, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  double sum = 0;
  for (int k = 0; k < 5; ++k) {
    const int j = neighbours[k * count + i];
    const double distance = x[j] - x[i] + y[j] - y[i];
    if (distance < 20)
      sum += kinds[j] + double(charges[j]);
  }
  forces[i] += sum;
}

int main() {
  double *forces = deviceArray<double>(), *places = deviceArray<double>();
  int *kinds = deviceArray<int>(), *neighbours = deviceArray<int>(Items, Points / 2);
  float *charges = deviceArray<float>();
  for (int round = 0; round < 16; ++round) {
    randomize(places, Items, 100, round);
    randomize(charges, Items, 100, round + 50);
    // The new indices reach past all that were seen before.
    if (round == 6)
      randomize(neighbours, Items, 2 * Points, 7);
    // In the last rounds the output shares an allocation with what is read.
    double *out = round < 13 ? forces : places + 8 * Points;
    push<<<(Points + 95) / 96, 96>>>(out, places, places + 3 * Points + 1, kinds, charges,
                                     neighbours, Points);
    print("forces", out, Points);
  }
}
