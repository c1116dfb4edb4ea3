// nvcc can fuse either product of `a * b + c * d`, and a copy of a kernel has to fuse the same one.
// RUN: %rewrite -- %flags 2>&1 | FileCheck %s
// RUN: %code %t.cu | grep 'warpfit::rounded'
// RUN: same-results %s %t.cu --planned --gpu-only %flags
// RUN: %rewrite -- %flags -fmad=false 2>&1 | not grep rounding
// RUN: %code %t.cu | not grep 'warpfit::rounded'

#include "harness.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define SQUARED(x, y, z) ((x) * (x) + (y) * (y) + (z) * (z))

constexpr int Points = 512;

struct Cell {
  float side, skew;
  int wraps[3];
};

__device__ void wrap(const Cell &cell, float &x, float &y, float &z) {
  if (cell.skew == 0) {
    if (cell.wraps[0] != 0 && x > cell.side)
      x -= cell.side;
    if (cell.wraps[1] != 0 && y > cell.side)
      y -= cell.side;
    if (cell.wraps[2] != 0 && z > cell.side)
      z -= cell.side;
  } else {
    const float turns = nearbyintf(x / cell.side);
    x -= turns;
    y = cell.skew * turns + y;
    z = cell.skew * y + z;
  }
}

// CHECK: in 'pinned'
// CHECK-NEXT: can serve it from a plan
__global__ void pinned(float *out, Cell cell, const float *places, const int *counts,
                       const int *keys) {
  const float *xs = places, *ys = places + Points, *zs = ys + Points;
  const float ownX = xs[THREAD], ownY = ys[THREAD], ownZ = zs[THREAD];
  for (int k = 0; k < counts[THREAD]; ++k) {
    const int other = keys[k * Points + THREAD];
    float x = xs[other] - ownX, y = ys[other] - ownY, z = zs[other] - ownZ;
    wrap(cell, x, y, z);
    const float squared = x * x + y * y + z * z;
    if (squared < 5000)
      out[k * Points + THREAD] = squared;
  }
}

// A sum in a macro cannot be pinned.
// CHECK: in the new code of 'inMacro', at 'const float squared = SQUARED(x, y, z)' [rounding]
__global__ void inMacro(float *out, Cell cell, const float *places, const int *counts,
                        const int *keys) {
  const float *xs = places, *ys = places + Points, *zs = ys + Points;
  const float ownX = xs[THREAD], ownY = ys[THREAD], ownZ = zs[THREAD];
  for (int k = 0; k < counts[THREAD]; ++k) {
    const int other = keys[k * Points + THREAD];
    float x = xs[other] - ownX, y = ys[other] - ownY, z = zs[other] - ownZ;
    wrap(cell, x, y, z);
    const float squared = SQUARED(x, y, z);
    if (squared < 5000)
      out[k * Points + THREAD] = squared;
  }
}

int main() {
  float *out = deviceArray<float>(), *places = deviceArray<float>();
  const int *counts = deviceArray<int>(Items, 12, 2), *keys = deviceArray<int>(Items, Points, 3);
  const Cell cell = {10.3F, 0, {1, 1, 1}};
  for (int round = 0; round < 5; ++round) {
    randomize(places, Items, 100, round);
    pinned<<<Points / 64, 64>>>(out, cell, places, counts, keys);
    print("pinned", out);
    inMacro<<<Points / 64, 64>>>(out, cell, places, counts, keys);
    print("inMacro", out);
  }
}
