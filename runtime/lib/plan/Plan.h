// A plan is an order of threads, lists of elements to copy, and a slot for each read. Take four
// threads that read A[P[thread]], with P = {9, 2, 9, 5}:
//
//                    duplicate          a plan that regroups
//   Order            (empty)            1 3 0 2    the job that each thread does
//   Elements         9 2 9 5            2 5 9      Values[i] = A[Elements[i]]
//   Slots            (empty)            0 1 2 2    thread t reads Values[Slots[t]]
//
// An empty list is the identity. Strategies differ only in how they fill a plan in.
#pragma once

#include "Moves.h"
#include "PackedCopy.h"

namespace warpfit::runtime {

struct Copy {
  Copy(const Reads &Recorded, unsigned Source, Words Elements);

  /// Fills `Values` from the array that begins at `Begin`.
  Move refresh(const Array &Of, uint64_t Begin, IfChanged When) const;

  /// The position of its array.
  unsigned Source;
  MoveList Elements;
  Buffer<char> Values;
  /// The launch that last filled it, counted as `Watcher` counts. 0 before the first.
  uint64_t FilledAt = 0;

  /// In a plan that stages: as in `protocol::PlannedSite`.
  Words Picks;
  unsigned PickCount = 0;
  unsigned SharedOffset = 0;
};

/// The stores to one array, which regrouped threads leave in their own order.
struct Deferred {
  /// Brings the elements that the kernel updates into `Values`.
  Move fill(const Array &Of, uint64_t Begin) const;
  Move writeBack(const Array &Of, uint64_t Begin) const;

  unsigned Target;
  Buffer<char> Values;
  /// The first is empty for elements that are only stored.
  MoveList In, Out;
};

struct SitePlan {
  /// A position in `Plan::Copies`, or for an output in `Plan::Outputs`. None if the site stays.
  std::optional<unsigned> Part;
  /// In a plan that stages, the items are `NarrowSlots` instead.
  List Slots;
  Buffer<uint16_t> NarrowSlots;
  /// For an output: its first element in the values of its array.
  size_t FirstValue = 0;
};

struct Plan {
  Words Order;
  std::vector<Copy> Copies;
  std::vector<Deferred> Outputs;
  std::vector<SitePlan> Sites;
  /// A plan that has these has nothing else, and does not depend on any index.
  std::vector<PackedCopy> Packs;

  /// As in `protocol::PlanState`.
  Words Jobs;
  unsigned ThreadBits = 0;
  Buffer<uint8_t> Unserved;
  unsigned ThreadsPerMark = 1;
  size_t SharedBytes = 0;
  /// Whether its kernel was compiled with what an early start needs.
  bool CanStartEarly = false;

  /// Returns its position.
  unsigned add(Copy Added) {
    Copies.push_back(std::move(Added));
    return Copies.size() - 1;
  }

  /// Gives each twin of an array copies of its own, and the same slots.
  void addTwins(const Reads &Lists);
  /// Derives `Jobs` from the order.
  void numberJobs(const Geometry &Shape, Workspace &Work);
  /// Shuffles take over where they pay, for the outputs and for the arrays that are `Refreshed`.
  void streamMoves(const Reads &Lists, const std::vector<bool> &Refreshed, Workspace &Work);

  size_t bytes() const;
};

/// Follows a read to its place in the copy, as the kernel's reader does.
struct SlotView {
  SlotView(const Plan &Made, unsigned Site, const Reads &Lists);

  WARPFIT_INLINE bool isServed(size_t Thread) const {
    return !Unserved || Unserved[Thread / ThreadsPerMark] == 0;
  }
  WARPFIT_INLINE size_t job(size_t Thread) const { return Order ? Order[Thread] : Thread; }
  WARPFIT_INLINE size_t slot(size_t Thread, unsigned Row) const {
    size_t Position = Slots.position(Thread, Row);
    if (!Narrow)
      return Slots.Items ? Slots.Items[Position] : Position;
    size_t Byte = size_t(Narrow[Position]) * ElementBytes;
    size_t Pick = Picks[(Thread / BlockThreads * PickCount) + (Byte / sizeof(uint4))];
    return ((Pick * sizeof(uint4)) + (Byte % sizeof(uint4))) / ElementBytes;
  }

  ListView Slots;
  const uint16_t *Narrow;
  const uint32_t *Order, *Picks;
  const uint8_t *Unserved;
  unsigned ThreadsPerMark, BlockThreads, PickCount, ElementBytes;
};

} // namespace warpfit::runtime
