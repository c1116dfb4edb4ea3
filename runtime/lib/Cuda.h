// Owners of CUDA resources. A call that fails throws, and the launch then runs its original kernel.
#pragma once

#include <cuda_runtime.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>

namespace warpfit::runtime {

void check(cudaError_t Status);

/// Changes when the device is reset, after which its earlier resources must not be touched.
uint64_t currentContext();

struct Extent {
  uint64_t Begin = 0;
  uint64_t End = 0;

  uint64_t bytes() const { return End - Begin; }
  bool contains(const Extent &Inner) const { return Begin <= Inner.Begin && Inner.End <= End; }
};

/// The live allocation that an address lies in.
std::optional<Extent> allocationOf(uint64_t Address);

/// Device memory that counts against the budget for plans.
class Buffer {
public:
  Buffer() = default;
  explicit Buffer(size_t Bytes);

  template <class Item> Item *as() const { return static_cast<Item *>(Memory.get()); }
  size_t bytes() const { return Memory ? Memory.get_deleter().Bytes : 0; }

private:
  struct Release {
    size_t Bytes;
    uint64_t Context;
    void operator()(void *Memory) const;
  };

  std::unique_ptr<void, Release> Memory;
};

/// Host memory that the device can write to.
template <class Item> class Pinned {
public:
  Pinned() {
    void *Raw = nullptr;
    check(cudaHostAlloc(&Raw, sizeof(Item), cudaHostAllocMapped));
    Memory.reset(new (Raw) Item());
  }
  Item *operator->() const { return Memory.get(); }

private:
  struct Release {
    void operator()(Item *Memory) const { cudaFreeHost(Memory); }
  };

  std::unique_ptr<Item, Release> Memory;
};

/// Times a stretch of one stream's work.
class Stopwatch {
public:
  Stopwatch();

  void start(cudaStream_t Stream) { check(cudaEventRecord(Start.get(), Stream)); }
  void stop(cudaStream_t Stream) { check(cudaEventRecord(Stop.get(), Stream)); }
  /// In microseconds, once the work is done. The wait has a bound, because the stream may itself be
  /// waiting for this host thread.
  std::optional<double> read(std::chrono::milliseconds Patience) const;

private:
  struct Release {
    void operator()(cudaEvent_t Event) const { cudaEventDestroy(Event); }
  };
  using Event = std::unique_ptr<CUevent_st, Release>;

  Event Start;
  Event Stop;
};

} // namespace warpfit::runtime
