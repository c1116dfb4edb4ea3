// Inputs that are the same in every run, made on the device.
#pragma once

#include "Timing.h"

__host__ __device__ inline unsigned randomBits(unsigned Number) {
  Number = (Number ^ Number >> 16) * 0x7feb352dU;
  Number = (Number ^ Number >> 15) * 0x846ca68bU;
  return Number ^ Number >> 16;
}

__device__ inline float randomFraction(unsigned Number) {
  return float(randomBits(Number) >> 8) / float(1 << 24);
}

__device__ inline int threadNumber() { return (blockIdx.x * blockDim.x) + threadIdx.x; }

template <class Item> __global__ void fillRandomly(Item *Values, int Count, float Bound) {
  if (int I = threadNumber(); I < Count)
    Values[I] = Item(Bound * randomFraction(I));
}

/// Values from 0 up to `Bound`.
template <class Item> DeviceArray<Item> randomArray(size_t Count, float Bound = 1) {
  DeviceArray<Item> Values(Count);
  fillRandomly<<<blocksFor(Count), BlockThreads>>>(Values.data(), int(Count), Bound);
  return Values;
}

static __global__ void flipLastBit(void *Word) { *static_cast<int *>(Word) ^= 1; }
