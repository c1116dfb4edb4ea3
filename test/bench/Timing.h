// Device arrays and clocks for the benchmarks.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

constexpr int BlockThreads = 256;

inline int blocksFor(size_t Threads) { return int((Threads + BlockThreads - 1) / BlockThreads); }

inline void require(cudaError_t Status) {
  if (Status != cudaSuccess) {
    std::printf("CUDA error: %s\n", cudaGetErrorString(Status));
    std::exit(1);
  }
}

/// It starts as zeros.
template <class Item> class DeviceArray {
public:
  explicit DeviceArray(size_t Count) : Count(Count) {
    Item *Raw = nullptr;
    require(cudaMalloc(&Raw, bytes()));
    Memory.reset(Raw);
    require(cudaMemset(Raw, 0, bytes()));
  }

  Item *data() const { return Memory.get(); }
  size_t size() const { return Count; }
  size_t bytes() const { return Count * sizeof(Item); }

  void upload(const std::vector<Item> &Items) const {
    require(cudaMemcpy(data(), Items.data(), bytes(), cudaMemcpyHostToDevice));
  }
  std::vector<Item> download() const {
    std::vector<Item> Items(Count);
    require(cudaMemcpy(Items.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return Items;
  }

private:
  struct Release {
    void operator()(Item *Memory) const { cudaFree(Memory); }
  };

  size_t Count;
  std::unique_ptr<Item, Release> Memory;
};

/// The host's time for so many steps, from an idle device to an idle device, in microseconds.
template <class Work> double timeOf(int Steps, const Work &Step) {
  require(cudaDeviceSynchronize());
  auto Start = std::chrono::steady_clock::now();
  for (int Each = 0; Each < Steps; ++Each)
    Step();
  require(cudaDeviceSynchronize());
  require(cudaGetLastError());
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - Start)
      .count();
}

/// The median over batches, for one step.
template <class Work> double steadyTimeOf(int PerBatch, const Work &Step) {
  std::vector<double> Times(7);
  for (double &Time : Times)
    Time = timeOf(PerBatch, Step) / PerBatch;
  std::sort(Times.begin(), Times.end());
  return Times[Times.size() / 2];
}
