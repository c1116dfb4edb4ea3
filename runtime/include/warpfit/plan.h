// Plans for kernels that are written by hand. This header needs the runtime to be linked.
//
//   warpfit::GatherPlan<float> plan("reposition", indices, threads, readsPerThread, tableLength);
//   plan.refresh(table, stream);
//   kernel<<<grid, block, 0, stream>>>(plan.view(), out);
//
// In the kernel, thread t does the work of thread `view.job(t)`, whose nth value is `view.at(t, n)`.
#pragma once

#include "protocol.h"

#include <memory>

extern "C++" {
namespace warpfit {

template <class Item> struct GatherView {
  const uint32_t *Order;
  const uint32_t *Slots;
  const Item *Copy;
  unsigned ReadsPerThread;

  WARPFIT_INLINE unsigned job(unsigned Thread) const { return Order ? Order[Thread] : Thread; }

  WARPFIT_INLINE const Item &at(unsigned Thread, unsigned Read) const {
    constexpr unsigned Lanes = protocol::WarpLanes;
    unsigned Position = (((Thread / Lanes * ReadsPerThread) + Read) * Lanes) + (Thread % Lanes);
    return Copy[Slots ? Slots[Position] : Position];
  }
};

namespace detail {

struct ManualRequest {
  const char *Strategy;
  const int *Indices;
  unsigned Threads;
  unsigned ReadsPerThread;
  size_t TableLength;
  unsigned ElementBytes;
  unsigned ElementAlignment;
};

class ManualPlan {
public:
  ManualPlan(const ManualRequest &Wanted, cudaStream_t Stream);
  void refresh(const void *Table, cudaStream_t Stream);
  GatherView<char> view() const;
  size_t bytes() const;

private:
  struct Parts;
  std::shared_ptr<Parts> Made;
};

} // namespace detail

/// Nothing checks such a plan: it serves the indices that it was made from.
template <class Item> class GatherPlan {
public:
  /// `Strategy` is duplicate, reposition, pad or bin. Thread t's nth read is of element
  /// `Indices[n * Threads + t]`, and a negative index stands for no read. `Indices` is device
  /// memory. This waits for `Stream`, and throws std::runtime_error if it makes no plan.
  GatherPlan(const char *Strategy, const int *Indices, unsigned Threads, unsigned ReadsPerThread,
             size_t TableLength, cudaStream_t Stream = cudaStreamLegacy)
      : Plan({Strategy, Indices, Threads, ReadsPerThread, TableLength, sizeof(Item), alignof(Item)},
             Stream) {}

  /// Enqueues the copying of the table's values into the plan.
  void refresh(const Item *Table, cudaStream_t Stream = cudaStreamLegacy) {
    Plan.refresh(Table, Stream);
  }

  GatherView<Item> view() const {
    GatherView<char> Bytes = Plan.view();
    return {Bytes.Order, Bytes.Slots, reinterpret_cast<const Item *>(Bytes.Copy),
            Bytes.ReadsPerThread};
  }

  /// The device memory that the plan holds.
  size_t bytes() const { return Plan.bytes(); }

private:
  detail::ManualPlan Plan;
};

} // namespace warpfit
}
