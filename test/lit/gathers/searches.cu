// Addresses that follow from index arrays alone, through loops and conditions.
// RUN: %rewrite -- %flags 2>&1 | FileCheck %s --implicit-check-not='left alone'
// RUN: same-results %s %t.cu --planned %flags

#include "harness.h"

#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

constexpr int Points = 512;

__global__ void skipsFarPoints(int *out, const int *places, const int *neighbours) {
  int sum = 0;
  for (int k = 0; k < 6; ++k) {
    // CHECK: [[@LINE+1]]:{{.*}} access to 'places'
    const int distance = places[neighbours[k * Points + THREAD]] - places[THREAD];
    if (distance * distance > 900)
      continue;
    sum += distance;
  }
  out[THREAD] += sum;
}

__global__ void walksCells(int *out, const int *masses, const int *cells, const int *counts,
                           const int *members) {
  int sum = 0;
  for (int step = 0; step < 3; ++step) {
    const int cell = cells[THREAD] + step;
    for (int k = 0; k < counts[cell]; ++k)
      // CHECK: [[@LINE+1]]:{{.*}} access to 'masses'
      sum += masses[members[8 * cell + k]];
  }
  out[THREAD] += sum;
}

__global__ void findsTheReverseEdge(int *out, const int *forces, const int *counts,
                                    const int *neighbours) {
  int sum = 0;
  for (int k = 0; k < counts[THREAD]; ++k) {
    const int other = neighbours[k * Points + THREAD];
    int back = 0;
    for (int candidate = 0; candidate < counts[other]; ++candidate)
      if (neighbours[candidate * Points + other] % 4 == THREAD % 4) {
        back = candidate;
        break;
      }
    // CHECK: [[@LINE+1]]:{{.*}} access to 'forces'
    sum += forces[back * Points + other];
  }
  out[THREAD] += sum;
}

int main() {
  int *out = deviceArray<int>(), *values = deviceArray<int>();
  int *indices = deviceArray<int>(Items, Points, 2), *cells = deviceArray<int>(Items, 200, 3);
  int *counts = deviceArray<int>(Items, 7, 4);
  for (int round = 0; round < 12; ++round) {
    randomize(values, Items, 100, round);
    // An index that decides only a loop's bound is checked like any other.
    if (round == 6)
      randomize(counts, Items, 7, 9);
    skipsFarPoints<<<Points / 64, 64>>>(out, values, indices);
    walksCells<<<Points / 64, 64>>>(out, values, cells, counts, indices);
    findsTheReverseEdge<<<Points / 64, 64>>>(out, values, counts, indices);
    print("all", out);
  }
}
