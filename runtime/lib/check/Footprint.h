// The memory that a kernel's sites cover, relative to its pointer arguments.
#pragma once

#include "device/Allocations.h"
#include "launch/Request.h"

namespace warpfit::runtime {

/// The sites that go through one pointer, to elements of one type, for one purpose.
struct Array {
  unsigned Through = 0;
  /// Guards count as indices here.
  Role Does = Role::Gather;
  unsigned ElementBytes = 0;
  unsigned Alignment = 0;
  /// From the pointer to the first byte, so it may be negative.
  int64_t Offset = 0;
  uint64_t Bytes = 0;
  std::vector<unsigned> Sites;
  /// As in `Description::Pointer`.
  unsigned Record = 0;

  bool isDeferrable() const { return Does == Role::Output || Does == Role::Update; }
  /// Whether the same indices always give it the same extent.
  bool repeats() const { return Does != Role::Reach && Does != Role::Lookup; }
  /// An element is named by its distance from the first byte, in units of the alignment.
  size_t names() const { return Bytes / Alignment; }

  /// Takes over another's range and sites.
  void include(const Array &Other);

  Extent in(const Request &Launch) const {
    uint64_t Begin = Launch.pointer(Through) + Offset;
    return {Begin, Begin + Bytes};
  }
};

class Footprint {
public:
  /// The launch whose summaries a footprint is made from.
  struct Origin {
    Origin() = default;
    explicit Origin(const Request &Launch);

    std::vector<uint64_t> Pointers;
    std::string Placing;
  };

  Footprint(const Description &Kernel, const std::vector<protocol::SiteSummary> &Summaries,
            const Origin &From);

  /// Whether the arrays that repeat are the same.
  bool matches(const Footprint &Other) const;

  /// Whether all of an array lies in one live allocation, and this launch writes none of it.
  bool canRead(const Array &Read, const Request &Launch) const;
  /// The same for a launch with any indices, whose stores may fall outside the recorded ranges.
  static bool canReadAlways(const Array &Read, const Request &Launch);
  /// Whether nothing else that this launch touches overlaps an output, so its stores can wait.
  bool canDefer(const Array &Output, const Request &Launch) const;

  /// Those that a thread reached, with the arrays that do not repeat last.
  std::vector<Array> Arrays;

private:
  bool mayOverlap(const Array &Own, const Allocation &Owner, unsigned Other,
                  const Request &Launch) const;

  std::string Placing;
};

} // namespace warpfit::runtime
