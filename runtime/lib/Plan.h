// A plan is an order of threads and, for each site, a list of elements to copy and a slot for each
// read. Take four threads that read A[P[thread]], with P = {9, 2, 9, 5}:
//
//                    duplicate          a plan that regroups
//   Order            (empty)            1 3 0 2    the job that each thread does
//   Elements         9 2 9 5            2 5 9      Copy[i] = A[Elements[i]]
//   Slots            (empty)            0 1 2 2    thread t reads Copy[Slots[t]]
//
// An empty list is the identity. A thread's nth read at a site has position n * Threads + t.
// Strategies differ only in how they fill a plan in.
#pragma once

#include "Cuda.h"

#include "warpfit/protocol.h"

#include <array>
#include <vector>

namespace warpfit::runtime {

/// The elements of one site, each as its distance from the first byte that the site reads.
struct ElementList {
  /// Of `uint32_t`, in units of `Alignment`. `protocol::NoElement` marks a gap.
  Buffer Offsets;
  size_t Count = 0;
  unsigned Bytes = 0;
  unsigned Alignment = 0;
};

struct SitePlan {
  ElementList Elements;
  Buffer Slots;
  Buffer Copy;

  /// Enqueues the filling of `Copy` from the array whose first read byte is at `Source`. If `When`
  /// is given, that happens only if it holds `Now` by then.
  void refresh(uint64_t Source, const uint64_t *When, uint64_t Now, cudaStream_t Stream) const;
};

struct Plan {
  Buffer Order;
  std::vector<SitePlan> Sites;

  size_t bytes() const;
};

struct Strategy {
  const char *Name;
  /// `Reads` has, for each site, the element that was read at each position.
  Plan (*Build)(std::vector<ElementList> Reads, cudaStream_t Stream);
  /// Whether it can win when the gathered values change at every launch.
  bool SuitsChangingValues;
};

Plan planDuplicate(std::vector<ElementList> Reads, cudaStream_t Stream);

inline constexpr std::array<Strategy, 1> Strategies = {{{"duplicate", planDuplicate, false}}};

} // namespace warpfit::runtime
