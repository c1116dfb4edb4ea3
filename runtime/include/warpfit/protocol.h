// What rewritten code and the runtime library pass to each other.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

extern "C++" {
namespace warpfit {
namespace protocol {

/// The most sites, and the most watched reads, that one kernel can have.
constexpr unsigned MaxReads = 16;
/// In a list of elements: nothing is read there.
constexpr uint32_t NoElement = ~0U;

/// What the threads of one launch read at one place in the kernel.
struct ReadSummary {
  unsigned long long Begin = ~0ULL;
  unsigned long long End = 0;
  unsigned MostPerThread = 0;
  unsigned ElementBytes = 0;
  unsigned ElementAlignment = 0;
};

struct Survey {
  ReadSummary Sites[MaxReads];
  ReadSummary Watched[MaxReads];
};

struct RecorderState {
  struct Site {
    /// A thread's nth read goes to `Elements[n * Threads + thread]`, if n is below `Capacity`. It
    /// is noted as its distance from `Origin`, in units of the element's alignment.
    uint32_t *Elements;
    unsigned long long Origin;
    unsigned Capacity;
  };

  Survey *Found;
  unsigned Threads;
  Site Sites[MaxReads];
};

/// A plan as a kernel sees it. runtime/lib/Plan.h draws one.
struct PlanState {
  struct Site {
    const void *Copy;
    const uint32_t *Slots;
  };

  /// The plan is stale if the indices last changed after the launch that recorded it.
  const uint64_t *IndicesChanged;
  uint64_t Recorded;
  unsigned Threads;
  const uint32_t *Order;
  Site Sites[MaxReads];
};

enum class Variant : uint8_t { Original, Recording, Planned };

struct Argument {
  const void *Address;
  size_t Bytes;
};

/// Positions in the kernel's parameter list.
struct Positions {
  const unsigned *First;
  unsigned Count;
};

struct Launch {
  const char *Kernel;
  /// By `Variant`.
  const void *Functions[3];
  dim3 Grid;
  dim3 Block;
  size_t DynamicBytes;
  cudaStream_t Stream;
  const Argument *Arguments;

  /// The pointer that each site reads through, and that each watched read does.
  Positions Gathered;
  Positions Watched;
  /// The pointers that the kernel writes through.
  Positions Written;
  /// The values that reach a site's address or condition.
  Positions Shaping;

  /// Launches a variant. `State` is a `RecorderState` or a `PlanState`, or null for the original.
  void (*Enqueue)(const void *Closure, Variant Which, const void *State);
  const void *Closure;
};

} // namespace protocol
} // namespace warpfit
}

/// Enqueues exactly one variant. It is null in a program that is linked without the runtime.
extern "C" __attribute__((weak)) void warpfitLaunch(const warpfit::protocol::Launch *Request);
